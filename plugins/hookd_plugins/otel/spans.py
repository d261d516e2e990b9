"""A session's events as spans. Ids follow from the events, so an event delivered twice gives the same span."""

from hashlib import blake2b
from typing import Any

import msgspec
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from hookd import Context, Event, SubagentEnd, SubagentStart, ToolEvent, TurnEnd, TurnFailure
from hookd_plugins.otel.wire import Attributes, key_values, model_attributes

_MOST_OPEN = 200
_LONGEST_CONTENT = 16_000
_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "costUsd")


class OpenSpan(msgspec.Struct, array_like=True):
    """A span that has begun."""

    id: str
    start: int
    parent: str = ""


class Progress(msgspec.Struct):
    """What is kept of a session between its events. It holds no text."""

    host: str = ""
    open: dict[str, OpenSpan] = {}
    last_event: str = ""
    last_time: int = 0
    reported: dict[str, float] = {}  # the usage that earlier turns' spans have carried


class SessionTrace:
    def __init__(self, ctx: Context, session: str, project: Attributes, include_content: bool) -> None:
        self._ctx, self._session, self._project, self._include_content = ctx, session, project, include_content
        self.progress = msgspec.convert(ctx.state.of_session(session).get("progress", {}), Progress)
        self.finished: list[Span] = []

    def save(self) -> None:
        self._ctx.state.of_session(self._session)["progress"] = msgspec.to_builtins(self.progress)

    def take(self, event: Event) -> None:
        progress, now = self.progress, nanoseconds(event)
        if event.id == progress.last_event:
            return
        progress.host = progress.host or event.host
        if "session" not in progress.open:
            if event.name == "session_end":
                return
            if not progress.last_event and getattr(event, "source", "") in ("resume", "fork"):
                self._usage_since_last_turn()  # what came before belongs to no turn here
            self._begin("session", event)
        if isinstance(event, ToolEvent):
            self._tool(event)
        elif isinstance(event, SubagentStart | SubagentEnd):
            self._subagent(event)
        elif isinstance(event, TurnEnd | TurnFailure):
            self._end_turn(event)
        elif event.name == "prompt_submit" and not event.agent_id and not event.data.get("blocked"):
            self._abandon_turn()
            self._begin("turn", event)
        elif event.name == "session_end":
            self.end(now)
        progress.last_event, progress.last_time = event.id, now

    def end(self, now: int) -> None:
        self._abandon_turn()
        if session := self.progress.open.get("session"):
            self._finish(f"session {self.progress.host}", session, now, {})
        self.progress.open = {}

    def _begin(self, key: str, event: Event) -> OpenSpan:
        spans = self.progress.open
        parents = (f"agent {event.agent_id}", "turn", "session")
        parent = next((spans[name].id for name in parents if name in spans and name != key), "")
        spans[key] = OpenSpan(
            blake2b(f"{event.id} {key}".encode(), digest_size=8).hexdigest(), nanoseconds(event), parent
        )
        if len(spans) > _MOST_OPEN:  # calls whose end was never reported
            del spans[next(name for name in spans if name not in ("session", "turn"))]
        return spans[key]

    def _close(self, key: str, event: Event) -> OpenSpan:
        """The span that this event ends. One whose start was never seen has no length."""
        if key not in self.progress.open:
            self._begin(key, event)
        return self.progress.open.pop(key)

    def _tool(self, event: ToolEvent) -> None:
        key, denied = f"tool {event.tool_use_id or event.tool_name}", bool(event.data.get("blocked"))
        if event.name == "pre_tool_use":
            self._begin(key, event)
            if not denied:
                return
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": event.tool_name,
            "gen_ai.tool.call.id": event.tool_use_id,
            "error.type": "denied" if denied else "tool_error" if event.name == "tool_failure" else None,
        }
        if self._include_content:
            attributes["gen_ai.tool.call.arguments"] = _json(event.tool_input)[:_LONGEST_CONTENT]
            attributes["gen_ai.tool.call.result"] = getattr(event, "tool_output", "")[:_LONGEST_CONTENT]
        self._finish(f"execute_tool {event.tool_name}", self._close(key, event), nanoseconds(event), attributes)

    def _subagent(self, event: SubagentStart | SubagentEnd) -> None:
        key = f"agent {event.agent_id}"
        if isinstance(event, SubagentStart):
            self._begin(key, event)
            return
        name = event.agent_type or "subagent"
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": name,
            "gen_ai.agent.id": event.agent_id,
            **model_attributes(event.host, event.model),
        }
        self._finish(f"invoke_agent {name}", self._close(key, event), nanoseconds(event), attributes)

    def _end_turn(self, event: TurnEnd | TurnFailure) -> None:
        attributes = {**self._usage_since_last_turn(), "error.type": "api_error" if event.name != "turn_end" else None}
        if self._include_content:
            attributes["gen_ai.input.messages"] = _messages("user", event.prompt)
            attributes["gen_ai.output.messages"] = _messages("assistant", event.response, finish_reason="stop")
        self._finish_turn(self._close("turn", event), nanoseconds(event), attributes)

    def _abandon_turn(self) -> None:
        """An interrupted turn sends no end."""
        if turn := self.progress.open.pop("turn", None):
            self._finish_turn(turn, self.progress.last_time, {"hookd.turn.interrupted": True})

    def _finish_turn(self, turn: OpenSpan, end: int, attributes: Attributes) -> None:
        about = {"gen_ai.operation.name": "invoke_agent", **model_attributes(self.progress.host, None)}
        self._finish(f"invoke_agent {self.progress.host}", turn, end, {**about, **attributes})

    def _usage_since_last_turn(self) -> Attributes:
        summary = self._ctx.ask("cost.session", session_id=self._session)
        if not summary or not summary["requests"]:
            return {}
        before, now = self.progress.reported, {name: summary[name] or 0 for name in _COUNTS}
        self.progress.reported = now
        fresh, output, read, written, cost = (max(0, now[name] - before.get(name, 0)) for name in _COUNTS)
        return {
            **model_attributes(self.progress.host, summary["model"]),
            "gen_ai.usage.input_tokens": int(fresh + read + written),
            "gen_ai.usage.output_tokens": int(output),
            "gen_ai.usage.cache_read.input_tokens": int(read),
            "gen_ai.usage.cache_write.input_tokens": int(written),
            "gen_ai.usage.cache_creation.input_tokens": int(written),  # its older name, which queries may rely on
            "hookd.cost.usd": None if summary["costUsd"] is None else float(cost),
        }

    def _finish(self, name: str, span: OpenSpan, end: int, attributes: Attributes) -> None:
        about = {"gen_ai.conversation.id": self._session, "gen_ai.agent.name": self.progress.host, **self._project}
        self.finished.append(
            Span(
                trace_id=blake2b(f"{self.progress.host} {self._session}".encode(), digest_size=16).digest(),
                span_id=bytes.fromhex(span.id),
                parent_span_id=bytes.fromhex(span.parent),
                name=name,
                kind=Span.SPAN_KIND_INTERNAL,
                start_time_unix_nano=span.start,
                end_time_unix_nano=max(end, span.start),
                attributes=key_values({**about, **attributes}),
                status=Status(code=Status.STATUS_CODE_ERROR) if attributes.get("error.type") else None,
            )
        )


def nanoseconds(event: Event) -> int:
    return min(max(0, round(event.time.timestamp() * 1e6) * 1000), 2**63 - 1)


def _messages(role: str, text: str, **more: str) -> str | None:
    return (
        _json([{"role": role, "parts": [{"type": "text", "content": text[:_LONGEST_CONTENT]}], **more}])
        if text
        else None
    )


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
