"""The lifecycle events, in one shape for every agent."""

import os
from datetime import UTC, datetime
from typing import Any

import msgspec

from hookd.base.errors import HookdError
from hookd.protocol.reply import own_words, strip_injected
from hookd.text.notes import split_notes


def new_id() -> str:
    return os.urandom(12).hex()


def _now() -> datetime:
    return datetime.now(UTC)


class Usage(msgspec.Struct, frozen=True, kw_only=True):
    """One model request. The four token counts are disjoint: `input_tokens` leaves out cached ones."""

    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0  # the part of cache_write_tokens that is kept for an hour
    tier: str = ""  # "fast", "priority", "flex", ...; empty for the standard price
    request_id: str = ""


class Event(msgspec.Struct, frozen=True, kw_only=True):
    """What every event has. One that hookd does not know is a plain `Event`, with its own fields in `data`."""

    name: str
    id: str = msgspec.field(default_factory=new_id)
    time: datetime = msgspec.field(default_factory=_now)
    host: str = "client"
    session_id: str = ""
    cwd: str = ""
    agent_id: str = ""  # set inside a sub-agent
    model: str = ""  # where the host says
    transcript_path: str = ""
    headless: bool = False  # a run such as `claude -p`
    data: dict[str, Any] = {}
    raw: dict[str, Any] = {}  # the host's own payload


class SessionStart(Event, frozen=True, kw_only=True):
    """A session began, was resumed, or was compacted."""

    name: str = "session_start"
    source: str = "startup"  # or resume, clear, compact, fork


class SessionEnd(Event, frozen=True, kw_only=True):
    """It may be resumed later. A session whose terminal is closed may never send this."""

    name: str = "session_end"
    reason: str = ""


class PromptSubmit(Event, frozen=True, kw_only=True):
    """A prompt is about to go to the model. A reply can add context or refuse it."""

    name: str = "prompt_submit"
    prompt: str = ""
    from_user: bool = True  # False for a prompt that the host made, such as a sub-agent's task

    @property
    def own_words(self) -> str:
        """What the user typed of the prompt. A custom command is `/name arguments`, though the host expanded it."""
        return _own_words(self) if self.from_user else ""


class ToolEvent(Event, frozen=True, kw_only=True):
    """Tool names and inputs are Claude Code's, whichever agent made the call."""

    tool_name: str = ""
    tool_input: dict[str, Any] = {}
    tool_use_id: str = ""

    @property
    def paths(self) -> list[str]:
        """Every file that the call names. One patch can name several."""
        several = self.tool_input.get("file_paths")
        named = several if isinstance(several, list) else []
        single = [self.tool_input.get(key) for key in ("file_path", "notebook_path", "path")]
        return list(dict.fromkeys(path for path in [*single, *named] if isinstance(path, str) and path))


class PreToolUse(ToolEvent, frozen=True, kw_only=True):
    """A tool is about to run. A reply can allow, refuse or rewrite the call."""

    name: str = "pre_tool_use"


class PostToolUse(ToolEvent, frozen=True, kw_only=True):
    """A tool ran. In the log, long output is shortened."""

    name: str = "post_tool_use"
    tool_output: str = ""


class ToolFailure(ToolEvent, frozen=True, kw_only=True):
    """A tool ran and failed."""

    name: str = "tool_failure"
    tool_output: str = ""
    error: str = ""


class TurnEnd(Event, frozen=True, kw_only=True):
    """The agent finished its answer. An interrupted turn does not send this."""

    name: str = "turn_end"
    prompt: str = ""  # what the user typed to begin the turn; empty if the host began it
    response: str = ""
    usage: list[Usage] = []  # from a Client; other agents keep it in their transcript
    continued: bool = False  # a hook has already kept this turn going

    @property
    def own_words(self) -> str:
        """What the user typed of the prompt."""
        return _own_words(self)

    @property
    def closing_words(self) -> str:
        """The response without the notes that the agent left for hookd."""
        return split_notes(strip_injected(self.response))[0].strip()


class TurnFailure(Event, frozen=True, kw_only=True):
    """The model's API failed, and the turn is over."""

    name: str = "turn_failure"
    prompt: str = ""
    response: str = ""
    error: str = ""
    usage: list[Usage] = []

    @property
    def own_words(self) -> str:
        """What the user typed of the prompt."""
        return _own_words(self)


def _own_words(event: PromptSubmit | TurnEnd | TurnFailure) -> str:
    return str(event.data.get("typed_command") or own_words(event.prompt))


class SubagentStart(Event, frozen=True, kw_only=True):
    """A sub-agent began, with none of its session's context."""

    name: str = "subagent_start"
    agent_type: str = ""


class SubagentEnd(Event, frozen=True, kw_only=True):
    """A sub-agent finished its answer."""

    name: str = "subagent_end"
    agent_type: str = ""
    response: str = ""
    agent_transcript_path: str = ""
    continued: bool = False


class PreCompact(Event, frozen=True, kw_only=True):
    """The host is about to replace the session's history with a summary."""

    name: str = "pre_compact"
    trigger: str = ""  # manual or auto


class PostCompact(Event, frozen=True, kw_only=True):
    """The host has replaced the session's history with a summary."""

    name: str = "post_compact"
    trigger: str = ""
    summary: str = ""


class VoiceTranscript(Event, frozen=True, kw_only=True):
    """Something that was said aloud."""

    name: str = "voice_transcript"
    text: str = ""
    role: str = "user"
    speaker: str = ""
    source: str = ""  # the file that it was read from
    partial: bool = False


class Tick(Event, frozen=True, kw_only=True):
    """Sent each minute for a project in use, and more rarely for two hours after."""

    name: str = "tick"


EVENT_TYPES: dict[str, type[Event]] = {
    "session_start": SessionStart,
    "session_end": SessionEnd,
    "prompt_submit": PromptSubmit,
    "pre_tool_use": PreToolUse,
    "post_tool_use": PostToolUse,
    "tool_failure": ToolFailure,
    "turn_end": TurnEnd,
    "turn_failure": TurnFailure,
    "subagent_start": SubagentStart,
    "subagent_end": SubagentEnd,
    "pre_compact": PreCompact,
    "post_compact": PostCompact,
    "voice_transcript": VoiceTranscript,
    "tick": Tick,
}

# Other spellings of the usage counts: Anthropic's own, and those of `hookd cost --json`.
_USAGE_ALIASES = {
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
    "inputTokens": "input_tokens",
    "outputTokens": "output_tokens",
    "cacheReadTokens": "cache_read_tokens",
    "cacheWriteTokens": "cache_write_tokens",
}


def build_event(name: str, fields: dict[str, Any]) -> Event:
    """Make an event from fields that a person or their program wrote. Keys that it does not have go to `data`."""
    kind = EVENT_TYPES.get(name, Event)
    known = {key: value for key, value in fields.items() if key in kind.__struct_fields__ and value is not None}
    if others := {key: value for key, value in fields.items() if key not in kind.__struct_fields__}:
        given = known.get("data", {})
        known["data"] = {**others, **given} if isinstance(given, dict) else given
    if not isinstance(known.get("tool_output", ""), str):
        known["tool_output"] = msgspec.json.encode(known["tool_output"]).decode()
    if "usage" in known:
        requests = known["usage"] if isinstance(known["usage"], list) else [known["usage"]]
        known["usage"] = [_usage_fields(request, known.get("model") or "unknown") for request in requests]
    try:
        event = msgspec.convert({**known, "name": name}, kind, strict=False)
        return msgspec.structs.replace(event, time=event.time.astimezone(UTC))
    except (ValueError, OverflowError, msgspec.ValidationError) as error:
        raise HookdError(
            f"not a valid {name} event: {error}", fix=f"its fields are {', '.join(kind.__struct_fields__)}"
        ) from None


def _usage_fields(request: Any, model: str) -> Any:
    if not isinstance(request, dict):
        return request
    return {"model": model, **{_USAGE_ALIASES.get(key, key): value for key, value in request.items()}}


_DECODERS = {name: msgspec.json.Decoder(kind) for name, kind in EVENT_TYPES.items()}
_PLAIN_DECODER = msgspec.json.Decoder(Event)


def decode_event(name: str, body: bytes | str) -> Event:
    """Read an event that hookd itself encoded."""
    return _DECODERS.get(name, _PLAIN_DECODER).decode(body)
