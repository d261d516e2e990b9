"""The trained model: a linear model over n-grams plus one convolution over word vectors. See training/mood/."""

from collections.abc import Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hookd_plugins.mood.features import hashed_ngrams, piece_rows, split_words

Array = NDArray[Any]
MODEL_FILE = Path(__file__).with_name("model.npz")


def word_vector(word: str, pieces: Mapping[str, int], vectors: Array) -> Array:
    """The mean of the word's pieces, scaled so that its values have unit variance."""
    total: Array = vectors[piece_rows(word, pieces)].sum(axis=0, dtype=np.float32)
    return total / (float(np.sqrt(np.mean(total**2))) or 1.0)


def windows(rows: Array) -> Array:
    """Each word's vector beside its two neighbours'. Words are on the last axis but one."""
    edge = np.zeros_like(rows[..., :1, :])
    padded = np.concatenate([edge, rows, edge], axis=-2)
    return np.concatenate([padded[..., :-2, :], rows, padded[..., 2:, :]], axis=-1)


def ngram_values(words: list[str], rarity: Array) -> tuple[Array, Array]:
    """Buckets and their TF-IDF values. Word and character n-grams each get unit length."""
    groups = [np.array(group, dtype=np.int64) for group in hashed_ngrams(words)]
    values = [rarity[group].astype(np.float32) for group in groups]
    return np.concatenate(groups), np.concatenate([value / (np.linalg.norm(value) or 1.0) for value in values])


def _softmax(scores: Array) -> Array:
    odds: Array = np.exp(scores - scores.max())
    return odds / float(odds.sum())


class Classifier:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = dict(arrays)
        self._moods: list[str] = arrays["moods"].tolist()
        self._pieces = {piece: row for row, piece in enumerate(arrays["pieces"].tobytes().decode().split("\n"))}
        self._filters = (arrays["filters"] * arrays["filter_step"]).astype(np.float32)
        self._vector = lru_cache(2048)(partial(word_vector, pieces=self._pieces, vectors=arrays["vectors"]))

    def detect(self, text: str) -> str:
        """One head judges conversation and one talk about work, which is terser; a third says which this is."""
        if not (words := split_words(text)):
            return "calm"
        count = len(self._moods)
        in_conversation, at_work, setting = map(_softmax, np.split(self._scores(words), [count, 2 * count]))
        return self._moods[int((setting[0] * in_conversation + setting[1] * at_work).argmax())]

    def _scores(self, words: list[str]) -> Array:
        arrays = self._arrays
        buckets, values = ngram_values(words, arrays["rarity"])
        linear = values @ arrays["ngrams"][buckets] * arrays["ngram_step"]
        responses = windows(np.stack([self._vector(word) for word in words])) @ self._filters
        pooled = np.maximum(responses.max(axis=0) + arrays["filter_bias"], 0)
        total: Array = linear + pooled @ arrays["output"] + arrays["bias"]
        return total


@cache
def shipped_classifier() -> Classifier:
    with np.load(MODEL_FILE) as arrays:
        return Classifier(dict(arrays))
