"""Finds personal facts in a text: by the grammar and, where the user has asked for it, by their model too."""

import re
from datetime import date

import msgspec

from hookd import Context, redact, strip_injected
from hookd_plugins.profile.facts import Finding, words_of
from hookd_plugins.profile.grammar import find_claims
from hookd_plugins.profile.settings import settings_of

_MAX_VALUE = 120
_FIRST_PERSON = re.compile(r"\b(?:i|im|my|me|mine|we|our)\b", re.IGNORECASE)
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
# Dates are left to the grammar, which can work out the day; it also knows a home from an origin.
_MODEL_LABELS = {
    "name": "name",
    "location": "place",
    "job_title": "job",
    "responsibility": "",
    "relationship": "",
    "preference": "likes",
}
_INSTRUCTION = (
    "List the lasting facts that the speaker states about themselves. Leave out negations, wishes, hypotheticals, "
    "quotations and facts about others. Copy each value from the text, in a few words. Answer with JSON: "
    f'{{"facts": [{{"kind": one of {", ".join(_MODEL_LABELS)}, "value": "..."}}]}}'
)


class _Answer(msgspec.Struct):
    facts: list[Finding]


def by_grammar(text: str, today: date) -> list[Finding]:
    claims = find_claims(_CODE_BLOCK.sub("\n", redact(strip_injected(text))), today)
    short = (claim for claim in claims if len(claim.value) <= _MAX_VALUE)
    return [Finding(claim.kind, claim.value, claim.label, claim.date, claim.ended) for claim in short]


def detect(ctx: Context, text: str, today: date) -> list[Finding]:
    found = by_grammar(text, today)
    if not (settings_of(ctx).use_model and ctx.model and _FIRST_PERSON.search(text)):
        return found
    from hookd import BudgetSpent

    try:
        answer = ctx.model.complete_json(text, _Answer, system=_INSTRUCTION)
    except BudgetSpent:
        return found
    said, kinds_found = set(words_of(text)), {finding.kind for finding in found}
    for guess in answer.facts:
        words = words_of(guess.value)
        grounded = 0 < len(words) <= 8 and set(words) <= said  # a model may not invent a fact
        if grounded and guess.kind in _MODEL_LABELS.keys() - kinds_found:
            found.append(Finding(guess.kind, " ".join(guess.value.split())[:_MAX_VALUE], _MODEL_LABELS[guess.kind]))
    return found
