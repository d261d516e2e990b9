"""Making one answer, which the host can take, from the replies of all plugins."""

from collections.abc import Mapping, Set
from typing import Any, TypeVar

import msgspec

from hookd.daemon.fitting import fit, items_of
from hookd.formats.values import Json, output_text
from hookd.hosts.base import CONTEXT_LIMIT, LONG_WAIT_SECONDS, Abilities, Host
from hookd.protocol.events import Event, PostToolUse, ToolFailure, build_event
from hookd.protocol.reply import Decision, Reply

BLOCKING_EVENTS = ("pre_tool_use", "prompt_submit")
STOPPING_EVENTS = ("turn_end", "subagent_end")
_STRICTEST_FIRST: tuple[Decision, ...] = ("deny", "ask", "defer", "allow")
_NO_OPINION = Reply()
Value = TypeVar("Value")


class _ClientHost(Host):
    """`hookd emit` and `hookd.Client`, whose events and replies are hookd's own."""

    name = "client"
    wait_seconds = LONG_WAIT_SECONDS

    def parse(self, payload: Json, env: Mapping[str, str], memo: Json) -> list[Event]:
        return [build_event(payload["name"], payload)]

    def abilities(self, event: Event) -> Abilities:
        decides = event.name != "pre_compact"
        return Abilities(
            context_limit=CONTEXT_LIMIT,
            message=True,
            deny=decides,
            ask=decides,
            allow=True,
            rewrite=True,
            keep_going=True,
            stop=event.name not in STOPPING_EVENTS,
            replace_output=True,
        )

    def render(self, event: Event, reply: Reply) -> Json:
        return msgspec.structs.asdict(reply)


CLIENT = _ClientHost()


class ComposedReply(msgspec.Struct):
    reply: Reply
    keys: list[str]  # of the context that went in
    notes: list[dict[str, Any]]


def fail_closed_reason(plugin: str, cause: str) -> str:
    return f"hookd refused this: its fail-closed plugin {plugin} {cause}. The user can run `hookd doctor`."


def _joined(texts: list[str]) -> str:
    return "\n".join(dict.fromkeys(text for text in texts if text))


def merge(replies: list[Reply]) -> Reply:
    """The strictest decision wins, with the reasons that were given for it."""
    if not replies:
        return _NO_OPINION
    decision = next((kind for kind in _STRICTEST_FIRST if any(reply.decision == kind for reply in replies)), None)
    extra: dict[str, Any] = {}
    for key, value in (pair for reply in replies for pair in reply.extra.items()):
        extra[key] = extra[key] + value if isinstance(value, list) and isinstance(extra.get(key), list) else value
    return Reply(
        context=[item for reply in replies for item in items_of(reply)],
        decision=decision,
        reason=_joined([reply.reason for reply in replies if decision and reply.decision == decision]),
        updated_input=next((r.updated_input for r in reversed(replies) if r.updated_input is not None), None),
        message=_joined([reply.message for reply in replies]),
        keep_going=_joined([reply.keep_going for reply in replies]),
        stop=_joined([reply.stop for reply in replies]),
        updated_output=next((r.updated_output for r in reversed(replies) if r.updated_output is not None), None),
        extra=extra,
    )


def compose(
    merged: Reply, event: Event, host: Host, can: Abilities, given: Set[str], env: Mapping[str, str]
) -> ComposedReply:
    if merged is _NO_OPINION:
        return ComposedReply(merged, [], [])
    notes: list[dict[str, Any]] = []

    def taken(what: str, value: Value, able: object) -> Value | None:
        if able or value in (None, "", []):
            return value
        notes.append({"note": f"not delivered: {host.name} takes no {what} at {event.name}", "undelivered": what})
        return None

    decision, reason = _decide(merged, event, can)
    keep_going, message = merged.keep_going, merged.message
    if decision == "deny" and event.name in STOPPING_EVENTS:
        keep_going = _joined([keep_going, reason]) or "A hook says that there is more to do."
        decision = decision if can.deny and not merged.stop else None
    if decision and not taken(f'decision "{decision}"', decision, getattr(can, decision)):
        decision = None
    if merged.stop and not (can.stop or decision == "deny"):
        message = _joined([message, merged.stop])

    refuses_prompt = decision == "deny" and event.name == "prompt_submit"
    items = taken("context", [] if refuses_prompt else items_of(merged), can.context_limit)
    context, keys = fit(items, given, host, can.context_limit, env, notes) if items else ("", [])
    reply = Reply(
        context=context,
        decision=decision,
        reason=(reason or "Refused by a hookd rule." * (decision == "deny")) if decision else "",
        updated_input=merged.updated_input if can.rewrite and decision != "deny" else None,
        message=taken("message", message, can.message) or "",
        keep_going="" if merged.stop else taken("keep_going", keep_going, can.keep_going) or "",
        stop=taken("stop", merged.stop, can.stop) or "",
        updated_output=taken("updated_output", merged.updated_output, can.replace_output),
        extra={key: value for key, value in merged.extra.items() if taken(key, key, key in can.extra)},
    )
    return ComposedReply(reply, keys, notes)


def as_answered(event: Event, reply: Reply) -> Event:
    """The event to log. A result that a hook has masked must not come back to the model by way of hookd."""
    if reply.updated_output is not None and isinstance(event, PostToolUse | ToolFailure):
        text = output_text(reply.updated_output)
        raw = {key: reply.updated_output if key == "tool_response" else value for key, value in event.raw.items()}
        error = {"error": text} if isinstance(event, ToolFailure) else {}
        event = msgspec.structs.replace(event, tool_output=text, raw=raw, **error)
    return msgspec.structs.replace(event, data={**event.data, "blocked": True}) if reply.decision == "deny" else event


def _decide(merged: Reply, event: Event, can: Abilities) -> tuple[Decision | None, str]:
    """What the host cannot do becomes the nearest stricter thing that it can."""
    decision, reason, rewrite = merged.decision, merged.reason, merged.updated_input
    if merged.stop and can.deny and event.name not in STOPPING_EVENTS:
        return "deny", _joined([reason if decision == "deny" else "", merged.stop])
    if decision == "defer" and not can.defer:
        decision = "ask"
    if decision == "ask" and not can.ask and event.name in BLOCKING_EVENTS:
        return "deny", _joined([reason, "This needs the user's approval, which cannot be asked for here."])
    if rewrite is not None and decision != "deny" and not (can.rewrite and (decision or not can.rewrite_needs_allow)):
        return (
            "deny",
            f"A hook changed this call. Make it again with this input: {msgspec.json.encode(rewrite).decode()}",
        )
    return decision, reason
