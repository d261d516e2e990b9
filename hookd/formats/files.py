"""Changes to the user's files: planned first, so that a dry run shows exactly what a real one does."""

import contextlib
import difflib
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from hookd.base.disk import text_encoding, write_atomically
from hookd.base.errors import HookdError
from hookd.formats.document import Document, without_empties
from hookd.formats.jsontext import JsonText
from hookd.formats.lines import open_regular
from hookd.formats.tomltext import TomlText
from hookd.formats.values import decode_object
from hookd.formats.yamltext import YamlText

MAX_BYTES = 16 * 2**20
MARK = "Written by `hookd install`; `hookd uninstall` removes it."

_LANGUAGES: dict[str, type[Document]] = {".json": JsonText, ".toml": TomlText, ".yaml": YamlText}
_BOM = "\ufeff"
_SECTIONS = ("hooks", "mcpServers", "mcp_servers")  # where hookd writes, and so may leave or take an empty container


@dataclass(frozen=True)
class FileEdit:
    path: Path
    before: bytes | None
    after: bytes | None  # None: no file
    mode: int | None = None
    link: str = ""  # make a symlink to this, not a file
    is_backup: bool = False

    def diff(self) -> str:
        old, new = (decode(data or b"").splitlines() for data in (self.before, self.after))
        names = [os.devnull if data is None else str(self.path) for data in (self.before, self.after)]
        return "\n".join(difflib.unified_diff(old, new, names[0], names[1], n=2, lineterm=""))


def read_bytes(path: Path) -> bytes | None:
    try:
        with open_regular(str(path)) as file:
            data = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise HookdError(f"cannot read the file: {error.strerror}", "check it and its permissions", str(path)) from None
    if len(data) > MAX_BYTES:
        raise HookdError(f"the file is over the limit of {MAX_BYTES // 2**20} MB", "shorten it", str(path))
    return data


def decode(data: bytes) -> str:
    """Unlike `read_text`, this keeps line endings and stray bytes, so that `encode` can give them all back."""
    name = text_encoding(data)
    return data.decode(name, _errors(name)).removeprefix(_BOM)


def encode(text: str, like: bytes) -> bytes:
    name = text_encoding(like)
    return (_BOM * like.startswith(_BOM.encode(name)) + text).encode(name, _errors(name))


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "replace"


def open_document(path: Path, data: bytes | None = None) -> Document:
    return _LANGUAGES[path.suffix](decode((read_bytes(path) or b"") if data is None else data), str(path))


def backup_of(path: Path) -> Path:
    # Beside the file, not in hookd's home: agents' settings can hold keys.
    return path.with_name(f"{path.name}.hookd-backup")


def mentions_hookd(path: Path) -> bool:
    """A file that does not is none of uninstall's business, even if it is broken."""
    return "hookd" in decode(read_bytes(path) or b"")


def plan_addition(
    path: Path, add: Callable[[Document], object], remove: Callable[[Document], object], mode: int | None = None
) -> list[FileEdit]:
    """Edit a settings file. One that has nothing of hookd's in it yet is backed up first."""
    before = read_bytes(path)
    document, stripped = open_document(path, before or b""), open_document(path, before or b"")
    original = document.text
    add(document)
    if document.text == original:
        return []
    changes = [FileEdit(path, before, encode(document.text, before or b""), mode)]
    remove(stripped)
    if stripped.text == original:
        backup = backup_of(path)
        changes[:0] = _changed(FileEdit(backup, read_bytes(backup), before, mode=0o600, is_backup=True))
    return changes


def plan_removal(path: Path, remove: Callable[[Document], object]) -> list[FileEdit]:
    """Take hookd out of a settings file. If nothing else has changed since the backup, that comes back whole."""
    before, saved = read_bytes(path), read_bytes(backup_of(path))
    if before is None:
        return []
    document = open_document(path, before)
    original = document.text
    remove(document)
    if document.text == original:
        return []
    after: bytes | None = encode(document.text, before)
    if saved is None and _essence(document) == ({}, []) and not path.is_symlink():
        after = None
    with contextlib.suppress(HookdError):
        if saved is not None and _essence(open_document(path, saved)) == _essence(document):
            after = saved
    return [FileEdit(path, before, after), *_changed(FileEdit(backup_of(path), saved, None, is_backup=True))]


def _essence(document: Document) -> tuple[object, list[str]]:
    ours = without_empties({key: value for key, value in document.data.items() if key in _SECTIONS})
    return {key: value for key, value in document.data.items() if key not in _SECTIONS} | ours, document.comments()


def is_foreign(path: Path) -> bool:
    """Whether someone else's file has the name that one of hookd's own would take."""
    data = read_bytes(path)
    return data is not None and MARK.encode() not in data


def plan_own_file(path: Path, text: str | None, mode: int = 0o644) -> list[FileEdit]:
    """Write, or with None remove, a file that is wholly hookd's and holds `MARK`."""
    content = None if text is None else text.encode("utf-8", "surrogateescape")
    return [] if is_foreign(path) else _changed(FileEdit(path, read_bytes(path), content, mode))


def _changed(change: FileEdit) -> list[FileEdit]:
    return [change] if change.before != change.after else []


def apply(changes: Iterable[FileEdit], home: Path) -> None:
    """Make all the changes, or none. Folders made on the way are noted in the home, to go when they are empty."""
    record = home / "installed.json"
    noted = (decode_object(read_bytes(record) or b"") or {}).get("folders")
    folders = {str(folder) for folder in noted} if isinstance(noted, list) else set()
    known = set(folders)
    done: list[FileEdit] = []
    try:
        for change in changes:
            folders.update(str(parent) for parent in change.path.parents if not os.path.lexists(parent))
            _write(change)
            done.append(change)
    except HookdError:
        for change in reversed(done):
            with contextlib.suppress(HookdError):
                _write(FileEdit(change.path, change.after, change.before, link=change.link))
        raise
    finally:
        touched = {str(parent) for change in done for parent in change.path.parents}
        for folder in sorted(folders & touched, reverse=True):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
    if (kept := set(filter(os.path.isdir, folders))) != known and home.is_dir():
        write_atomically(record, json.dumps({"format": 1, "folders": sorted(kept)}))


def _write(change: FileEdit) -> None:
    path = change.path
    try:
        if not change.link and read_bytes(path) != change.before:
            raise HookdError("another program changed the file just now", "run the command again", str(path))
        if change.after is None or change.link or change.is_backup:
            path.unlink(missing_ok=True)
        if change.after is None:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if change.link:
            path.symlink_to(change.link)
        elif path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(0, "it is read-only")
        else:
            write_atomically(path, change.after, change.mode)
    except OSError as error:
        fix = "make it writable, or add by hand what --dry-run shows; nothing was changed"
        raise HookdError(f"cannot write the file: {error.strerror}", fix, str(path)) from None
