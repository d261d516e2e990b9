"""The files that go only to a remote of the user's own: mood, journal, photos, profile, tasks and transcripts.

A file that both machines changed is merged by line, journal entry or record, and the later sync's version of a record
wins. Two different photos or transcripts of one name are reported and left alone. A sync deletes no such file, and
does not fetch one again that the user deleted.
"""

import hashlib
import re
from pathlib import Path

from hookd import Context, HookdError, Problem
from hookd_plugins.sync.clone import Clone, Entry
from hookd_plugins.sync.parts import merge_parts, part_hashes
from hookd_plugins.sync.record import KnownFile, MergeBase
from hookd_plugins.sync.target import Target

PREFIX = "personal"
MAX_FILE_BYTES = 50 * 2**20
MAX_BYTES_AT_ONCE = 100 * 2**20  # in each direction; the rest is left for the next sync

_NAME = r"\w[\w.-]{0,200}"
_PLACES = {  # a folder of the store, and the names in it
    "mood": ("memory", r"mood\.md"),
    "journal": ("memory/journal", r"\d{4}-\d\d-\d\d\.md"),
    "photos": ("memory/photos", rf"INDEX\.md|{_NAME}\.(?:jpg|png|gif|webp)"),
    "profile": ("", r"profile\.jsonl"),
    "tasks": ("learning", r"(?:tasks|skills)\.json"),
    "transcripts": ("transcripts", rf"{_NAME}\.jsonl\.gz"),
}


class PersonalFiles:
    """No file is deleted by a sync. One that is gone here, such as an expired transcript, is not fetched again."""

    def __init__(self, ctx: Context, clone: Clone, target: Target, base: MergeBase) -> None:
        self._ctx, self._clone, self._base = ctx, clone, base
        self._places = [place for kind, place in _PLACES.items() if kind in target.personal]
        folders = [f"{PREFIX}/{folder}".rstrip("/") for folder, _ in self._places]
        entries = {entry.path.removeprefix(f"{PREFIX}/"): entry for entry in clone.entries(folders)}
        self._theirs = {path: entry for path, entry in entries.items() if entry.is_file and self._is_personal(path)}
        self.skipped: list[Problem] = []

    def receive(self) -> int:
        """Merge in what changed on the branch, in one commit. Returns the number of files that changed here."""
        changed, room, taken = 0, MAX_BYTES_AT_ONCE, {}
        with self._ctx.files.change("Sync personal files") as change:
            for path, entry in self._theirs.items():
                if self._is_news(path, entry) and self._fits(path, entry.size) and entry.size <= room:
                    room -= entry.size
                    (theirs,) = self._clone.read([entry])
                    try:
                        ours = change.read_bytes(path)
                        merged = self._merged(path, ours, theirs)
                    except HookdError as error:
                        self.skipped.append(Problem(error.problem.cause, error.problem.fix, path, warning=True))
                        continue
                    change.write(path, merged)
                    changed += merged != ours
                    taken[path] = known_file(path, theirs)
        self._base.files |= taken
        return changed

    def outgoing(self) -> dict[str, bytes]:
        """By their paths in the store."""
        changed, room = {}, MAX_BYTES_AT_ONCE
        for path, file in self._files().items():
            entry = self._theirs.get(path)
            try:
                size = file.stat().st_size
                if (entry and self._is_news(path, entry)) or not self._fits(path, size) or size > room:
                    continue
                content = file.read_bytes()
            except FileNotFoundError:  # it has just expired
                continue
            if not entry or _blob_of(content) != entry.blob:
                changed[path] = content
                room -= size
        return changed

    def _merged(self, path: str, ours: bytes | None, theirs: bytes) -> bytes:
        known = self._base.files.get(path)
        if ours is None or ours == theirs or (known and _blob_of(ours) == known.blob):
            return theirs
        return merge_parts(path, ours, theirs, set(known.parts if known else ()))

    def _is_news(self, path: str, entry: Entry) -> bool:
        return path not in self._base.files or self._base.files[path].blob != entry.blob

    def _fits(self, path: str, size: int) -> bool:
        if size > MAX_FILE_BYTES:
            cause = f"the file is over the limit of {MAX_FILE_BYTES // 2**20} MB"
            self.skipped.append(Problem(cause, "copy it by hand", path, warning=True))
        return size <= MAX_FILE_BYTES

    def _is_personal(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return any(folder == place and re.fullmatch(names, name) for place, names in self._places)

    def _files(self) -> dict[str, Path]:
        root = self._ctx.files.root
        found = {str(file.relative_to(root)): file for folder, _ in self._places for file in (root / folder).glob("*")}
        return {path: file for path, file in found.items() if self._is_personal(path) and not file.is_symlink()}


def known_file(path: str, content: bytes) -> KnownFile:
    return KnownFile(_blob_of(content), part_hashes(path, content))


def _blob_of(content: bytes) -> str:
    """git's name for the content, so that a file that has not changed need not be read from the clone."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
