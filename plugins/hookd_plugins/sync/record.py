"""What one store remembers of its last sync. It holds hashes, and no memory's text."""

import hashlib
from pathlib import Path

import msgspec

from hookd import Context, HookdError, write_atomically

FORMAT = 1


class RemoteMemory(msgspec.Struct, frozen=True, array_like=True):
    """A memory as the remote had it."""

    facets: dict[str, str]
    is_mine: bool


class KnownFile(msgspec.Struct, frozen=True, array_like=True):
    """A personal file as the remote had it."""

    blob: str
    parts: list[str]


class MergeBase(msgspec.Struct):
    """What both sides last had in common, which tells who has changed what since."""

    branch_id: str = ""
    memories: dict[str, RemoteMemory] = {}
    forgettings: set[str] = set()
    files: dict[str, KnownFile] = {}


class _Versioned(msgspec.Struct):
    format: int = FORMAT


class Record(_Versioned):
    url: str = ""  # as given on the command line, which goes before the settings
    branch: str = ""
    last_url: str = ""
    attempted: float = 0
    failure: str = ""
    erased: bool = False  # the remote may still hold text that was purged here, so no clone of it is kept
    settled: str = ""  # a hash of both sides, when a sync last found nothing to do
    base: MergeBase = msgspec.field(default_factory=MergeBase)


def folder_of(ctx: Context) -> Path:
    return ctx.project.store / ".sync"


def has_record(ctx: Context) -> bool:
    return folder_of(ctx).is_dir()


def load_record(ctx: Context) -> Record:
    """A lost record costs little: whatever differs between the two sides is then kept twice, as a conflict."""
    path = folder_of(ctx) / "record.json"
    try:
        content = path.read_bytes()
        if msgspec.json.decode(content, type=_Versioned).format > FORMAT:
            raise HookdError("a newer hookd wrote this file", "upgrade hookd; it was left as it is", str(path))
        return msgspec.json.decode(content, type=Record)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return Record()


def save_record(ctx: Context, record: Record) -> None:
    write_atomically(folder_of(ctx) / "record.json", msgspec.json.encode(record))


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]
