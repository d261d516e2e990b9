"""Rank a project's turns by words and meaning together."""

import heapq
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from hookd import Context
from hookd_plugins.history.keywords import Keywords
from hookd_plugins.history.settings import settings_of
from hookd_plugins.history.store import IN_LIST, TurnStore, as_list
from hookd_plugins.history.turns import Turn
from hookd_plugins.history.vectors import Meaning

_LONGEST_QUERY = 2_000
_SHORTLIST = 40  # by words, and as many by meaning
_WORDS, _PHRASE, _NEIGHBOUR = 0.4, 0.4, 0.15  # where meaning has 1
_MEANING_FROM_WORDS = 0.4  # stands in for a turn that has no vectors
_NEAR_ENOUGH = 0.2  # for a turn that has none of the words
_ONLY_ASKED = 0.5  # a question that got no answer matches itself better than the turn that answered it
_FOREIGN_MEANING = 0.3  # MiniLM has learnt English, and sees little but the characters of other scripts


class Filters(NamedTuple):
    file: str = ""  # from the top of the project
    host: str = ""
    since: float | None = None
    until: float | None = None


class Hit(NamedTuple):
    turn: Turn
    score: float = 0
    words: float = 0
    meaning: float | None = None
    passage: int = 0  # the nearest in meaning
    weights: dict[str, float] = {}  # noqa: RUF012  # of the query's terms


def search(ctx: Context, query: str, filters: Filters, limit: int) -> list[Hit]:
    """The best first. With no query, the latest."""
    return list(islice(ranked(ctx, query, filters, max(2 * _SHORTLIST, limit)), limit))


def ranked(ctx: Context, query: str, filters: Filters, count: int = _SHORTLIST, depth: int = -1) -> Iterator[Hit]:
    if not (store := TurnStore(ctx)):
        return
    query = query.strip()[:_LONGEST_QUERY].encode(errors="replace").decode()
    keywords = Keywords(store, query, depth)
    hits = _scored(ctx, store, query, keywords, filters, count) if keywords.weights else _literal(store, query, filters)
    yield from (hit for hit in hits if may_be_shown(ctx, hit.turn))


def may_be_shown(ctx: Context, turn: Turn) -> bool:
    """The settings may have changed since it was kept."""
    return not turn.erased and turn.started >= settings_of(ctx).oldest and not ctx.is_excluded(turn.cwd)


def _scored(
    ctx: Context, store: TurnStore, query: str, keywords: Keywords, filters: Filters, count: int
) -> Iterator[Hit]:
    among = None if filters == Filters() else _rows(store, filters)
    rows, cosines = keywords.holders(count, among), {}
    plain = unicodedata.normalize("NFKC", query)  # a Japanese keyboard types Latin letters at full width
    if store.query("SELECT 1 FROM signs LIMIT 1") and (vectors := ctx.embed([plain])) is not None:
        meaning = Meaning(store, vectors[0])
        rows = list({*rows, *meaning.nearest(count, among)})
        cosines = meaning.cosines(rows)
    trust = 1 if 2 * sum(map(str.isascii, keywords.weights)) > len(keywords.weights) else _FOREIGN_MEANING
    parts, evidence = {}, {}
    for row, (words, phrase) in keywords.scores(rows).items():
        each = cosines.get(row)
        near = (each[0] + max(each)) / 2 if each else None
        if words or trust * (near or 0) >= _NEAR_ENOUGH:
            guess = _MEANING_FROM_WORDS * min(words, 1)
            blended = guess if near is None else trust * near + (1 - trust) * guess
            evidence[row] = max(blended, 0) + _WORDS * words + _PHRASE * phrase**2
            parts[row] = words, near, each.index(max(each)) if each else 0
    for row, turn, score in _best_first(store, _with_neighbours(store, evidence)):
        yield Hit(turn, score / (1 + score), *parts[row], keywords.weights)


def _best_first(store: TurnStore, scores: dict[int, float]) -> Iterator[tuple[int, Turn, float]]:
    """A turn is read only once it leads, and goes back if it proves to be no more than a prompt."""
    queue = sorted((-score, -row, False) for row, score in scores.items())
    while queue:
        score, row, went_back = heapq.heappop(queue)
        for turn in store.select("row = ?", (-row,)).values():
            if went_back or turn.text != turn.prompt:
                yield -row, turn, -score
            else:
                heapq.heappush(queue, (score * _ONLY_ASKED, row, True))


def _with_neighbours(store: TurnStore, evidence: dict[int, float]) -> dict[int, float]:
    """A problem is often named in one turn and solved in the next."""
    places = store.query(f"SELECT row, session, number FROM turns WHERE row {IN_LIST}", (as_list(evidence),))
    at = {(session, number): evidence[row] for row, session, number in places}
    return {
        row: evidence[row] + _NEIGHBOUR * max(at.get((session, number - 1), 0), at.get((session, number + 1), 0))
        for row, session, number in places
    }


def _literal(store: TurnStore, query: str, filters: Filters) -> Iterator[Hit]:
    """For a query that has no word to look up, such as `?.` or none at all."""
    for row in _rows(store, filters):
        for turn in store.select("row = ?", (row,)).values():
            if turn.text and query.casefold() in turn.text.casefold():
                yield Hit(turn, weights={query.casefold(): 1} if query else {})


def _rows(store: TurnStore, filters: Filters) -> list[int]:
    """The latest first."""
    conditions: dict[str, Any] = {
        "host = ?": filters.host or None,
        "started >= ?": filters.since,
        "started < ?": filters.until,
        # A file, the end of its path, or a folder above it.
        "row IN (SELECT row FROM files WHERE instr('/' || path || '/', ?))": f"/{filters.file.strip('/')}/"
        if filters.file
        else None,
    }
    given = {clause: value for clause, value in conditions.items() if value is not None}
    sql = f"SELECT row FROM turns WHERE {' AND '.join(given) or 1} ORDER BY started DESC"
    return [row for (row,) in store.query(sql, list(given.values()))]
