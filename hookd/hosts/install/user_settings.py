"""What the installers share whose hosts keep hooks, in Claude Code's shape, in the user's own settings."""

import os
from typing import ClassVar

from hookd.base.errors import Problem
from hookd.formats.document import Document
from hookd.formats.files import open_document
from hookd.formats.values import Json, as_object, as_text
from hookd.hosts.base import LONG_WAIT_SECONDS
from hookd.hosts.install.groups import add_groups, our_entries
from hookd.hosts.install.installer import EventNeeds, Installer, Plan, hookd_command
from hookd.hosts.install.line import LONG_WAIT

SESSION_END_TIMEOUT = 3  # seconds: the most that Codex allows
_HURRIED_EVENTS = ("SessionEnd", "Interrupt")  # their hooks go on in the daemon once the agent has left


class UserInstaller(Installer):
    mcp_section: ClassVar[str] = "mcpServers"

    def group(self, event: str) -> Json:
        if self._is_slow(event):
            return {"hooks": [{"type": "command", "command": LONG_WAIT + self.line, "timeout": LONG_WAIT_SECONDS}]}
        timeout = SESSION_END_TIMEOUT if event in _HURRIED_EVENTS else self.host.wait_seconds
        return {"hooks": [{"type": "command", "command": self.line, "timeout": timeout}]}

    def _is_slow(self, event: str) -> bool:
        names = [self.host.event_names.get(event, event)]
        if names == ["post_tool_use"] and "tool_failure" in self.host.inferred_events:
            names.append("tool_failure")
        return event not in _HURRIED_EVENTS and any(self.target.needs.get(name, EventNeeds()).slow for name in names)

    def events(self, document: Document) -> list[str]:
        """Those to subscribe to."""
        return [*self.host.event_names, *(event for event in self.host.optional_events if event in self.target.needs)]

    def add_hooks(self, document: Document) -> None:
        add_groups(document, {event: self.group(event) for event in self.events(document)})

    def unmet_needs(self) -> list[str]:
        document = open_document(self.file)
        installed = {entry.event: entry for entry in our_entries(document)}

        def is_met(event: str) -> bool:
            if not (entry := installed.get(event)):
                return False
            matchers = (self.group(event), as_object(document.get(*entry.path[:3])))
            wanted, written = (set(as_text(group.get("matcher")).split("|")) - {""} for group in matchers)
            return wanted <= written and (not self._is_slow(event) or entry.hook["command"].startswith(LONG_WAIT))

        needed = [
            event for event in self.events(document) if event in self.host.optional_events or self._is_slow(event)
        ]
        return [event for event in needed if not is_met(event)]

    def has_surplus(self) -> bool:
        document = open_document(self.file)
        events = self.events(document)
        return any(entry.event not in events for entry in our_entries(document))

    def add_server(self, document: Document, plan: Plan) -> None:
        known = document.get(self.mcp_section, "hookd")
        if known is not None and not _is_our_server(known):
            plan.notes.append(f"{document.where} already has an MCP server named hookd, which stays as it is.")
            return
        command, *args = hookd_command("mcp")
        server = {"command": command, "args": args, "env": {"HOOKD_HOME": str(self.target.home)}}
        document.put((self.mcp_section, "hookd"), as_object(known) | server)

    def remove_server(self, document: Document) -> None:
        if _is_our_server(document.get(self.mcp_section, "hookd")):
            document.delete((self.mcp_section, "hookd"), prune=True)

    def installed_events(self) -> set[str]:
        return {entry.event for entry in our_entries(open_document(self.file))}

    def installed_lines(self) -> list[str]:
        lines = (entry.hook["command"].removeprefix(LONG_WAIT) for entry in our_entries(open_document(self.file)))
        return list(dict.fromkeys(lines))

    def switched_off(self, document: Document, setting: str, value: bool) -> list[Problem]:
        if document.get(*setting.split(".")) is not value:
            return []
        cause = f"`{setting}` is {str(value).lower()}, so {self.host.title} runs no hook"
        return [Problem(cause, "remove that setting", document.where)]


def _is_our_server(server: object) -> bool:
    args = as_object(server).get("args")
    words = [as_text(as_object(server).get("command")), *map(str, args if isinstance(args, list) else [])]
    return runs_hookd(words, "mcp") and "HOOKD_HOME" in as_object(as_object(server).get("env"))


def runs_hookd(words: list[str], command: str) -> bool:
    return len(words) > 1 and words[-1] == command and os.path.basename(words[-2]) == "hookd"
