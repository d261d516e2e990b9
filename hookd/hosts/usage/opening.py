"""Opening a transcript, which Codex may have compressed."""

import contextlib
import sys
from collections.abc import Iterator
from typing import BinaryIO, cast

_BUFFER = 2**17


@contextlib.contextmanager
def open_transcript(path: str) -> Iterator[BinaryIO]:
    """Raises `OSError` for a damaged compressed file too."""
    if not path.endswith(".zst"):
        with open(path, "rb", _BUFFER) as file:
            yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path, "rb") as unpacked:
            yield cast(BinaryIO, unpacked)
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(0, str(error)) from error
