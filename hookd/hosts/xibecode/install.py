"""hookd in a project's XibeCode settings."""

import os
import subprocess
from pathlib import Path

from hookd.base.errors import HookdError, Problem
from hookd.base.home import access_token
from hookd.base.projects import Projects
from hookd.formats.document import Document
from hookd.formats.files import (
    MARK,
    FileEdit,
    decode,
    open_document,
    plan_addition,
    plan_removal,
    read_bytes,
)
from hookd.formats.values import Json, as_text
from hookd.hosts.folders import user_home
from hookd.hosts.install.groups import add_groups, our_entries, remove_groups
from hookd.hosts.install.installer import Installer, Options, Plan

_IGNORED = f"# {MARK}\n/settings.local.json*\n".encode()
_ENABLE_SERVER = 'set "server": {"enabled": true} in hookd\'s settings, and run `hookd restart`'


class XibeCodeInstaller(Installer):
    """Its command hooks get no payload, so it posts to hookd's port. It expands no variable in a header, so the
    token has to be in a file: its local settings, which git is told to ignore."""

    @property
    def file(self) -> Path:
        return self.target.root / ".xibecode" / "settings.local.json"

    @property
    def _ignore_file(self) -> Path:
        return self.file.with_name(".gitignore")

    def is_found(self) -> bool:
        return self.file.parent.is_dir() and self.target.root != user_home(self.target.env)

    def install(self, options: Options) -> Plan:
        self.refuse_links_out(self.file, self._ignore_file)
        if self.file.is_symlink() or self._is_tracked():
            raise HookdError(
                "this file would hold hookd's access token, but git tracks it or it is a symlink",
                "make it an ordinary file, run `git rm --cached` on it, and try again",
                str(self.file),
            )
        plan = Plan()
        ignored = read_bytes(self._ignore_file)
        if _IGNORED not in (ignored or b""):
            added = ignored + b"\n" + _IGNORED if ignored is not None else _IGNORED
            plan.changes.append(FileEdit(self._ignore_file, ignored, added, None if ignored else 0o644))
        hook = self._hook(options.dry_run)
        groups = {event: {"hooks": [hook]} for event in self.host.event_names}
        plan.changes += plan_addition(self.file, lambda doc: add_groups(doc, groups, _is_ours), self._remove, 0o600)
        if not self.target.port_enabled:
            plan.notes.append(f"XibeCode reaches hookd through its port, which is off: {_ENABLE_SERVER}.")
        return plan

    def uninstall(self) -> list[FileEdit]:
        changes = plan_removal(self.file, self._remove) if self.file.is_file() and self._mentions_us() else []
        ignored = read_bytes(self._ignore_file)
        if ignored and _IGNORED in ignored:
            rest = ignored.replace(b"\n" + _IGNORED, b"" if ignored.endswith(_IGNORED) else b"\n").replace(
                _IGNORED, b""
            )
            changes.append(FileEdit(self._ignore_file, ignored, None if ignored == _IGNORED else rest))
        self.refuse_links_out(*(change.path for change in changes))
        return changes

    def installed_events(self) -> set[str]:
        return {entry.event for entry in our_entries(open_document(self.file), _is_ours)}

    def installed_lines(self) -> list[str]:
        return []

    def problems(self) -> list[Problem]:
        if not self.target.port_enabled:
            return [Problem("XibeCode's hooks post to hookd's port, which is off", _ENABLE_SERVER, str(self.file))]
        if any(entry.hook != self._hook() for entry in our_entries(open_document(self.file), _is_ours)):
            return [Problem("the port or the token has changed", "run `hookd install xibecode`", str(self.file))]
        return []

    def _mentions_us(self) -> bool:
        return "/hooks/xibecode/" in decode(read_bytes(self.file) or b"")

    def _hook(self, dry_run: bool = False) -> Json:
        project = Projects(self.target.home).find(str(self.target.root))
        if not dry_run:
            project.register()  # the port knows a project by its key alone
        token_made = (self.target.home / "run" / "token").exists()
        return {
            "type": "http",
            "url": f"http://127.0.0.1:{self.target.port}/hooks/xibecode/{project.key}",
            "headers": {
                "Authorization": f"Bearer {access_token(self.target.home) if token_made or not dry_run else 0}"
            },
            "timeout": self.host.wait_seconds,
        }

    def _remove(self, document: Document) -> None:
        remove_groups(document, _is_ours)

    def _is_tracked(self) -> bool:
        command = ["git", "-c", "core.fsmonitor=false", "ls-files", "--", os.path.realpath(self.file)]
        env = {key: value for key, value in self.target.env.items() if not key.startswith("GIT_")}
        try:
            return bool(subprocess.run(command, cwd=self.target.root, env=env, capture_output=True).stdout)
        except OSError:
            return False


def _is_ours(hook: Json) -> bool:
    url = as_text(hook.get("url"))
    return url.startswith("http://127.0.0.1:") and "/hooks/xibecode/" in url
