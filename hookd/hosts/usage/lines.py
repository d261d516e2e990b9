"""Lines of JSON in bounded memory, however long they are."""

import sys
from collections.abc import Iterable, Iterator
from typing import IO

from hookd.errors import HookdError

PIECE = 2**20
MAX_KEPT = 32 * 2**20
_LONGEST_STRING = 1024  # ids, names and folders are shorter; only text is longer


def open_transcript(path: str) -> IO[bytes]:
    if not path.endswith(".zst"):
        return open(path, "rb", 2**17)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.open(path, "rb")  # type: ignore[return-value]


def read_lines(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each line and its size on disk. A long one comes without its long strings; the last may lack its newline."""
    while line := file.readline(PIECE):
        if len(line) < PIECE or line.endswith(b"\n"):
            yield line, len(line)
        else:
            start = file.tell() - len(line)
            yield shortened(_rest_of_line(line, file)), file.tell() - start


def _rest_of_line(piece: bytes, file: IO[bytes]) -> Iterator[bytes]:
    while piece:
        yield piece
        piece = b"" if piece.endswith(b"\n") else file.readline(PIECE)


def read_document(file: IO[bytes]) -> bytes:
    """The whole file, without its long strings."""
    document = shortened(iter(lambda: file.read(PIECE), b""))
    if document == b"\n":
        raise HookdError(f"apart from its text, the file is over the limit of {MAX_KEPT:,} bytes", "move it away")
    return document


def shortened(pieces: Iterable[bytes]) -> bytes:
    """JSON with every long string emptied. What is too large even then becomes a blank line."""
    kept = bytearray()
    string: bytes | None = None  # the start of the string that is open
    carried = piece = b""
    for piece in pieces:
        if len(kept) > MAX_KEPT:
            continue
        # With these two escapes spelt another way, every quote that is left opens or closes a string.
        plain = (carried + piece).replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
        carried = b"\\" if plain.endswith(b"\\") else b""
        for index, part in enumerate(plain.removesuffix(carried).split(b'"')):
            if index and string is None:
                string = b""
            elif index and string is not None:
                kept += b'"%b"' % (string if len(string) <= _LONGEST_STRING else b"")
                string = None
            if string is None:
                kept += part
            elif len(string) <= _LONGEST_STRING:
                string += part[: _LONGEST_STRING + 1]
    if len(kept) > MAX_KEPT:
        return b"\n"
    if string is not None:  # cut off inside a string: keep it broken, and keep its newline
        kept += b'"\n' if piece.endswith(b"\n") else b'"'
    return bytes(kept)
