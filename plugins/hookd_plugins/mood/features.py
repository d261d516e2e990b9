"""How a message becomes numbers. Training and detection share this, so they cannot drift apart."""

import re
import zlib
from collections.abc import Mapping
from itertools import pairwise

BUCKETS = 2**17
MAX_WORDS = 80
_WORD = re.compile(r"[a-z]{1,24}(?:'[a-z]{1,2})?|\d+|[:;=]-?[()]|\S")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_SHOUTED = re.compile(r"\b[A-Z]{4,}\b")


def split_words(text: str) -> list[str]:
    """Words and marks. Of a long message both ends are kept: feeling stands there, and pasted output between."""
    if len(text) > 4000:
        text = f"{text[:2000]} {text[-2000:]}"
    words = _WORD.findall(_STRETCHED.sub(r"\1\1", text.lower().replace("’", "'")))
    if len(words) > MAX_WORDS:
        words = words[: MAX_WORDS // 2] + words[-MAX_WORDS // 2 :]
    return [*words, "<caps>"] if _SHOUTED.search(text) else words


def hashed_ngrams(words: list[str]) -> tuple[list[int], list[int]]:
    """The buckets of the word n-grams (1 and 2), and those of the character n-grams (3 to 5)."""
    of_words = {*words, *(f"{first} {second}" for first, second in pairwise(["^", *words, "$"]))}
    padded = [f"<{word}>" for word in words]
    of_letters = {f"#{word[at : at + n]}" for word in padded for n in (3, 4, 5) for at in range(len(word) - n + 1)}
    return _buckets(of_words), _buckets(of_letters)


def _buckets(grams: set[str]) -> list[int]:
    return sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams})


def piece_rows(word: str, pieces: Mapping[str, int]) -> list[int]:
    """Spell a word in the longest pieces that have a vector. `▁` marks the start of a word."""
    rest, rows = f"▁{word}", []
    while rest:
        end = next((end for end in range(len(rest), 0, -1) if rest[:end] in pieces), 0)
        if end and rest[:end] != "▁":
            rows.append(pieces[rest[:end]])
        rest = rest[end or 1 :]
    return rows
