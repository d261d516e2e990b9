"""Telling plugins of an erasure. A third party's failure holds up nothing: it is reported, and tried again later."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hookd.base.disk import write_atomically
from hookd.base.errors import Problem
from hookd.base.projects import Project
from hookd.forwarder.marks import WITHHELD
from hookd.runtime.plugins.loading import describe
from hookd.runtime.plugins.sources import PluginSource
from hookd.text.finder import finder_of

if TYPE_CHECKING:
    from hookd.runtime.runtime import Runtime

_OWED = "owed-*.json"
_FIX = "mend or remove the plugin, then run that command again or any other erasure; until then hookd keeps the text"
_DAMAGED = "a plugin failed in an erasure, and this record of it is damaged", "delete it, and clear that plugin's files"


class Erasure(msgspec.Struct, frozen=True):
    """What `on_erase` is to remove: these texts and all text of these events, or else all of `project`."""

    texts: list[str] = []
    event_ids: list[str] = []
    project: Project | None = None
    spared: list[str] = []  # other memories' texts, within which an erased one stays
    session_id: str = ""  # if set, the texts are to go only from this session and from what was made of it
    session_project: str = ""  # the key of that session's project

    def scrub(self, text: str) -> str:
        """The text without the erased ones, which are found in any letter case, spacing or JSON escaping."""
        return finder_of(*self.texts, spared=tuple(self.spared)).scrub(text)


class _Owed(msgspec.Struct):
    erasure: Erasure
    failures: dict[str, Problem]  # by the plugin's key


def tell_plugins(runtime: Runtime, erasure: Erasure) -> None:
    """Every plugin, whoever asked for the erasure: third-party ones, disabled ones, and projects' own."""
    if failures := _tell(runtime, erasure):
        (folder := runtime.home / WITHHELD).mkdir(mode=0o700, exist_ok=True)
        _keep(folder / _OWED.replace("*", os.urandom(6).hex()), _Owed(erasure, failures))


def retry_plugins(runtime: Runtime) -> None:
    for path, owed in _owed(runtime.home):
        if not owed:
            continue
        if failures := _tell(runtime, owed.erasure, only=set(owed.failures)):
            _keep(path, _Owed(owed.erasure, failures))
        else:
            path.unlink(missing_ok=True)


def failed_plugins(home: Path) -> list[Problem]:
    problems: list[Problem] = []
    for path, owed in _owed(home):
        problems += owed.failures.values() if owed else [Problem(*_DAMAGED, str(path))]
    return list(dict.fromkeys(problems))


def _tell(runtime: Runtime, erasure: Erasure, only: Collection[str] = ()) -> dict[str, Problem]:
    told, failures = set(), {}
    for project in (None, *([erasure.project] if erasure.project else runtime.projects.all())):
        able = {plugin.source: plugin for plugin in runtime.plugins.having("on_erase", project, third_party=True)}
        for source in (*able, *_last_seen_erasing(runtime, project, only)):
            if source in told or (only and source.key not in only):
                continue
            told.add(source)
            if source not in able:
                failures[source.key] = _failure(source, "it cannot be loaded, or is not trusted", source.target)
                continue
            try:
                able[source].call("on_erase", erasure=erasure, ctx=runtime.context(project, source.key))
            except BaseException as error:
                if source.kind == "built-in" or isinstance(error, KeyboardInterrupt):
                    raise
                # The message could quote what is being erased.
                failures[source.key] = _failure(source, type(error).__name__, describe(error, source).where)
    return failures


def _last_seen_erasing(runtime: Runtime, project: Project | None, owing: Collection[str]) -> Iterator[PluginSource]:
    """A plugin keeps its files while a bad save, or an edit that is yet to be trusted, stops it from running."""
    plugins = runtime.plugins
    allowed = plugins.sources(project)
    for source in (*allowed, *(plugins.project_files(project) if project else ())):
        manifest = (plugins.known_status(source) if source in allowed else plugins.health.of(source)).manifest
        if "on_erase" in manifest.hooks if manifest else source.key in owing:
            yield source


def _failure(source: PluginSource, why: str, where: str) -> Problem:
    return Problem(f"the plugin {source.name} may still hold what was erased: {why}", _FIX, where or source.target)


def _keep(path: Path, owed: _Owed) -> None:
    write_atomically(path, msgspec.json.encode(owed, enc_hook=str))


def _owed(home: Path) -> Iterator[tuple[Path, _Owed | None]]:
    """Each file, with None for one that is damaged."""
    decoder = msgspec.json.Decoder(_Owed, dec_hook=lambda kind, value: kind(value))
    for path in sorted((home / WITHHELD).glob(_OWED)):
        try:
            yield path, decoder.decode(path.read_bytes())
        except FileNotFoundError:
            continue
        except ValueError:
            yield path, None
