"""Whether each sentence of a message lasts, and as which type of memory. training/extraction makes the model."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .encoder import Floats, Vocabulary, encode

MODEL = Path(__file__).with_name("model")
TYPES = ("preference", "correction", "decision", "fact", "pattern")
_HOPELESS = -2.5  # log-odds. A reply moves them by under 0.4, so it could lift no such sentence to a candidate


class Verdict(NamedTuple):
    lasting: float  # from 0 to 1
    type: str


class Classifier:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._vocabulary = Vocabulary((folder / "vocabulary.txt").read_text(encoding="utf-8").split())
        with np.load(folder / "floats.npz") as stored:
            self._floats: dict[str, Floats] = dict(stored)

    def judge(self, sentences: Sequence[str], reply_before: str = "") -> list[Verdict]:
        """Each sentence is weighed with the rest of its message, and with the end of the reply that it follows."""
        if not sentences:
            return []
        count, floats, own = len(sentences), self._floats, self._encode(sentences)
        of_others, of_reply, of_length = np.split(floats["context"], [own.shape[1], -1])
        outputs = own @ floats["head"] + floats["head_bias"]
        odds = outputs[:, 0] + (own.sum(0) - own) / max(count - 1, 1) @ of_others + np.log(count) * of_length
        if odds.max() > _HOPELESS and (ending := ending_of(reply_before)):
            odds += self._encode([ending]) @ of_reply
        lasting = 1 / (1 + np.exp(-odds))
        return [Verdict(float(p), TYPES[kind]) for p, kind in zip(lasting, outputs[:, 1:].argmax(1), strict=True)]

    def _encode(self, texts: Sequence[str]) -> Floats:
        return encode(self._folder, self._floats, [self._vocabulary.tokens(text) for text in texts])


def ending_of(reply: str) -> str:
    return " ".join(re.sub(r"[*`#|]", "", reply[-400:]).split()[-14:])


@cache
def shipped_classifier() -> Classifier:
    return Classifier(MODEL)
