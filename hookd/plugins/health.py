"""What every process knows of third-party plugins: their hooks, and what they have done wrong."""

import time
from collections.abc import Callable

import msgspec

from hookd.errors import Problem
from hookd.plugins.loading import MEND, Manifest
from hookd.plugins.sources import Source
from hookd.redaction import redact
from hookd.state import StateFile, Values

STRIKES = 3
_STRIKES_LAST = 600


class Standing(msgspec.Struct):
    version: str = ""
    manifest: Manifest | None = None  # of the last version that loaded, so that its guards outlive a bad save
    loaded: bool = False  # the manifest is this version's
    strikes: list[float] = []
    off: Problem | None = None
    faults: dict[str, Problem] = {}  # by hook, until that hook works again


class Health:
    def __init__(self, state: StateFile) -> None:
        self._state = state
        self._records = Values(state.database, "hookd", "plugins")

    def of(self, source: Source) -> Standing:
        return _current(self._records.get(source.key, {}), source)

    def _change(self, source: Source, change: Callable[[Standing], None]) -> Standing:
        def apply(stored: object) -> Standing:
            change(standing := _current(stored, source))
            return standing

        standing: Standing = self._records.update(source.key, apply, {})
        told = [f"hookd: {standing.off}\n  This plugin is off until then; the others are running."]
        self._state.notify_changes(f"plugin {source.key}", told if standing.off else [], source.project)
        return standing

    def loaded(self, source: Source, manifest: Manifest) -> Standing:
        def change(standing: Standing) -> None:
            standing.manifest, standing.loaded = manifest, True

        return self._change(source, change)

    def switch_off(self, source: Source, problem: Problem) -> Standing:
        return self._change(source, lambda standing: setattr(standing, "off", _redacted(problem)))

    def fault(self, source: Source, hook: str, problem: Problem, strikes: int = 0) -> Standing:
        """Note a failure. One that takes the process down or hogs it is worth strikes."""

        def change(standing: Standing) -> None:
            now = time.time()
            cause = f"{hook} of the plugin {source.name} {problem.cause}"
            standing.faults[hook] = _redacted(Problem(cause, problem.fix or MEND, problem.where or source.target))
            standing.strikes = [when for when in standing.strikes if now - when < _STRIKES_LAST] + [now] * strikes
            if len(standing.strikes) >= STRIKES:
                fix = f"{MEND} (`hookd restart` also gives it another try)"
                standing.off = _redacted(Problem(f"{cause}, not for the first time", fix, source.target))

        return self._change(source, change)

    def recovered(self, source: Source, hook: str) -> Standing:
        def change(standing: Standing) -> None:
            standing.faults.pop(hook, None)

        return self._change(source, change)

    def pardon_all(self) -> None:
        for key, stored in self._records.items():
            self._records[key] = {"manifest": stored.get("manifest")}


def _current(stored: object, source: Source) -> Standing:
    standing = msgspec.convert(stored, Standing)
    return standing if standing.version == source.version else Standing(source.version, standing.manifest)


def _redacted(problem: Problem) -> Problem:
    return msgspec.structs.replace(problem, cause=redact(problem.cause))
