"""A vector for any word, from the static token vectors in WordLlama's wheel.

The package itself is never imported, since that costs 50 MB. Its weights are read a row at a time: mapped, they
would soon all count as resident.
"""

import functools
import hashlib
import importlib.util
import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hookd.errors import HookdError
from hookd.search.words import CHAT_WORDS, TASK_WORDS, search_term

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

DIMENSIONS = 256
_ROW_BYTES = 2 * DIMENSIONS
_TYPICAL_LENGTH = 15.0  # of the vector of a word that names a topic
_DISCOUNTS = dict.fromkeys(CHAT_WORDS, 0.15) | dict.fromkeys(TASK_WORDS, 0.5)
_CHARACTER_WEIGHT = 0.5


class _Model:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        spec = importlib.util.find_spec("wordllama")
        folder = Path(spec.origin).parent if spec and spec.origin else Path("wordllama")
        weights = folder / "weights" / f"l2_supercat_{DIMENSIONS}.safetensors"
        tokenizer = folder / "tokenizers" / "l2_supercat_tokenizer_config.json"
        if not (weights.is_file() and tokenizer.is_file()):
            raise HookdError("WordLlama's word vectors are missing", "reinstall hookd", str(folder))
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).model
        self._weights = os.open(weights, os.O_RDONLY)
        header_size = int.from_bytes(os.pread(self._weights, 8, 0), "little")
        tensor = json.loads(os.pread(self._weights, header_size, 8))["embedding.weight"]
        self._start = 8 + header_size + tensor["data_offsets"][0]

    def vector(self, word: str) -> Floats:
        tokens = self._tokenizer.tokenize(f"▁{word}")
        rows = b"".join(os.pread(self._weights, _ROW_BYTES, self._start + token.id * _ROW_BYTES) for token in tokens)
        summed: Floats = np.frombuffer(rows, "<f2").astype(np.float32).reshape(-1, DIMENSIONS).sum(axis=0)
        return summed


_model = functools.cache(_Model)


def embed_words(words: Sequence[str]) -> tuple[NDArray[np.int8], Floats]:
    """Each word's direction, scaled to a length of 127, and its weight: how much it says about a text's topic."""
    model = _model()
    vectors = np.empty((len(words), DIMENSIONS), np.float32)
    for row, word in enumerate(words):
        is_known = word.isascii() and sum(map(str.isdigit, word)) < 2
        vectors[row] = model.vector(word) if is_known else _unrelated_vector(word)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    weights = lengths * np.array([_DISCOUNTS.get(word, 1) for word in words], np.float32)
    return np.rint(vectors * (127 / lengths)[:, None]).astype(np.int8), weights


@functools.lru_cache(maxsize=4096)
def embed_word(word: str) -> tuple[NDArray[np.int8], np.float32]:
    directions, weights = embed_words([word])
    return directions[0], weights[0]


def _unrelated_vector(word: str) -> Floats:
    """A direction that only this word has. To the model all numbers look alike, as do all words of another script."""
    seed = hashlib.shake_128(search_term(word).encode("utf-8", "replace")).digest(DIMENSIONS // 8)
    signs = np.unpackbits(np.frombuffer(seed, np.uint8)).astype(np.float32) * 2 - 1
    length = _TYPICAL_LENGTH * (_CHARACTER_WEIGHT if len(word) == 1 else 1)
    return signs * np.float32(length / DIMENSIONS**0.5)
