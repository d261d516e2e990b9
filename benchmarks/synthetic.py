"""Made-up memories and prompts, with about the length and variety of words that real ones have."""

import functools
import random
import re
from collections import Counter
from pydoc_data.topics import topics


@functools.cache
def _words() -> tuple[list[str], list[int]]:
    counts = Counter(re.findall(r"[a-z]{2,}", " ".join(topics.values()).lower()))
    return list(counts), [round(count**0.7) for count in counts.values()]


def sentences(count: int, seed: int, length: int = 18) -> list[str]:
    """Words of Python's own manual in random order, each sentence with a name and a number of its own."""
    chance = random.Random(seed)
    words, weights = _words()
    drawn = chance.choices(words, weights, k=count * length)
    return [
        f"{' '.join(drawn[start : start + length]).capitalize()} {chance.choice(words)}_{chance.randrange(9999)}."
        for start in range(0, len(drawn), length)
    ]
