"""Gemini CLI."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from msgspec.structs import replace

from hookd.base.disk import stamp
from hookd.formats.lines import read_tail
from hookd.formats.values import Json, as_object, as_text, decode_object, fingerprint, joined_text, output_text
from hookd.hosts.base import Abilities, files_under
from hookd.hosts.dialect import INFORM, INFORM_OR_DENY, KEEP_GOING, NO_REASON, DialectHost, recast
from hookd.hosts.folders import named_folders, user_home
from hookd.hosts.gemini.process import runs_headless
from hookd.hosts.gemini.text import shell_failure, typed_text, unwrap_output
from hookd.hosts.gemini.tools import GEMINI_TOOLS
from hookd.hosts.tools import host_input
from hookd.hosts.typed import HOOK_FEEDBACK, is_generated
from hookd.protocol.events import (
    Event,
    PostCompact,
    PostToolUse,
    PreCompact,
    PreToolUse,
    PromptSubmit,
    SessionStart,
    ToolEvent,
    ToolFailure,
    TurnEnd,
)
from hookd.protocol.reply import Reply

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget
    from hookd.hosts.transcript.message import Reader
    from hookd.hosts.usage.records import Format

_SNAPSHOT = re.compile(rb'"text": ?("(?:\\n|\s)*+<state_snapshot>(?:[^"\\]++|\\.)*+")')
_SCAN_LIMIT = 8 * 2**20


def gemini_folder(env: Mapping[str, str]) -> Path:
    return named_folders(env, "GEMINI_CLI_HOME", user_home(env))[0] / ".gemini"


class Gemini(DialectHost):
    name = "gemini"
    title = "Gemini CLI"
    aliases = ("gemini-cli",)
    program = "gemini"
    provider = "google"
    headless_command = ("gemini", "--skip-trust", "--extensions", "none", "-p", "")
    folder_variables = ("GEMINI_CLI_HOME",)
    follows_imports = True
    event_names: ClassVar[Mapping[str, str]] = {
        "SessionStart": "session_start",
        "SessionEnd": "session_end",
        "BeforeAgent": "prompt_submit",
        "BeforeTool": "pre_tool_use",
        "AfterTool": "post_tool_use",
        "AfterAgent": "turn_end",
        "PreCompress": "pre_compact",
        "Notification": "Notification",
    }
    inferred_events = ("tool_failure", "post_compact")
    tools = GEMINI_TOOLS
    mcp_spelling = ("mcp_", "_")
    able: ClassVar[Mapping[str, Abilities]] = {
        "session_start": INFORM,
        "prompt_submit": INFORM_OR_DENY,
        "pre_tool_use": Abilities(message=True, deny=True, rewrite=True, stop=True),
        "post_tool_use": replace(INFORM_OR_DENY, stop=True, replace_output=True),
        "tool_failure": replace(INFORM_OR_DENY, stop=True, replace_output=True),
        "turn_end": KEEP_GOING,
    }

    def is_headless(self, payload: Json, env: Mapping[str, str], memo: Json) -> bool:
        name = payload.get("hook_event_name")
        if name == "SessionStart" or "headless" not in memo or (name == "BeforeAgent" and memo["headless"] is None):
            memo["headless"] = runs_headless(env)  # None where it cannot be told, as for a spooled event
            memo.pop("prompted", None)
        if memo["headless"] is None:  # only a headless run puts the session's context before the prompt
            return as_text(payload.get("prompt")).startswith("<hook_context>")
        return bool(memo["headless"])

    def tool_output(self, payload: Json) -> str:
        response = payload.get("tool_response")
        return unwrap_output(output_text(as_object(response).get("llmContent", response)))

    def refine(self, event: Event, memo: Json) -> list[Event]:
        if isinstance(event, PreCompact):
            if event.trigger != "manual":
                return []  # sent before every model request, compacting or not
            memo["compacting"] = True
            return [event]
        if event.data.get("notification_type") == "ToolPermission":
            return [replace(event, data={**event.data, "notification_type": "permission_prompt"})]
        unsaid = _compaction_events(event, memo)
        if isinstance(event, PromptSubmit):
            # A headless run has one prompt. Any other is the reason that some hook gave for going on.
            generated = is_generated(event.prompt) or (event.headless and bool(memo.get("prompted")))
            if memo["headless"]:
                memo["prompted"] = True
            event = replace(event, prompt=typed_text(event.prompt), from_user=not generated)
        elif isinstance(event, TurnEnd):
            prompt = as_text(event.raw.get("prompt"))
            event = replace(event, prompt="" if is_generated(prompt) else typed_text(prompt), response=_response(event))
        elif isinstance(event, ToolEvent):
            event = _refine_call(event, interactive=memo["headless"] is False)
        return [*unsaid, event]

    def abilities(self, event: Event) -> Abilities:
        able = super().abilities(event)
        if isinstance(event, SessionStart) and event.headless:
            # Context would go in front of the prompt, and a command such as /audit would then not be one.
            return replace(able, context_limit=0, postpones_context=True)
        # A headless run waits for ever on "ask", so it is used only where a person is known to be there.
        return replace(able, ask=True) if isinstance(event, PreToolUse) and event.data.get("interactive") else able

    def block(self, event: Event, reason: str) -> Json:
        if isinstance(event, TurnEnd):  # it comes back as a prompt, which must not pass for the user's
            return {"decision": "block", "reason": HOOK_FEEDBACK + reason}
        return {"decision": "deny", "reason": reason}

    def decide_call(self, event: PreToolUse, reply: Reply, answer: Json, specific: Json) -> None:
        if reply.decision == "deny" or (reply.decision == "ask" and not self.abilities(event).ask):
            answer |= self.block(event, reply.reason or NO_REASON)
            return
        if reply.decision == "ask":
            answer |= {"decision": "ask", "systemMessage": reply.reason or "A hookd rule asks about this call."}
        if reply.updated_input is not None:
            call = as_text(event.raw.get("tool_name")), event.raw.get("tool_input")
            specific["tool_input"] = host_input(self.tools, *call, reply.updated_input)

    def command_folders(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        folders = (gemini_folder(env), root / ".gemini")
        extensions = (extension for folder in folders for extension in folder.glob("extensions/*"))
        return [folder / "commands" for folder in (*folders, *extensions)]

    def instruction_files(self, root: Path, env: Mapping[str, str]) -> list[Path]:
        return [gemini_folder(env) / "GEMINI.md", root / "GEMINI.md"]

    def resume_command(self, session_id: str) -> list[str]:
        return [self.program, "--resume", session_id]

    def transcript_folders(self, env: Mapping[str, str]) -> list[Path]:
        return named_folders(env, "GEMINI_DATA_DIR", gemini_folder(env) / "tmp")

    def transcript_files(self, env: Mapping[str, str]) -> Iterator[str]:
        for top in self.transcript_folders(env):
            paths = files_under(top, ".jsonl", ".json")  # logs, checkpoints and tool output too
            yield from (path for path in paths if "chats" in Path(path).relative_to(top).parts)

    def transcript_reader(self) -> "type[Reader]":
        from hookd.hosts.gemini.transcript import GeminiReader

        return GeminiReader

    def usage_format(self) -> "type[Format[Any]]":
        from hookd.hosts.gemini.usage import GeminiUsage

        return GeminiUsage

    def installer(self, target: "InstallTarget") -> "Installer":
        from hookd.hosts.gemini.install import GeminiInstaller

        return GeminiInstaller(self, target)


def _refine_call(event: ToolEvent, interactive: bool) -> Event:
    server = as_object(event.raw.get("mcp_context"))
    if server.get("server_name") and server.get("tool_name"):
        event = replace(event, tool_name=f"mcp__{server['server_name']}__{server['tool_name']}")
    if not isinstance(event, PostToolUse):
        return replace(event, data={"interactive": True}) if interactive else event
    response = as_object(event.raw.get("tool_response"))
    error = as_text(as_object(response.get("error")).get("message")) or as_text(response.get("error"))
    if event.tool_name == "Bash":
        error = shell_failure(joined_text(response.get("llmContent"))) or error
    return recast(event, ToolFailure, error=error) if error else event


def _compaction_events(event: Event, memo: Json) -> list[Event]:
    """Gemini CLI says nothing once it has compacted, but its transcript gains a new `<state_snapshot>`."""
    if not isinstance(event, SessionStart | PromptSubmit | PostToolUse | TurnEnd):
        return []
    manual = bool(memo.pop("compacting", False))
    summary = _new_snapshot(event.transcript_path, memo)
    if isinstance(event, SessionStart) or not (manual or summary):
        return []
    ended = recast(event, PostCompact, trigger="manual" if manual else "auto", summary=summary, raw={})
    return [ended] if manual else [recast(event, PreCompact, trigger="auto", raw={}), ended]


def _new_snapshot(path: str, memo: Json) -> str:
    found = stamp(path) if path and "\0" not in path else None
    if found is None:
        return ""
    size, scanned = found[2], memo.get("scanned", 0)
    if size < scanned or path.endswith(".json"):  # another file, or a single document, which is rewritten in place
        scanned = 0
    memo["scanned"] = size
    added = read_tail(path, min(size - scanned, _SCAN_LIMIT))
    snapshots = _SNAPSHOT.findall(added) if b"<state_snapshot>" in added else []
    summary = as_text((decode_object(b'{"text":%s}' % snapshots[-1]) or {}).get("text")) if snapshots else ""
    if not summary or memo.get("snapshot") == fingerprint(summary):  # a resume writes the last one again
        return ""
    memo["snapshot"] = fingerprint(summary)
    return summary


def _response(event: TurnEnd) -> str:
    """The turn's text from the transcript, since the payload's can repeat a passage, unless the transcript lags."""
    from hookd.hosts.transcript import Transcript

    stated = as_text(event.raw.get("prompt_response"))
    said: list[str] = []
    for message in Transcript(event.host, event.transcript_path).recent(2**19):
        if message.kind == "text" and message.role == "assistant":
            said.append(message.text)
        elif message.kind == "text" and message.via == "prompt":
            said.clear()
    written = "".join("".join(said).split())
    ending = "".join(stated.split())[-min(len(written), 40) :]
    return "\n".join(said) if written and ending in written else stated
