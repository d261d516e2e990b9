"""Bring a session's archive up to date, by adding one gzip member for each piece of its source that is new."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import msgspec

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

Lines = Iterable[tuple[int, bytes]]  # each with the source's position after it

_PIECE = 2 * 2**20
_MARKED = 1_024
_CONVERSATION = ["prompt_submit", "post_tool_use", "tool_failure", "turn_end", "turn_failure", "post_compact"]


def archive_session(ctx: Context, host: str, session_id: str, path: str, hint: str, compacting: bool) -> None:
    """`path` is the transcript that an event named; `hint` is used only if none ever did."""
    name = archive_name(host, session_id)
    progress = load_progress(ctx, name)
    transcript = Transcript(host, path or progress.source or hint)
    if progress.sealed or (progress.source and not transcript):
        return
    try:
        seen = _seen(ctx, transcript, session_id)
        if seen and (seen != progress.seen or (compacting and not progress.before_compaction)):
            ctx.project.register()
            folder_of(ctx).mkdir(mode=0o700, exist_ok=True)
            with locked(folder_of(ctx)):
                _update(ctx, name, transcript, session_id, seen, compacting)
    except OSError as error:
        where = str(error.filename or folder_of(ctx))
        raise HookdError(error.strerror or str(error), "mend that; the next pass catches up", where) from None


def _seen(ctx: Context, transcript: Transcript, session_id: str) -> list[int]:
    """A value that changes when the source does; empty while there is nothing to copy."""
    if transcript:
        found = os.stat(transcript.path)
        return [found.st_size, found.st_mtime_ns] if found.st_size else []
    return [
        last.seq for last in ctx.events.read(session_id, ctx.project.key, _CONVERSATION, limit=1, newest_first=True)
    ]


def _update(
    ctx: Context, name: str, transcript: Transcript, session_id: str, seen: list[int], compacting: bool
) -> None:
    archive, progress = folder_of(ctx) / f"{name}{SUFFIX}", load_progress(ctx, name)
    if progress.sealed:
        return
    source = transcript.path if transcript else ""
    if not archive.exists():
        progress.size = 0  # it has expired, and only what is new begins the next
    is_whole = not progress.size or archive.stat().st_size >= progress.size
    can_append = is_whole and progress.position and progress.mark == _mark(source, progress.position)
    if can_append and bool(source) == bool(progress.source):
        lines = transcript.lines(progress.position) if source else _logged(ctx, session_id, progress.position)
        progress.source = source
        _append(ctx, name, archive, progress, lines)
    elif seen != progress.seen:
        # Rewritten or replaced. The old copy stays, unless the new one is only the same document grown longer.
        has_grown = source == progress.source and not progress.position and seen[:1] >= progress.seen[:1]
        keep_old = bool(progress.source) and (progress.before_compaction or not has_grown)
        progress = Progress(source)
        _replace(ctx, archive, progress, transcript.lines() if source else _logged(ctx, session_id, 0), keep_old)
    progress.seen, progress.before_compaction = seen, compacting or progress.before_compaction
    save_progress(ctx, name, progress)


def _append(ctx: Context, name: str, archive: Path, progress: Progress, lines: Lines) -> None:
    if archive.exists() and archive.stat().st_size > progress.size:
        os.truncate(archive, progress.size)
    for _ in _write(ctx, archive, progress, lines):
        save_progress(ctx, name, progress)


def _replace(ctx: Context, archive: Path, progress: Progress, lines: Lines, keep_old: bool) -> None:
    draft = archive.with_name(".draft")  # the lock makes one name enough
    draft.unlink(missing_ok=True)
    try:
        if not sum(1 for _ in _write(ctx, draft, progress, lines)):
            return
        if archive.exists() and _digest(archive) == _digest(draft):
            progress.size = archive.stat().st_size
            return
        if archive.exists() and keep_old:
            names = (archive.with_name(archive.name.replace(SUFFIX, f".{number}{SUFFIX}")) for number in count(1))
            archive.rename(next(name for name in names if not name.exists()))
        draft.rename(archive)
    finally:
        draft.unlink(missing_ok=True)


def _write(ctx: Context, path: Path, progress: Progress, lines: Lines) -> Iterator[None]:
    """Add the lines piece by piece, and yield once `progress` covers each."""
    limit = ctx.settings.read("archive", ArchiveSettings).max_megabytes
    for position, piece in _pieces(lines):
        member = gzip.compress(redact(piece.decode(errors="replace")).encode(), compresslevel=4, mtime=0)
        if progress.size + len(member) > limit * 2**20:
            ctx.notify(
                f"This session's archive is cut short at archive.maxMegabytes ({limit:g}).", f"archive full {path.name}"
            )
            return
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(member)
        progress.position, progress.size = position, progress.size + len(member)
        progress.mark = _mark(progress.source, position)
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


def _logged(ctx: Context, session_id: str, after: int) -> Lines:
    """For an agent that keeps no transcript, the session's events stand in for one."""
    while page := ctx.events.read(session_id, ctx.project.key, _CONVERSATION, after=after, limit=100):
        for logged in page:
            yield logged.seq, msgspec.json.encode(msgspec.structs.replace(logged.event, raw={})) + b"\n"
        after = page[-1].seq


def _mark(source: str, position: int) -> int:
    if not source:
        return 0
    with open(source, "rb") as file:
        head = file.read(min(position, _MARKED))
        file.seek(position - len(head))
        return zlib.crc32(head + file.read(len(head)))


def _digest(archive: Path) -> bytes | None:
    try:
        with gzip.open(archive) as file:
            return hashlib.file_digest(file, "sha256").digest()
    except (OSError, EOFError, zlib.error):
        return None
