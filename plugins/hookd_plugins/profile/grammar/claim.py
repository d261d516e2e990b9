"""What a rule of the grammar finds, and whether the speaker really asserts it."""

import re
from typing import NamedTuple

from hookd_plugins.profile.grammar.speech import Sentence

_SUPPOSED = re.compile(
    r"\b(?:suppose|supposing|imagine|pretend|pretending|assume|assuming|hypothetically|what if|as if|as though"
    r"|let us say|for example|for instance|e\.g|role ?play|act like|in (?:the|my|this|a) (?:dream|game|story|novel)"
    r"|dreamt|dreamed|(?:sample|test|dummy|fake|example|placeholder) (?:data|text|input|sentence|string|user|case))\b"
)
_REPORTED = re.compile(
    r"(?<!\bi )(?<!\bi would )(?<!\bto )(?<!\bmust )\b(?:said|says|say|saying|types|typed|writes|wrote|reads|claims"
    r"|asks|asked|thinks|think|thought|believes|told (?:me|us)|tells (?:me|us)|replied|goes|enters|quote|prints"
    r"|shows|displays|returns|was like|assumes)\b(?: \S+){0,2}$"
    r"|\b(?:type|print|write|echo|enter|translate|output|string|sentence|phrase|text|message|prompt|lyrics)"
    r"(?: [:,]| that| out| in| like| is| should be)?$"
    r"|\b(?:input|utterance|value|example|transcript|query|placeholder|greeting) (?:is|was|should be|like|:)$"
)
_UNREAL = re.compile(
    r"\b(?:if|unless|whether|wish|hope|hopefully|maybe|perhaps|until|someday|one day|not (?:that|like|true|because)"
    r"|never said|doubt|do|did|would|should|could|can|will|might)(?: that)?$"
    r"|\b(?:if|wish) (?:i|we) (?:\w+ ){1,6}(?:and|or)$"
)
_AFFIRMED = re.compile(r"\b(?:i|we|it|he|she|they|you|sure) (?:do|did|would|should|could|can|will|might)$")
_NEW_TOPIC = re.compile(r".*\b(?:but|anyway|in reality|in real life|however)\b")
_TAKEN_BACK = re.compile(r"(?:, )?(?:kidding|only kidding|joking|jk|in my dreams|said no one|said nobody)\b")


class Claim(NamedTuple):
    """`cue` is the index of the word that begins the statement; the value is the words from `start` to `end`."""

    kind: str
    value: str
    cue: int
    start: int
    end: int
    label: str = ""
    date: str = ""
    ended: bool = False


def is_asserted(sentence: Sentence, claim: Claim) -> bool:
    """False for what is supposed, wished, asked, quoted or taken back."""
    before = sentence.plain(claim.cue - 16, claim.cue)
    if topic := _NEW_TOPIC.match(before):
        before = before[topic.end() :]
    if _SUPPOSED.search(before) or _TAKEN_BACK.match(sentence.plain(claim.end, claim.end + 4)):
        return False
    if claim.kind == "relationship" and sentence[claim.cue] == "my":  # "ask if my wife called" still has a wife in it
        return not re.search(r"\b(?:not|never|no longer|wish|types|he said|she said)$", before)
    return not (_REPORTED.search(before) or (_UNREAL.search(before) and not _AFFIRMED.search(before)))
