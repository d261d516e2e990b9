"""hookd in a gitagent repository: a script, and entries in hooks.yaml that name it."""

from pathlib import Path

from hookd.base.errors import HookdError, Problem
from hookd.formats.document import Document, KeyPath
from hookd.formats.files import (
    MARK,
    FileEdit,
    decode,
    is_foreign,
    mentions_hookd,
    open_document,
    plan_addition,
    plan_own_file,
    plan_removal,
    read_bytes,
)
from hookd.formats.values import as_object
from hookd.hosts.install.installer import Installer, Options, Plan
from hookd.hosts.install.line import is_hook_line

_SCRIPT = "hookd.sh"


class GitagentInstaller(Installer):
    @property
    def file(self) -> Path:
        return self.target.root / "hooks" / "hooks.yaml"

    @property
    def _script(self) -> Path:
        return self.file.with_name(_SCRIPT)

    def is_found(self) -> bool:
        manifest = self.target.root / "agent.yaml"
        return manifest.is_file() and b"spec_version" in (read_bytes(manifest) or b"")

    def install(self, options: Options) -> Plan:
        self.refuse_links_out(self.file, self._script)
        if is_foreign(self._script):
            raise HookdError("hookd did not write this script", "rename it, and try again", str(self._script))
        script = plan_own_file(self._script, f"#!/bin/sh\n# {MARK}\n{self.line}\n", mode=0o755)
        return Plan(script + plan_addition(self.file, self._add, self._remove))

    def uninstall(self) -> list[FileEdit]:
        if is_foreign(self._script):
            return []
        changes = plan_removal(self.file, self._remove) if mentions_hookd(self.file) else []
        changes += plan_own_file(self._script, None)
        self.refuse_links_out(*(change.path for change in changes))
        return changes

    def installed_events(self) -> set[str]:
        return {str(path[1]) for path in _script_entries(open_document(self.file))}

    def installed_lines(self) -> list[str]:
        # The script is in the repository, so anyone may have written it: no line but this hookd's own is handed out.
        return [line for line in self._script_lines() if line == self.line]

    def problems(self) -> list[Problem]:
        if self.installed_lines():
            return []
        cause = "the script runs another copy of hookd" if self._script_lines() else "the script does not run hookd"
        return [Problem(cause, "run `hookd install gitagent`", str(self._script))]

    def _script_lines(self) -> list[str]:
        return list(filter(is_hook_line, decode(read_bytes(self._script) or b"").splitlines()))

    def _add(self, document: Document) -> None:
        present = {path[1] for path in _script_entries(document)}
        for event in self.host.event_names:
            if event not in present:
                theirs = document.get("hooks", event)
                document.put(("hooks", event, len(theirs) if isinstance(theirs, list) else 0), {"script": _SCRIPT})

    def _remove(self, document: Document) -> None:
        while paths := _script_entries(document):
            document.delete(paths[-1], prune=True)


def _script_entries(document: Document) -> list[KeyPath]:
    lists = {event: hooks for event, hooks in as_object(document.get("hooks")).items() if isinstance(hooks, list)}
    return [
        ("hooks", event, index)
        for event, hooks in lists.items()
        for index, hook in enumerate(hooks)
        if as_object(hook).get("script") == _SCRIPT
    ]
