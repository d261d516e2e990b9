"""Whether two texts can become one without losing anything that either says."""

import re
from typing import NamedTuple

from hookd import compare_statements

_LONGEST_TEXT = 2000
_MOST_EXTRA_WORDS = 3

_NUMBER = re.compile(r"\d+")
_BEGINNING = re.compile(r"\b[a-z]{4}")
_WORD = re.compile(r"[^\s,;.!?()]+")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+")
_ADDITION = re.compile(r"[.!;:,] | \(| [-–—] | (?:because|since|so|which|and|with|using|via) ")
_NEGATION = re.compile(r"\b(?:not|no|never|nor|avoid|stop|without|instead|longer|cannot)\b|n['’]t\b", re.IGNORECASE)
_LIMIT = re.compile(
    r"\b(?:only|except|unless|if|when|while|until|but|sometimes|usually|rarely|maybe|may|might|used|was|were)\b"
    r"|^, (?:in|on|for|at|during) ",
    re.IGNORECASE,
)


class MergedText(NamedTuple):
    text: str
    reason: str


def unite(kept: str, other: str) -> MergedText | None:
    """A text that says all that both do: `kept` itself where that does. None if they are to stay apart."""
    if kept.split() == other.split():
        return MergedText(kept, "says the same as")
    if max(len(kept), len(other)) > _LONGEST_TEXT or not _may_hold(kept, _SENTENCE_END.split(other)[0]):
        return None
    verdict = compare_statements(kept, other)
    if verdict != "different":
        return MergedText(kept, "says the same as") if verdict == "same" else None
    if _begins_with(kept, other):
        return MergedText(kept, "is part of")
    if rest := _further_sentences(kept, other):
        return MergedText(f"{_closed(kept)} {rest}", "overlaps with")
    if _adds_a_word(kept, other):  # the word may matter, so both wordings stay
        return MergedText(f"{_closed(kept)} {other}", "is worded nearly like")
    return None


def _may_hold(text: str, sentence: str) -> bool:
    """A quick test that spares most pairs the real comparison: all the sentence's numbers, and many of its words."""
    lowered, beginnings = text.casefold(), _BEGINNING.findall(sentence.casefold())
    shared = sum(beginning in lowered for beginning in beginnings)
    return 2 * shared >= len(beginnings) - 3 and set(_NUMBER.findall(sentence)) <= set(_NUMBER.findall(text))


def _closed(text: str) -> str:
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."


def _begins_with(longer: str, shorter: str) -> bool:
    """Whether `longer` says `shorter` and then adds to it, rather than narrowing it."""
    for addition in _ADDITION.finditer(longer, len(shorter) // 2, 2 * len(shorter) + 10):
        head, rest = longer[: addition.start()], longer[addition.start() :]
        narrows = _LIMIT.search(rest) or (
            addition[0] in (" and ", " with ", " using ", " via ") and _NEGATION.search(head)
        )
        if not narrows and compare_statements(head, shorter) == "same":
            return True
    return False


def _further_sentences(kept: str, other: str) -> str:
    """What `other` goes on to say, if both open with the same sentence and then speak of different things."""
    (opening, *ours), (their_opening, *theirs) = _SENTENCE_END.split(kept), _SENTENCE_END.split(other)
    if not ours or not theirs or "\n" in kept + other or compare_statements(opening, their_opening) != "same":
        return ""
    further = [sentence for sentence in theirs if all(compare_statements(own, sentence) != "same" for own in ours)]
    clash = any(_look_alike(own, sentence) for own in ours for sentence in further)
    return "" if clash or _LIMIT.search(" ".join([*ours, *further])) else " ".join(further)


def _look_alike(one: str, other: str) -> bool:
    ours, theirs = (set(_WORD.findall(text.casefold())) for text in (one, other))
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs)) or compare_statements(one, other) != "different"


def _adds_a_word(longer: str, shorter: str) -> bool:
    """Whether `longer` is `shorter` with a few plain words more: no number, name, negation or limit."""
    known = {word[:4] for word in _WORD.findall(shorter.casefold())}
    plain = (word for word in _WORD.findall(longer) if len(word) > 3 and word.isalpha() and word.islower())
    extra = {word for word in plain if word[:4] not in known and not _NEGATION.match(word) and not _LIMIT.match(word)}
    if not 0 < len(extra) <= _MOST_EXTRA_WORDS or len(known) <= _MOST_EXTRA_WORDS:
        return False
    return compare_statements(_WORD.sub(lambda word: "" if word[0] in extra else word[0], longer), shorter) == "same"
