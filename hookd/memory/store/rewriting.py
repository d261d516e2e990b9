"""Rewriting a store's whole git history, so that an erased text is in no object any more."""

import codecs
import io
import os
from collections.abc import Iterator
from pathlib import Path

from hookd.memory.store.git import read_blobs, run_git
from hookd.memory.store.scrubbing import Scrubber

Command = tuple[bytes, bytes | None]  # a line of git's fast-import format, and the data that follows it
_LEFTOVERS = ("ORIG_HEAD", "COMMIT_EDITMSG", "fast_import_crash_*", "objects/pack/*.keep", "objects/pack/*tmp*")


def rewrite_history(root: Path, scrubber: Scrubber) -> None:
    """Call with the store locked and nothing uncommitted. Commits keep their order and dates, and get new names."""
    commands = list(_commands(run_git(root, "fast-export", "--all", "--no-data", "--signed-tags=strip")))
    files = [_file_of(line) for line, _ in commands if line.startswith((b"M 100", b"M 120"))]
    blobs = list(dict.fromkeys(files))
    changed = {}
    for (name, path), content in zip(blobs, read_blobs(root, [name for name, _ in blobs]), strict=True):
        if (scrubbed := scrubber.content(path, content)) != content:
            changed[name, path] = scrubbed
    if (rewritten := list(_rewritten(commands, changed, scrubber))) != commands:
        stream = b"".join(line + (data or b"") for line, data in rewritten)
        run_git(root, "fast-import", "--force", "--quiet", stdin=stream)
        run_git(root, "reset", "--hard", "--quiet")
    # Also with nothing to rewrite: a failed commit, or a rewrite that was interrupted, leaves objects behind.
    for leftover in (path for pattern in _LEFTOVERS for path in (root / ".git").glob(pattern)):
        leftover.unlink()
    run_git(root, "reflog", "expire", "--expire=now", "--all")
    run_git(root, "gc", "--prune=now", "--force", "--quiet")


def _commands(exported: bytes) -> Iterator[Command]:
    stream = io.BytesIO(exported)
    for line in stream:
        yield line, stream.read(int(line[5:])) if line.startswith(b"data ") else None


def _rewritten(
    commands: list[Command], changed: dict[tuple[str, str], bytes | None], scrubber: Scrubber
) -> Iterator[Command]:
    by_hookd = True
    for line, message in commands:
        if line.startswith(b"committer "):
            by_hookd = line.startswith(b"committer hookd ")
        if message is not None and not by_hookd:  # hookd's own messages quote nothing
            yield line, scrubber.finder.blank(message)
        elif line.startswith(b"D ") and (path := _unquoted(line[2:])) != scrubber.path(path):
            yield b"D %s\n" % _quoted(scrubber.path(path)), None
        elif line.startswith((b"M 100", b"M 120")):
            yield from _rewritten_file(line, changed, scrubber)
        else:
            yield line, message


def _rewritten_file(line: bytes, changed: dict[tuple[str, str], bytes | None], scrubber: Scrubber) -> Iterator[Command]:
    name, path = _file_of(line)
    mode, new_path = line[2:8], scrubber.path(path)
    if (name, path) not in changed:
        yield line if new_path == path else b"M %s %s %s\n" % (mode, name.encode(), _quoted(new_path)), None
    elif (content := changed[name, path]) is None:
        yield b"D %s\n" % _quoted(new_path), None
    else:
        yield b"M %s inline %s\ndata %d\n" % (mode, _quoted(new_path), len(content)), content + b"\n"


def _file_of(line: bytes) -> tuple[str, str]:
    _, _, name, path = line.split(b" ", 3)
    return name.decode(), _unquoted(path)


def _unquoted(path: bytes) -> str:
    path = path.removesuffix(b"\n")
    return os.fsdecode(codecs.escape_decode(path[1:-1])[0] if path.startswith(b'"') else path)


def _quoted(path: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
