"""hookd in Gemini CLI's settings."""

from pathlib import Path

from hookd.base.errors import Problem
from hookd.formats.document import Document
from hookd.formats.files import (
    FileEdit,
    mentions_hookd,
    open_document,
    plan_addition,
    plan_removal,
)
from hookd.formats.values import Json
from hookd.hosts.gemini.adapter import gemini_folder
from hookd.hosts.install.groups import remove_groups
from hookd.hosts.install.installer import Options, Plan
from hookd.hosts.install.user_settings import UserInstaller


class GeminiInstaller(UserInstaller):
    options = ("mcp",)

    @property
    def file(self) -> Path:
        return gemini_folder(self.target.env) / "settings.json"

    def group(self, event: str) -> Json:
        hook = super().group(event)["hooks"][0]
        hooks = [{"name": "hookd", **hook, "timeout": hook["timeout"] * 1000}]
        # The automatic notice comes before every model request, and means nothing.
        return {"matcher": "manual", "hooks": hooks} if event == "PreCompress" else {"hooks": hooks}

    def install(self, options: Options) -> Plan:
        plan = Plan()

        def add(document: Document) -> None:
            self.add_hooks(document)
            if options.mcp:
                self.add_server(document, plan)

        plan.changes += plan_addition(self.file, add, self._remove)
        return plan

    def uninstall(self) -> list[FileEdit]:
        return plan_removal(self.file, self._remove) if mentions_hookd(self.file) else []

    def problems(self) -> list[Problem]:
        document = open_document(self.file)
        disabled = document.get("hooksConfig", "disabled")
        if isinstance(disabled, list) and "hookd" in disabled:
            return [Problem("hookd's hooks are disabled", "type `/hooks enable hookd` in Gemini CLI", str(self.file))]
        return self.switched_off(document, "hooksConfig.enabled", False)

    def _remove(self, document: Document) -> None:
        self.remove_server(document)
        remove_groups(document)
