"""Copilot CLI writes a record for each request, sub-agents' too, and a compaction's usage with its summary."""

import os
import re
from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Struct

from hookd.hosts.copilot.adapter import session_files
from hookd.hosts.usage.records import ContextFill, Count, Format, ModelRequest, Walk, decode, file_name

_WANTED = re.compile(rb'"session\.(?:start|resume|usage_record|compaction_complete)"')


class _Usage(Struct, rename="camel"):
    model: str | None = None
    api_call_id: str | None = None
    interaction_type: str | None = None
    input_tokens: Count = 0  # with the cached ones
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0
    reasoning_tokens: Count = 0
    max_prompt_tokens: Count = 0


class _Place(Struct):
    cwd: str | None = None


class _Data(Struct, rename="camel"):
    context: _Place | None = None
    usage: _Usage | None = None
    compaction_tokens_used: _Usage | None = None


class _Row(Struct, rename="camel"):
    data: _Data
    id: str | None = None
    timestamp: str | None = None
    agent_id: str | None = None


_ROW = msgspec.json.Decoder(_Row, strict=False)


class _State(Struct, omit_defaults=True):
    cwd: str = ""
    model: str = ""
    counted_compaction: bool = False


class CopilotUsage(Format[_State]):
    state_type = _State
    usual_path = "/session-state/"

    @staticmethod
    def find(env: Mapping[str, str], walk: Walk) -> Iterator[str]:
        return session_files(env)

    @property
    def cwd(self) -> str:
        return self.state.cwd or self.source.cwd

    def feed(self, line: bytes, offset: int) -> None:
        state = self.state
        if not _WANTED.search(line) or not (row := decode(_ROW, line)):
            return
        state.cwd = (row.data.context and row.data.context.cwd) or state.cwd
        if not (usage := row.data.usage or row.data.compaction_tokens_used):
            return
        is_compaction = "compaction" in (usage.interaction_type or "")
        if not row.data.usage and state.counted_compaction:  # it had a record of its own
            state.counted_compaction = False
            return
        state.counted_compaction |= is_compaction
        read, written, output = usage.cache_read_tokens or 0, usage.cache_write_tokens or 0, usage.output_tokens or 0
        counts = max(0, (usage.input_tokens or 0) - read - written), output, read, written
        session, model = file_name(os.path.dirname(self.source.path)), usage.model or state.model or "unknown"
        key = f"copilot {row.id or usage.api_call_id or f'{session} {offset}'}"
        origin = self.time_of(row.timestamp), session, self.cwd, model
        self.add(ModelRequest(key, "", sum(counts), *origin, "", *counts, 0, usage.reasoning_tokens or 0))
        if row.data.usage and not (row.agent_id or is_compaction):
            state.model = model
            self.fill = ContextFill(session, self.cwd, model, sum(counts), usage.max_prompt_tokens or 0)
