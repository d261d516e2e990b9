"""What an archive is copied from: a host's transcript, or the session's events where there is none to use."""

import os
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime

import msgspec

from hookd import Context, Transcript, UsageReader
from hookd_plugins.archive.shelf import SUBAGENTS

Lines = Iterator[tuple[int, bytes]]  # each with the source's position after it

_MARKED = 1_024
_CONVERSATION = ["prompt_submit", "post_tool_use", "tool_failure", "turn_end", "turn_failure", "post_compact"]


class _Dated(msgspec.Struct):
    timestamp: datetime


class TranscriptSource:
    def __init__(self, ctx: Context, transcript: Transcript) -> None:
        self.path = transcript.path
        self.paused_at = 0.0  # set when `lines` has stopped at a row that was written during a pause
        self._ctx, self._transcript = ctx, transcript

    def seen(self) -> list[int]:
        """A value that changes when the source does; empty while there is nothing to copy."""
        found = os.stat(self.path)
        return [found.st_size, found.st_mtime_ns] if found.st_size else []

    def mark(self, position: int) -> int:
        """A checksum of both ends of what comes before a position."""
        with open(self.path, "rb") as file:
            head = file.read(min(position, _MARKED))
            file.seek(position - len(head))
            return zlib.crc32(head + file.read(len(head)))

    def lines(self, start: int) -> Lines:
        pauses = self._ctx.pauses()
        for position, line in self._transcript.lines(start):
            written = _time_of(line) if pauses else 0
            if any(began <= written < ended for began, ended in pauses):
                self.paused_at = written
                return
            yield position, line


class EventSource:
    path = ""
    paused_at = 0.0  # the log holds nothing from a pause

    def __init__(self, ctx: Context, session_id: str, since: float = 0) -> None:
        self._events = ctx.events
        self._selection = (session_id, ctx.project.key, _CONVERSATION, datetime.fromtimestamp(since, UTC))

    def seen(self) -> list[int]:
        return [last.seq for last in self._events.read(*self._selection, limit=1, newest_first=True)]

    def mark(self, position: int) -> int:
        return 0

    def lines(self, start: int) -> Lines:
        while page := self._events.read(*self._selection, after=start, limit=100):
            for logged in page:
                yield logged.seq, msgspec.json.encode(msgspec.structs.replace(logged.event, raw={})) + b"\n"
            start = page[-1].seq


Source = TranscriptSource | EventSource


def subagent_transcripts(ctx: Context, parent: Transcript, session_id: str) -> list[Transcript]:
    beside = [source.path for source in UsageReader().of_session(parent.host, parent.path, session_id)]
    paths = {*beside, *ctx.state.of_session(session_id).get(SUBAGENTS, [])} - {parent.path}
    return [child for path in sorted(paths) if (child := Transcript(parent.host, path))]


def _time_of(line: bytes) -> float:
    try:
        return msgspec.json.decode(line, type=_Dated).timestamp.timestamp()
    except (ValueError, RecursionError, msgspec.DecodeError):
        return 0
