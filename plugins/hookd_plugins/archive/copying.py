"""Bring a session's archive up to date, by adding one gzip member for each piece of its source that is new."""

import gzip
import hashlib
import os
import time
import zlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from hookd import Context, HookdError, Transcript, locked, redact
from hookd_plugins.archive.shelf import (
    SUFFIX,
    ArchiveSettings,
    Progress,
    archive_name,
    folder_of,
    load_progress,
    lock_file,
    save_progress,
)
from hookd_plugins.archive.sources import EventSource, Lines, Source, TranscriptSource, subagent_transcripts, turn_start

_PIECE = 2 * 2**20


class CopyRound:
    """One round of copying. It stops at `until` (a `time.monotonic` value), and the next goes on from there."""

    def __init__(self, ctx: Context, until: float, compacting: bool) -> None:
        self._ctx, self._until, self._compacting = ctx, until, compacting
        self._stopped = False

    def archive_session(self, host: str, session_id: str, path: str, hint: str) -> bool:
        """True if all is copied. `path` is the transcript that an event named; `hint` is used only if none ever did."""
        ctx, name = self._ctx, archive_name(host, session_id)
        known = load_progress(ctx, name).source
        transcript = Transcript(host, path or known or hint)
        try:
            if transcript:
                self._catch_up(name, TranscriptSource(ctx, transcript, session_id), session_id)
                self._archive_subagents(name, transcript, session_id)
            elif not known:
                self._catch_up(name, EventSource(ctx, session_id), session_id)
            first = name
            for number in count(1):
                if not (sealed := load_progress(ctx, name).sealed):
                    break
                name = f"{first}-rest{number if number > 1 else ''}"
                self._catch_up(name, EventSource(ctx, session_id, since=sealed), session_id)
        except OSError as error:
            where = str(error.filename or folder_of(ctx))
            raise HookdError(error.strerror or str(error), "mend that; the next pass catches up", where) from None
        return not self._stopped

    def _archive_subagents(self, name: str, parent: Transcript, session_id: str) -> None:
        if load_progress(self._ctx, name).sealed:
            return  # a sub-agent may have been handed the text that must not be kept
        for child in subagent_transcripts(self._ctx, parent, session_id):
            if not self._stopped:
                source = TranscriptSource(self._ctx, child, session_id)
                self._catch_up(archive_name(name, Path(child.path).stem), source, session_id)

    def _catch_up(self, name: str, source: Source, session_id: str) -> None:
        progress, seen = load_progress(self._ctx, name), source.seen()
        if progress.sealed or not seen or (seen == progress.seen and not self._compacting):
            return
        self._ctx.project.register()
        folder_of(self._ctx).mkdir(mode=0o700, exist_ok=True)
        with locked(lock_file(self._ctx.home)):
            progress = load_progress(self._ctx, name)  # another process may have had the lock
            if progress.sealed:
                return
            copied_at = archive.stat().st_mtime if (archive := folder_of(self._ctx) / f"{name}{SUFFIX}").exists() else 0
            if seen != progress.seen:
                progress = self._copy(name, archive, source, progress, has_grown=seen[:1] >= progress.seen[:1])
            progress.seen = [] if self._stopped else seen
            progress.sealed = turn_start(self._ctx, session_id, copied_at) if source.is_closed else 0
            progress.before_compaction |= self._compacting
            save_progress(self._ctx, name, progress)

    def _copy(self, name: str, archive: Path, source: Source, progress: Progress, has_grown: bool) -> Progress:
        size = archive.stat().st_size if archive.exists() else 0
        if not size:
            progress.size = 0  # it has expired, and only what is new begins the next
        is_same = bool(source.path) == bool(progress.source) and progress.mark == source.mark(progress.position)
        if progress.position and is_same and size >= progress.size:
            if size > progress.size:
                os.truncate(archive, progress.size)
            progress.source = source.path
            for _ in self._write(archive, source, progress):
                save_progress(self._ctx, name, progress)
            return progress
        # Rewritten or replaced. The old copy stays, unless the new one is only the same document grown longer.
        is_longer_document = source.path == progress.source and not progress.position and has_grown
        keep_old = bool(progress.source) and (progress.before_compaction or not is_longer_document)
        return self._copy_whole(archive, source, keep_old) or progress

    def _copy_whole(self, archive: Path, source: Source, keep_old: bool) -> Progress | None:
        draft, progress = archive.with_name(".draft"), Progress(source.path)  # the lock makes one name enough
        draft.unlink(missing_ok=True)
        try:
            if not list(self._write(draft, source, progress)):
                return None
            if archive.exists() and _digest(archive) == _digest(draft):
                progress.size = archive.stat().st_size
                return progress
            if archive.exists() and keep_old:
                names = (archive.with_name(archive.name.replace(SUFFIX, f".{number}{SUFFIX}")) for number in count(1))
                archive.rename(next(name for name in names if not name.exists()))
            draft.rename(archive)
            return progress
        finally:
            draft.unlink(missing_ok=True)

    def _write(self, path: Path, source: Source, progress: Progress) -> Iterator[None]:
        """Add what is new piece by piece, and yield once `progress` covers each."""
        limit = self._ctx.settings.read("archive", ArchiveSettings).max_megabytes
        for position, piece in _pieces(source.lines(progress.position)):
            member = gzip.compress(redact(piece.decode(errors="replace")).encode(), compresslevel=4, mtime=0)
            if progress.size + len(member) > limit * 2**20:
                notice = f"A session's archive is cut short: it has reached archive.maxMegabytes ({limit:g})."
                self._ctx.notify(notice, key=f"full {source.path}")
                return
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
                file.write(member)
            progress.position, progress.mark = position, source.mark(position)
            progress.size += len(member)
            yield
            # A document has no position to go on from, and a piece that is not full was the last.
            if position and len(piece) >= _PIECE and time.monotonic() > self._until:
                self._stopped = True
                return


def _pieces(lines: Lines) -> Iterator[tuple[int, bytearray]]:
    piece, position = bytearray(), 0
    for position, line in lines:
        piece += line if line.strip() else b""
        if len(piece) >= _PIECE:
            yield position, piece
            piece = bytearray()
    if piece:
        yield position, piece


def _digest(archive: Path) -> bytes | None:
    try:
        with gzip.open(archive) as file:
            return hashlib.file_digest(file, "sha256").digest()
    except (OSError, EOFError, zlib.error):
        return None
