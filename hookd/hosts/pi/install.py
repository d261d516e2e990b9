"""hookd among pi's extensions."""

from pathlib import Path

from hookd.hosts.pi.adapter import pi_folder
from hookd.hosts.script.install import ScriptInstaller


class PiInstaller(ScriptInstaller):
    handlers = Path(__file__).with_name("extension.js")

    @property
    def file(self) -> Path:
        return pi_folder(self.target.env) / "extensions" / "hookd.js"

    @property
    def servers_file(self) -> Path:
        return pi_folder(self.target.env) / "mcp.json"
