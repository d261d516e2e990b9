"""Judge whether two tasks are alike, and what a command is for."""

import re
from functools import cache

from hookd import CommandLine, topic_words

_GENERIC = "run add update write check use new create change start file project code all py js sh python node"
# The checks that follow an edit, by the words that people ask for them with.
_CHECKS = {
    "test suite spec coverage": re.compile(
        r"\b(?:py|vi|c|go|next|unit)?tests?\b|\b(?:jest|mocha|r?spec|[tn]ox|phpunit)\b"
    ),
    "lint linter format": re.compile(r"lint\b|\b(?:ruff|flake8|black|prettier|clippy|fmt|rubocop|biome)\b"),
    "typecheck type": re.compile(r"\b(?:mypy|pyright|tsc|typecheck)\b"),
    "build compile": re.compile(r"\b(?:build|compile|gradle|mvn|cmake|ninja|bazel)\b|^make$"),
}


def subject(text: str) -> frozenset[str]:
    return topic_words(text) - _generic_words()


@cache
def _generic_words() -> frozenset[str]:
    return topic_words(_GENERIC)


def are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return 2 * shared >= min(len(one), len(other)) > 0 and 4 * shared >= len(one) + len(other) - shared + 1


def check_words(line: CommandLine) -> str:
    """What people call this command, if it is a test, lint, type check or build."""
    name = " ".join(_plain_words(line)[:2])
    return " ".join(words for words, pattern in _CHECKS.items() if pattern.search(name))


def command_subject(line: CommandLine) -> frozenset[str]:
    return subject(" ".join([*_plain_words(line)[:3], check_words(line)]))


def _plain_words(line: CommandLine) -> list[str]:
    return [word.rpartition("/")[2] for word in line.words if not word.startswith("-")]
