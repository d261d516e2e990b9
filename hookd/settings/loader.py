"""Finding the settings files of a project, noticing changes, and applying trust."""

import os
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from hookd.base.disk import Stamp, stamp
from hookd.base.errors import HookdError, Problem
from hookd.formats.syntax import Data, parse, read_source
from hookd.settings import guards
from hookd.settings.checking import Vocabulary, check_settings
from hookd.settings.masking import masked
from hookd.settings.merged import Layer, Settings, Trust
from hookd.settings.records import read_record, record_path, write_record
from hookd.settings.sections import USER_ONLY_SECTIONS
from hookd.settings.source import SettingsFile, SettingsInForce
from hookd.settings.trust import Approval, ProjectPlugins, fingerprint, plugin_guards, scan_plugins

SUFFIXES = (".json", ".yaml", ".yml")
# Two writes within one tick of the file system's clock can leave the same stamp, so a fresh file is read again.
_CLOCK_TICK_SECONDS = 0.02
_MAX_CACHED_PROJECTS = 256


class _Inputs(msgspec.Struct):
    """All that a `Settings` is made from."""

    layers: list[Layer] = []
    problems: list[Problem] = []
    trust: Trust = "none"
    lapsed: list[Layer] = []
    plugin_files: dict[Path, str] = {}


class _Cached(msgspec.Struct):
    settings: Settings
    inputs: _Inputs
    stamps: dict[str, Stamp]
    expires_at: float
    vocabulary: Vocabulary | None  # kept while a file has problems, which a newly loaded plugin may end


class Review(msgspec.Struct, frozen=True):
    """What `hookd trust` shows, and the approval that covers exactly that."""

    files: list[Layer]
    plugins: list[Path]
    problems: list[Problem]
    approval: Approval


class SettingsLoader:
    def __init__(
        self,
        home: Path,
        sections: Callable[[], Mapping[str, Sequence[type]]] = dict,
        foreign: Callable[[], Collection[str]] = tuple,
        sections_of: Callable[[Collection[str]], Mapping[str, Sequence[type]]] | None = None,
    ) -> None:
        """`sections_of` gives those of the named plugins alone, for a process that would not import the others."""
        self.home = home
        self._sections_of = sections_of
        self._sections = sections
        self._foreign = foreign
        self._lock = threading.RLock()
        self._sources: dict[Path, SettingsFile] = {}
        self._cache: dict[Path | None, _Cached] = {}

    def load(self, root: Path | None) -> Settings:
        """The settings in force now: the same object for as long as nothing changes."""
        cached = self._cache.get(root)
        if cached and self._is_current(cached):
            return cached.settings
        # Outside the lock, since it may have to load plugins.
        vocabulary = self._sufficient_vocabulary(root) or self.vocabulary()
        with self._lock:
            return self._reload(root, vocabulary)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self._sections(), self._foreign())

    def _sufficient_vocabulary(self, root: Path | None) -> Vocabulary | None:
        """That of the plugins after which the files' sections are named, if it finds no fault with them."""
        if not self._sections_of:
            return None
        try:
            paths = filter(os.path.isfile, [*self.user_files(), *self.project_files(root)])
            files = [parse(read_source(path), path) for path in paths]
        except HookdError:
            return None
        vocabulary = Vocabulary.of(self._sections_of({name for data in files for name in data}), self._foreign())
        return None if any(check_settings(data, vocabulary, "")[1] for data in files) else vocabulary

    def user_files(self) -> list[Path]:
        return [self.home / f"settings{suffix}" for suffix in SUFFIXES]

    def project_files(self, root: Path | None) -> list[Path]:
        """Every name that the project's settings may have. In the user's home folder, `.hookd` is not a project's."""
        if root is None or os.path.realpath(root / ".hookd") == os.path.realpath(self.home):
            return []
        return [root / ".hookd" / f"{stem}{suffix}" for stem in ("settings", "settings.local") for suffix in SUFFIXES]

    def review(self, root: Path) -> Review:
        vocabulary = self.vocabulary()
        with self._lock:
            readings = [self._source(path, root).read(vocabulary) for path in self.project_files(root)]
        plugins = scan_plugins(root) if readings else ProjectPlugins()
        files = [(str(reading.path), reading.version.data) for reading in readings if reading.version.digest]
        held = {file: masked(guards.fail_closed_hooks(data)) for file, data in files}
        paths = sorted(Path(path) for path, content in plugins.hashes.items() if content)
        approval = Approval(_fingerprint(readings, plugins), held | plugin_guards(paths))
        problems = [problem for reading in readings for problem in reading.problems]
        return Review(files, paths, problems + plugins.problems, approval)

    def is_approved(self, root: Path) -> bool:
        """Whether the project holds nothing that the user has not approved, a version that is settling included."""
        review, stored = self.review(root), read_record(self._approval_path(root), Approval)
        return stored.digest == review.approval.digest if stored else not (review.files or review.plugins)

    def approve(self, root: Path, approval: Approval) -> None:
        read_record(self._approval_path(root), Approval)  # refuses a newer format
        write_record(self._approval_path(root), approval)

    def revoke(self, root: Path) -> None:
        self._approval_path(root).unlink(missing_ok=True)

    def forget(self, root: Path) -> None:
        """Erase all that is kept about a project's settings."""
        with self._lock:
            self.revoke(root)
            for path in self.project_files(root):
                self._source(path, root).forget()

    def settle(self, path: Path, root: Path | None) -> None:
        """Apply a file that hookd itself has just written, with no wait for it to settle."""
        vocabulary = self.vocabulary()
        with self._lock:
            source = self._source(path, root)
            source.read(vocabulary)
            source.settle()

    def _is_current(self, cached: _Cached) -> bool:
        if time.time() >= cached.expires_at:
            return False
        for path, seen in cached.stamps.items():
            if stamp(path) != seen:
                return False
        return cached.vocabulary is None or cached.vocabulary == self.vocabulary()

    def _reload(self, root: Path | None, vocabulary: Vocabulary) -> Settings:
        started = time.time()
        own_files = self.project_files(root)
        stamps = {str(path): stamp(path) for path in self._watched(root, own_files)}
        inputs = _Inputs()
        readings = [self._source(path, None).read(vocabulary) for path in self.user_files()]
        for reading in readings:
            inputs.layers += _layers(reading.path, reading.version.data, _settling_guards(reading))
        if root and own_files:
            own = [self._source(path, root).read(vocabulary) for path in own_files]
            plugins = scan_plugins(root)
            if stamps[str(root / ".hookd")]:
                stamps |= {path: stamp(path) for path in plugins.watched}
            self._add_project(inputs, root, own, plugins)
            readings += own
        inputs.problems[:0] = [problem for reading in readings for problem in reading.problems]

        expiries = [reading.expires_at for reading in readings if reading.expires_at]
        if any(seen and -1 < started - seen[1] / 1e9 < _CLOCK_TICK_SECONDS for seen in stamps.values()):
            expiries.append(started)
        old = self._cache.get(root)
        settings = old.settings if old and old.inputs == inputs else _build(inputs)
        if len(self._cache) >= _MAX_CACHED_PROJECTS and not old:
            self._cache.clear()
        expires_at = min(expiries, default=float("inf"))
        in_doubt = any(reading.problems for reading in readings)
        self._cache[root] = _Cached(settings, inputs, stamps, expires_at, vocabulary if in_doubt else None)
        return settings

    def _watched(self, root: Path | None, own_files: list[Path]) -> list[Path]:
        if root is None or not own_files:
            return self.user_files()
        folder = root / ".hookd"
        # A new file changes the folder's stamp, so only those that exist need a stat of their own.
        present = [path for path in own_files if os.path.lexists(path)]
        return [*self.user_files(), folder, *present, self._approval_path(root)]

    def _add_project(
        self, inputs: _Inputs, root: Path, readings: list[SettingsInForce], plugins: ProjectPlugins
    ) -> None:
        inputs.problems += plugins.problems
        try:
            approval = read_record(self._approval_path(root), Approval)
        except HookdError as error:
            approval = None
            inputs.problems.append(error.problem)
        current = _fingerprint(readings, plugins)
        settled = fingerprint({reading.path: reading.before or reading.version for reading in readings}, plugins)
        approved = approval.digest if approval else None

        withheld = bool(plugins.hashes)
        for reading in readings:
            data = _project_part(reading, inputs.problems)
            restricted = guards.restrictions(data)
            if approved == current:
                inputs.layers += _layers(reading.path, data, guards.restrictions(_settling_guards(reading)))
            elif approved == settled:  # the trusted version holds until the new one has settled
                trusted = _without_user_sections((reading.before or reading.version).data)
                inputs.layers += _layers(reading.path, trusted, restricted)
            else:
                inputs.layers += _layers(reading.path, restricted, guards.restrictions(_settling_guards(reading)))
                withheld |= _leaves(data) > _leaves(restricted)

        if approved in (current, settled):
            inputs.trust = "trusted"
            top = root / ".hookd" / "plugins"
            inputs.plugin_files = {Path(p): sha for p, sha in plugins.hashes.items() if sha and Path(p).parent == top}
            return
        if approval:
            now = [(str(reading.path), guards.fail_closed_hooks(reading.version.data)) for reading in readings]
            inputs.lapsed = [(file, data) for file, data in (*approval.guards.items(), *now) if data]
        if inputs.lapsed or plugins.hashes or any(reading.version.digest for reading in readings):
            inputs.trust = "changed" if approval else "untrusted"
        if withheld or inputs.lapsed:
            inputs.problems.append(_trust_notice(root, inputs, current))

    def _source(self, path: Path, root: Path | None) -> SettingsFile:
        if path not in self._sources:
            self._sources[path] = SettingsFile(path, self.home, root)
        return self._sources[path]

    def _approval_path(self, root: Path) -> Path:
        return record_path(self.home / "trust", root)


def _build(inputs: _Inputs) -> Settings:
    try:
        return Settings(inputs.layers, inputs.problems, inputs.trust, inputs.lapsed, inputs.plugin_files)
    except (HookdError, msgspec.ValidationError) as error:  # a stored version that this hookd no longer accepts
        cause = f"the last good settings no longer fit, so only their deny and ask rules hold: {error}"
        problem = Problem(cause, "mend the file that `hookd config check` names")
        layers = [(file, guards.restrictions(data)) for file, data in inputs.layers]
        try:
            return Settings(layers, [*inputs.problems, problem], inputs.trust)
        except HookdError:
            return Settings((), [*inputs.problems, problem], inputs.trust)


def _fingerprint(readings: list[SettingsInForce], plugins: ProjectPlugins) -> str:
    return fingerprint({reading.path: reading.version for reading in readings}, plugins)


def _settling_guards(reading: SettingsInForce) -> Data:
    return guards.lost(reading.before.data, reading.version.data) if reading.before else {}


def _layers(path: Path, *parts: Data) -> list[Layer]:
    return [(str(path), part) for part in parts if part]


def _without_user_sections(data: Data) -> Data:
    return {name: value for name, value in data.items() if name not in USER_ONLY_SECTIONS}


def _project_part(reading: SettingsInForce, problems: list[Problem]) -> Data:
    for name in USER_ONLY_SECTIONS:
        if name in reading.version.data:
            fix = "move it to settings.json in hookd's home"
            problems.append(Problem("a project cannot set this", fix, f"{reading.path}: {name}", warning=True))
    return _without_user_sections(reading.version.data)


def _leaves(value: Any) -> int:
    return sum(map(_leaves, value.values())) if isinstance(value, dict) else int(value != [])


def _trust_notice(root: Path, inputs: _Inputs, version: str) -> Problem:
    if inputs.trust == "changed":
        # The version makes each change a new problem, which the user is told of.
        cause = f"these settings or plugins changed after you trusted them (now {version[:7]})"
    else:
        cause = "this project is not trusted"
    cause += ", so its hooks, plugins and allow rules are off"
    if inputs.lapsed:
        cause += " and its fail-closed guards refuse"
    return Problem(cause, "read them, then run `hookd trust`", str(root / ".hookd"), warning=not inputs.lapsed)
