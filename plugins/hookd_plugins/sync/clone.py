"""The separate clone. It is bare and never checked out, so no path or link that was pushed can touch the disk."""

import shutil
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from hookd import Files, HookdError, redact
from hookd_plugins.sync.target import Target

_TIP, _NEXT = "refs/sync/tip", "refs/sync/next"
# The remote may be a repository of code, whose CI has nothing to do here.
_MESSAGE = b"Sync memories [skip ci]\n"
_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


class Entry(NamedTuple):
    path: str
    blob: str
    size: int
    is_file: bool  # and not a link, a folder or a submodule


class Access(NamedTuple):
    """Whose credentials reach the remote, and for how long each word with it may last."""

    env: Mapping[str, str]
    timeout: float
    may_ask: bool


class Clone:
    def __init__(self, path: Path, target: Target, access: Access) -> None:
        self._path, self._target, self._access = path, target, access
        self.tip = ""  # empty while the remote has no such branch

    def fetch(self) -> None:
        """Take the branch's last commit alone: its history may hold what has been purged since."""
        was_there = self._path.exists()
        try:
            self._fetch()
        except HookdError as error:
            # The clone is only a cache, and a crash may have left it locked or damaged.
            if not was_there or not self._is_to_blame(error):
                raise
            self.discard()
            self._fetch()

    def entries(self, folders: Iterable[str]) -> list[Entry]:
        """What is directly in these folders, "." being the top. Trees can nest without bound, so none is walked."""
        if not self.tip:
            return []
        entries = []
        for folder in folders:
            listed = self._git("ls-tree", "-l", "-z", self.tip, "--", f"{folder}/").decode(errors="replace")
            for about, _, path in (line.partition("\t") for line in listed.split("\0") if line):
                mode, _, blob, size = about.split()
                entries.append(Entry(path, blob, int(size) if size.isdigit() else 0, mode in ("100644", "100755")))
        return entries

    def read(self, entries: list[Entry]) -> list[bytes]:
        if not entries:
            return []
        output = self._git("cat-file", "--batch", stdin="".join(f"{entry.blob}\n" for entry in entries).encode())
        contents, position = [], 0
        for entry in entries:
            start = output.index(b"\n", position) + 1
            contents.append(output[start : start + entry.size])
            position = start + entry.size + 1
        return contents

    def push(self, changes: Mapping[str, bytes | None]) -> bool:
        """Add one commit to the branch, never by force. False if someone else got there first."""
        head = b"commit %s\ncommitter hookd <hookd@localhost> %d +0000\n" % (_NEXT.encode(), time.time())
        stream = [head, b"data %d\n" % len(_MESSAGE), _MESSAGE, b"from %s\n" % self.tip.encode() if self.tip else b""]
        for path, content in changes.items():
            quoted = b'"%s"' % b"".join(b"\\%03o" % byte for byte in path.encode())
            if content is None:
                stream.append(b"D %s\n" % quoted)
            else:
                stream += [b"M 100644 inline %s\ndata %d\n" % (quoted, len(content)), content, b"\n"]
        self._git("fast-import", "--force", "--quiet", stdin=b"".join(stream))
        options = ("--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        try:
            self._reach("push", options, f"{_NEXT}:refs/heads/{self._target.branch}")
        except HookdError:
            built_on = self.tip
            self.fetch()
            if self.tip == built_on:
                raise
            return False
        self._git("update-ref", _TIP, _NEXT)
        self._git("gc", "--auto", "--quiet", "--prune=now")
        return True

    def discard(self) -> None:
        discard(self._path)

    def _fetch(self) -> None:
        if not self._path.exists():
            Files.run_git(self._path.parent, "init", "--quiet", "--bare", "--template=", self._path.name)
        options = ("--depth=1", "--no-tags", "--no-prune", "--no-recurse-submodules")
        try:
            self._reach("fetch", options, f"+refs/heads/{self._target.branch}:{_TIP}")
        except HookdError as error:
            if "couldn't find remote ref" not in error.problem.cause:
                raise
            self.tip = ""
        else:
            self.tip = self._git("rev-parse", "--verify", f"{_TIP}^{{commit}}").decode().strip()

    def _is_to_blame(self, error: HookdError) -> bool:
        try:
            self._git("fsck", "--no-dangling")
        except HookdError:
            return True
        return ".lock" in error.problem.cause

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        return Files.run_git(self._path, *args, stdin=stdin)

    def _reach(self, command: str, options: Iterable[str], refspec: str) -> None:
        access, url = self._access, self._target.url
        env = access.env if access.may_ask else {**access.env, **_NO_PROMPTS}
        # Named outright, because the user's safe.bareRepository may keep git from finding it.
        arguments = ("--git-dir=.", command, "--quiet", *options, "--", url, refspec)
        try:
            Files.run_git(self._path, *arguments, user_env=env, timeout=access.timeout)
        except HookdError as error:
            said = " ".join(redact(error.problem.cause).removeprefix("git --git-dir=. ").split())
            fix = f"check the network, and that you can `git {command}` there without a password prompt"
            raise HookdError(
                f"git {command} {said}", f"{fix}. Nothing is lost: the next sync catches up", url
            ) from None


def discard(path: Path) -> None:
    if path.exists():
        shutil.rmtree(path)
