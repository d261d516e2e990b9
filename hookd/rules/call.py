"""A tool call, taken apart once for all the patterns that are held against it."""

import itertools
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from hookd.base.projects import locate_repository
from hookd.protocol.events import ToolEvent
from hookd.rules.commands import Spellings
from hookd.rules.files import FileUse, redirected_into
from hookd.rules.paths import Anchors, Target
from hookd.rules.places import MAX_EXPANDED_PATHS, CommandLocation
from hookd.rules.shell import Line, ReachedCommand, read_line
from hookd.rules.syntax import Command

SHELL_TOOLS = ("bash", "monitor")
_ALL_IN_A_FOLDER = re.compile(r"(?:^|(?<=/))(?:\*|\.\*|\.\[[!^]\.\]\*)/?$")

Users = dict[Target, list[Spellings]]  # each file, with the commands that use it


class Call:
    def __init__(self, event: ToolEvent, root: Path, env: Mapping[str, str] | None) -> None:
        self.event = event
        self.tool = event.tool_name.lower()
        self.runs_shell = self.tool in SHELL_TOOLS
        self._root, self._env = root, env or {}
        self._agent_folder = event.cwd or str(root)

    @cached_property
    def _place(self) -> CommandLocation:
        home = (self._env.get("HOME") or os.path.expanduser("~")).rstrip("/")
        # Some agents can run a command in another folder.
        named = (self.event.tool_input.get(key) for key in ("workdir", "dir_path", "cwd"))
        elsewhere = next((folder for folder in named if folder and isinstance(folder, str)), "")
        place = CommandLocation(self._agent_folder, self._agent_folder, str(self._root), home, self._env, {}).enter(
            elsewhere
        )
        return place._replace(start=place.folder)

    @cached_property
    def _repositories(self) -> list[tuple[Path, Path]]:
        """The root and checkout of the project, and of the repository that the agent is in."""
        real = Path(os.path.realpath(self._root))
        own = found if (found := locate_repository(real)) and found[1] == real else (real, real)
        has_moved = self._agent_folder != str(self._root)
        around = locate_repository(Path(os.path.realpath(self._agent_folder))) if has_moved else None
        return [own, around] if around and not real.is_relative_to(around[1]) else [own]

    def _roots(self, repositories: Iterable[tuple[Path, Path]]) -> list[str]:
        return list(dict.fromkeys(str(root).rstrip("/") for root in (self._root, *itertools.chain(*repositories))))

    @cached_property
    def own_roots(self) -> list[str]:
        """What a relative allow rule starts from: the project, and its worktree. Another repository is not meant."""
        return self._roots(found for found in self._repositories if found[0] == self._repositories[0][0])

    @cached_property
    def _anchors(self) -> Anchors:
        return Anchors(self._roots(self._repositories), self._place.home)

    @cached_property
    def text(self) -> str:
        command = self.event.tool_input.get("command")
        if isinstance(command, list):
            return shlex.join(map(str, command))
        return command if isinstance(command, str) else ""

    @cached_property
    def input_texts(self) -> list[str]:
        return [value for value in self.event.tool_input.values() if isinstance(value, str)]

    @cached_property
    def line(self) -> Line:
        return read_line(self.text)

    @cached_property
    def written(self) -> list[Spellings]:
        return [Spellings(ReachedCommand(command, "literal")) for command in self.line.written]

    @cached_property
    def reached(self) -> list[Spellings]:
        return [Spellings(reached) for reached in self.line.reached]

    @cached_property
    def programs(self) -> set[str]:
        return {seen.program for seen in self.reached}

    @cached_property
    def words(self) -> str:
        return " ".join(seen.redirected for seen in self.reached)

    @cached_property
    def targets(self) -> list[Target]:
        paths, given, place = self.event.paths, self.event.tool_input, self._place
        if self.tool in ("grep", "glob", "ls"):
            paths = paths or ["."]
        named = [place.absolute(path) for path in paths]
        if self.tool == "grep" and isinstance(only := given.get("glob"), str):
            for name in re.findall(r"(?:\{[^{}]*\}|[^\s,])+", only[:1000])[:16]:
                named += place.searched(paths[0], name)
        if self.tool == "read" and "file_paths" in given:  # a tool that reads many takes globs
            named += itertools.islice((path for glob in paths for path in place.paths(glob)), MAX_EXPANDED_PATHS)
        return self._targets(named)

    @cached_property
    def _file_uses(self) -> dict[Spellings, FileUse]:
        return {
            seen: FileUse(seen.command, seen.reached.stdin, self._place.enter(seen.command.folder))
            for seen in self.reached
            if not seen.command.expansions
        }

    @cached_property
    def shell_reads(self) -> Users:
        return self._users({seen: use.read for seen, use in self._file_uses.items()})

    @cached_property
    def shell_writes(self) -> Users:
        removed = self._users({seen: use.removed for seen, use in self._file_uses.items()}, with_contents=True)
        return self._users({seen: use.written for seen, use in self._file_uses.items()}) | removed

    def redirected_into(self, command: Command) -> list[Target]:
        place = self._place.enter(command.folder)
        return self._targets(path for file in redirected_into(command) for path in place.paths(file))

    def operands(self, seen: Spellings) -> list[Target]:
        """The folders that a command is given. `src/*` is as good as `src`."""
        place = self._place.enter(seen.command.folder)
        words = (_ALL_IN_A_FOLDER.sub(".", word) for word in seen.options_and_operands[1] if word)
        return self._targets(map(place.absolute, itertools.islice(words, 2 * MAX_EXPANDED_PATHS)))

    def _targets(self, paths: Iterable[str]) -> list[Target]:
        return [Target(path, self._anchors) for path in dict.fromkeys(paths)]

    def _users(self, paths: Mapping[Spellings, list[str]], with_contents: bool = False) -> Users:
        users: dict[str, list[Spellings]] = {}
        for seen, own in paths.items():
            for path in own[: 2 * MAX_EXPANDED_PATHS]:  # each has its share, so a wide wildcard hides nothing after it
                users.setdefault(path, []).append(seen)
        kept = itertools.islice(users, 8 * MAX_EXPANDED_PATHS)
        return {Target(path, self._anchors, with_contents): users[path] for path in kept}
