"""hookd's own model calls. An agent that answers one, such as `claude -p`, also writes it into a transcript."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from hookd import UsageReader
from hookd_plugins.cost.ledger import Ledger

OWN_HOST = "hookd"
_LONGEST_CALL = 3600  # seconds
# Calls overlap, so one that has no transcript yet comes before one that has another's.
_CALL_FOR = """SELECT key, session, cwd FROM own_calls WHERE ended BETWEEN ? AND ?
    ORDER BY answered_in != ?, answered_in != '', ended LIMIT 1"""
_CLAIM = "UPDATE own_calls SET answered_in = ? WHERE key = ? AND answered_in = ''"


class OwnCalls:
    def __init__(self, home: Path, ledger: Ledger) -> None:
        self._database = ledger.database
        self._folders = tuple(os.path.join(path, "run", "") for path in (home, home.resolve()))

    def ran_in(self, cwd: str) -> bool:
        """Whether hookd started the agent that worked in this folder."""
        return cwd.startswith(self._folders)

    def note(self, call: UsageReader.Request, project: str) -> None:
        row = call.key, call.time, call.session, call.cwd, project
        self._database.query("INSERT OR IGNORE INTO own_calls VALUES (?, ?, ?, ?, ?, '')", row)

    def exact_copies(self, requests: Iterable[UsageReader.Request]) -> Iterator[UsageReader.Request]:
        """Each request under the key of the call that it answered, whose estimate then gives way to it."""
        for request in requests:
            found = self._database.query(_CALL_FOR, (request.time, request.time + _LONGEST_CALL, request.session))
            for key, session, cwd in found:
                self._database.query(_CLAIM, (request.session, key))
                yield replace(request, key=key, variant=request.key, session=session, cwd=cwd)
