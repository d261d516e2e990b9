"""hookd among Copilot's hook files."""

import json
from pathlib import Path

from hookd.base.errors import Problem
from hookd.formats.files import MARK, open_document
from hookd.formats.values import as_object, as_objects, as_text
from hookd.hosts.copilot.adapter import copilot_folder
from hookd.hosts.install.installer import Options
from hookd.hosts.install.own_file import OwnFileInstaller


class CopilotInstaller(OwnFileInstaller):
    @property
    def file(self) -> Path:
        return copilot_folder(self.target.env) / "hooks" / "hookd.json"

    @property
    def servers_file(self) -> Path:
        return copilot_folder(self.target.env) / "mcp-config.json"

    def text(self, options: Options) -> str:
        hooks = {
            event: [{"type": "command", "bash": line, "timeoutSec": seconds}]
            for event, (line, seconds) in self.hooks().items()
        }
        return json.dumps({"description": MARK, "version": 1, "hooks": hooks}, indent=2) + "\n"

    def commands_in_file(self) -> dict[str, str]:
        events = as_object(open_document(self.file).get("hooks")).items()
        return {event: as_text(hook.get("bash")) for event, hooks in events for hook in as_objects(hooks)}

    def problems(self) -> list[Problem]:
        settings = open_document(copilot_folder(self.target.env) / "settings.json")
        return super().problems() + self.switched_off(settings, "disableAllHooks", True)
