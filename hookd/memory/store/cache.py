"""What each file held, saved so that a new process need not parse them all. It is read and written in small pieces:
what a process takes at its peak, it keeps."""

import contextlib
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import msgspec

from hookd.base.disk import write_atomically
from hookd.base.errors import Problem
from hookd.forwarder.wire import VERSION
from hookd.memory.store import layout
from hookd.memory.store.records import Memory

_FORMAT = 2
_PIECE = 200  # files


class Reading(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What one file held at this `version`, which is a hash of its stamp."""

    version: int | None
    layer: str
    memories: tuple[Memory, ...] = ()
    problems: tuple[Problem, ...] = ()


class _Terse(Memory, frozen=True, omit_defaults=True):
    """A default that is not saved is shared by all memories once they are loaded."""


class Cache:
    def __init__(self, root: Path) -> None:
        self._path = root / layout.CACHE / "memories.msgpack"
        self._header = f"{_FORMAT} {VERSION} {root}\n".encode(errors="replace")

    def load(self) -> Iterator[tuple[str, Reading]]:
        """Each path with its reading, as far as the cache is whole."""
        decoder = msgspec.msgpack.Decoder(dict[str, Reading])
        with contextlib.suppress(OSError, ValueError, msgspec.MsgspecError), self._path.open("rb") as file:
            if file.read(len(self._header)) == self._header:
                left = self._path.stat().st_size
                while size := int.from_bytes(file.read(4)):
                    yield from decoder.decode(file.read(min(size, left))).items()

    def save(self, readings: Mapping[str, Reading]) -> None:
        content, remaining = io.BytesIO(), iter(readings.items())
        content.write(self._header)
        with contextlib.suppress(OSError, UnicodeError, OverflowError):
            while piece := {path: _terse(reading) for path, reading in islice(remaining, _PIECE)}:
                encoded = msgspec.msgpack.encode(piece)
                content.write(len(encoded).to_bytes(4) + encoded)
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(self._path, content.getvalue())


def _terse(reading: Reading) -> Reading:
    memories = tuple(_Terse(**msgspec.structs.asdict(memory)) for memory in reading.memories)
    return msgspec.structs.replace(reading, memories=memories)
