"""Finds what a speaker says of themselves, by grammar and word lists. It needs neither capitals nor punctuation."""

from datetime import date

from hookd_plugins.profile.grammar.claim import Claim, is_asserted
from hookd_plugins.profile.grammar.dates import find_dates
from hookd_plugins.profile.grammar.duties import find_responsibilities
from hookd_plugins.profile.grammar.jobs import find_jobs
from hookd_plugins.profile.grammar.lexicon import one_of
from hookd_plugins.profile.grammar.likes import find_preferences
from hookd_plugins.profile.grammar.people import find_names, find_relationships
from hookd_plugins.profile.grammar.places import find_locations
from hookd_plugins.profile.grammar.speech import REPAIR, Sentence, sentences

_RULES = (find_names, find_relationships, find_locations, find_jobs, find_responsibilities, find_preferences)
_MOST_REPAIRS = 3
_BEFORE_THE_CORRECTION = one_of("it is in a an on make that go with call me")


def find_claims(text: str, today: date) -> list[Claim]:
    """The claims in the order in which they were made, each once."""
    found: dict[tuple[str, str, bool], Claim] = {}
    for sentence in sentences(text):
        for claim in _claims(sentence, today):
            found.setdefault((claim.kind, claim.value.lower(), claim.ended), claim)
    named = {
        claim.label for claim in found.values() if claim.kind == "relationship" and claim.value.lower() != claim.label
    }
    return [claim for claim in found.values() if not (claim.kind == "relationship" and claim.value.lower() in named)]


def _claims(sentence: Sentence, today: date, repairs: int = 0) -> list[Claim]:
    claims = [*(claim for rule in _RULES for claim in rule(sentence)), *find_dates(sentence, today)]
    for claim in claims if repairs < _MOST_REPAIRS else ():
        repair = sentence.skip(claim.end, {","})
        if sentence[repair] == REPAIR:  # "i live in boston no wait denver": read it again without "boston no wait"
            restarted = sentence[repair + 1] == sentence[claim.cue]
            resumed = repair + 1 if restarted else sentence.skip(repair + 1, _BEFORE_THE_CORRECTION)
            words = sentence.words[: claim.cue if restarted else claim.start] + sentence.words[resumed:]
            return _claims(Sentence(words), today, repairs + 1)
    return sorted((claim for claim in claims if is_asserted(sentence, claim)), key=lambda claim: claim.start)
