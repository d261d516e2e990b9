"""The word lists in words/, each read when it is first needed."""

import gzip
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("words")
_ENDINGS = ("s", "es", "ed", "d", "ing", "ly", "er", "est")


@cache
def listed(name: str) -> frozenset[str]:
    path = FOLDER / f"{name}.txt"
    lines = (
        (path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes())).decode().splitlines()
    )
    return frozenset(word.replace("_", " ") for line in lines if not line.startswith("#") for word in line.split())


@cache
def one_of(words: str) -> frozenset[str]:
    """A list that is too short to deserve a file."""
    return frozenset(words.split())


def is_content(word: str) -> bool:
    return word[:1].isalnum() and word not in listed("function")


def is_software(word: str) -> bool:
    return word in listed("software") or (word.endswith("s") and word[:-1] in listed("software"))


def is_rare(word: str) -> bool:
    """Whether a word is no everyday English, and so may well be a proper name."""
    if not (is_content(word) and word.replace("-", "").replace("'", "").isalpha()) or is_software(word):
        return False
    common = listed("common")
    if len(word) < 2 or all(part in common for part in word.split("-")) or word in listed("jobs"):
        return False
    stems = (word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending))
    return not any(len(stem) > 3 and (stem in common or f"{stem}e" in common) for stem in stems)
