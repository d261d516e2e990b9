"""hookd itself blanks erased text in the archives. This keeps it from being copied in again."""

import gzip
import time
import zlib
from pathlib import Path

from hookd import Context, Erasure, locked
from hookd_plugins.archive.shelf import SUFFIX, folder_of, load_progress, lock_file, save_progress


def seal_archives(ctx: Context, erasure: Erasure) -> None:
    """Add nothing more to an archive that holds the text: the host repeats it in later rows of the transcript."""
    if not (folder := folder_of(ctx)).is_dir():
        return
    with locked(lock_file(ctx.home)):
        for archive in folder.glob(f"*{SUFFIX}"):
            name = archive.name.partition(".")[0]
            progress = load_progress(ctx, name)
            if not progress.sealed and _holds(archive, erasure):
                progress.sealed = time.time()
                save_progress(ctx, name, progress)


def _holds(archive: Path, erasure: Erasure) -> bool:
    try:
        with gzip.open(archive, "rt", encoding="utf-8", errors="replace") as file:
            while piece := "".join(file.readlines(2**20)):
                if erasure.scrub(piece) != piece:
                    return True
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return True  # it cannot be told, and the erasure goes on to name the file
    return False
