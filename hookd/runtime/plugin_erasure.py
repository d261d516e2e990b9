"""Telling plugins of an erasure. A third party's failure holds up nothing: it is reported, and tried again later."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hookd.base.disk import write_atomically
from hookd.base.errors import Problem
from hookd.base.projects import Project
from hookd.forwarder.marks import WITHHELD
from hookd.runtime.plugins.loading import describe
from hookd.text.finder import finder_of

if TYPE_CHECKING:
    from hookd.runtime.runtime import Runtime

_OWED = "owed-*.json"
_FIX = "mend the plugin, then run that command again or any other erasure"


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
        _keep(runtime, folder / _OWED.replace("*", os.urandom(6).hex()), _Owed(erasure, failures))


def retry_plugins(runtime: Runtime) -> None:
    for path, owed in _owed(runtime.home):
        if failures := _tell(runtime, owed.erasure, only=set(owed.failures)):
            _keep(runtime, path, _Owed(owed.erasure, failures))
        else:
            path.unlink()


def failed_plugins(home: Path) -> list[Problem]:
    return list(dict.fromkeys(problem for _, owed in _owed(home) for problem in owed.failures.values()))


def _tell(runtime: Runtime, erasure: Erasure, only: set[str] | None = None) -> dict[str, Problem]:
    told, failures = set(), {}
    for project in (None, *([erasure.project] if erasure.project else runtime.projects.all())):
        for plugin in runtime.plugins.having("on_erase", project, third_party=True):
            source = plugin.source
            if source in told or not (only is None or source.key in only):
                continue
            told.add(source)
            try:
                plugin.call("on_erase", erasure=erasure, ctx=runtime.context(project, source.key))
            except (Exception, SystemExit) as error:
                if source.kind == "built-in":
                    raise
                found = describe(error, source)
                cause = f"the plugin {source.name} may still hold what was erased: {erasure.scrub(found.cause)}"
                failures[source.key] = Problem(cause, _FIX, found.where)
    return failures


def _keep(runtime: Runtime, path: Path, owed: _Owed) -> None:
    write_atomically(path, msgspec.json.encode(owed, enc_hook=str))
    for problem in owed.failures.values():
        runtime.report(problem)


def _owed(home: Path) -> list[tuple[Path, _Owed]]:
    decoder = msgspec.json.Decoder(_Owed, dec_hook=lambda kind, value: kind(value))
    return [(path, decoder.decode(path.read_bytes())) for path in sorted((home / WITHHELD).glob(_OWED))]
