"""Which requests may be booked. Transcripts also hold those of excluded and forgotten projects, and of pauses."""

import math
import time
from collections.abc import Iterable
from typing import NamedTuple

from hookd import Context, Project, UsageReader
from hookd_plugins.cost.ledger import digest, ledger_of

_FORGOTTEN = "forgotten"  # kept in ctx.state, so that it outlives a damaged ledger


class Account(NamedTuple):
    """A project, and the time up to which nothing of it is kept."""

    key: str
    root: str
    closed_until: float


class Admission:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._pauses = ctx.pauses()
        self._forgotten: dict[str, float] = ctx.state.get(_FORGOTTEN, {})
        self._accounts: dict[str, Account] = {"": Account("", "", 0)}

    @property
    def paused(self) -> bool:
        return any(end == math.inf for _, end in self._pauses)

    def account(self, cwd: str) -> Account:
        if cwd not in self._accounts:
            project = self._ctx.for_project(cwd).project
            forgotten = max(self._forgotten.get(mark, 0) for mark in _marks(project))
            closed_until = math.inf if self._ctx.is_excluded(cwd) else forgotten
            self._accounts[cwd] = Account(project.key, _storable(str(project.root)), closed_until)
        return self._accounts[cwd]

    def admit(self, requests: Iterable[UsageReader.Request]) -> dict[Account, list[UsageReader.Request]]:
        admitted: dict[Account, list[UsageReader.Request]] = {}
        for request in requests:
            account = self.account(request.cwd)
            if request.time > account.closed_until and not (self._pauses and self._in_pause(request.time)):
                admitted.setdefault(account, []).append(request)
        return admitted

    def _in_pause(self, moment: float) -> bool:
        return any(start <= moment < end for start, end in self._pauses)


def forget_project(ctx: Context, project: Project) -> None:
    """Erase a project's requests, and keep the next catch-up from bringing them back."""
    ledger = ledger_of(ctx.home)
    query = "SELECT max(last) FROM buckets WHERE project = ?"
    latest = ledger.database.value(query, (project.key,)) if ledger.exists else None
    marks = dict.fromkeys(_marks(project), max(time.time(), latest or 0))
    ctx.state.update(_FORGOTTEN, lambda known: {**known, **marks}, {})
    if ledger.exists:
        ledger.erase_project(project.key)


def _marks(project: Project) -> list[str]:
    """Hashes that do not give the name away. A project that was moved gets a new key once its store is gone."""
    return [str(digest(name)) for name in (project.key, str(project.root), str(project.checkout))]


def _storable(path: str) -> str:
    return path.encode(errors="replace").decode()
