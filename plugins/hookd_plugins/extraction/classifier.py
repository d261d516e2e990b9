"""Two linear models over one set of features: whether a sentence lasts, and which type of memory it is."""

import math
from functools import cache
from pathlib import Path

import msgspec

from hookd import HookdError

from .features import features_of, words_of

FORMAT = 1
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BIAS = "=bias"
_ENGLISH_SHARE = 0.4


class Verdict(msgspec.Struct, frozen=True):
    lasting: float  # a probability
    type: str


class Classifier(msgspec.Struct):
    types: list[str]
    weights: dict[str, list[int]]  # by feature, in hundredths: for "lasting", then for each type
    format: int = FORMAT

    def judge(self, sentence: str) -> Verdict:
        sums = [0.0] * (1 + len(self.types))
        for name, value in {**features_of(sentence), BIAS: 1.0}.items():
            for column, weight in enumerate(self.weights.get(name, ())):
                sums[column] += value * weight / 100
        lasting = 1 / (1 + math.exp(-max(sums[0], -30))) if self._knows_the_language(sentence) else 0.0
        return Verdict(lasting, max(zip(sums[1:], self.types, strict=True))[1])

    def _knows_the_language(self, sentence: str) -> bool:
        words = [word for word in words_of(sentence) if word[0].isalpha() and not (word.isascii() and word.isupper())]
        return sum(word in self.weights for word in words) >= max(1, _ENGLISH_SHARE * len(words))


@cache
def shipped_classifier() -> Classifier:
    classifier = msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Classifier)
    if classifier.format > FORMAT:
        raise HookdError("these weights are of a newer format", "reinstall hookd", str(WEIGHTS_FILE))
    return classifier
