"""Messages and usage, from the rows that a `HostPlugin` reads."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import PurePath
from typing import ClassVar, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from hookd.base.errors import HookdError
from hookd.formats.values import Json, as_text, decode_object
from hookd.hosts.plugin.adapter import PluginHost
from hookd.hosts.tools import normalise_call
from hookd.hosts.transcript.message import Header, Message, Reader, parse_time
from hookd.hosts.typed import is_generated
from hookd.hosts.usage.records import Format, ModelRequest, Walk, file_name
from hookd.protocol.events import Usage

Kind = TypeVar("Kind")


def bound(kind: type[Kind], host: PluginHost) -> type[Kind]:
    """The core makes readers by their class alone, so each host needs its own."""
    return _subclass(kind, host)  # type: ignore[arg-type]


@cache
def _subclass(kind: type, host: PluginHost) -> type:
    return type(kind.__name__, (kind,), {"host": host})


def _read_row(host: PluginHost, row: Json, wanted: type[Kind]) -> list[Kind]:
    try:
        return [item for item in host.plugin.read_row(row) if isinstance(item, wanted)]
    except Exception as error:  # one agent's fault must not hide the others' sessions
        raise HookdError(f"the host {host.name} failed on a row: {error!r}", "upgrade its package") from error


class PluginReader(Reader):
    host: ClassVar[PluginHost]

    @classmethod
    def read_header(cls, path: str, first_rows: Iterable[Json]) -> Header:
        return Header(PurePath(path).stem, next((cwd for row in first_rows if (cwd := as_text(row.get("cwd")))), ""))

    def recognises(self, row: Json) -> None:
        return None

    def messages(self, row: Json) -> Iterator[Message]:
        time, cwd = parse_time(row.get("timestamp")), as_text(row.get("cwd")) or self.header.cwd
        for message in _read_row(self.host, row, Message):
            message = replace(message, time=message.time or time, cwd=message.cwd or cwd)
            if message.tool_name:
                name, tool_input = normalise_call(self.host.tools, message.tool_name, message.tool_input, message.cwd)
                message = replace(message, tool_name=name, tool_input=tool_input if message.tool_input else {})
            if not (message.role == "user" and message.kind == "text" and is_generated(message.text)):
                yield message


class _State(Struct, omit_defaults=True):
    cwd: str = ""


class PluginUsage(Format[_State]):
    host: ClassVar[PluginHost]
    state_type = _State
    usual_path = "\0"  # none

    @classmethod
    def find(cls, env: Mapping[str, str], walk: Walk) -> Iterator[str]:
        return cls.host.transcript_files(env)

    @staticmethod
    def recognises(record: Json) -> bool:
        return True

    @property
    def cwd(self) -> str:
        return self.state.cwd or self.source.cwd

    def feed(self, line: bytes, offset: int) -> None:
        if not (row := decode_object(line)):
            return
        self.state.cwd = as_text(row.get("cwd")) or self.state.cwd
        session, time = PurePath(file_name(self.source.path)).stem, self.time_of(as_text(row.get("timestamp")))
        for index, usage in enumerate(_read_row(self.host, row, Usage)):
            given = usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens
            counts = [max(0, count or 0) for count in (*given, usage.cache_write_1h_tokens)]
            key = f"{self.host.name} {usage.request_id or f'{session} {offset} {index}'}"
            self.add(ModelRequest(key, "", sum(counts), time, session, self.cwd, usage.model, usage.tier, *counts))
