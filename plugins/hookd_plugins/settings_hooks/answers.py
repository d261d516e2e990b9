"""What a hook said, in Claude Code's way, as a `Reply`."""

from typing import Any

import msgspec
from msgspec.structs import replace

from hookd import Event, HookdError, Reply

_TAKES_PLAIN_CONTEXT = ("session_start", "prompt_submit")
_ENDS = ("turn_end", "subagent_end")
_CANNOT_BE_REFUSED = ("session_start", "session_end", "subagent_start", "pre_compact", "post_compact", "turn_failure")
_DECISIONS: dict[str, Any] = {"allow": "allow", "approve": "allow", "ask": "ask", "deny": "deny", "block": "deny"}


class _PermissionAnswer(msgspec.Struct, rename="camel"):
    behavior: str = ""
    message: str | None = None


class _Specific(msgspec.Struct, rename="camel"):
    permission_decision: str | None = None
    permission_decision_reason: str | None = None
    updated_input: dict[str, Any] | None = None
    additional_context: str | None = None
    decision: _PermissionAnswer | None = None


class _Output(msgspec.Struct, rename="camel"):
    goes_on: bool | None = msgspec.field(default=True, name="continue")
    stop_reason: str | None = None
    system_message: str | None = None
    decision: str | None = None
    reason: str | None = None
    hook_specific_output: _Specific | None = None


def refusal(event: Event, reason: str) -> Reply:
    """What "block" means for this event."""
    reason = reason.strip() or "A hook in hookd's settings refused this."
    if event.name in _ENDS:
        return Reply(keep_going=reason)
    return Reply(message=reason) if event.name in _CANNOT_BE_REFUSED else Reply(decision="deny", reason=reason)


def read_output(text: str, event: Event) -> Reply:
    """Read what a hook printed. Raises `HookdError` for JSON that cannot be understood."""
    text = text.strip()
    # A shell profile or a chatty tool may print before the answer does.
    answer = text if text.startswith("{") else text.rpartition("\n")[2]
    try:
        output = msgspec.json.decode(answer, type=_Output)
    except (msgspec.DecodeError, RecursionError) as error:
        if text.startswith("{"):
            raise HookdError(f"its answer is not valid: {error}") from None
        output = _Output()
    if output == _Output() and not text.startswith("{"):
        return Reply(context=text) if event.name in _TAKES_PLAIN_CONTEXT else Reply()
    return _reply(output, event)


def _reply(output: _Output, event: Event) -> Reply:
    specific = output.hook_specific_output or _Specific()
    permission = specific.decision or _PermissionAnswer()
    word = (specific.permission_decision or permission.behavior or output.decision or "").lower()
    reason = specific.permission_decision_reason or permission.message or output.reason or ""
    if word not in ("", "defer", *_DECISIONS):
        raise HookdError(f"its decision {word[:30]!r} is none of allow, ask, deny and block")
    if output.goes_on is False:
        stop = output.stop_reason or reason
        reply = Reply(message=stop) if event.name in _ENDS else refusal(event, stop)
    elif _DECISIONS.get(word) == "deny":
        reply = refusal(event, reason)
    elif event.name in ("pre_tool_use", "PermissionRequest"):
        reply = Reply(decision=_DECISIONS.get(word), reason=reason, updated_input=specific.updated_input)
    else:
        reply = Reply()
    message = "\n".join(filter(None, (reply.message, output.system_message)))
    return replace(reply, context=specific.additional_context or "", message=message)
