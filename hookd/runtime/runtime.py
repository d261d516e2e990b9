"""One process's handles on the state folder."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from hookd.base.errors import Problem
from hookd.base.home import find_models
from hookd.base.projects import Project, Projects
from hookd.eventlog.deliveries import Deliveries
from hookd.eventlog.events import EventLog
from hookd.eventlog.records import CORE
from hookd.eventlog.state import StateFile
from hookd.forwarder.offline import PAUSED, is_disabled, matches_folder
from hookd.protocol.events import Event
from hookd.runtime.context import CallScope, Context
from hookd.runtime.plugins.registry import Registry
from hookd.settings import Settings, SettingsLoader

if TYPE_CHECKING:
    from hookd.memory.search.minilm import MiniLM
    from hookd.memory.store import Store


@lru_cache(maxsize=8)  # every prompt asks, and paths are slow to make
def _minilm(home: Path, named: str, asks_daemon: bool) -> MiniLM:
    from hookd.memory.search.minilm import MiniLM

    return MiniLM(find_models(home, {"HOOKD_MODELS": named}) / "minilm", home if asks_daemon else None)


class Runtime:
    """`env` is given in a command, which acts for its own user. The daemon's processes act for many agents."""

    def __init__(self, home: Path, env: Mapping[str, str] | None = None) -> None:
        self.home, self.env = home, env
        self.projects = Projects(home)
        self.state = StateFile(home)
        self.deliveries = Deliveries(home)
        self.events = EventLog(home, self.deliveries)
        self.plugins = Registry(self)
        sections = self.plugins.settings_sections
        self.settings = SettingsLoader(home, sections, self.plugins.foreign_sections, None if env is None else sections)
        self.wake_worker: Callable[[], None] = lambda: None
        # For a problem that stops nothing. A command prints it instead, and fails once it has done the rest.
        self.report: Callable[[Problem], None] = lambda problem: self.state.notify(f"hookd: {problem}")
        self.is_daemon = False
        self._paused = str(home / PAUSED)
        self._stores: dict[tuple[str, Path], Store] = {}
        self._lock = threading.RLock()

    def settings_of(self, project: Project) -> Settings:
        return self.settings.load(None if project.is_user else project.root)

    @property
    def models(self) -> Path:
        return find_models(self.home, os.environ if self.env is None else self.env)

    @property
    def minilm(self) -> MiniLM:
        named = (os.environ if self.env is None else self.env).get("HOOKD_MODELS", "")
        return _minilm(self.home, named, not self.is_daemon)

    def minilm_of(self, project: Project) -> MiniLM | None:
        return self.minilm if self.settings_of(project).memory.semantic else None

    def store(self, project: Project) -> Store:
        if store := self._stores.get((project.key, project.root)):
            return store
        from hookd.memory.store import Store

        with self._lock:
            user = None if project.is_user else self.store(self.projects.user)
            made = Store(
                project, user, lambda: self.minilm_of(project), erase=partial(self.context().erase, spare_memories=True)
            )
            return self._stores.setdefault((project.key, project.root), made)

    def release_store(self, key: str) -> None:
        """Free the memory of a project that is no longer in use."""
        with self._lock:
            self._stores = {known: store for known, store in self._stores.items() if known[0] != key}

    def context(self, project: Project | None = None, plugin: str = CORE) -> Context:
        """A context outside any event."""
        scope = CallScope(environment=lambda: self.env)
        return Context(self, plugin, project or self.projects.user, scope)

    def excluded_globs(self) -> list[str]:
        """`projects.exclude` as absolute globs, each for a folder and all below it."""
        globs = []
        for written in self.settings.load(None).projects.exclude:
            glob = os.path.expanduser(written).rstrip("/").removesuffix("/**")
            globs += (
                [glob, os.path.realpath(glob)] if written.startswith(("/", "~")) else [f"*/{glob.removeprefix('**/')}"]
            )
        return list(dict.fromkeys(globs))

    def is_excluded(self, folder: str) -> bool:
        if not (globs := self.excluded_globs()):
            return False
        return matches_folder(globs, folder) or matches_folder(globs, str(self.projects.find(folder).root))

    @property
    def paused(self) -> bool:
        return os.path.exists(self._paused)

    def records(self, folder: str, env: Mapping[str, str]) -> bool:
        return not (self.paused or is_disabled(env.get("HOOKD_DISABLE", "")) or self.is_excluded(folder))

    def emit(self, event: Event, project: Project) -> None:
        if not self.records(event.cwd, self.env or {}):
            return
        project.register()
        self.plugins.enrol(project)
        self.events.append(event, project.key)
        self.wake_worker()

    def close(self) -> None:
        for database in (self.events.database, self.deliveries.database, self.state.database):
            database.close()
