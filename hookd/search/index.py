"""The index of one set of memories."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hookd.search.words import split_words, stem

if TYPE_CHECKING:
    from hookd.store import Memory


class Match(msgspec.Struct, frozen=True):
    memory: "Memory"
    score: float
    parts: dict[str, float]


class Index:
    def __init__(self, cache_dir: Path, semantic: bool) -> None:
        self._rows: list[tuple[Memory, set[str]]] = []

    def update(self, memories: "Sequence[Memory]") -> None:
        self._rows = [(memory, set(map(stem, split_words(memory.text)))) for memory in memories]

    def search(self, query: str, limit: int, min_score: float) -> list[Match]:
        wanted = set(map(stem, split_words(query)))
        found = [Match(memory, len(wanted & words) / len(wanted), {}) for memory, words in self._rows if wanted & words]
        return sorted((match for match in found if match.score >= min_score), key=lambda match: -match.score)[:limit]

    def neighbours(self, text: str, limit: int) -> "list[Memory]":
        return [match.memory for match in self.search(text, limit, 0)]

    def similar_pairs(self) -> "list[tuple[Memory, Memory]]":
        return [(a, b) for a, _ in self._rows for b in self.neighbours(a.text, 5) if a.id < b.id]
