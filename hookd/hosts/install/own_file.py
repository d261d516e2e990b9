"""Hosts whose hooks are not in Claude Code's shape. Most load every file in a folder, and get one of hookd's own."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from hookd.base.errors import HookdError, Problem
from hookd.formats.files import FileEdit, is_foreign, mentions_hookd, plan_addition, plan_own_file, plan_removal
from hookd.hosts.install.installer import Options, Plan
from hookd.hosts.install.line import LONG_WAIT, is_hook_line
from hookd.hosts.install.user_settings import UserInstaller


class OwnShapeInstaller(UserInstaller):
    options = ("mcp",)
    left_out: ClassVar[tuple[str, ...]] = ()  # events that the adapter can answer, but does not need

    @abstractmethod
    def installed_commands(self) -> dict[str, str]:
        """hookd's shell line for each event."""

    def hooks(self) -> dict[str, tuple[str, int]]:
        """The shell line that each event should have, and its time-out."""
        events = [event for event in self.host.event_names if event not in self.left_out]
        hooks = {event: self.group(event)["hooks"][0] for event in events}
        return {event: (hook["command"], hook["timeout"]) for event, hook in hooks.items()}

    def installed_events(self) -> set[str]:
        events = set(self.installed_commands())
        return events and events | set(self.left_out)

    def installed_lines(self) -> list[str]:
        return list(dict.fromkeys(line.removeprefix(LONG_WAIT) for line in self.installed_commands().values()))

    def unmet_needs(self) -> list[str]:
        slow = {event for event, line in self.installed_commands().items() if line.startswith(LONG_WAIT)}
        return [event for event, (line, _) in self.hooks().items() if line.startswith(LONG_WAIT) and event not in slow]

    def has_surplus(self) -> bool:
        return False


class OwnFileInstaller(OwnShapeInstaller):
    @abstractmethod
    def text(self, options: Options) -> str:
        """The whole file. It must hold `MARK`."""

    @abstractmethod
    def commands_in_file(self) -> dict[str, str]: ...

    @property
    def servers_file(self) -> Path | None:
        """Where the host lists its MCP servers."""
        return None

    def is_found(self) -> bool:
        return self.file.parent.parent.is_dir() or super().is_found()

    def install(self, options: Options) -> Plan:
        if is_foreign(self.file):
            raise HookdError("hookd did not write this file", "rename it, and try again", str(self.file))
        plan = Plan(plan_own_file(self.file, self.text(options)))
        if options.mcp and self.servers_file:
            plan.changes += plan_addition(self.servers_file, lambda doc: self.add_server(doc, plan), self.remove_server)
        return plan

    def uninstall(self) -> list[FileEdit]:
        servers = self.servers_file
        changes = plan_removal(servers, self.remove_server) if servers and mentions_hookd(servers) else []
        return changes + plan_own_file(self.file, None)

    def installed_commands(self) -> dict[str, str]:
        commands = {} if is_foreign(self.file) else self.commands_in_file()
        return {event: line for event, line in commands.items() if is_hook_line(line)}

    def problems(self) -> list[Problem]:
        wanted = {event: line for event, (line, _) in self.hooks().items()}
        if self.installed_commands() != wanted or not plan_own_file(self.file, self.text(Options())):
            return []
        cause = "this file was edited, or another version of hookd wrote it"
        return [Problem(cause, f"run `hookd install {self.host.name}`", str(self.file), warning=True)]
