"""Codex writes running totals, sends them again at will, and may open a fork with its parent's history."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from hookd.base.disk import Stamp, stamp
from hookd.formats.lines import whole_lines
from hookd.hosts.folders import named_folders, user_home
from hookd.hosts.usage.opening import open_transcript
from hookd.hosts.usage.records import ContextFill, Count, Format, ModelRequest, Walk, decode, file_name

_FOLDERS = ("sessions", "archived_sessions")
_TIERS = {"priority": "priority", "fast": "priority", "flex": "flex", "ultrafast": "ultrafast"}
_ASSUMED_MODEL = "gpt-5"  # for the first logs, which name none
# A copied history is written in one go. No model answers as quickly as this after the line before.
_COPY_SECONDS = 0.05
_ORPHAN_COPY_SECONDS = 1.0  # with no parent to compare with

Counts = tuple[int, int, int, int, int]


class _Tokens(Struct, gc=False):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0
    reasoning_output_tokens: Count = 0

    def counts(self) -> Counts:
        return (
            self.input_tokens or 0,
            self.cached_input_tokens or 0,
            self.cache_write_input_tokens or 0,
            self.output_tokens or 0,
            self.reasoning_output_tokens or 0,
        )


class _Info(Struct, gc=False):
    total_token_usage: _Tokens | None = None
    last_token_usage: _Tokens | None = None
    model_context_window: Count = 0


class _Settings(Struct, gc=False):
    service_tier: str | None = None


class _Payload(Struct, gc=False):
    type: str | None = None
    id: str | None = None
    session_id: str | None = None
    thread_id: str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    source: Any = None
    cwd: str | None = None
    model: str | None = None
    info: _Info | None = None
    thread_settings: _Settings | None = None
    response_id: str | None = None
    usage: _Tokens | None = None


class _Row(Struct, gc=False):
    type: str = ""
    timestamp: str | None = None
    payload: _Payload | None = None
    # The output of `codex exec --json` has no payload.
    thread_id: str | None = None
    model: str | None = None
    usage: _Tokens | None = None


_ROW = msgspec.json.Decoder(_Row, strict=False)


class _State(Struct, omit_defaults=True):
    thread: str = ""
    session: str = ""
    is_child: bool = False
    cwd: str = ""
    model: str = ""
    tier: str | None = None
    totals: Counts | None = None
    has_records: bool = False  # this turn's requests have rows of their own, so that totals add nothing
    copying_from: str = ""  # the parent, until this thread makes a request of its own
    copied_until: float = 0


class CodexUsage(Format[_State]):
    state_type = _State
    usual_path = "/rollout-"

    @staticmethod
    def find(env: Mapping[str, str], walk: Walk) -> Iterator[str]:
        for root in map(str, named_folders(env, "CODEX_HOME", user_home(env) / ".codex")):
            folders = [folder for name in _FOLDERS if os.path.isdir(folder := f"{root}/{name}")]
            if not folders and os.path.isdir(root):  # saved output of `codex exec --json`
                yield from (path for path in walk(root) if not path.endswith("/history.jsonl"))
            twins: dict[str, str] = {}
            for folder in folders:
                for path in sorted(walk(folder)):  # live before archived, plain before compressed
                    twins.setdefault(path[len(folder) :].removesuffix(".zst"), path)
            yield from twins.values()

    @property
    def cwd(self) -> str:
        return self.state.cwd or self.source.cwd

    def feed(self, line: bytes, offset: int) -> None:
        if b'"response_item"' in line[:96] or (row := decode(_ROW, line)) is None:
            return
        payload, state = row.payload, self.state
        if payload is None:
            self._exec_output(row, offset)
        elif payload.type == "token_count" and payload.info:
            self._token_count(row, payload.info)
        elif row.type == "turn_context":
            state.model = payload.model or state.model
            state.cwd = payload.cwd or state.cwd
            state.has_records = False
        elif payload.thread_settings and payload.thread_settings.service_tier is not None:
            state.tier = _TIERS.get(payload.thread_settings.service_tier, "")
        elif row.type == "token_usage_record" and payload.usage and payload.response_id:
            state.has_records = True
            if not state.copying_from or payload.thread_id in (None, state.thread):
                state.copying_from = ""
                self._book(payload.response_id, self.time_of(row.timestamp), payload.usage.counts())
        elif row.type == "session_meta" and not state.thread:
            self._begin(row, payload)
        elif row.type == "compacted":
            self._note_fill(0, 0)

    def _begin(self, row: _Row, meta: _Payload) -> None:
        state = self.state
        spawned_by = meta.source
        for key in ("subagent", "thread_spawn", "parent_thread_id"):
            spawned_by = spawned_by.get(key) if isinstance(spawned_by, dict) else None
        parent = meta.parent_thread_id or (spawned_by if isinstance(spawned_by, str) else "")
        state.thread = meta.id or self._name
        state.session = meta.session_id if meta.session_id and meta.session_id != meta.id else parent or state.thread
        state.is_child = bool(parent)
        state.cwd = meta.cwd or ""
        state.copying_from = meta.forked_from_id or parent
        state.copied_until = self.time_of(row.timestamp)

    def _token_count(self, row: _Row, info: _Info) -> None:
        state = self.state
        totals = info.total_token_usage.counts() if info.total_token_usage else None
        last = info.last_token_usage.counts() if info.last_token_usage else None
        before, state.totals = state.totals, totals or state.totals
        if totals and totals == before:
            return
        if last is None:
            if totals is None:
                return
            a, b, c, d, e = (max(0, now - then) for now, then in zip(totals, before or (0,) * 5, strict=True))
            last = a, b, c, d, e
        self._note_fill(last[0] + last[3], info.model_context_window or 0)
        if state.has_records:
            return
        time = self.time_of(row.timestamp)
        if state.copying_from and self._is_copy(time, totals or last):
            state.copied_until = max(time, state.copied_until)
            return
        state.copying_from = ""
        self._book(f"{row.timestamp or self._name} {state.model} {last} {totals}", time, last)

    def _is_copy(self, time: float, counts: Counts) -> bool:
        gap = time - self.state.copied_until
        if gap <= _COPY_SECONDS:
            return True
        return counts in self._parent_counts if self._parent_counts else gap < _ORPHAN_COPY_SECONDS

    @cached_property
    def _parent_counts(self) -> set[Counts]:
        found = set()
        try:
            with open_transcript(self._path_of(self.state.copying_from)) as file:
                for _, line in whole_lines(file):
                    row = None if b'"response_item"' in line[:96] else decode(_ROW, line)
                    info = row.payload.info if row and row.payload else None
                    if info and (tokens := info.total_token_usage or info.last_token_usage):
                        found.add(tokens.counts())
        except OSError:
            pass
        return found

    def _path_of(self, thread: str) -> str:
        # A parent is nearly always of the same day, which saves listing the rest.
        for folder in (os.path.dirname(self.source.path), *(f"{self._root}/{name}" for name in _FOLDERS)):
            for path in self.walk(folder):
                if path != self.source.path and path.removesuffix(".zst").endswith(f"{thread}.jsonl"):
                    return path
        raise FileNotFoundError(thread)

    def _exec_output(self, row: _Row, offset: int) -> None:
        state = self.state
        state.model = row.model or state.model
        if row.type == "thread.started" and row.thread_id:
            state.thread = state.session = row.thread_id
        elif row.usage:
            counts = row.usage.counts()
            self._book(f"{state.thread or self._name} {offset} {counts}", self.time_of(row.timestamp), counts)

    def _book(self, key: str, time: float, counts: Counts) -> None:
        state = self.state
        prompt, cached, written, output, reasoning = counts
        if not (prompt or cached or output):
            return
        tier = self._configured_tier if state.tier is None else state.tier
        origin = time, state.session or self._name, self.cwd, state.model or _ASSUMED_MODEL, tier
        self.add(
            ModelRequest(key, "", 0, *origin, max(0, prompt - cached - written), output, cached, written, 0, reasoning)
        )

    def _note_fill(self, tokens: int, window: int) -> None:
        state = self.state
        if not state.is_child:
            model = state.model or _ASSUMED_MODEL
            self.fill = ContextFill(state.session or self._name, self.cwd, model, tokens, window)

    @cached_property
    def _name(self) -> str:
        return file_name(self.source.path).removesuffix(".zst").removesuffix(".jsonl")

    @cached_property
    def _root(self) -> str:
        path = self.source.path
        end = max(path.rfind(f"/{name}/") for name in _FOLDERS)
        return path[:end] if end >= 0 else os.path.dirname(path)

    @cached_property
    def _configured_tier(self) -> str:
        path = f"{self._root}/config.toml"
        return _tier_in(path, stamp(path))


@lru_cache(maxsize=8)
def _tier_in(config: str, _version: Stamp) -> str:
    import tomllib

    try:
        with open(config, "rb") as file:
            return _TIERS.get(str(tomllib.load(file).get("service_tier")), "")
    except (OSError, ValueError):
        return ""
