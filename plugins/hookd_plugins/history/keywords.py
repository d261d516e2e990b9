"""How well turns match a query's words: BM25, as a share of what the query could score."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from hookd import search_terms
from hookd_plugins.history.store import IN_LIST, TurnStore, as_list

_MOST_TERMS = 40
_FEWEST_TURNS = 100  # in a history of three turns, a word that one of them has is not common
# These say that the past is asked about, and little of the subject.
_ASKING = """last time week month ago yesterday earlier previously remember recall remind happen turn end ever already
    made wrong"""
_ASKING_TERMS, _ASKING_WEIGHT = frozenset(search_terms(_ASKING)), 0.3
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b
_LONGEST = 3  # times the usual: the turns that found something out are the long ones
_HOLDERS = "SELECT group_concat(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?)"
_USUAL_LENGTH = "SELECT avg(length(terms)) FROM (SELECT terms FROM words ORDER BY rowid DESC LIMIT 100)"
_SPAN = "SELECT (SELECT min(row) FROM turns), (SELECT max(row) FROM turns)"


class Keywords:
    """`depth` bounds the work: of the turns that hold a common word, only so many of the latest are proposed."""

    def __init__(self, store: TurnStore, query: str, depth: int = -1) -> None:
        self._store = store
        terms = search_terms(query)
        self._pairs = set(pairwise(terms))
        self.weights: dict[str, float] = {}
        self._needles: dict[str, str] = {}
        first, last = store.query(_SPAN)[0]
        self._sums = np.zeros((last or 0) + 1, np.float32)
        total = max(last - first + 1 if last else 0, _FEWEST_TURNS)
        for term in list(Counter(terms))[:_MOST_TERMS]:
            holders, self._needles[term] = self._holders(f'"{term}"', depth), f" {term} "
            may_be_a_start = len(terms) == 1 or not term.isalpha()  # of a name, a hash or a code
            if not len(holders) and len(term) >= 4 and may_be_a_start:
                holders, self._needles[term] = self._holders(f'"{term}" *', depth), f" {term}"
            holders = holders[holders < len(self._sums)]  # the worker may have added one since
            count = depth * total / (last - holders.min() + 1) if len(holders) == depth else len(holders)
            self.weights[term] = math.log(1 + (total - count + 0.5) / (count + 0.5))
            self.weights[term] *= _ASKING_WEIGHT if term in _ASKING_TERMS else 1
            self._sums[holders] += self.weights[term]

    def _holders(self, match: str, depth: int) -> "np.typing.NDArray[np.intp]":
        return np.fromstring(self._store.database.value(_HOLDERS, (match, depth)) or "", np.intp, sep=",")

    def holders(self, count: int, among: list[int] | None) -> list[int]:
        """A rough choice of rows: those with the most and the rarest of the words, and of equals the latest."""
        rows = np.flatnonzero(self._sums)
        if among is not None:
            rows = rows[np.isin(rows, among)]
        if len(rows) > count:
            rows = rows[self._sums[rows] >= np.partition(self._sums[rows], -count)[-count]]
        return list(map(int, rows[self._sums[rows].argsort(kind="stable")[-count:]]))

    def scores(self, rows: list[int]) -> dict[int, tuple[float, float]]:
        """For each row, its BM25, and the share of the query's neighbouring words that are neighbours in it too."""
        usual, mass = self._store.database.value(_USUAL_LENGTH), sum(self.weights.values()) or 1
        scores = {}
        for row, terms in self._store.query(f"SELECT rowid, terms FROM words WHERE rowid {IN_LIST}", (as_list(rows),)):
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * min(len(terms) / usual, _LONGEST))
            counts = {term: count for term, needle in self._needles.items() if (count := terms.count(needle))}
            bm25 = sum(self.weights[term] * n * (_SATURATION + 1) / (n + damping) for term, n in counts.items())
            joined = sum(f" {a} {b} " in terms for a, b in self._pairs if a in counts and b in counts)
            scores[row] = bm25 / mass, joined / (len(self._pairs) or 1)
        return scores
