"""Codex CLI."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec.structs import replace

from hookd.formats.lines import first_row, read_tail
from hookd.formats.values import Json, as_object, as_text, decode_object
from hookd.hosts.base import CONTEXT_LIMIT, Abilities
from hookd.hosts.codex.tools import CODEX_TOOLS
from hookd.hosts.dialect import (
    CLAUDE_EVENTS,
    INFORM,
    INFORM_OR_DENY,
    KEEP_GOING,
    PERMISSION_REQUEST,
    DialectHost,
    failed_command,
)
from hookd.hosts.folders import named_folders, user_home
from hookd.hosts.patch import patch_in_command
from hookd.hosts.tools import normalise_call
from hookd.hosts.typed import is_generated
from hookd.protocol.events import Event, PostToolUse, PreToolUse, PromptSubmit, ToolEvent
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader
    from hookd.hosts.usage.records import Format

_EXIT_CODE = re.compile(r"(?:Exit code:|Chunk ID: .*\nWall time: .*\nProcess exited with code) (-?\d{1,9})\n")


def codex_folder(env: Mapping[str, str]) -> Path:
    return named_folders(env, "CODEX_HOME", user_home(env) / ".codex")[0]


def stated_exit_code(output: str) -> int:
    """The exit code in the header that Codex puts on some results; 0 where there is none."""
    found = _EXIT_CODE.match(output)
    return int(found[1]) if found else 0


def is_exec_session(meta: Json) -> bool:
    return meta.get("source") == "exec" or meta.get("originator") == "codex_exec"


class Codex(DialectHost):
    name = "codex"
    title = "Codex"
    program = "codex"
    provider = "openai"
    headless_command = (
        "codex",
        "exec",
        "--skip-git-repo-check",
        "--ephemeral",
        "--sandbox=read-only",
        "--config=features.shell_tool=false",
        "-",
    )
    folder_variables = ("CODEX_HOME",)
    only_exit_2_blocks = True
    event_names: ClassVar[Mapping[str, str]] = {
        theirs: ours for theirs, ours in CLAUDE_EVENTS.items() if not theirs.endswith("Failure")
    }
    optional_events = (PERMISSION_REQUEST, "Interrupt")
    inferred_events = ("tool_failure",)
    tools = CODEX_TOOLS
    able: ClassVar[Mapping[str, Abilities]] = {
        "session_start": INFORM,
        "prompt_submit": INFORM_OR_DENY,
        "pre_tool_use": replace(INFORM_OR_DENY, allow=True, rewrite=True, rewrite_needs_allow=True),
        "post_tool_use": replace(INFORM_OR_DENY, replace_output=True),
        "tool_failure": replace(INFORM_OR_DENY, replace_output=True),
        "turn_end": KEEP_GOING,
        "subagent_start": Abilities(context_limit=CONTEXT_LIMIT),
        "subagent_end": Abilities(keep_going=True),
        PERMISSION_REQUEST: Abilities(deny=True, ask=True, allow=True),
    }

    def is_headless(self, payload: Json, env: Mapping[str, str], memo: Json) -> bool:
        if "headless" not in memo and (row := first_row(as_text(payload.get("transcript_path")))):
            memo["headless"] = is_exec_session(as_object(row.get("payload")))
        return bool(memo.get("headless"))

    def refine(self, event: Event, memo: Json) -> list[Event]:
        if isinstance(event, PromptSubmit) and (event.agent_id or is_generated(event.prompt)):
            return [replace(event, from_user=False)]
        if event.name == PERMISSION_REQUEST:
            call = as_text(event.data.get("tool_name")), event.data.get("tool_input")
            name, tool_input = normalise_call(self.tools, *call, event.cwd)
            return [replace(event, data={**event.data, "tool_name": name, "tool_input": tool_input})]
        if isinstance(event, ToolEvent) and event.tool_name == "Bash":
            event = _as_edit(event)
        if isinstance(event, PostToolUse) and (code := _exit_code(event)):
            return [failed_command(event, code, event.tool_output)]
        return [event]

    def abilities(self, event: Event) -> Abilities:
        able = super().abilities(event)
        if isinstance(event, PreToolUse) and event.tool_name != event.raw.get("tool_name", ""):
            return replace(able, rewrite=False)  # an Edit cannot be turned back into a patch
        return able

    def decide_call(self, event: PreToolUse, reply: Reply, answer: Json, specific: Json) -> None:
        # Anything but a refusal, or an approval with a new input, makes Codex report a failed hook and run the call.
        if reply.decision in ("deny", "ask"):
            super().decide_call(event, replace(reply, decision="deny"), answer, specific)
        elif reply.decision == "allow" and reply.updated_input is not None and self.abilities(event).rewrite:
            super().decide_call(event, reply, answer, specific)

    def measure(self, text: str) -> int:
        return len(text.encode("utf-8", "replace"))  # its limit is 2,500 tokens, which it takes to be 4 bytes each

    def command_folders(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [codex_folder(env) / "prompts"]

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [folder / name for folder in (codex_folder(env), root) for name in ("AGENTS.override.md", "AGENTS.md")]

    def loaded_instructions(self, path: Path, text: str) -> str:
        return "" if path.name == "AGENTS.md" and path.with_name("AGENTS.override.md").exists() else text

    def resume_command(self, session_id: str) -> list[str]:
        return [self.program, "resume", session_id]

    def transcript_folders(self, env: Mapping[str, str]) -> list[Path]:
        roots = named_folders(env, "CODEX_HOME", codex_folder(env))
        return [root / name for root in roots for name in ("sessions", "archived_sessions")]

    def transcript_files(self, env: Mapping[str, str]) -> Iterator[str]:
        by_name: dict[str, str] = {}
        for path in super().transcript_files(env):
            by_name.setdefault(os.path.basename(path), path)  # one rollout can be both live and archived
        return iter(by_name.values())

    def transcript_reader(self) -> "type[Reader]":
        from hookd.hosts.codex.transcript import CodexReader

        return CodexReader

    def usage_format(self) -> "type[Format[Any]]":
        from hookd.hosts.codex.usage import CodexUsage

        return CodexUsage

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.codex.install import CodexInstaller

        return CodexInstaller(self, target)


def _as_edit(event: ToolEvent) -> ToolEvent:
    if not (found := patch_in_command(as_text(event.tool_input.get("command")))):
        return event
    name, tool_input = normalise_call(CODEX_TOOLS, "apply_patch", found[1], os.path.join(event.cwd, found[0]))
    return replace(event, tool_name=name, tool_input=tool_input)


def _exit_code(event: PostToolUse) -> int:
    """The payload holds a command's output only. Its exit code is in the row that was just added to the rollout."""
    if event.tool_name == "Bash" and event.tool_use_id:
        tail = read_tail(event.transcript_path, 2**16 + 4 * min(len(event.tool_output), 2**20))
        for line in reversed(tail.split(b"\n")):
            if event.tool_use_id.encode("utf-8", "replace") in line:
                item = as_object(as_object((decode_object(line) or {}).get("payload")).get("item"))
                if item.get("id") == event.tool_use_id and isinstance(code := item.get("exit_code"), int):
                    return code
    return stated_exit_code(event.tool_output)
