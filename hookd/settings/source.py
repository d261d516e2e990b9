"""One settings file over time: which version of it is in force while it is broken, half saved or gone."""

import contextlib
import os
import re
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from hookd.base.disk import leaves
from hookd.base.errors import HookdError, Problem
from hookd.formats.syntax import Data, EmptyFile, is_yaml, parse, read_source
from hookd.settings import guards
from hookd.settings.checking import Vocabulary, check_settings
from hookd.settings.masking import masked
from hookd.settings.records import digest, read_record, record_path, write_record

SETTLE_SECONDS = 1.0
_BARE_KEY = re.compile(r"[\s-]*+\w++:")


class SettingsVersion(msgspec.Struct, frozen=True):
    data: Data = {}
    digest: str = ""  # of the whole file's values; empty where there is no file
    ends_in_newline: bool = False
    salvaged: bool = False  # the sound part of a file that has never been without a mistake


class GoodVersions(msgspec.Struct, frozen=True):
    """The last good version and, until that has settled, the one before it."""

    good: SettingsVersion = SettingsVersion()
    before: SettingsVersion | None = None
    settles_at: float = 0


class SettingsInForce(msgspec.Struct, frozen=True):
    """What is in force. While `before` is set, its guards are too."""

    path: Path
    version: SettingsVersion
    before: SettingsVersion | None = None
    problems: list[Problem] = []
    expires_at: float | None = None


class SettingsFile:
    def __init__(self, path: Path, home: Path, inside: Path | None) -> None:
        self.path = path
        self._inside = inside
        self._record = record_path(home / "last-good", path)
        self._history = GoodVersions()
        self._record_problems: list[Problem] = []
        self._stored = True

    def read(self, vocabulary: Vocabulary) -> SettingsInForce:
        self._recall()
        if not os.path.exists(self.path):
            return self._accept(SettingsVersion(), [], may_be_partial=True)
        try:
            text = self._text()
            parsed = parse(text, self.path)
        except HookdError as error:
            if isinstance(error, EmptyFile) and not (self._history.good.data or self._history.before):
                return self._accept(SettingsVersion(), [], may_be_partial=False)  # there is nothing to lose
            return self._fall_back([error.problem])
        data, problems = check_settings(parsed, vocabulary, str(self.path))
        version, good = SettingsVersion(data, digest(parsed), text.endswith("\n")), self._history.good
        problems += self._signs_of_a_cut(text, version)
        if any(not problem.warning for problem in problems):
            was_good = self._history.before or (good.digest and not good.salvaged)
            if was_good or guards.lost(good.data, data):
                return self._fall_back(problems)
            version, problems = replace(version, salvaged=True), _adding(problems, "The rest of this file is in force.")
        # JSON that was cut short does not parse. YAML often does.
        return self._accept(version, problems, may_be_partial=is_yaml(self.path))

    def settle(self) -> None:
        """Take the last good version as whole, at once."""
        self._remember(GoodVersions(self._history.good))

    def forget(self) -> None:
        self._history = GoodVersions()
        self._record.unlink(missing_ok=True)

    def _text(self) -> str:
        if self._inside and leaves(self.path, self._inside):
            raise outside_link(self.path)
        return read_source(self.path)

    def _signs_of_a_cut(self, text: str, version: SettingsVersion) -> list[Problem]:
        good = self._history.good
        # Some editors never write a final newline, so its absence counts only in a file that used to have one.
        if good.ends_in_newline and not version.ends_in_newline:
            sign, fix = "stops in mid-line", "end it with a newline"
        elif _BARE_KEY.fullmatch(text.rstrip().rpartition("\n")[2]):
            sign, fix = "stops at a key with no value", "remove that key"
        else:
            return []
        if not (is_yaml(self.path) and guards.lost(good.data, version.data)):
            return []
        cause = f"the file {sign} and has lost a guard, as a half-saved file would"
        return [Problem(cause, f"if the file is whole, {fix}", str(self.path))]

    def _accept(self, version: SettingsVersion, problems: list[Problem], may_be_partial: bool) -> SettingsInForce:
        history = self._history
        if version.digest != history.good.digest:
            changed_at = self._changed_at()
            before = history.before if history.before and changed_at < history.settles_at else history.good
            at_risk = may_be_partial and guards.lost(before.data, version.data)
            history = GoodVersions(version, before, changed_at + SETTLE_SECONDS) if at_risk else GoodVersions(version)
        history = replace(history, good=version) if time.time() < history.settles_at else GoodVersions(version)
        self._remember(history)
        expires_at = history.settles_at if history.before else None
        return SettingsInForce(self.path, version, history.before, problems + self._record_problems, expires_at)

    def _fall_back(self, problems: list[Problem]) -> SettingsInForce:
        history = self._history
        before = history.before if self._changed_at() < history.settles_at else None
        has_version = history.good.digest or before
        holds = (
            "The last good version of this file stays in force." if has_version else "Nothing in this file is in force."
        )
        return SettingsInForce(self.path, history.good, before, _adding(problems, holds) + self._record_problems)

    def _changed_at(self) -> float:
        """When the file changed or, going by the nearest folder that is left, vanished."""
        for path in (self.path, *self.path.parents):
            with contextlib.suppress(OSError):
                return min(os.stat(path).st_ctime, time.time())
        return time.time()

    def _recall(self) -> None:
        """Catch up with what other processes stored. The copy in memory is the better one: it has its secrets."""
        self._record_problems = []
        try:
            stored = read_record(self._record, GoodVersions)
        except HookdError as error:
            self._record_problems = [error.problem]
            return
        if stored and self._stored:
            mine = {version.digest: version for version in (self._history.before, self._history.good) if version}
            before = stored.before and mine.get(stored.before.digest, stored.before)
            self._history = GoodVersions(mine.get(stored.good.digest, stored.good), before, stored.settles_at)

    def _remember(self, history: GoodVersions) -> None:
        unchanged = history == self._history and self._stored and self._record.exists() == (history != GoodVersions())
        self._history = history
        if unchanged or self._record_problems:
            return
        try:
            if history == GoodVersions():
                self._record.unlink(missing_ok=True)
            else:
                before = history.before and _without_secrets(history.before)
                write_record(self._record, GoodVersions(_without_secrets(history.good), before, history.settles_at))
            self._stored = True
        except OSError:  # a full disk must not stop settings from applying
            self._stored = False


def _adding(problems: list[Problem], what_holds: str) -> list[Problem]:
    return [p if p.warning else replace(p, fix=f"{p.fix}\n  {what_holds}") for p in problems]


def _without_secrets(version: SettingsVersion) -> SettingsVersion:
    return replace(version, data=masked(version.data))


def outside_link(path: Path) -> HookdError:
    return HookdError("this links out of the project, so it is not read", "copy the file in instead", str(path))
