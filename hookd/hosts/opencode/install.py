"""hookd among OpenCode's plugins."""

from pathlib import Path

from hookd.formats.values import Json
from hookd.hosts.install.installer import Options, hookd_command
from hookd.hosts.opencode.adapter import opencode_folder
from hookd.hosts.script.install import ScriptInstaller


class OpenCodeInstaller(ScriptInstaller):
    handlers = Path(__file__).with_name("plugin.js")

    @property
    def file(self) -> Path:
        return opencode_folder(self.target.env) / "plugins" / "hookd.js"

    def settings(self, options: Options) -> Json:
        """The plugin itself registers the MCP server, so no file of the user's is edited."""
        if not (options.mcp or "server" in self.installed_settings()):
            return super().settings(options)
        server = {
            "type": "local",
            "command": hookd_command("mcp"),
            "environment": {"HOOKD_HOME": str(self.target.home)},
        }
        return super().settings(options) | {"server": server}
