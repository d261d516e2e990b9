"""Tell from its wording that a statement takes an earlier one back: "we moved over to vitest"."""

import re
from functools import lru_cache
from typing import NamedTuple

from hookd.text import cues
from hookd.text.phrases import Run, Term, clauses, is_among, read_terms, runs_of, share, stems_in
from hookd.text.rivals import NAMED, kinds_of
from hookd.text.scope import read_scope

_LONGEST = 300  # characters. A longer memory holds several rules, which one remark does not end
_DENIAL = re.compile(r"\b(?:not|never|no|avoid|dont|without|instead of|rather than)\b|n't\b", re.IGNORECASE)
_ASK_FIRST = re.compile(r"\b(?:ask|asking|confirm|permiss(?:ion)?|approv(?:al)?|check with|tell you|say so)\b", re.I)
_UNASKED = re.compile(
    r"\b(?:without (?:my )?(?:asking|checking|confirm\w+|approval|permission)|on your own|yourself)\b", re.I
)
_PRONOUN = re.compile(r"\b(?:it|them|that|those)\b", re.IGNORECASE)
_PREDICATE = re.compile(r" (?:is|are|was|were|has|have) ", re.IGNORECASE)
_PURPOSE = re.compile(r" (?:so (?:that )?(?:we|you|it|i) (?:don'?t|won'?t|can|never)|to make sure)\b[^,.;?]*", re.I)
_LANGUAGE = re.compile(r"\b[Ii]n [A-Z][\w+#]*(?: files| code)?$")  # where a rule holds is not what it chooses
_DEMAND = re.compile(r"\b(?:always|never|must|should)\b|^(?:please )?(?:use|prefer|keep|make|do|don'?t)\b", re.I)
_MOVED_THING = re.compile(r"\b(?:moved|migrated|switched) (?!away |over )([^,;]+?) (?:away from|from|off) ", re.I)
_PLACE = re.compile(r" (?=(?:in|on|for|inside|under|when|with|before|after) )", re.IGNORECASE)


class ChangeOfMind(NamedTuple):
    moved: bool  # it says that one thing has given way to another
    lasting: bool  # it says "from now on", or the like
    gone: tuple[str, ...]  # the phrases that it rejects
    rest: tuple[str, ...]  # its clauses without those

    @property
    def is_plain(self) -> bool:
        """More than a "now" shows it."""
        return self.moved or self.lasting or bool(self.gone)


class Rule(NamedTuple):
    affirmed: tuple[Term, ...]
    denied: frozenset[str]
    is_ban: bool
    asks_first: bool
    unused: str  # the first term after "never use"

    @property
    def stems(self) -> frozenset[str]:
        return frozenset(term.stem for term in self.affirmed)

    @property
    def chosen(self) -> frozenset[str]:
        return frozenset(term.stem for term in self.affirmed if term.lead == "at" and term.shape != "word")


@lru_cache(maxsize=256)
def read_change(text: str) -> ChangeOfMind | None:
    """None unless the text states, as settled, that something is otherwise than it was."""
    text, announced = cues.PREAMBLE.pattern.subn("", _PURPOSE.sub("", text).replace("’", "'"))
    text = text.lstrip(",;:.!-–— ")
    parts = clauses(text)
    if len(text) > _LONGEST or cues.UNSETTLED.pattern.search(text):
        return None
    moved = bool(announced) or any(cues.MOVE.pattern.search(part) for part in parts)
    lasting = bool(cues.LASTING.pattern.search(text))
    rejects = any(cue.pattern.search(part) for cue in cues.REJECTIONS for part in parts)
    now = any(cues.NOW.pattern.search(part) and not cues.ORDER.pattern.search(part) for part in parts)
    if not (moved or lasting or rejects or now):
        return None
    lasting = lasting or (now and bool(cues.CHOICE.pattern.search(text)))
    gone, rest = [], []
    for part in (cues.LASTING.pattern.sub("", part).strip() for part in parts):
        for cue in (*cues.REJECTIONS, *cues.CONTRASTS):
            if found := cue.pattern.search(part):
                is_pronoun = _PRONOUN.search(found["gone"]) and not read_terms(found["gone"])
                gone.append(_PREDICATE.split(parts[0])[0] if is_pronoun else found["gone"])
                part = f"{part[: found.start()]} {part[found.end('gone') if found.start('gone') else found.end() :]}"
                break
        rest.append(part)
    if not (moved or lasting or rejects) and not any(map(read_terms, rest)):
        return None  # "don't commit now"
    return ChangeOfMind(moved, lasting, tuple(gone), tuple(rest))


def overturns(old: str, new: str) -> bool:
    """True only if the wording leaves little doubt."""
    change = read_change(new)
    if change is None or not could_end(old, new):
        return False
    rule = read_rule(old)
    if rule.is_ban or rule.asks_first:
        if any(_allows(rule, clause, change) for clause in change.rest):
            return True
        if rule.is_ban:
            return False
    said = {term.stem for clause in change.rest for term in read_terms(clause)}
    return any(_rejects(rule, phrase, said) for phrase in change.gone) or any(
        _replaces(rule, read_terms(clause), said, change) for clause in change.rest if not _DENIAL.search(clause)
    )


def could_end(old: str, new: str) -> bool:
    """The old is one rule, and the new is neither an addition nor about another place or thing."""
    if len(old) > _LONGEST or "\n" in old or cues.ADDITION.pattern.search(new):
        return False
    is_about_another = " for " in old and _moves_something_else(read_rule(old), new)
    return _reaches(read_scope(new), read_scope(old)) and not is_about_another


def reports_breach(old: str, new: str) -> bool:
    """A bug report, as "the spinner no longer shows" is, leaves "always show a spinner" standing."""
    return bool(_DEMAND.search(old) and cues.SYMPTOM.pattern.search(new[:_LONGEST].replace("’", "'")))


def _moves_something_else(rule: Rule, new: str) -> bool:
    """To move the sessions off Redis leaves Redis for caching."""
    found = _MOVED_THING.search(new)
    moved = stems_in(found[1]) if found else set()
    return bool(moved) and not share(moved, rule.stems | _purposes(rule))


def _purposes(rule: Rule) -> set[str]:
    return {word for kind in kinds_of(rule.stems) for word in kind.purpose}


def _reaches(new: tuple[str, ...], old: tuple[str, ...]) -> bool:
    """A rule for a folder is an exception, which a general change leaves alone."""
    return new == old or (not new and all(place.startswith("*.") for place in old))


@lru_cache(maxsize=256)
def read_rule(text: str) -> Rule:
    affirmed: list[Term] = []
    change = read_change(text)  # "we replaced black with ruff" does not choose black
    is_news = change and any(cue.pattern.search(part) for cue in cues.REJECTIONS for part in clauses(text))
    denied = {term.stem for phrase in change.gone for term in read_terms(phrase)} if change and is_news else set()
    for clause in change.rest if change and is_news else clauses(text):
        clause = _LANGUAGE.sub("", clause) if read_scope(text) else clause
        denial = _DENIAL.search(clause)
        cut = denial.start() if denial else len(clause)
        affirmed += read_terms(re.sub(r"(?i)\b(?:do|does|did|ca|wo)$", "", clause[:cut]))
        denied |= {term.stem for term in read_terms(re.split(r"(?i) (?:without|unless|until) ", clause[cut:])[0])}
    banned = read_terms(text) if denied and not affirmed else []
    unused = banned[0].stem if banned and banned[0].lead == "at" and re.search(r"(?i)\buse\b", text) else ""
    is_ban = bool(denied) and not affirmed
    return Rule(tuple(affirmed), frozenset(denied), is_ban, bool(_ASK_FIRST.search(text)), unused)


def _rejects(rule: Rule, phrase: str, said: set[str]) -> bool:
    """What is gone is what the rule chose, or most of what it asked for: "stop using moment"."""
    head, *places = (stems_in(part) for part in _PLACE.split(phrase))
    if not head and places and phrase.lower().split()[0] in ("bother", "go", "work", "rely"):
        head = places.pop(0)
    terms = read_terms(_PLACE.split(phrase)[0])
    if any(run.before for run in runs_of(terms, rule.stems)):
        return False  # "no more snapshot tests" is about one kind of test
    purposes = _purposes(rule)
    if any(place and not share(place, rule.stems | purposes) for place in places):
        return False  # it is gone only somewhere
    if (
        share(head, rule.stems) < 0.5
        or share(head & NAMED, said)
        or (head & NAMED and not head <= rule.stems | purposes)
    ):
        return False
    named = head.union(*places)
    return bool(share(rule.chosen, head)) or (share(rule.stems, named | said) >= 0.5 and not rule.chosen - said - named)


def _allows(rule: Rule, clause: str, change: ChangeOfMind) -> bool:
    """It permits or asks for just what the rule forbade: "default exports are fine now"."""
    permits, unasked = cues.PERMISSION.pattern.search(clause), _UNASKED.search(clause)
    if permits and rule.asks_first and not (unasked or change.lasting):
        return False  # "you can commit now" is the permission that the rule waits for
    clause = _UNASKED.sub("", cues.PERMISSION.pattern.sub("", clause))
    if _DENIAL.search(clause) or not (permits or unasked or (rule.is_ban and (change.moved or change.lasting))):
        return False
    forbidden = {term for term in rule.denied or rule.stems if not _ASK_FIRST.match(term)}
    terms = read_terms(clause)
    stems = {term.stem for term in terms}
    if share(forbidden, stems) < 1 and not (
        permits and rule.unused and is_among(rule.unused, stems) and change.lasting
    ):
        return False
    further = [term for term in terms if not is_among(term.stem, forbidden)]
    if permits or unasked:
        return not further
    return len(further) <= 2 and terms[0] not in further and not (further and further[0].lead == "+")


def _replaces(rule: Rule, terms: list[Term], said: set[str], change: ChangeOfMind) -> bool:
    """It gives the rule's subject another value, and says nothing else: "CI is on GitHub Actions now"."""
    stems, dropped = {term.stem for term in terms}, runs_of(rule.affirmed, said)
    chosen = {stem for run in dropped if run.lead or run.terms[0] == rule.affirmed[0] for stem in run.stems}
    for kind in kinds_of(chosen):
        is_other = (kind.members & stems) - rule.stems and not kind.members & rule.stems & said
        if is_other and all(kind.members & run.stems for run in runs_of(terms, rule.stems | kind.purpose)):
            return True
    added = runs_of(terms, rule.stems)
    if len(added) != 1 or len(added[0].terms) == len(terms):
        return False
    unsaid = sum(len(run.terms) for run in dropped)
    # In "worker 1 is on port 80" the first number names the subject.
    subject = rule.affirmed[1:2] if len(rule.affirmed) > 2 and not rule.affirmed[0].lead else ()
    values = (run for run in dropped if run.shape != "number" or run.lead != "+" or run.terms[0] not in subject)
    return any(
        _are_alternatives(was, added[0], change) and unsaid - len(was.terms) <= change.is_plain for was in values
    )


def _are_alternatives(was: Run, now: Run, change: ChangeOfMind) -> bool:
    if "number" in (was.shape, now.shape):
        return was.shape == now.shape
    if not was.lead or not now.lead or (kinds_of(was.stems) and kinds_of(now.stems)):
        return False
    is_placed, is_in_same_place = "+" not in (was.lead, now.lead), was.lead == now.lead
    if was.shape == now.shape != "word":
        return is_placed or is_in_same_place
    if change.moved:
        return is_placed and (was.shape == "word" or (was.shape == "path") == (now.shape == "path"))
    is_alike = was.shape == now.shape or (was.before and was.before == now.before)
    return bool(change.lasting and is_alike and is_in_same_place and was.lead in ("at", "from"))
