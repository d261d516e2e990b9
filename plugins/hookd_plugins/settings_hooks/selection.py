"""Whether a hook is meant for an event."""

import functools
import re

from hookd import Context, Event, PreToolUse, SettingsHook, ToolEvent, ToolPattern

MAX_DEPTH = 3
# The events whose hooks can refuse something. Only these run while recording is off.
_GUARDED = ("pre_tool_use", "post_tool_use", "tool_failure", "prompt_submit", "turn_end", "subagent_end")
_MATCHED_FIELDS = {
    "session_start": "source",
    "session_end": "reason",
    "pre_compact": "trigger",
    "post_compact": "trigger",
    "subagent_start": "agent_type",
    "subagent_end": "agent_type",
    "turn_failure": "error",
}

_pattern = functools.lru_cache(maxsize=1024)(ToolPattern)


def depth(event: Event) -> int:
    """How many hooks stand between this event and a person."""
    count = event.data.get("depth")
    return count if isinstance(count, int) else 0


def why_not(hook: SettingsHook, event: Event, ctx: Context) -> str:
    """Empty if the hook is meant for the event."""
    call = _tool_call(event)
    subject = call.tool_name if call else _subject(event)
    if subject is not None and hook.matcher_regex and not re.fullmatch(hook.matcher_regex, subject[:200]):
        return f"its matcher {hook.matcher!r} does not match {subject[:60]!r}"
    if hook.condition and not meets_condition(hook, call or event, ctx):
        return f"its if, {hook.condition}, does not match"
    if (ctx.known_env or {}).get("HOOKD_MODEL_CALL") and not (call and hook.type != "prompt"):
        return "this agent is answering as hookd's own model"
    if not ctx.recording and not (event.name in _GUARDED or call):
        return "recording is off, and only guards run"
    if hook.type == "prompt" and getattr(event, "continued", False):
        return "a hook has kept this turn going already"
    return ""


def meets_condition(hook: SettingsHook, event: Event, ctx: Context) -> bool:
    return not hook.condition or _pattern(hook.condition).matches(event, ctx.project.root, env=ctx.known_env)


def _tool_call(event: Event) -> ToolEvent | None:
    """The call that the event is about. A host's own event, such as PermissionRequest, may name one."""
    if isinstance(event, ToolEvent):
        return event
    name, given = event.data.get("tool_name"), event.data.get("tool_input")
    if not isinstance(name, str):
        return None
    return PreToolUse(tool_name=name, tool_input=given if isinstance(given, dict) else {}, cwd=event.cwd)


def _subject(event: Event) -> str | None:
    """What a matcher is held against. None where there is nothing, and any matcher fits."""
    if event.name in _MATCHED_FIELDS:
        return str(getattr(event, _MATCHED_FIELDS[event.name]))
    kind = event.data.get("notification_type")
    return kind if isinstance(kind, str) else None
