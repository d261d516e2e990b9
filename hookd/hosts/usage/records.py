"""What the usage formats produce, and what they share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Annotated, Any, BinaryIO, ClassVar, Generic, TypeVar

import msgspec

from hookd.formats.lines import stat_regular
from hookd.formats.values import mended_json
from hookd.hosts.usage.opening import open_transcript

Count = Annotated[int, msgspec.Meta(ge=0, le=10**11)] | None
Walk = Callable[[str], Iterator[str]]  # every transcript under a folder

_LATEST_TIME = 32_503_680_000  # the year 3000


class UsageFile(msgspec.Struct, frozen=True):
    """A transcript on disk. `cwd` stands in where the file names no folder."""

    host: str
    path: str
    size: int
    modified_ns: int
    cwd: str = ""


class ModelRequest(msgspec.Struct, array_like=True, gc=False):
    """One copy of one model request. The four token counts are disjoint.

    Copies with the same `key` and `variant` are one request, and that of the highest `rank` counts. A copy with no
    variant also gives way to any with the same key that has one.
    """

    key: str
    variant: str
    rank: int
    time: float
    session: str
    cwd: str
    model: str
    tier: str
    input: int
    output: int
    cache_read: int
    cache_write: int = 0
    cache_write_1h: int = 0  # a part of cache_write
    reasoning: int = 0  # a part of output

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


class ContextFill(msgspec.Struct, frozen=True):
    """How much of its context window a session uses. `window` is 0 where the host does not say."""

    session: str
    cwd: str
    model: str
    tokens: int
    window: int = 0


class Batch(msgspec.Struct, frozen=True):
    """A piece of a transcript. Keep `cursor` to go on after it."""

    requests: list[ModelRequest]
    fill: ContextFill | None
    cwd: str  # the folder that the session was last in
    offset: int
    cursor: bytes
    finished: bool


State = TypeVar("State", bound=msgspec.Struct)
Shape = TypeVar("Shape")


class Format(ABC, Generic[State]):
    """One pass over one transcript. `state` is all that the next pass needs of the lines read so far."""

    state_type: ClassVar[type[Any]]
    usual_path: ClassVar[str]  # a piece of the path that tells this host's transcripts from the others'
    suffixes: ClassVar[tuple[str, ...]] = (".jsonl", ".jsonl.zst")

    def __init__(self, source: UsageFile, state: State, walk: Walk) -> None:
        self.source = source
        self.state = state
        self.walk = walk
        self.requests: dict[tuple[str, str], ModelRequest] = {}
        self.fill: ContextFill | None = None

    @staticmethod
    @abstractmethod
    def find(env: Mapping[str, str], walk: Walk) -> Iterator[str]:
        """Every transcript of this host."""

    @staticmethod
    def children_folder(path: str, session_id: str) -> str | None:
        """Where the sub-agents of this transcript's session keep theirs."""
        return None

    @classmethod
    def children(cls, path: str, session_id: str, walk: Walk) -> Iterable[str]:
        """The transcripts of this one's sub-agents."""
        folder = cls.children_folder(path, session_id)
        return walk(folder) if folder else ()

    @staticmethod
    def open(path: str) -> AbstractContextManager[BinaryIO]:
        return open_transcript(path)

    @staticmethod
    def stat(path: str) -> tuple[int, int]:
        """A size, and the time of the last change in nanoseconds. Raises `OSError`, as `open` does."""
        return stat_regular(path)

    @staticmethod
    def is_document(path: str) -> bool:
        """Whether the file is one JSON value that is written anew each time."""
        return False

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "type" in record

    @property
    @abstractmethod
    def cwd(self) -> str: ...

    @abstractmethod
    def feed(self, line: bytes, offset: int) -> None:
        """Take the line that ends at this offset."""

    def add(self, request: ModelRequest) -> None:
        identity = request.key, request.variant
        known = self.requests.get(identity)
        if known is None or request.rank > known.rank:
            self.requests[identity] = request

    def time_of(self, stamp: str | None) -> float:
        """Seconds since the epoch. A record with no usable time gets the file's."""
        try:
            when = datetime.fromisoformat(stamp or "")
            seconds = (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            seconds = 0
        return seconds if 0 < seconds < _LATEST_TIME else self.source.modified_ns / 1e9


def file_name(path: str) -> str:
    """The last part of a path, as text that can be stored even if the name is not UTF-8."""
    return os.path.basename(path).encode(errors="replace").decode()


def decode(decoder: "msgspec.json.Decoder[Shape]", line: bytes) -> Shape | None:
    """The record, or None for a broken line or one of another shape."""
    try:
        return decoder.decode(line)
    except (msgspec.ValidationError, RecursionError):
        return None
    except ValueError:
        pass
    try:
        return decoder.decode(mended_json(line))
    except (ValueError, RecursionError):
        return None
