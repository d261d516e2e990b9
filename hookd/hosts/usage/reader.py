"""Finding transcripts, and reading the requests that each has gained."""

import contextlib
import itertools
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, BinaryIO, TypeAlias

import msgspec

from hookd.base.errors import HookdError, Problem
from hookd.formats.lines import SHORTENED_LIMIT, shorten_strings, whole_lines
from hookd.hosts import HOSTS
from hookd.hosts.usage import records
from hookd.hosts.usage.records import Format, decode

_BATCH_BYTES = 4 * 2**20
_WORTH_HELPERS = 48 * 2**20
_HELPERS = 2  # more would only wait for the one process that stores the results
_CHECKED_BYTES = 256
_LONGEST_NAME = 256  # of an id or a model; longer strings are text
_KEYS = msgspec.json.Decoder(dict[str, msgspec.Raw])

_Piece = tuple[records.UsageFile, records.Batch]


class _Cursor(msgspec.Struct, array_like=True):
    offset: int = 0
    check: int = 0  # of the bytes before the offset, which tells a file that grew from one that was replaced
    state: Any = {}


class UsageReader:
    """Reads model requests from the agents' transcripts, in bounded memory.

    A file or folder that cannot be read is added to `problems`, and hides no other.
    """

    Source: TypeAlias = records.UsageFile
    Request: TypeAlias = records.ModelRequest
    Fill: TypeAlias = records.ContextFill
    Batch: TypeAlias = records.Batch

    def __init__(self) -> None:
        self.problems: dict[str, Problem] = {}  # by path
        self._listings: dict[tuple[str, str], list[str]] = {}

    def find(self, env: Mapping[str, str]) -> list[records.UsageFile]:
        """Every transcript that an agent with this environment keeps, oldest first."""
        paths = {host: kind.find(env, partial(self._walk, host)) for host, kind in _formats().items()}
        found = [source for host in paths for source in self._sources(host, paths[host])]
        return sorted(found, key=lambda source: source.modified_ns)

    def of_session(self, host: str, path: str, session_id: str = "", cwd: str = "") -> list[records.UsageFile]:
        """This transcript and its sub-agents', as far as they exist yet."""
        if host == "client":  # a program of the user's own, which may drive one of the agents
            host = next((name for name, kind in _formats().items() if kind.usual_path in path), host)
        if not (kind := _format_of(host)) or not (own := list(self._sources(host, [path], cwd))):
            return []
        return [*self._sources(host, kind.children(path, session_id, partial(self._walk, host)), cwd), *own]

    def read(self, sources: Sequence[tuple[records.UsageFile, bytes]]) -> Iterator[_Piece]:
        """What each transcript holds after its cursor, which is empty or that of an earlier batch."""
        unread = [source.size for source, cursor in sources if not cursor]
        if len(unread) > 1 and sum(unread) > _WORTH_HELPERS and (os.cpu_count() or 1) > 1:
            return self._read_with_helpers(sources)
        return (piece for source, cursor in sources for piece in self._read_one(source, cursor))

    def _read_with_helpers(self, jobs: Sequence[tuple[records.UsageFile, bytes]]) -> Iterator[_Piece]:
        from hookd.hosts.usage.helpers import ReaderProcess

        with contextlib.ExitStack() as stack:
            shares = (jobs[index::_HELPERS] for index in range(_HELPERS))
            helpers = [stack.enter_context(contextlib.closing(ReaderProcess(share))) for share in shares]
            for (source, cursor), helper in zip(jobs, itertools.cycle(helpers)):
                frame = None
                for frame in helper.next_job():
                    if isinstance(frame, records.Batch):
                        yield source, frame
                if isinstance(frame, list):
                    self.problems.update((problem.where, problem) for problem in frame)
                else:
                    yield from self._read_one(source, cursor)

    def _read_one(self, source: records.UsageFile, cursor: bytes) -> Iterator[_Piece]:
        if not (kind := _format_of(source.host)):
            return
        try:
            with kind.open(source.path) as file:
                for batch in self._batches(kind, source, file, cursor):
                    yield source, batch
        except HookdError as error:
            self.problems[source.path] = msgspec.structs.replace(error.problem, where=source.path, warning=True)
        except OSError as error:
            self._unreadable(source.path, error.strerror or str(error))

    def _batches(
        self, kind: type[Format[Any]], source: records.UsageFile, file: BinaryIO, saved: bytes
    ) -> Iterator[records.Batch]:
        appended_to = not (source.path.endswith(".zst") or kind.is_document(source.path))
        cursor = msgspec.msgpack.decode(saved, type=_Cursor) if saved and appended_to else _Cursor()
        if cursor.offset and _check(file, cursor.offset) != cursor.check:
            cursor = _Cursor()
        file.seek(cursor.offset)
        state = msgspec.convert(cursor.state, kind.state_type)
        parser = kind(source, state, partial(self._walk, source.host))
        offset, recognised = cursor.offset, bool(cursor.offset)

        def batch(finished: bool) -> records.Batch:
            position = _Cursor(offset, _check(file, offset), state) if appended_to and recognised else _Cursor()
            requests, parser.requests = list(parser.requests.values()), {}
            return records.Batch(requests, parser.fill, parser.cwd, offset, msgspec.msgpack.encode(position), finished)

        pause_at, written = offset + _BATCH_BYTES, False
        lines = [(source.size, _document(file))] if kind.is_document(source.path) else whole_lines(file)
        for offset, line in lines:
            if not recognised:
                recognised = kind.recognises(decode(_KEYS, line) or {})
                written = written or bool(line.strip())
            parser.feed(line, offset)
            if offset >= pause_at:
                pause_at = offset + _BATCH_BYTES
                yield batch(finished=False)
        if written and not recognised and not parser.requests:
            raise HookdError(
                f"this is not a {source.host} transcript of a known shape, so its usage is not counted",
                "upgrade hookd, or move the file away if it is no transcript",
            )
        yield batch(finished=True)

    def _sources(self, host: str, paths: Iterable[str], cwd: str = "") -> Iterator[records.UsageFile]:
        if not (kind := _format_of(host)):
            return
        for path in paths:
            try:
                yield records.UsageFile(host, path, *kind.stat(path), cwd)
            except OSError as error:
                # What has gone since it was listed is no problem, but a link to nothing is.
                if os.path.lexists(path) or not isinstance(error, FileNotFoundError | NotADirectoryError):
                    self._unreadable(path, error.strerror or str(error))

    def _walk(self, host: str, root: str) -> Iterator[str]:
        if (host, root) not in self._listings:
            kind = _format_of(host)
            self._listings[host, root] = list(self._list(root, kind.suffixes)) if kind else []
        return iter(self._listings[host, root])

    def _list(self, root: str, suffixes: tuple[str, ...]) -> Iterator[str]:
        folders, linked = [root], set()
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.name.endswith(suffixes):
                            yield entry.path
                        elif entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        elif os.path.isdir(entry) and (target := os.path.realpath(entry)) not in linked:
                            linked.add(target)
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError as error:
                self._unreadable(folder, error.strerror or str(error))

    def _unreadable(self, path: str, reason: str) -> None:
        cause = f"cannot be read ({reason}), so its usage is not counted"
        self.problems[path] = Problem(cause, "make it readable, or move it away", path, warning=True)


def _format_of(host: str) -> type[Format[Any]] | None:
    return HOSTS[host].usage_format() if host in HOSTS else None


def _formats() -> dict[str, type[Format[Any]]]:
    return {host: kind for host in HOSTS if (kind := _format_of(host))}


def _document(file: BinaryIO) -> bytes:
    document = shorten_strings(iter(partial(file.read, 2**20), b""), _LONGEST_NAME)
    if document is None:
        cause = f"even without its text this file is over {SHORTENED_LIMIT:,} bytes, so its usage is not counted"
        raise HookdError(cause, "move it away")
    return document


def _check(file: BinaryIO, offset: int) -> int:
    start = max(0, offset - _CHECKED_BYTES)
    return zlib.crc32(os.pread(file.fileno(), offset - start, start))
