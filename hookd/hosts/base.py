"""What the core asks of a host adapter."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from hookd.formats.values import Json
from hookd.hosts.own_memory import markdown_in
from hookd.hosts.tools import Tools
from hookd.protocol.events import Event
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader
    from hookd.hosts.usage.records import Format

CONTEXT_LIMIT = 10_000
# The time-out in the installed hooks. The forwarder leaves long before, unless a guard is at work.
WAIT_SECONDS = 90
# For an event on which the user has a slow hook. Its line says so in the variable, since older lines wait less.
LONG_WAIT_SECONDS = 605
WAIT_VARIABLE = "HOOKD_WAIT"
PROBE = "hookd_probe"  # the event that `hookd doctor` sends; answered, and not logged


class Abilities(msgspec.Struct, frozen=True, kw_only=True):
    """What a host takes in the answer to one event. The core cuts a reply down to this before `render`."""

    context_limit: int = 0  # in the units of `Host.measure`; 0 where context is not taken
    message: bool = False
    deny: bool = False
    ask: bool = False  # where false, "ask" becomes "deny"
    allow: bool = False
    rewrite: bool = False
    rewrite_needs_allow: bool = False
    keep_going: bool = False
    defer: bool = False  # where false, "defer" becomes "ask"
    stop: bool = False
    replace_output: bool = False
    postpones_context: bool = False  # context would do harm here, so it goes with the next prompt
    extra: tuple[str, ...] = ()  # the keys of `Reply.extra` that it takes


class Host(ABC):
    """One coding agent. Its module is imported at start-up, so its methods import what hooks do not need."""

    name: ClassVar[str]
    title: ClassVar[str] = ""
    aliases: ClassVar[tuple[str, ...]] = ()  # other names that users may type
    program: ClassVar[str] = ""  # its command
    provider: ClassVar[str] = ""  # whose models it runs, unless a model's name says otherwise
    wait_seconds: ClassVar[int] = WAIT_SECONDS

    # The forwarder uses these tables to refuse a fail-closed call with no daemon.
    event_key: ClassVar[str] = "hook_event_name"
    tool_key: ClassVar[str] = "tool_name"
    event_names: ClassVar[Mapping[str, str]] = {}  # the host's name -> hookd's
    tools: ClassVar[Tools] = {}  # those that it names or calls otherwise than Claude Code
    mcp_spelling: ClassVar[tuple[str, str] | None] = None  # what precedes and follows the server in such a tool's name
    mcp_server_key: ClassVar[str] = ""  # or the payload's key that names the server

    start_folder_variable: ClassVar[str] = ""  # says where the session began, if a payload's folder follows the shell
    only_exit_2_blocks: ClassVar[bool] = False
    optional_events: ClassVar[tuple[str, ...]] = ()  # subscribed to only for a hook or plugin that uses them
    inferred_events: ClassVar[tuple[str, ...]] = ()  # events that the host lacks and the adapter works out
    follows_imports: ClassVar[bool] = False  # `@path` in an instruction file pulls that file in
    folder_variables: ClassVar[tuple[str, ...]] = ()  # those, beside HOME, that move its instruction files
    project_marker: ClassVar[str] = ""  # if its hooks are in the project: a name in the folder where it runs
    sends_claude_payloads: ClassVar[bool] = False  # so a script written for Claude Code may have them whole
    keeps_memories: ClassVar[bool] = False  # of its own, in `memory_folders`
    shared_memory_file: ClassVar[str] = ""  # a list that its users keep in the project, and other agents are given too
    runs_hooks_of: ClassVar[str] = ""  # another host, whose hooks this one runs beside its own
    own_key: ClassVar[str] = ""  # a key that only this host's payloads have, by which the forwarder can tell them
    headless_command: ClassVar[tuple[str, ...]] = ()  # answers the prompt on stdin, with no right to change anything

    @property
    def tool_names(self) -> dict[str, str]:
        """The host's name for each tool, and Claude Code's."""
        return {name: tool.name for name, tool in self.tools.items()}

    @abstractmethod
    def parse(self, payload: Json, env: Mapping[str, str], memo: Json) -> list[Event]:
        """Turn a payload into events. The last is answered; any before it are what the host left unsaid.

        Return none for a notice that means nothing. The core fills in `id`, `time` and, if empty, `cwd` and a
        turn's `prompt`. `memo` is this session's small, durable scratch space: keep no text of the user's in it.
        This runs while the agent waits, and a payload may lack any key or hold any type.
        """

    def claims(self, payload: Json) -> bool:
        """Whether this host sent a payload that came through the line of `runs_hooks_of`."""
        return self.own_key in payload

    def session_id(self, payload: Json) -> str:
        """Name the session whose `memo` the payload needs."""
        return str(payload.get("session_id") or "")

    @abstractmethod
    def abilities(self, event: Event) -> Abilities: ...

    @abstractmethod
    def render(self, event: Event, reply: Reply) -> Json | str | None:
        """Put a merged reply, whose context is text, in the host's JSON. Text is printed as it is, None not at all."""

    def patience(self, env: Mapping[str, str]) -> int:
        """The seconds for which the host waits for the hook that was run with this environment."""
        return LONG_WAIT_SECONDS if env.get(WAIT_VARIABLE) == str(LONG_WAIT_SECONDS) else self.wait_seconds

    def measure(self, text: str) -> int:
        """Size text as the host does when it applies its limit."""
        return len(text.encode("utf-16-le", "replace")) // 2

    def command_folders(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        """The folders of custom commands, as Markdown or TOML, that the host expands before a hook sees the prompt."""
        return []

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        """The files and folders of Markdown that the host shows the model by itself. They need not exist."""
        return []

    def loaded_instructions(self, path: Path, text: str) -> str:
        """The part of one of those files that the host shows in every session."""
        return text

    def memory_folders(self, projects: Sequence[Path], env: Mapping[str, str], given: Path | None) -> list[Path]:
        """Where its own memories of a project may be, which is known by these folders. A user may have `given` one."""
        return []

    def memory_files(self, folder: Path) -> list[Path]:
        return markdown_in(folder)

    def resume_command(self, session_id: str) -> list[str]:
        """What a user runs, in the session's folder, to go on with it. Empty if the host has no such command."""
        return []

    def transcript_folders(self, env: Mapping[str, str]) -> list[Path]:
        return []

    def transcript_files(self, env: Mapping[str, str]) -> Iterator[str]:
        """Every transcript on disk, sub-agents' too."""
        return (path for folder in self.transcript_folders(env) for path in files_under(folder, ".jsonl"))

    def transcript_reader(self) -> "type[Reader] | None":
        """None where the transcripts, if there are any, have Claude Code's rows."""
        return None

    def usage_format(self) -> "type[Format[Any]] | None":
        """None where the host records no token counts."""
        return None

    def installer(self, target: "InstallTarget") -> "Installer | None":
        """None where users add the hook line themselves."""
        return None


def files_under(top: Path, *suffixes: str) -> Iterator[str]:
    for folder, subfolders, files in os.walk(top):
        subfolders.sort()
        yield from (os.path.join(folder, name) for name in sorted(files) if name.endswith(suffixes))
