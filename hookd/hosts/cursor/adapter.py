"""Cursor and its CLI. Written from its documentation: it has not been run."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from msgspec.structs import replace

from hookd.formats.values import Json, as_object, as_text, decode_object, output_text
from hookd.hosts.base import CONTEXT_LIMIT, Abilities
from hookd.hosts.cursor.tools import CURSOR_TOOLS
from hookd.hosts.dialect import CLAUDE_EVENTS, NO_REASON, failed_command, recast
from hookd.hosts.folders import user_home
from hookd.hosts.translated import TranslatedHost
from hookd.hosts.typed import HOOK_FEEDBACK
from hookd.protocol.events import Event, PostToolUse, PreToolUse, PromptSubmit, TurnEnd, TurnFailure
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader

_RESPONSE = "afterAgentResponse"
_SHELL, _MCP = "beforeShellExecution", "beforeMCPExecution"  # the only events at which it asks the user
_RESPONSES_KEPT = 100
_INFORM_OR_DENY = Abilities(context_limit=CONTEXT_LIMIT, deny=True)
_SAME_KEYS = {"error_message": "error", "subagent_id": "agent_id", "subagent_type": "agent_type"}


class Cursor(TranslatedHost):
    name = "cursor"
    title = "Cursor"
    aliases = ("cursor-agent",)
    program = "cursor-agent"
    only_exit_2_blocks = True
    runs_hooks_of = "claude-code"
    own_key = "cursor_version"
    event_names: ClassVar[Mapping[str, str]] = {
        "sessionStart": "session_start",
        "sessionEnd": "session_end",
        "beforeSubmitPrompt": "prompt_submit",
        _SHELL: "pre_tool_use",
        _MCP: "pre_tool_use",
        "preToolUse": "pre_tool_use",
        "postToolUse": "post_tool_use",
        "postToolUseFailure": "tool_failure",
        _RESPONSE: "turn_end",
        "stop": "turn_end",
        "subagentStart": "subagent_start",
        "subagentStop": "subagent_end",
        "preCompact": "pre_compact",
    }
    inferred_events = ("turn_failure",)
    tools = CURSOR_TOOLS
    mcp_server_key = "mcp_server_name"
    able: ClassVar[Mapping[str, Abilities]] = {
        "session_start": Abilities(context_limit=CONTEXT_LIMIT),
        "prompt_submit": Abilities(deny=True),
        "pre_tool_use": Abilities(deny=True, allow=True, rewrite=True),
        "post_tool_use": _INFORM_OR_DENY,
        "tool_failure": _INFORM_OR_DENY,
        "turn_end": Abilities(keep_going=True),
        "subagent_end": Abilities(keep_going=True),
    }

    def __init__(self) -> None:
        self._responses: dict[str, str] = {}  # by session, until its stop. Not in the memo, which is not redacted

    def claims(self, payload: Json) -> bool:
        return self.own_key in payload or ("conversation_id" in payload and "workspace_roots" in payload)

    def session_id(self, payload: Json) -> str:
        return as_text(
            payload.get("parent_conversation_id") or payload.get("conversation_id") or payload.get("session_id")
        )

    def translate(self, payload: Json, env: Mapping[str, str], memo: Json) -> Json | None:
        name, session = as_text(payload.get(self.event_key)), self.session_id(payload)
        if name in CLAUDE_EVENTS:  # as it is written in Claude Code's settings
            name = {ours: theirs for theirs, ours in self.event_names.items()}.get(CLAUDE_EVENTS[name], name)
        if name == _RESPONSE:
            self._responses[session] = as_text(payload.get("text"))
            if len(self._responses) > _RESPONSES_KEPT:
                self._responses.pop(next(iter(self._responses)), None)
            return None
        if name == "preToolUse" and as_text(payload.get("tool_name")).startswith("MCP:"):
            return None  # it has an event of its own, which names the server
        if name == "sessionStart":
            memo["headless"] = payload.get("is_background_agent") is True
        roots, transcript = payload.get("workspace_roots"), as_text(payload.get("transcript_path"))
        translated = {_SAME_KEYS.get(key, key): value for key, value in payload.items()} | {
            self.event_key: name,
            "cwd": payload.get("cwd") or (roots[0] if isinstance(roots, list) and roots else ""),
            "transcript_path": transcript if transcript.endswith(".jsonl") else "",
            "agent_transcript_path": "",
            "headless": memo.get("headless"),
            "stop_hook_active": bool(payload.get("loop_count")),
            "last_assistant_message": payload.get("summary"),
        }
        if name in ("stop", "beforeSubmitPrompt"):
            translated["last_assistant_message"] = self._responses.pop(session, "")
        if name == _SHELL:
            translated |= {"tool_name": "Shell", "tool_input": {"command": payload.get("command")}}
        elif name == _MCP:
            tool = f"mcp__{as_text(payload.get(self.mcp_server_key))}__{as_text(payload.get('tool_name'))}"
            translated |= {"tool_name": tool, "tool_input": _decoded(payload.get("tool_input"))}
        return translated

    def tool_output(self, payload: Json) -> str:
        result = _decoded(payload.get("tool_output"))
        return as_text(as_object(result).get("output")) or output_text(result)

    def refine(self, event: Event, memo: Json) -> list[Event]:
        if isinstance(event, TurnEnd):
            event = replace(event, response=event.response or _closing_words(event))
            if event.raw.get("status") in ("aborted", "error"):
                return [recast(event, TurnFailure, error=event.raw["status"])]
        elif isinstance(event, PostToolUse) and event.tool_name == "Bash":
            code = as_object(_decoded(event.raw.get("tool_output"))).get("exitCode")
            if isinstance(code, int) and code:
                return [failed_command(event, code, event.tool_output)]
        return super().refine(event, memo)

    def abilities(self, event: Event) -> Abilities:
        able = super().abilities(event)
        return replace(able, ask=True, rewrite=False) if event.raw.get(self.event_key) in (_SHELL, _MCP) else able

    def render(self, event: Event, reply: Reply) -> Json | None:
        able, answer = self.abilities(event), dict[str, object]()
        decision = "deny" if reply.decision == "ask" and not able.ask else reply.decision
        refusal = (reply.reason or NO_REASON) if decision in ("deny", "ask") and able.deny else ""
        if isinstance(event, PreToolUse):
            if refusal:
                answer = {"permission": decision, "user_message": refusal, "agent_message": refusal}
            elif reply.updated_input is not None and able.rewrite:
                answer = {"permission": "allow", "updated_input": self.own_input(event, reply.updated_input)}
            elif decision == "allow":
                answer = {"permission": "allow"}
        elif isinstance(event, PromptSubmit):
            answer = {"continue": False, "user_message": refusal} if refusal else {}
        elif reply.keep_going and able.keep_going:
            answer = {"followup_message": HOOK_FEEDBACK + reply.keep_going}
        elif able.context_limit and (context := "\n\n".join(filter(None, (refusal, as_text(reply.context))))):
            answer = {"additional_context": context}
        return answer or None

    def command_folders(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [folder / ".cursor" / "commands" for folder in (user_home(env), root)]

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [root / "AGENTS.md", root / ".cursorrules", *sorted(root.glob(".cursor/rules/*.mdc"))]

    def loaded_instructions(self, path: Path, text: str) -> str:
        return text if path.suffix != ".mdc" or "alwaysApply: true" in text.partition("\n---")[0] else ""

    def resume_command(self, session_id: str) -> list[str]:
        return [self.program, "--resume", session_id]

    def transcript_reader(self) -> "type[Reader]":
        from hookd.hosts.cursor.transcript import CursorReader

        return CursorReader

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.cursor.install import CursorInstaller

        return CursorInstaller(self, target)


def _decoded(value: object) -> object:
    """Cursor sends some objects as JSON inside a string."""
    return (decode_object(value) or value) if isinstance(value, str) else value


def _closing_words(event: TurnEnd) -> str:
    """For a stop that came through Claude Code's line, which gets no afterAgentResponse."""
    from hookd.hosts.transcript import Transcript

    said = [
        message for message in Transcript(event.host, event.transcript_path).recent(2**19) if message.kind == "text"
    ]
    return said[-1].text if said and said[-1].role == "assistant" else ""
