"""Copilot CLI. What is said here of VS Code is from its documentation: that has not been run."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec.structs import replace

from hookd.formats.lines import read_tail
from hookd.formats.values import Json, as_object, as_text, decode_object
from hookd.hosts.base import CONTEXT_LIMIT, Abilities
from hookd.hosts.copilot.tools import COPILOT_TOOLS
from hookd.hosts.dialect import CLAUDE_EVENTS, failed_command
from hookd.hosts.folders import named_folders, user_home
from hookd.hosts.process import HOOK_PID, runs_headless
from hookd.hosts.translated import TranslatedHost, mcp_name
from hookd.protocol.events import Event, PostToolUse, TurnEnd
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader
    from hookd.hosts.usage.records import Format

EXIT_CODE = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,9})>")
_EVENTS_FILE = "events.jsonl"
_INFORM = Abilities(context_limit=CONTEXT_LIMIT)
_INFORM_OR_DENY = replace(_INFORM, deny=True)


def copilot_folder(env: Mapping[str, str]) -> Path:
    return named_folders(env, "COPILOT_HOME", user_home(env) / ".copilot")[0]


def session_files(env: Mapping[str, str]) -> Iterator[str]:
    """Beside each lie checkpoints and whatever files the model has made."""
    return map(str, sorted((copilot_folder(env) / "session-state").glob(f"*/{_EVENTS_FILE}")))


class Copilot(TranslatedHost):
    name = "copilot"
    title = "Copilot CLI"
    aliases = ("copilot-cli",)
    program = "copilot"
    headless_command = (
        "copilot",
        "--silent",
        "--no-custom-instructions",
        "--disable-builtin-mcps",
        "--available-tools=none",
    )
    folder_variables = ("COPILOT_HOME",)
    runs_hooks_of = "claude-code"
    event_names: ClassVar[Mapping[str, str]] = {
        **{theirs: ours for theirs, ours in CLAUDE_EVENTS.items() if theirs not in ("StopFailure", "PostCompact")},
        "ErrorOccurred": "turn_failure",
    }
    inferred_events = ("post_compact",)
    tools = COPILOT_TOOLS
    mcp_spelling = ("", "-")
    able: ClassVar[Mapping[str, Abilities]] = {
        "session_start": _INFORM,
        "prompt_submit": _INFORM_OR_DENY,
        "pre_tool_use": replace(_INFORM_OR_DENY, ask=True, allow=True, rewrite=True),
        "post_tool_use": _INFORM_OR_DENY,
        "tool_failure": _INFORM_OR_DENY,
        "turn_end": Abilities(keep_going=True),
        "subagent_start": _INFORM,
        "subagent_end": Abilities(keep_going=True),
    }

    def claims(self, payload: Json) -> bool:
        """Claude Code sends no time, and always a transcript of its own."""
        path = as_text(payload.get("transcript_path"))
        return "timestamp" in payload and (
            not path or path.endswith(f"/{_EVENTS_FILE}") or ".copilot-chat/" in path.lower()
        )

    def session_id(self, payload: Json) -> str:
        """A sub-agent's events have its own id as their session."""
        return as_text(payload.get("parent_agent_id") or payload.get("session_id") or payload.get("sessionId"))

    def translate(self, payload: Json, env: Mapping[str, str], memo: Json) -> Json | None:
        name = payload.get(self.event_key) or ("SubagentStart" if "agentName" in payload else "")
        if (name == "Stop" and payload.get("agent_id")) or "hookName" in payload:
            return None  # SubagentStop follows; or a permission request, through Claude Code's line
        session = self.session_id(payload)
        usual_path = copilot_folder(env) / "session-state" / session / _EVENTS_FILE
        translated = {
            "transcript_path": str(usual_path) if session and "/" not in session else "",
            "tool_response": as_object(payload.get("tool_result")).get("text_result_for_llm"),
            **payload,
            self.event_key: name,
            "headless": runs_headless(env, self.program, memo, starting=name == "SessionStart"),
        }
        if payload.get("source") == "new":
            translated["source"] = "startup"
        if isinstance(payload.get("error"), dict):
            translated["error"] = payload["error"].get("message")
        if "-" in (tool := as_text(payload.get("tool_name"))):
            translated["tool_name"] = mcp_name(tool, _mcp_servers(env, as_text(payload.get("cwd"))), "-")
        if HOOK_PID in env and (name == "Stop" or (name == "SessionEnd" and memo.get("failing"))):
            from hookd.hosts.copilot.inference import wait_for_row

            hook_type = "agentStop" if name == "Stop" else "sessionEnd"
            wait_for_row(as_text(translated["transcript_path"]), hook_type, as_text(payload.get("timestamp")))
        return translated

    def refine(self, event: Event, memo: Json) -> list[Event]:
        from hookd.hosts.copilot.inference import with_unsaid

        if isinstance(event, PostToolUse) and event.tool_name == "Bash":
            ending = EXIT_CODE.fullmatch(event.tool_output.rstrip().rpartition("\n")[2])
            if ending and int(ending[1]):
                output = event.tool_output.rstrip().removesuffix(ending[0])
                event = failed_command(event, ending[1], output)
        return with_unsaid(super().refine(event, memo)[0], memo)

    def render(self, event: Event, reply: Reply) -> Json | None:
        """The CLI loses what is nested, but for a decision on a call. VS Code takes little else. So both are sent."""
        answer = as_object(super().render(event, reply))
        nested = as_object(answer.get("hookSpecificOutput"))
        flat = {"modifiedArgs" if key == "updatedInput" else key: value for key, value in nested.items()}
        flat.pop("hookEventName", None)
        if isinstance(event, TurnEnd) and answer:
            return {**answer, "hookSpecificOutput": {"hookEventName": "Stop", **answer}}
        return {**flat, **answer} or None

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        own = [folder / "copilot-instructions.md" for folder in (copilot_folder(env), root / ".github")]
        return [*own, *(root / name for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"))]

    def resume_command(self, session_id: str) -> list[str]:
        return [self.program, "--resume", session_id]

    def transcript_files(self, env: Mapping[str, str]) -> Iterator[str]:
        return session_files(env)

    def transcript_reader(self) -> "type[Reader]":
        from hookd.hosts.copilot.transcript import CopilotReader

        return CopilotReader

    def usage_format(self) -> "type[Format[Any]]":
        from hookd.hosts.copilot.usage import CopilotUsage

        return CopilotUsage

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.copilot.install import CopilotInstaller

        return CopilotInstaller(self, target)


def _mcp_servers(env: Mapping[str, str], cwd: str) -> Iterator[str]:
    yield "github-mcp-server"  # built in
    for path in (copilot_folder(env) / "mcp-config.json", Path(cwd, ".mcp.json"), Path(cwd, ".github", "mcp.json")):
        listed = decode_object(read_tail(str(path), 2**20)) or {}
        yield from as_object(listed.get("mcpServers", listed))
