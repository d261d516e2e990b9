"""Feeding the ledger: from transcripts, and from events that carry their own usage."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec

from hookd import Context, Event, Prices, Problem, Transcript, Usage, UsageReader
from hookd_plugins.cost.admission import Admission
from hookd_plugins.cost.ledger import digest, ledger_of
from hookd_plugins.cost.own_calls import OWN_HOST, OwnCalls
from hookd_plugins.cost.settings import cost_settings

_REQUESTS_PER_COMMIT = 5000
_MOST_TOKENS = 10**11
_COUNTING = "2"  # raise it when transcripts are counted in a new way: those still on disk are then read again

Progress = Callable[[int, int], None]  # bytes read, of how many
_Piece = tuple[UsageReader.Source, UsageReader.Batch]


class Bookkeeping:
    """One round of bookkeeping, under the settings of the moment."""

    def __init__(self, ctx: Context) -> None:
        self.ledger = ledger_of(ctx.home)
        self.prices = _prices(ctx.home, msgspec.json.encode(cost_settings(ctx.user).prices))
        self.admission = Admission(ctx)
        self._ctx = ctx
        self._reader = UsageReader()
        self._own_calls = OwnCalls(ctx.home, self.ledger)
        self._excluded = repr(ctx.user.settings.projects.exclude)

    def warnings(self) -> list[str]:
        """Why the totals may fall short."""
        found = [str(problem) for problem in self._reader.problems.values()]
        path = self.ledger.database.path
        for aside in sorted(path.parent.glob(f"{path.name}.damaged-*[0-9]")):
            cause = "the ledger was damaged and set aside; the new one lacks requests whose transcripts are gone"
            found.append(str(Problem(cause, "delete this file to end this warning", str(aside))))
        if self.admission.paused:
            found.append("hookd is paused, so nothing new is counted. Run `hookd resume` to go on.")
        return found

    def take_event(self, event: Event) -> None:
        """Book what the event carries, and from now on follow the transcripts that it names."""
        host, usages = usage_in(event)
        requests = [_request(event, usage, index) for index, usage in enumerate(usages)]
        self._book(host, requests)
        if host == OWN_HOST:
            for account, calls in self.admission.admit(requests).items():
                self._own_calls.note(calls[0], account.key)
        for path in (event.transcript_path, getattr(event, "agent_transcript_path", "")):
            if path and not usages:
                self.follow(event.host, path, event.session_id, event.cwd, event.time.timestamp())

    def follow(self, host: str, path: str, session: str, cwd: str, seen: float) -> None:
        account = self.admission.account(cwd)
        if seen > account.closed_until and "\0" not in path:
            row = os.path.join(cwd, path), host, session, cwd, account.key, seen
            self.ledger.database.query("REPLACE INTO followed VALUES (?, ?, ?, ?, ?, ?)", row)

    def catch_up_session(self, session: str) -> None:
        self._read(self._followed("session = ?", session))

    def catch_up_recent(self, project: str, since: float) -> None:
        self._read(self._followed("project = ? AND seen > ?", project, since))

    def catch_up_all(self, env: Mapping[str, str] | None, since: float = 0, progress: Progress | None = None) -> None:
        """Read every transcript that has changed, or only those modified after `since`."""
        # With other exclusions, the files that were left out may have become welcome.
        self.ledger.on_change("excluded", self._excluded, "DELETE FROM files WHERE cursor = x''")
        self.ledger.on_change("counting", _COUNTING, "DELETE FROM files")
        sources = {source.path: source for source in (self._reader.find(env) if env is not None else ())}
        sources.update((source.path, source) for source in self._followed("seen > ?", since))
        self._read([source for source in sources.values() if source.modified_ns > since * 1e9], progress)
        for problem in self.ledger.problems():  # a file that is mended is struck off when it is read
            if problem.where not in self._reader.problems and not os.path.isfile(problem.where):
                self.ledger.database.query("DELETE FROM problems WHERE path = ?", (problem.where,))

    def _followed(self, condition: str, *values: object) -> list[UsageReader.Source]:
        rows = self.ledger.database.query(
            f"SELECT host, path, session, cwd, seen FROM followed WHERE {condition}", values
        )
        sources = []
        for host, path, session, cwd, seen in rows:
            found = self._reader.of_session(host, path, session, cwd)
            if not found and seen < time.time() - 86_400:  # the agent has deleted it
                self.ledger.database.query("DELETE FROM followed WHERE path = ?", (path,))
            sources += found
        return sources

    def _read(self, sources: Sequence[UsageReader.Source], progress: Progress | None = None) -> None:
        changed = [] if self.admission.paused else self._changed(sources)
        if changed:
            with self.prices.warming():
                self._read_changed(changed, progress)
                self.ledger.settle(self.prices)
        else:
            self.ledger.settle(self.prices)
        for problem in self._reader.problems.values():
            row = problem.where.encode(errors="replace").decode(), problem.cause, problem.fix
            self.ledger.database.query("REPLACE INTO problems VALUES (?, ?, ?)", row)

    def _changed(self, sources: Sequence[UsageReader.Source]) -> list[tuple[UsageReader.Source, bytes]]:
        by_hash = {digest(source.path): source for source in sources}
        query = "SELECT path, size, modified_ns FROM files WHERE path IN (SELECT value FROM json_each(?))"
        for path, *read in self.ledger.database.query(query, (msgspec.json.encode(list(by_hash)).decode(),)):
            if read == [by_hash[path].size, by_hash[path].modified_ns]:
                del by_hash[path]
        query = "SELECT cursor FROM files WHERE path = ?"
        return [(source, self.ledger.database.value(query, (path,)) or b"") for path, source in by_hash.items()]

    def _read_changed(self, changed: Sequence[tuple[UsageReader.Source, bytes]], progress: Progress | None) -> None:
        total, done = sum(source.size for source, _ in changed), 0
        pieces: list[_Piece] = []
        waiting = 0
        for source, batch in self._reader.read(changed):
            pieces.append((source, batch))
            waiting += len(batch.requests) + 1
            if waiting >= _REQUESTS_PER_COMMIT:
                self._commit(pieces)
                pieces, waiting = [], 0
            if progress:
                progress(done + min(batch.offset, source.size), total)
            done += source.size if batch.finished else 0
        self._commit(pieces)

    def _excluded_start(self, source: UsageReader.Source) -> str:
        """The excluded folder in which the session began, if it did, wherever its shell has moved since."""
        began = Transcript(source.host, source.path).cwd if self._ctx.user.settings.projects.exclude else ""
        return began if began and self._ctx.is_excluded(began) else ""

    def _commit(self, pieces: Iterable[_Piece]) -> None:
        """Store requests together with the cursor after them, so that a crash neither loses nor repeats any."""
        with self.ledger.database.transaction() as connection:
            mended = {problem.where for problem in self.ledger.problems()}
            for source, batch in pieces:
                excluded = self._excluded_start(source)
                if self._own_calls.ran_in(batch.cwd):
                    self._book(OWN_HOST, self._own_calls.exact_copies(batch.requests))
                elif not excluded:
                    self._book(source.host, batch.requests)
                account = self.admission.account(excluded or batch.cwd)
                # A cursor names its folder and session, so none is kept of a project that is not.
                kept = source.modified_ns / 1e9 > account.closed_until
                size = source.size if batch.finished else -1
                place = (account.key, batch.cursor) if kept else ("", b"")
                connection.execute(
                    "REPLACE INTO files VALUES (?, ?, ?, ?, ?)", (digest(source.path), size, source.modified_ns, *place)
                )
                if kept and (fill := batch.fill):
                    row = fill.session, account.key, fill.model, fill.tokens, fill.window
                    connection.execute("REPLACE INTO fills VALUES (?, ?, ?, ?, ?)", row)
                if source.path in mended:
                    connection.execute("DELETE FROM problems WHERE path = ?", (source.path,))

    def _book(self, host: str, requests: Iterable[UsageReader.Request]) -> None:
        for account, admitted in self.admission.admit(requests).items():
            self.ledger.book(host, account.key, account.root, admitted)


def usage_in(event: Event) -> tuple[str, list[Usage]]:
    """The requests that an event carries, and the name to book them under."""
    if event.name == "model_call" and isinstance(event.data.get("usage"), dict):
        return OWN_HOST, [msgspec.convert(event.data["usage"], Usage)]
    return event.host, getattr(event, "usage", [])


def _request(event: Event, usage: Usage, index: int) -> UsageReader.Request:
    given = usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens
    counts = [min(max(0, count), _MOST_TOKENS) for count in (*given, usage.cache_write_1h_tokens)]
    key = f"{event.host} {event.session_id} {usage.request_id}" if usage.request_id else f"{event.id} {index}"
    origin = event.time.timestamp(), event.session_id, event.cwd, usage.model, usage.tier
    return UsageReader.Request(key, "", sum(counts), *origin, *counts)


@lru_cache(maxsize=2)
def _prices(home: Path, overrides: bytes) -> Prices:
    return Prices(msgspec.json.decode(overrides), home)
