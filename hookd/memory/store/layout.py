"""Where things are in a store. Paths are relative to it."""

import os
import re
from pathlib import Path

FORMAT = 1
FORMAT_FILE = ".format"
LOCK = ".lock"
GENERATION = ".generation"  # replaced whenever a memory file is, so that readers need stat only this
PENDING = ".pending"  # the message of a change that is being written
CACHE = ".cache"
TRANSCRIPTS = "transcripts"
SYNC = ".sync"  # a separate clone, of what is shared
DAMAGED_HISTORY = ".git-damaged"

MEMORY = "memory"
ARCHIVE = "memory/archive"
MAIN_LAYER = "memory/MEMORY.md"
LAYER_LIST = "memory/memory.yaml"
MOOD = "memory/mood.md"
FORGOTTEN = "forgotten.txt"
LEARNED = "learned.txt"

MANUAL_FILE = ".hookd/memory.md"  # in the project's own folder

IGNORED = (
    *(f"/{name}" for name in (LOCK, GENERATION, PENDING, CACHE, f"{DAMAGED_HISTORY}*", "project.json")),
    *(f"/{name}" for name in (TRANSCRIPTS, SYNC)),
    *(".hookd-*.tmp", ".DS_Store", ".*.sw?", "*~", ".#*", r"\#*#", ".obsidian"),
)

_MARKDOWN_IN_MEMORY = re.compile(r"memory/(?:archive/)?[^./][^/]*\.(?i:md|markdown)")
_MONTHLY_ARCHIVE = re.compile(r"memory/archive/\d{4}-\d\d\.md")


def holds_memories(path: str) -> bool:
    """Whether the file is read for memories without being named in memory.yaml."""
    return bool(_MARKDOWN_IN_MEMORY.fullmatch(path)) and path != MOOD


def is_monthly_archive(path: str) -> bool:
    return bool(_MONTHLY_ARCHIVE.fullmatch(path))


def is_inside(path: Path | str, folder: Path) -> bool:
    """Whether the path is in the folder once every symlink is followed."""
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))


def as_spelt(root: Path, path: str) -> str:
    """The path with the letter case, and the YAML suffix, that its file really has."""
    folder, _, name = path.rpartition("/")
    try:
        names = os.listdir(root / folder)
    except OSError:
        return path
    wanted = (name.lower(), name.lower().replace(".yaml", ".yml"))
    spelt = name if name in names else min((other for other in names if other.lower() in wanted), default=name)
    return f"{folder}/{spelt}" if folder else spelt
