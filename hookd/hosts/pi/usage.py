"""pi notes usage on replies, on summaries and in entries of its own. A fork copies entries with their ids."""

from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Struct

from hookd.hosts.pi.adapter import session_folders
from hookd.hosts.usage.records import ContextFill, Count, Format, ModelRequest, Walk, decode, file_name


class _Usage(Struct, gc=False, rename="camel"):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = msgspec.field(default=0, name="cacheWrite1h")
    reasoning: Count = 0


class _Message(Struct, gc=False):
    role: str | None = None
    model: str | None = None
    usage: _Usage | None = None


class _Entry(_Message, gc=False):
    type: str | None = None
    id: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    message: _Message | None = None


_ENTRY = msgspec.json.Decoder(_Entry, strict=False)


class _State(Struct, omit_defaults=True):
    session: str = ""
    cwd: str = ""
    model: str = ""


class PiUsage(Format[_State]):
    state_type = _State
    usual_path = "/agent/sessions/"

    @staticmethod
    def find(env: Mapping[str, str], walk: Walk) -> Iterator[str]:
        return (path for folder in session_folders(env) for path in walk(str(folder)))

    @property
    def cwd(self) -> str:
        return self.state.cwd or self.source.cwd

    def feed(self, line: bytes, offset: int) -> None:
        state = self.state
        if (state.session and b'"usage"' not in line) or not (entry := decode(_ENTRY, line)):
            return
        if entry.type == "session":
            state.session, state.cwd = entry.id or "", entry.cwd or ""
        state.session = state.session or file_name(self.source.path).removesuffix(".jsonl").rpartition("_")[2]
        holder = entry.message or entry
        if not (usage := holder.usage):
            return
        counts = [count or 0 for count in msgspec.structs.astuple(usage)]
        if not (tokens := sum(counts[:4])):
            return  # a request that failed
        if holder.role == "assistant":
            state.model = holder.model or state.model
            self.fill = ContextFill(state.session, self.cwd, state.model, tokens)
        key = f"pi {entry.id or f'{state.session} {offset}'} {entry.timestamp}"
        origin = self.time_of(entry.timestamp), state.session, self.cwd, holder.model or state.model or "unknown"
        self.add(ModelRequest(key, "", tokens, *origin, "", *counts))
