"""Watches the inbox and gitagent's log folders, and sleeps while nothing changes."""

import contextlib
import threading
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from hookd import Context, Project
from hookd_plugins.voice.sources import CHAT_HISTORY, SETTLE_SECONDS, VoiceScanner

_REST_SECONDS = 0.2  # between readings of a file that is being written without a break
_MOST_WAITED_FOR = 3  # projects, the latest in use, that are watched for a first log; each watch costs two threads
_FOLDER_CHANGES: list[type[events.FileSystemEvent]] = [
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]
_CHANGES = [*_FOLDER_CHANGES, events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._sources = ctx, VoiceScanner()
        self._projects = {found.checkout: found for found in ctx.projects() if (found.checkout / CHAT_HISTORY).is_dir()}
        self._watches: dict[Path, ObservedWatch] = {}
        self._observer = Observer()
        self._changed, self._stopped, self._folder_gone = threading.Event(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="voice", daemon=True)

    def start(self) -> None:
        (self._ctx.home / "inbox").mkdir(mode=0o700, exist_ok=True)
        self._observer.start()
        self._thread.start()
        self._sources.read_inbox(self._ctx)  # here too, so that `hookd wait` covers what came while hookd was away

    def stop(self) -> None:
        self._stopped.set()
        self._changed.set()
        self._thread.join()
        self._observer.stop()
        self._observer.join()

    def visit(self, project: Project) -> None:
        """Read the log of a project that is in use, and watch it from now on."""
        if not project.is_user:
            others = {root: other for root, other in self._projects.items() if root != project.checkout}
            self._projects = others | {project.checkout: project}
            self._sources.read_logs(self._ctx, project)
        self._changed.set()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if event.event_type in ("deleted", "moved") and Path(str(event.src_path)) in self._watches:
            self._folder_gone.set()  # its watch would stay silent even if the folder were made again
        self._changed.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            self._changed.clear()
            try:
                unsettled = self._look()
            except Exception:  # the next change, session or tick tries again
                self._ctx.log.exception("voice files could not be read")
                unsettled = False
            self._stopped.wait(_REST_SECONDS)
            if not self._stopped.is_set():
                self._changed.wait(SETTLE_SECONDS / 2 if unsettled else None)

    def _look(self) -> bool:
        projects = [project for project in self._projects.values() if project.store.is_dir()]
        self._watch(projects)
        unsettled = [self._sources.read_inbox(self._ctx)]  # first, so that no project's trouble holds it up
        unsettled += [self._sources.read_logs(self._ctx, project) for project in projects]
        return any(unsettled)

    def _watch(self, projects: list[Project]) -> None:
        inbox = self._ctx.home / "inbox"
        inbox.mkdir(mode=0o700, exist_ok=True)
        wanted = {inbox: _CHANGES}
        for age, project in enumerate(reversed(projects)):
            logs = project.checkout / CHAT_HISTORY
            if logs.is_dir():
                wanted[logs] = _CHANGES
            elif age < _MOST_WAITED_FOR:
                wanted[logs.parent if logs.parent.is_dir() else project.checkout] = _FOLDER_CHANGES
        kept = set() if self._folder_gone.is_set() else wanted.keys()
        self._folder_gone.clear()
        for folder in self._watches.keys() - kept:
            with contextlib.suppress(KeyError):
                self._observer.unschedule(self._watches.pop(folder))
        for folder in wanted.keys() - self._watches.keys():
            with contextlib.suppress(OSError):  # gone, or the system has no watches left: ticks still read it
                self._watches[folder] = self._observer.schedule(
                    self, str(folder), recursive=folder == inbox, event_filter=wanted[folder]
                )
