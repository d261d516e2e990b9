"""What every host's installer shares."""

import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from hookd.base.disk import leaves
from hookd.base.errors import HookdError, Problem
from hookd.formats.files import FileEdit
from hookd.formats.values import Json
from hookd.hosts.base import PROBE, Host
from hookd.hosts.install.line import hook_line


@dataclass(frozen=True)
class EventNeeds:
    """What the user's hooks and plugins ask of one event."""

    slow: bool = False  # one may take longer than the usual time-out
    matchers: tuple[str, ...] = ()


@dataclass(frozen=True)
class InstallTarget:
    """Whose agents, in which project, and for which hookd."""

    home: Path
    env: Mapping[str, str]
    root: Path
    port: int = 0  # hookd's own, for agents that post their events
    port_enabled: bool = False
    needs: Mapping[str, EventNeeds] = field(default_factory=dict)  # by `Event.name`


@dataclass(frozen=True)
class Options:
    trust: bool = False
    chat_commands: bool = False
    mcp: bool = False
    statusline: bool = False
    dry_run: bool = False


@dataclass
class Plan:
    changes: list[FileEdit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the user should know, or still has to do


def hookd_command(*arguments: str) -> list[str]:
    """This copy of hookd by its full path, since an agent's or a service's PATH may lack it."""
    script = Path(sys.executable).with_name("hookd")
    return [*([str(script)] if script.exists() else [sys.executable, "-P", "-m", "hookd"]), *arguments]


class Installer(ABC):
    options: ClassVar[tuple[str, ...]] = ()  # those that mean something for this host

    def __init__(self, host: Host, target: InstallTarget) -> None:
        self.target = target
        self.host = host
        self.line = hook_line(target.home, host.name)

    @property
    @abstractmethod
    def file(self) -> Path:
        """The settings file that names the hooks."""

    def is_found(self) -> bool:
        return self.file.parent.is_dir() or bool(shutil.which(self.host.program, path=self.target.env.get("PATH", "")))

    @abstractmethod
    def install(self, options: Options) -> Plan: ...

    @abstractmethod
    def uninstall(self) -> list[FileEdit]: ...

    @abstractmethod
    def installed_events(self) -> set[str]:
        """The host's events that have a hook of hookd's."""

    @abstractmethod
    def installed_lines(self) -> list[str]: ...

    def is_current(self, line: str) -> bool:
        """Whether an installed line runs this copy of hookd, with this home."""
        return line == self.line

    def unmet_needs(self) -> list[str]:
        """The host's events that a hook or plugin needs, and whose entry is missing or waits too short a time."""
        return []

    def has_surplus(self) -> bool:
        """Whether `install` would drop an event that nothing needs any more."""
        return False

    def problems(self) -> list[Problem]:
        """What keeps the installed hooks from running."""
        return []

    def trust_question(self) -> str:
        """What to ask the user, if the host runs hooks only once they are approved and these are not."""
        return ""

    def refuse_links_out(self, *paths: Path) -> None:
        """A cloned repository must not steer the installer to a file elsewhere."""
        for path in paths:
            if leaves(path, self.target.root):
                raise HookdError("a symlink leads out of the project", "replace it with a file or a folder", str(path))

    def probe(self) -> Json:
        return {self.host.event_key: PROBE, "session_id": "hookd-doctor", "cwd": str(self.target.root)}
