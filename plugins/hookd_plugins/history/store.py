"""One project's turns in SQLite, with an index of their words, their vectors and their errors."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from hookd import Context, Database, locked, search_terms
from hookd_plugins.history.signatures import signatures_of
from hookd_plugins.history.turns import Turn

FORMAT = 1
# `words` has the terms that hookd's own splitter made, so its tokenizer only has to cut at the spaces.
_SCHEMA = """
CREATE TABLE turns (
    row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, session TEXT NOT NULL, number INTEGER NOT NULL,
    host TEXT NOT NULL, started REAL NOT NULL, fingerprint TEXT NOT NULL, erased INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX turns_by_session ON turns (session, number);
CREATE INDEX turns_by_time ON turns (started);
CREATE INDEX turns_by_fingerprint ON turns (fingerprint);
CREATE VIRTUAL TABLE words USING fts5(terms, detail=none, columnsize=0, tokenize="ascii tokenchars '+#'");
CREATE TABLE files (row INTEGER NOT NULL, path TEXT NOT NULL, PRIMARY KEY (row, path)) WITHOUT ROWID;
CREATE TABLE errors (row INTEGER NOT NULL, signature TEXT NOT NULL, PRIMARY KEY (row, signature)) WITHOUT ROWID;
CREATE INDEX errors_by_signature ON errors (signature);
CREATE TABLE unembedded (row INTEGER PRIMARY KEY);
CREATE TABLE vectors (row INTEGER PRIMARY KEY, passages BLOB NOT NULL);
CREATE TABLE signs (seq INTEGER PRIMARY KEY AUTOINCREMENT, row INTEGER NOT NULL UNIQUE, passages BLOB NOT NULL);
CREATE TABLE marks (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO marks VALUES ('identity', hex(randomblob(8)))
"""
_SAVE = """
INSERT INTO turns VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE SET
    number = ?3, fingerprint = iif(?7, fingerprint, ?6), erased = ?7, body = ?8
"""
IN_LIST = "IN (SELECT value FROM json_each(?))"
_DECODER = msgspec.json.Decoder(Turn)


def as_list(values: Iterable[Any]) -> str:
    """The parameter for `IN_LIST`."""
    return msgspec.json.encode(list(values)).decode()


@lru_cache(maxsize=24)
def _database(path: Path) -> Database:
    return Database(path, _SCHEMA, FORMAT)


class TurnStore:
    """False until something has been saved. To read such a store would make its file."""

    def __init__(self, ctx: Context) -> None:
        self.path = ctx.home / "history" / f"{ctx.project.key}.db"
        self.database = _database(self.path)
        self.query = self.database.query

    def __bool__(self) -> bool:
        return os.path.exists(self.path)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps an erasure from coming between the reading of a source and the saving of its turns."""
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        with locked(self.path.with_name(".writing")):
            yield

    def mark(self, name: str) -> Any:
        return self.database.value("SELECT value FROM marks WHERE name = ?", (name,)) if self else None

    def set_mark(self, name: str, value: Any) -> None:
        self.query("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, value))

    def select(self, where: str, values: Sequence[Any] = ()) -> dict[int, Turn]:
        """Turns by their rows."""
        found = self.query(f"SELECT row, body FROM turns WHERE {where}", values) if self else []
        return {row: _DECODER.decode(body) for row, body in found}

    def session(self, session_id: str, first: int = 1, last: int = 2**62) -> list[Turn]:
        found = self.select("session = ? AND number BETWEEN ? AND ? ORDER BY number", (session_id, first, last))
        return list(found.values())

    def latest(self, session_id: str) -> Turn | None:
        return next(iter(self.select("session = ? ORDER BY number DESC LIMIT 1", (session_id,)).values()), None)

    def everything(self) -> Iterator[Turn]:
        after = 0
        while page := self.select("row > ? ORDER BY row LIMIT 500", (after,)):
            yield from page.values()
            after = max(page)

    def save(self, turns: Iterable[Turn]) -> None:
        with self.database.transaction() as connection:
            for turn in turns:
                known = connection.execute("SELECT row, fingerprint FROM turns WHERE id = ?", (turn.id,)).fetchone()
                place = (turn.id, turn.session_id, turn.number, turn.host, turn.started)
                body = msgspec.json.encode(turn).decode()
                added = connection.execute(_SAVE, (*place, turn.fingerprint, turn.erased, body))
                row, is_new_text = (known[0], known[1] != turn.fingerprint) if known else (added.lastrowid, True)
                if known:
                    self._unindex(known[0], vectors=is_new_text or turn.erased)
                if turn.erased:
                    continue
                terms = f" {' '.join(search_terms(turn.text))} "
                connection.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (row, terms))
                connection.executemany("INSERT INTO files VALUES (?, ?)", [(row, path) for path in turn.files])
                connection.executemany("INSERT INTO errors VALUES (?, ?)", [(row, s) for s in signatures_of(turn)])
                if is_new_text and (turn.prompt or turn.response):
                    connection.execute("INSERT OR IGNORE INTO unembedded VALUES (?)", (row,))

    def _unindex(self, row: int, vectors: bool) -> None:
        self.query("DELETE FROM words WHERE rowid = ?", (row,))
        for table in ("files", "errors", *(("vectors", "signs", "unembedded") if vectors else ())):
            self.query(f"DELETE FROM {table} WHERE row = ?", (row,))

    def delete_before(self, time: float) -> bool:
        with self.database.transaction():
            rows = self.query("SELECT row FROM turns WHERE started < ?", (time,))
            for (row,) in rows:
                self._unindex(row, vectors=True)
            self.query("DELETE FROM turns WHERE started < ?", (time,))
        return bool(rows)

    def wipe_deleted(self) -> None:
        """The index keeps the words of deleted rows until it is made anew."""
        self.query("INSERT INTO words (words) VALUES ('rebuild')")
        self.database.wipe_deleted()

    def damaged_copies(self) -> list[Path]:
        return [path for path in self.path.parent.glob("*.damaged-*") if path.name.startswith(self.path.name)]

    def delete(self) -> None:
        if self:  # another process may hold the file open, and its text would outlast the name
            self.delete_before(float("inf"))
        self.database.close()
        for path in self.path.parent.glob("*.db*"):
            if path.name.lstrip(".").startswith(self.path.name.lstrip(".")):
                path.unlink(missing_ok=True)
