"""The files that a word of a command stands for."""

import fnmatch
import glob
import itertools
import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hookd.rules.expansion import START_VARIABLE, expand_braces

MAX_EXPANDED_PATHS = 300
_MAX_LOOKUPS = 64  # wildcards that one call may have looked up on disk
_MAX_WALKED_ENTRIES = 1000
_NOT_WALKED = (".git", "node_modules", ".venv", "venv", "__pycache__", "target")
_MAGIC = re.compile(r"[*?\[{]")
_LEADING = re.compile(r"(?:~|\$(\w+)|\$\{(\w+)(?::?\?[^{}]*)?\}|\$\((pwd|git rev-parse --show-toplevel)\))(?=/|$)")
_OTHER_HOME = re.compile(r"~[a-z_][\w-]*(?:/|$)", re.ASCII)
_ANY_FILE_OF_A_TYPE = re.compile(r"(?:\*\*/)?\*+(?:\.[\w*]+)*")


def has_wildcards(text: str) -> bool:
    return _MAGIC.search(text) is not None


class CommandLocation(NamedTuple):
    """Where a command runs."""

    folder: str
    start: str  # where the line began, before any `cd`
    root: str
    home: str
    env: Mapping[str, str]
    looked_up: dict[str, list[str]]  # shared by all commands of a call

    def enter(self, folder: str) -> "CommandLocation":
        return self._replace(folder=self.absolute(folder)) if folder else self

    def absolute(self, word: str) -> str:
        if word[:1] in "~$" and (found := _LEADING.match(word)):
            name = found[1] or found[2] or found[3] or "HOME"
            # The folder before this call's is not known. It is most often the project's.
            known = {"HOME": self.home, "PWD": self.folder, "pwd": self.folder, "OLDPWD": self.root}
            known[START_VARIABLE] = self.start
            if value := self.repository() if name.startswith("git ") else known.get(name) or self.env.get(name):
                word = value + word[found.end() :]
        return os.path.join(self.folder, os.path.expanduser(word) if _OTHER_HOME.match(word) else word)

    def repository(self) -> str:
        folder = Path(os.path.normpath(self.folder))
        return next((str(above) for above in (folder, *folder.parents) if os.path.exists(above / ".git")), self.root)

    def paths(self, word: str) -> Iterator[str]:
        """The word's own path, and the files that its wildcards match."""
        path = self.absolute(word)
        if not has_wildcards(word) or "\0" in path:
            yield path
        elif path.endswith("/**"):
            yield path[:-2]  # like the folder itself: a search of all that it holds is not looked into
        elif "/**/" in path:
            folder, _, name = path.partition("/**/")
            yield from _as_named(folder, name)
            yield from self._once(path, _walk(folder or "/", name))
        else:
            yield path
            if word.endswith("*") and not word.rstrip("*").endswith(("/", ".")) and word.strip("*"):
                yield path.rstrip("*")  # an earlier command may create it
            fixed = path.removesuffix(word)
            if sum(map(has_wildcards, word.split("/"))) <= 2:  # more could mean a walk of the whole tree
                pattern = glob.escape(fixed) + word if fixed != path else path
                yield from self._once(path, glob.iglob(pattern))

    def _once(self, path: str, found: Iterator[str]) -> list[str]:
        if path not in self.looked_up and len(self.looked_up) < _MAX_LOOKUPS:
            self.looked_up[path] = list(itertools.islice(found, MAX_EXPANDED_PATHS))
        return self.looked_up.get(path, [])

    def searched(self, folder: str, only: str) -> Iterator[str]:
        """What a search of a folder is narrowed to. `*.json` singles nothing out, any more than no filter does."""
        for name in expand_braces(only) if not only.startswith("!") else ():
            if _ANY_FILE_OF_A_TYPE.fullmatch(name):
                yield from _as_named(self.absolute(folder), name)
            else:
                yield from self.paths(os.path.join(folder, name if "/" in name else f"**/{name}"))


def _as_named(folder: str, name: str) -> list[str]:
    """`*.pem` as it stands meets a rule for `*.pem`, and with no `*`, `.env*` meets one for `.env`."""
    name = name.replace("**/", "")
    return [f"{folder}/{name}", f"{folder}/{name.replace('*', '')}"]


def _walk(top: str, name: str) -> Iterator[str]:
    """The nearest files that match, for as long as an agent can be kept waiting."""
    matches = re.compile(fnmatch.translate("*/" + name.replace("**/", "*")), re.IGNORECASE).match
    in_name_only = "/" not in name
    folders, left = deque([top]), _MAX_WALKED_ENTRIES
    while folders and left > 0:
        try:
            with os.scandir(folders.popleft()) as entries:
                for entry in itertools.islice(entries, left):
                    left -= 1
                    if matches(f"/{entry.name}" if in_name_only else entry.path[len(top) :]):
                        yield entry.path
                    if entry.name not in _NOT_WALKED and entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except OSError:
            continue
