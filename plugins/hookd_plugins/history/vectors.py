"""What turns mean: MiniLM's vector for each of their passages."""

import re
import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hookd import Context
from hookd_plugins.history.store import IN_LIST, TurnStore, as_list
from hookd_plugins.history.turns import Turn

Floats = NDArray[np.float32]

_DIMENSIONS, _SCALE = 384, 400  # no part of a unit vector comes near 127 / 400
_PASSAGE = 480  # characters, about what MiniLM reads at once
_OF_PROMPT, _OF_RESPONSE = 2, 6
_MARKUP = re.compile(r"[*`#|]+|-{3,}")
_SAMPLE, _PRIOR = 200, 30


def passages_of(turn: Turn) -> list[str]:
    """First the start of the prompt with the start of the answer, which sums the turn up; then the pieces of both."""
    prompt, response = (" ".join(_MARKUP.sub(" ", text).split()) for text in (turn.prompt, turn.response))
    whole = f"{prompt[:200]} {response}"[:700]
    if len(prompt) <= 200 and len(whole) < _PASSAGE // 2:
        return [whole]
    return [whole, *_pieces(prompt, _OF_PROMPT), *_pieces(response, _OF_RESPONSE)]


def _pieces(text: str, most: int) -> list[str]:
    pieces = []
    while len(text) > _PASSAGE * 1.2:
        ends = (text.rfind(mark, _PASSAGE // 2, _PASSAGE) for mark in (". ", "。", " "))
        cut = next((end for end in ends if end > 0), _PASSAGE) + 1
        pieces.append(text[:cut])
        text = text[cut:].lstrip()
    pieces += [text] if text else []
    return pieces if len(pieces) <= most else pieces[: most // 2] + pieces[-most // 2 :]


def count_unembedded(ctx: Context) -> int:
    """How many turns wait for their vectors. None does without MiniLM."""
    store = TurnStore(ctx)
    waiting = store.database.value("SELECT count(*) FROM unembedded") if store else 0
    return int(waiting) if waiting and ctx.embed([""]) is not None else 0


def embed_next(ctx: Context, store: TurnStore) -> bool:
    """Give the latest turn that lacks them its vectors. False if there is none, or no MiniLM."""
    for row, turn in store.select("row = (SELECT max(row) FROM unembedded)").items():
        if (vectors := ctx.embed(passages_of(turn))) is None:
            return False
        rounded = np.rint(vectors * _SCALE).clip(-127, 127).astype(np.int8)
        with store.writing():
            # It may have grown or been erased meanwhile.
            if store.select("row = ? AND fingerprint = ? AND NOT erased", (row, turn.fingerprint)):
                with store.database.transaction():
                    store.query("INSERT OR REPLACE INTO vectors VALUES (?, ?)", (row, rounded.tobytes()))
                    store.query("INSERT OR REPLACE INTO signs VALUES (NULL, ?, ?)", (row, _signs(vectors).tobytes()))
                    store.query("DELETE FROM unembedded WHERE row = ?", (row,))
        return True
    return False


def embed_for(ctx: Context, seconds: float) -> None:
    store, until = TurnStore(ctx), time.monotonic() + seconds
    while embed_next(ctx, store) and time.monotonic() < until:
        continue


def _signs(vectors: Floats) -> NDArray[np.uint64]:
    return np.packbits(vectors > 0, axis=1).view(np.uint64)


def _unpacked(blobs: list[bytes]) -> Floats:
    return np.frombuffer(b"".join(blobs), np.int8).reshape(-1, _DIMENSIONS).astype(np.float32) / np.float32(_SCALE)


class _Sketch(NamedTuple):
    """All that stays in memory: one bit for each dimension of each passage."""

    seq: int
    rows: NDArray[np.int32]
    signs: NDArray[np.uint64]  # a column for each passage
    centre: Floats  # what the project's turns have in common


@lru_cache(maxsize=4)
def _sketches(path: Path, identity: str) -> list[_Sketch]:
    empty = np.empty((_DIMENSIONS // 64, 0), np.uint64)
    return [_Sketch(0, np.empty(0, np.int32), empty, np.zeros(_DIMENSIONS, np.float32))]


def _sketch_of(store: TurnStore) -> _Sketch:
    """Only what is new is read. A passage that has gone since may still be proposed, and is then not found."""
    held = _sketches(store.path, store.mark("identity"))
    known = held[0]
    if added := store.query("SELECT seq, row, passages FROM signs WHERE seq > ? ORDER BY seq", (known.seq,)):
        seqs, rows, blobs = zip(*added, strict=True)
        owners = np.repeat(np.array(rows, np.int32), [len(blob) * 8 // _DIMENSIONS for blob in blobs])
        signs = np.frombuffer(b"".join(blobs), np.uint64).reshape(len(owners), -1).T
        latest = store.query("SELECT passages FROM vectors ORDER BY row DESC LIMIT ?", (_SAMPLE,))
        sample = _unpacked([blob for (blob,) in latest])
        centre = sample.sum(axis=0) / np.float32(len(sample) + _PRIOR)
        signs = np.ascontiguousarray(np.hstack([known.signs, signs]))
        held[0] = known = _Sketch(seqs[-1], np.concatenate([known.rows, owners]), signs, centre)
    return known


class Meaning:
    """How near a query is to turns, once what they all share is taken away."""

    def __init__(self, store: TurnStore, query: Floats) -> None:
        self._store, self._sketch, self._query = store, _sketch_of(store), query

    def nearest(self, count: int, among: list[int] | None) -> list[int]:
        """A rough choice of rows, by the signs alone."""
        rows, signs = self._sketch.rows, self._sketch.signs
        distances = np.bitwise_count(signs ^ _signs(self._query[None]).T).sum(axis=0, dtype=np.uint16)
        if among is not None:
            allowed = np.isin(rows, among)
            rows, distances = rows[allowed], distances[allowed]
        if len(rows) > 3 * count:
            close = np.flatnonzero(distances <= np.partition(distances, 3 * count)[3 * count])
            rows, distances = rows[close], distances[close]
        return list(dict.fromkeys(rows[distances.argsort()].tolist()))[:count]

    def cosines(self, rows: list[int]) -> dict[int, list[float]]:
        """For each of these turns that has vectors, a cosine for each passage."""
        found = self._store.query(f"SELECT row, passages FROM vectors WHERE row {IN_LIST}", (as_list(rows),))
        vectors = _unpacked([blob for _, blob in found]) - self._sketch.centre
        query = self._query - self._sketch.centre
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) * (query @ query))
        cosines = iter((vectors @ query / lengths).tolist())
        return {row: [next(cosines) for _ in range(len(blob) // _DIMENSIONS)] for row, blob in found}
