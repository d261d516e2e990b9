"""Bring a session's archive up to date, by adding one gzip member for each piece of its source that is new."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from hookd import Context, HookdError, Transcript, redact
from hookd_plugins.archive.shelf import (
    SUFFIX,
    ArchiveSettings,
    Progress,
    archive_name,
    folder_of,
    load_progress,
    locked,
    save_progress,
)
from hookd_plugins.archive.sources import EventSource, Lines, Source, TranscriptSource

_PIECE = 2 * 2**20


def archive_session(ctx: Context, host: str, session_id: str, path: str, hint: str, compacting: bool) -> None:
    """`path` is the transcript that an event named; `hint` is used only if none ever did."""
    name = archive_name(host, session_id)
    known = load_progress(ctx, name).source
    transcript = Transcript(host, path or known or hint)
    try:
        if transcript:
            _catch_up(ctx, name, TranscriptSource(ctx, transcript), compacting)
        elif not known:
            _catch_up(ctx, name, EventSource(ctx, session_id), compacting)
        first = name
        for number in count(1):
            if not (sealed := load_progress(ctx, name).sealed):
                break
            name = f"{first}-rest{number if number > 1 else ''}"
            _catch_up(ctx, name, EventSource(ctx, session_id, since=sealed), compacting)
    except OSError as error:
        where = str(error.filename or folder_of(ctx))
        raise HookdError(error.strerror or str(error), "mend that; the next pass catches up", where) from None


def _catch_up(ctx: Context, name: str, source: Source, compacting: bool) -> None:
    progress, seen = load_progress(ctx, name), source.seen()
    if progress.sealed or not seen or (seen == progress.seen and not compacting):
        return
    ctx.project.register()
    folder_of(ctx).mkdir(mode=0o700, exist_ok=True)
    with locked(folder_of(ctx)):
        progress = load_progress(ctx, name)  # another process may have had the lock
        if progress.sealed:
            return
        if seen != progress.seen:
            progress = _copy(ctx, name, source, progress, has_grown=seen[:1] >= progress.seen[:1])
        progress.seen, progress.sealed = seen, source.paused_at
        progress.before_compaction |= compacting
        save_progress(ctx, name, progress)


def _copy(ctx: Context, name: str, source: Source, progress: Progress, has_grown: bool) -> Progress:
    archive = folder_of(ctx) / f"{name}{SUFFIX}"
    size = archive.stat().st_size if archive.exists() else 0
    if not size:
        progress.size = 0  # it has expired, and only what is new begins the next
    is_same = bool(source.path) == bool(progress.source) and progress.mark == source.mark(progress.position)
    if progress.position and is_same and size >= progress.size:
        if size > progress.size:
            os.truncate(archive, progress.size)
        progress.source = source.path
        for _ in _write(ctx, archive, source, progress):
            save_progress(ctx, name, progress)
        return progress
    # Rewritten or replaced. The old copy stays, unless the new one is only the same document grown longer.
    is_longer_document = source.path == progress.source and not progress.position and has_grown
    keep_old = bool(progress.source) and (progress.before_compaction or not is_longer_document)
    return _copy_whole(ctx, archive, source, keep_old) or progress


def _copy_whole(ctx: Context, archive: Path, source: Source, keep_old: bool) -> Progress | None:
    draft, progress = archive.with_name(".draft"), Progress(source.path)  # the lock makes one name enough
    draft.unlink(missing_ok=True)
    try:
        if not list(_write(ctx, draft, source, progress)):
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


def _write(ctx: Context, path: Path, source: Source, progress: Progress) -> Iterator[None]:
    """Add what is new piece by piece, and yield once `progress` covers each."""
    limit = ctx.settings.read("archive", ArchiveSettings).max_megabytes
    for position, piece in _pieces(source.lines(progress.position)):
        member = gzip.compress(redact(piece.decode(errors="replace")).encode(), compresslevel=4, mtime=0)
        if progress.size + len(member) > limit * 2**20:
            notice = f"A session's archive is cut short: it has reached archive.maxMegabytes ({limit:g})."
            ctx.notify(notice, key=f"full {source.path}")
            return
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(member)
        progress.position, progress.size, progress.mark = position, progress.size + len(member), source.mark(position)
        yield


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
