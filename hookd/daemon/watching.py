"""Watching hookd's own few folders."""

import contextlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Where the system says when a written file is closed, the many writes to the databases need not wake anyone.
_WRITTEN = events.FileClosedEvent if sys.platform == "linux" else events.FileModifiedEvent
_CHANGES: list[type[events.FileSystemEvent]] = [
    _WRITTEN,
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class _Handler(events.FileSystemEventHandler):
    def __init__(self, folder: Path, changed: Callable[[str], None]) -> None:
        self._folder, self._changed = str(folder), changed
        self.folder_is_gone = False

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self.folder_is_gone |= event.src_path == self._folder
        name = os.path.basename(os.fsdecode(event.dest_path or event.src_path))
        if event.is_directory or not name.startswith("."):
            self._changed("" if event.is_directory else name)


class Watcher:
    def __init__(self) -> None:
        self._observer = Observer()
        self._observer.start()
        self._watches: dict[Path, tuple[int, _Handler, ObservedWatch]] = {}

    def watch_only(self, folders: dict[Path, Callable[[str], None]]) -> None:
        """Each folder's function is called with the name of a file that changed, or with "" if any may have.

        A folder that was deleted and made again goes silent, so it gets a new watch, which counts as a change.
        """
        for folder, (inode, handler, watch) in list(self._watches.items()):
            if folder not in folders or handler.folder_is_gone or inode != _inode(folder):
                del self._watches[folder]
                with contextlib.suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
        for folder, changed in folders.items():
            if folder not in self._watches and (inode := _inode(folder)):
                handler = _Handler(folder, changed)
                with contextlib.suppress(OSError):  # out of watches: the minute's round still finds changes
                    self._watches[folder] = (
                        inode,
                        handler,
                        self._observer.schedule(handler, str(folder), event_filter=_CHANGES),
                    )
                    changed("")

    def covers(self, folder: Path) -> bool:
        return folder in self._watches


def _inode(folder: Path) -> int:
    try:
        return folder.stat().st_ino
    except OSError:
        return 0
