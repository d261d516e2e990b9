"""hookd in Cursor's hooks.json, where each event has a plain list of hooks."""

import shutil
from pathlib import Path

from hookd.formats.document import Document
from hookd.formats.files import (
    FileEdit,
    backup_of,
    mentions_hookd,
    open_document,
    plan_addition,
    plan_removal,
    read_bytes,
)
from hookd.formats.values import as_object, as_text
from hookd.hosts.base import Host
from hookd.hosts.folders import user_home
from hookd.hosts.install.installer import InstallTarget, Options, Plan
from hookd.hosts.install.line import as_one_command, is_hook_line
from hookd.hosts.install.own_file import OwnShapeInstaller


class CursorInstaller(OwnShapeInstaller):
    left_out = ("beforeShellExecution",)  # preToolUse reports the same call, with its id, and can rewrite it

    def __init__(self, host: Host, target: InstallTarget) -> None:
        super().__init__(host, target)
        self.line = as_one_command(self.line)

    @property
    def file(self) -> Path:
        return user_home(self.target.env) / ".cursor" / "hooks.json"

    @property
    def _servers_file(self) -> Path:
        return self.file.with_name("mcp.json")

    def is_found(self) -> bool:
        return super().is_found() or bool(shutil.which("cursor", path=self.target.env.get("PATH", "")))

    def install(self, options: Options) -> Plan:
        plan = Plan(plan_addition(self.file, self._add, self._remove))
        if options.mcp:
            plan.changes += plan_addition(
                self._servers_file, lambda doc: self.add_server(doc, plan), self.remove_server
            )
        return plan

    def uninstall(self) -> list[FileEdit]:
        edits = ((self.file, self._remove), (self._servers_file, self.remove_server))
        return [change for path, remove in edits if mentions_hookd(path) for change in plan_removal(path, remove)]

    def installed_commands(self) -> dict[str, str]:
        return {event: line for (event, _), line in _our_hooks(open_document(self.file)).items()}

    def _add(self, document: Document) -> None:
        if document.get("version") is None:
            document.put(("version",), 1)
        places = dict(_our_hooks(document).keys())
        for event, (line, seconds) in self.hooks().items():
            theirs = document.get("hooks", event)
            place = places.get(event, len(theirs) if isinstance(theirs, list) else 0)
            document.put(("hooks", event, place), {"command": line, "timeout": seconds})

    def _remove(self, document: Document) -> None:
        ours = _our_hooks(document)
        for event, index in reversed(ours):
            document.delete(("hooks", event, index), prune=True)
        original = open_document(self.file, read_bytes(backup_of(self.file)) or b"")
        # Cursor needs the version for any hooks that the user has added since.
        needed = "version" in original.data or _hooks(document) not in ({}, _hooks(original))
        if ours and not needed and "version" in document.data:
            document.delete(("version",))


def _hooks(document: Document) -> dict[str, list[object]]:
    events = as_object(document.get("hooks")).items()
    return {event: hooks for event, hooks in events if isinstance(hooks, list) and hooks}


def _our_hooks(document: Document) -> dict[tuple[str, int], str]:
    """Each line of hookd's, by its event and its place there."""
    lines = {
        (event, index): as_text(as_object(hook).get("command"))
        for event, hooks in _hooks(document).items()
        for index, hook in enumerate(hooks)
    }
    return {place: line for place, line in lines.items() if is_hook_line(line)}
