"""Overwriting erased text in the files that neither git nor a database manages."""

import contextlib
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from hookd.base.disk import text_encoding
from hookd.base.errors import HookdError
from hookd.forwarder.marks import WITHHELD
from hookd.memory.store import layout
from hookd.text.finder import TextFinder

_DATABASE = re.compile(r".*\.(?:db|sqlite3?)(?:-wal|-shm|-journal)?")
# The user's own files, and hookd's machinery.
_NOT_RECORDED = ("settings", "trust", "plugins", "run", "models", "pauses", WITHHELD)


def loose_files(home: Path) -> Iterator[Path]:
    """What neither git nor a database holds: the spool, logs, the inbox, archived transcripts, plugins' files."""
    for folder, folders, names in os.walk(home):
        if folder == str(home):
            folders[:] = [name for name in folders if not name.startswith(_NOT_RECORDED)]
            names = [name for name in names if not name.startswith(_NOT_RECORDED)]
        if ".git" in folders or layout.LOCK in names or "project.json" in names:
            folders[:] = [name for name in folders if name == layout.TRANSCRIPTS]
            continue
        for name in names:
            path = Path(folder, name)
            # Closing a second descriptor of an open database would drop this process's locks on it.
            if not _DATABASE.fullmatch(name) and path.is_file() and not path.is_symlink():
                yield path


def blank(path: Path, finder: TextFinder) -> None:
    with contextlib.suppress(FileNotFoundError):  # the spool drains and logs rotate meanwhile
        before = path.stat()
        if _blank_compressed(path, finder) if path.suffix == ".gz" else _blank_in_place(path, finder):
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # retention goes by it


def _blank_in_place(path: Path, finder: TextFinder) -> bool:
    """In place, because another process may be appending."""
    changed, offset = False, 0
    with path.open("r+b") as file:
        encoding = text_encoding(file.read(4))
        file.seek(0)
        while piece := b"".join(file.readlines(2**20)) if encoding == "utf-8" else file.read():
            if (blanked := finder.blank(piece, encoding)) != piece:
                os.pwrite(file.fileno(), blanked, offset)
                changed = True
            offset += len(piece)
    return changed


def _blank_compressed(path: Path, finder: TextFinder) -> bool:
    try:
        with gzip.open(path) as lines:
            if all(finder.blank(line) == line for line in lines):
                return False
        draft = path.with_name(f".hookd-{os.urandom(6).hex()}.tmp")
        try:
            draft.touch(mode=0o600)
            with gzip.open(path) as lines, gzip.open(draft, "wb", compresslevel=6) as copy:
                copy.writelines(map(finder.blank, lines))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        cause = "this archive is damaged, so the text cannot be erased from it"
        raise HookdError(cause, "delete the file, and run the command again", str(path)) from None
    return True
