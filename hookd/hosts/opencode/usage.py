"""OpenCode keeps each request's tokens with its reply. It keeps none for the request that titles a session."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import BinaryIO

import msgspec
from msgspec import Struct

from hookd.formats.values import Json
from hookd.hosts.opencode.database import child_paths, open_session, session_paths, session_stat, settled_messages
from hookd.hosts.usage.records import ContextFill, Count, Format, ModelRequest, Walk, decode


class _Cache(Struct, frozen=True):
    read: Count = 0
    write: Count = 0


class _Tokens(Struct):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    total: Count = None
    cache: _Cache = _Cache()


class _Row(Struct):
    type: str
    id: str = ""
    root: str = ""
    cwd: str = ""
    timestamp: str = ""
    model: str | None = None
    tokens: _Tokens | None = None


_ROW = msgspec.json.Decoder(_Row, strict=False)


class _State(Struct, omit_defaults=True):
    session: str = ""
    cwd: str = ""
    is_child: bool = False


def _rows(reader: sqlite3.Connection, session: str) -> Iterator[Json]:
    for _, time, message in settled_messages(reader, session):
        if tokens := message.get("tokens"):
            yield {"type": "usage", "timestamp": time, "model": message.get("modelID"), "tokens": tokens}


class OpenCodeUsage(Format[_State]):
    state_type = _State
    usual_path = ".db/ses_"

    @staticmethod
    def find(env: Mapping[str, str], walk: Walk) -> Iterator[str]:
        return session_paths(env)

    @classmethod
    def children(cls, path: str, session_id: str, walk: Walk) -> Iterable[str]:
        return child_paths(path)

    @staticmethod
    def open(path: str) -> AbstractContextManager[BinaryIO]:
        return open_session(path, _rows)

    @staticmethod
    def stat(path: str) -> tuple[int, int]:
        return session_stat(path, "message")

    @property
    def cwd(self) -> str:
        return self.state.cwd or self.source.cwd

    def feed(self, line: bytes, offset: int) -> None:
        state = self.state
        if not (row := decode(_ROW, line)):
            return
        if row.type == "session":
            state.session, state.cwd, state.is_child = row.root, row.cwd, row.root != row.id
        if not (used := row.tokens):
            return
        fresh, output, reasoning = used.input or 0, used.output or 0, used.reasoning or 0
        read, written = used.cache.read or 0, used.cache.write or 0
        if used.total != fresh + output + read + written:  # only older versions count reasoning as output
            output += reasoning
        if not (tokens := fresh + output + read + written):
            return
        model = row.model or "unknown"
        key = f"opencode {row.timestamp} {model} {fresh} {output} {read}"  # a fork's copy has a new id, but this time
        origin = self.time_of(row.timestamp), state.session, self.cwd, model
        self.add(ModelRequest(key, "", tokens, *origin, "", fresh, output, read, written, 0, reasoning))
        if not state.is_child:
            self.fill = ContextFill(state.session, self.cwd, model, tokens)
