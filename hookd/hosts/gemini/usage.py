"""Gemini CLI keeps a chat as one JSON document, or as lines of which the last with an id wins."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from hookd.hosts.folders import named_folders
from hookd.hosts.gemini.adapter import gemini_folder
from hookd.hosts.usage.records import ContextFill, Count, Format, ModelRequest, Walk, decode, file_name


class _Tokens(Struct, gc=False):
    input: Count = 0
    output: Count = 0
    cached: Count = 0
    thoughts: Count = 0
    tool: Count = 0
    total: Count = None
    # The names in the statistics of a headless run.
    prompt: Count = None
    candidates: Count = 0


class _ModelStats(Struct):
    tokens: _Tokens | None = None
    input_tokens: Count = 0
    output_tokens: Count = 0
    cached: Count = 0


class _Stats(_ModelStats):
    models: dict[str, _ModelStats] = {}


class _Record(Struct, rename="camel"):
    id: str | None = None
    type: str | None = None
    timestamp: str | None = None
    start_time: str | None = None
    session_id: str | None = None
    headless_session_id: str | None = msgspec.field(default=None, name="session_id")
    kind: str | None = None
    model: str | None = None
    tokens: _Tokens | None = None
    stats: _Stats | None = None
    messages: "list[_Record] | None" = None
    update: "_Record | None" = msgspec.field(default=None, name="$set")


_RECORD = msgspec.json.Decoder(_Record, strict=False)


class _State(Struct, omit_defaults=True):
    session: str = ""
    is_child: bool = False
    model: str = ""


class GeminiUsage(Format[_State]):
    state_type = _State
    usual_path = "/chats/"
    suffixes = (".jsonl", ".json")

    @staticmethod
    def find(env: Mapping[str, str], walk: Walk) -> Iterator[str]:
        named = named_folders(env, "GEMINI_DATA_DIR")
        for root in map(str, named or [gemini_folder(env) / "tmp"]):
            with contextlib.suppress(OSError):
                # Beside the chats lie prompt logs, checkpoints and tool output.
                folders = [f"{root}/{project}/chats" for project in os.listdir(root)]
                chats = [folder for folder in folders if os.path.isdir(folder)]
                for folder in chats or ([root] if named else []):
                    yield from walk(folder)

    @staticmethod
    def children_folder(path: str, session_id: str) -> str | None:
        return f"{os.path.dirname(path)}/{file_name(session_id)}" if session_id.strip("./") else None

    @staticmethod
    def is_document(path: str) -> bool:
        return path.endswith(".json")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return not record.keys().isdisjoint(("messages", "projectHash", "type", "stats", "$set"))

    def feed(self, line: bytes, offset: int) -> None:
        if (not self.state.session or b'"tokens"' in line or b'"stats"' in line) and (record := decode(_RECORD, line)):
            self._take(record, offset, "")

    def _take(self, record: _Record, offset: int, place: str, started: str | None = None) -> None:
        state = self.state
        if not state.session:
            state.session = record.session_id or record.headless_session_id or ""
            state.is_child = record.kind == "subagent"
        state.model = record.model or state.model
        time = record.timestamp or started
        if record.type == "gemini" and record.tokens:
            request = self._book(record.id or place or str(offset), offset, time, state.model, record.tokens)
            if request and not state.is_child:
                self.fill = ContextFill(request.session, request.cwd, request.model, request.tokens)
        elif record.stats:
            for model, stats in (record.stats.models or {state.model: record.stats}).items():
                tokens = stats.tokens or _Tokens(stats.input_tokens, stats.output_tokens, stats.cached)
                prompt = tokens.input if tokens.prompt is None else tokens.prompt
                tokens = msgspec.structs.replace(tokens, input=prompt, total=None)
                self._book(f"stats {model} {offset}", offset, time, model, tokens)
        for index, message in enumerate((record.update or record).messages or ()):
            self._take(message, offset + index, f"message {index}", record.start_time)

    def _book(self, name: str, rank: int, time: str | None, model: str, tokens: _Tokens) -> ModelRequest | None:
        fresh, cached, tool, thoughts = tokens.input or 0, tokens.cached or 0, tokens.tool or 0, tokens.thoughts or 0
        output = (tokens.output or tokens.candidates or 0) + thoughts
        if not (fresh or cached or tool or output):
            return None
        if tokens.total != fresh + cached + tool + output:  # the one sign that `cached` is not inside `input`
            fresh = max(0, fresh - cached)
        own = self.state.session or file_name(self.source.path)
        session = file_name(os.path.dirname(self.source.path)) if self.state.is_child else own
        origin = self.time_of(time), session, self.cwd, model or "unknown", ""
        request = ModelRequest(f"{own} {name}", "", rank, *origin, fresh + tool, output, cached, reasoning=thoughts)
        self.add(request)
        return request

    @cached_property
    def cwd(self) -> str:
        try:
            with open(self.source.path.rpartition("/chats/")[0] + "/.project_root", encoding="utf-8") as file:
                return file.read(4096).strip()
        except (OSError, ValueError):
            return self.source.cwd
