"""What a store's files hold, kept in step with them. The files are the truth, and this is only a cache."""

import contextlib
import os
import stat
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from hookd.base.disk import Stamp, read_text, stamp
from hookd.base.errors import HookdError, Problem
from hookd.base.heap import release_freed_memory
from hookd.hosts import HOSTS
from hookd.memory.store import layout
from hookd.memory.store.cache import Cache, Reading
from hookd.memory.store.entries import as_memories, lines_of, split_entries
from hookd.memory.store.files import Files
from hookd.memory.store.layers import Layer, archived_from, read_layers
from hookd.memory.store.records import Memory, derived_id

MAX_MEMORY_BYTES = 2**20  # for manual files too, which a cloned repository can bring
MAX_LIST_BYTES = 16 * 2**20

_WORTH_CACHING = 50  # files parsed; fewer take less time than the cache does to write
_LARGE = 1000  # files


class Contents(msgspec.Struct, frozen=True):
    current: list[Memory] = []
    archived: list[Memory] = []
    main: list[Memory] = []
    by_id: dict[str, Memory] = {}
    layers: list[Layer] = []
    problems: list[Problem] = []


class Catalog:
    def __init__(self, files: Files, project_root: Path | None) -> None:
        """The user's own store has no `project_root`: its memories are global, and it has no manual files."""
        self._files = files
        self._root = files.root
        self._project_root = project_root
        self._cache = Cache(files.root)
        self._lock = threading.Lock()
        self._readings: dict[str, Reading] = {}
        self._manual: dict[str, Reading] = {}
        self._layers: tuple[list[Layer], list[Problem]] = [], []
        self._contents = Contents()
        self._watched: dict[str, Stamp] = {}
        self._unsaved = 0

    def contents(self) -> Contents:
        """The same object until something changes. Costs a few stat calls, however many memories there are."""
        watched = self._watched
        if watched and list(map(stamp, watched)) == list(watched.values()):
            return self._contents
        return self.rescan()

    def still_holds(self, contents: Contents) -> bool:
        """Whether hookd has changed nothing since. It costs one stat call, and misses an edit by hand."""
        generation = next(iter(self._watched.items()), None)
        return contents is self._contents and generation is not None and stamp(generation[0]) == generation[1]

    def rescan(self) -> Contents:
        """Stat every file, which also finds one that was edited in place."""
        with self._lock:
            # Stamps are taken before reading, so that a write in between is noticed next time.
            watched = _stamps(self._root, layout.GENERATION, layout.MEMORY, layout.FORMAT_FILE)
            self._files._check_format()
            listing = layout.as_spelt(self._root, layout.LAYER_LIST)
            watched |= _stamps(self._root, listing)
            layers = read_layers(self._root, listing)
            watched |= _stamps(self._root, *(layer.path for layer in layers[0]))
            manual = self._read_manual(watched)
            changed = self._read_store(layers[0])
            if changed or (manual, layers) != (self._manual, self._layers):
                self._manual, self._layers = manual, layers
                self._contents = _assemble([*self._readings.values(), *manual.values()], *layers)
            self._watched = watched
            if self._unsaved >= _WORTH_CACHING:
                self._save()
            if len(self._readings) >= _LARGE:
                release_freed_memory()
            return self._contents

    def rebuild_cache(self) -> None:
        """After the cache was deleted, so that a cold start need not parse every file."""
        self.rescan()
        with self._lock:
            if len(self._readings) >= _WORTH_CACHING:
                self._save()

    def _save(self) -> None:
        self._unsaved = 0
        self._cache.save(self._readings)

    def parse(self, path: str, content: str, layer: str, modified: datetime, warnings: list[Problem]) -> list[Memory]:
        """The memories in one of the store's files, or in an earlier version of it."""
        where, is_global = f"{self._root}/{path}", self._project_root is None
        archived = path.startswith(f"{layout.ARCHIVE}/")
        if layer or layout.is_monthly_archive(path):
            placed = [archived_from(e) if archived else (layer, e) for e in split_entries(lines_of(content))]
            scope = "global" if is_global else "layer"
            entries = as_memories([entry for _, entry in placed], where, "layer", scope, modified)
            memories = [replace(memory, layer=name) for memory, (name, _) in zip(entries, placed, strict=True)]
        elif content.strip():
            from hookd.memory.store import document

            memories = [document.parse(content, where, modified, warnings)]
        else:
            return []
        if not archived and not is_global:
            return memories
        return [replace(m, is_global=is_global, status="archived" if archived else m.status) for m in memories]

    def _read_store(self, layers: list[Layer]) -> bool:
        """Bring the readings up to date, and say whether any changed. Most have not, and must cost little."""
        names = {layer.path: layer.name for layer in layers}
        readings, root = self._readings, str(self._root)
        gone, stale = set(readings), {}
        for path in chain(self._markdown_in(layout.MEMORY), self._markdown_in(layout.ARCHIVE), names):
            if found := stamp(f"{root}/{path}"):
                gone.discard(path)
                known = readings.get(path)
                if not known or known.version != hash(found) or known.layer != names.get(path, ""):
                    stale[path] = hash(found)
        fresh = {}
        for path, saved in self._cache.load() if len(stale) >= _WORTH_CACHING else ():
            if path in stale and (saved.version, saved.layer) == (stale[path], names.get(path, "")):
                fresh[path] = saved
                del stale[path]
        self._unsaved += len(stale)
        for path, version in stale.items():
            fresh[path] = self._read(self._root, path, version, names.get(path, ""))
        changed = bool(gone) or any(readings.get(path) != reading for path, reading in fresh.items())
        readings.update(fresh)
        for path in gone:
            del readings[path]
        return changed

    def _markdown_in(self, folder: str) -> Iterator[str]:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(self._root / folder) as entries:
            for entry in entries:
                if layout.holds_memories(path := f"{folder}/{entry.name}"):
                    yield path

    def _read_manual(self, watched: dict[str, Stamp]) -> dict[str, Reading]:
        root = self._project_root
        if root is None:
            return {}
        readings = {}
        for usual in (layout.MANUAL_FILE, *filter(None, (host.shared_memory_file for host in HOSTS.values()))):
            path = layout.as_spelt(root, usual)
            watched |= _stamps(root, path)
            if found := watched[f"{root}/{path}"]:
                known, version = self._manual.get(path), hash(found)
                readings[path] = known if known and known.version == version else self._read(root, path, version, "")
        return readings

    def _read(self, root: Path, path: str, seen: int, layer: str) -> Reading:
        file, is_manual = root / path, root is self._project_root
        warnings: list[Problem] = []
        try:
            found = file.lstat()
            if (is_manual or stat.S_ISLNK(found.st_mode)) and not layout.is_inside(file, root):
                raise HookdError(f"this link leads out of {root}, and is not followed", "copy the file", str(file))
            if not stat.S_ISREG(found.st_mode) and not file.is_file():
                return Reading(seen, layer)
            is_list = layer or layout.is_monthly_archive(path)
            content = read_text(file, MAX_LIST_BYTES if is_list else MAX_MEMORY_BYTES)
            if "\0" in content:
                raise HookdError("the file is not text", "save it as UTF-8, or move it away", str(file))
            modified = datetime.fromtimestamp(int(found.st_mtime), UTC)
            if is_manual:
                memories = as_memories(split_entries(lines_of(content)), str(file), "manual", path, modified)
            else:
                memories = self.parse(path, content, layer, modified, warnings)
            return Reading(seen, layer, tuple(memories), tuple(warnings))
        except HookdError as error:
            return Reading(seen, layer, problems=(error.problem,))
        except FileNotFoundError:
            return Reading(None, layer)
        except OSError as error:
            problem = Problem(f"the file cannot be read: {error.strerror}", "check its permissions", str(file))
            return Reading(None, layer, problems=(problem,))


def _stamps(root: Path, *paths: str) -> dict[str, Stamp]:
    return {f"{root}/{path}": stamp(f"{root}/{path}") for path in paths}


def _assemble(readings: list[Reading], layers: list[Layer], layer_problems: list[Problem]) -> Contents:
    memories = [memory for reading in readings for memory in reading.memories]
    if len({memory.id for memory in memories}) < len(memories):
        memories.sort(key=lambda memory: (memory.status == "archived", memory.kind, len(memory.path), memory.path))
    by_id: dict[str, Memory] = {}
    repeats: dict[str, int] = {}
    for memory in memories:
        if memory.id in by_id:  # a copied file, whose name is the longer one, or an entry that is listed twice
            repeats[memory.id] = repeats.get(memory.id, 0) + 1
            memory = replace(memory, id=derived_id(memory.id, str(repeats[memory.id])))
        by_id[memory.id] = memory
    ordered = list(by_id.values())
    for field in ("path", "created", "kind"):  # one sort by all three would make a tuple for each memory
        ordered.sort(key=attrgetter(field))
    main = {layer.name for layer in layers if layer.is_main}
    problems = (problem for reading in readings for problem in reading.problems)
    return Contents(
        current=[memory for memory in ordered if memory.status != "archived"],
        archived=[memory for memory in ordered if memory.status == "archived"],
        main=[memory for memory in ordered if memory.layer in main and memory.status != "archived"],
        by_id=by_id,
        layers=layers,
        problems=[*layer_problems, *sorted(problems, key=attrgetter("where"))],
    )
