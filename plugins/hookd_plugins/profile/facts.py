"""Personal facts, and how a new one changes those that are known."""

import hashlib
import re
from datetime import datetime

import msgspec

KINDS = ("name", "location", "job_title", "responsibility", "relationship", "preference", "date")
MAX_FACTS = 500
_ONE_AT_A_TIME = {"wife", "husband", "spouse", "partner", "girlfriend", "boyfriend", "manager", "boss", "married to"}
_MAKES_ANOTHER = {  # York is not New York said briefly, nor a manager an assistant manager
    "location": {"new", "north", "northern", "south", "east", "west"},
    "job_title": {"assistant", "associate", "deputy", "vice", "junior", "trainee", "apprentice", "student", "retired"},
    "relationship": {"ex", "step", "law"},
}
_LEAD_INS = {  # by label, else by kind
    "name": "name is",
    "called": "goes by",
    "family name": "family name is",
    "location": "lives in",
    "origin": "comes from",
    "place": "has ties to",
    "job_title": "works as",
    "trade": "for a living:",
    "field": "works in",
    "responsibility": "responsible for",
    "relationship": "has",
    "preference": "likes",
    "prefers": "prefers",
    "dislikes": "",
    "is": "describes self as",
}


class Finding(msgspec.Struct, frozen=True):
    """What one utterance says. `label` tells facts of one kind apart: "home" and "origin", or what a date is of."""

    kind: str
    value: str
    label: str = ""
    date: str = ""
    ended: bool = False  # "i no longer live in Boston"


class Fact(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: str
    value: str
    label: str = ""
    date: str = ""
    said: datetime
    source: str = ""  # a file, "voice", "prompt" or "hand"
    event_id: str = ""

    @property
    def text(self) -> str:
        """The fact as the agent and the user read it."""
        if self.kind == "date":
            return f"{self.label or 'date'}: {self.date.replace('--', 'every year on ') or self.value}"
        if self.label in ("married to", "engaged to"):
            return self.value
        if self.label.startswith("favourite"):
            return f"{self.label} is {self.value}"
        return f"{_LEAD_INS.get(self.label, _LEAD_INS[self.kind])} {self.value}".strip()

    def to_json(self) -> dict[str, str]:
        return {**msgspec.structs.asdict(self), "said": self.said.isoformat(), "text": self.text}


def words_of(value: str) -> list[str]:
    return re.findall(r"\w+[+#]*", value.casefold())


def fingerprint(fact: Fact | Finding, *more: str) -> str:
    """Stands for a fact without telling it."""
    return hashlib.sha256(repr((fact.kind, fact.date or words_of(fact.value), more)).encode()).hexdigest()[:16]


def new_fact(found: Finding, said: datetime, source: str, event_id: str = "") -> Fact:
    stated = {"kind": found.kind, "value": found.value, "label": found.label, "date": found.date}
    return Fact(id=fingerprint(found, found.label)[:8], **stated, said=said, source=source, event_id=event_id)


def covers(fact: Fact | Finding, other: Fact | Finding) -> bool:
    """Whether the first says all that the second does: "wife Anna" covers "wife"."""
    if fact.kind != other.kind or (fact.kind in ("location", "date") and fact.label != other.label):
        return False
    if fact.kind in ("date", "preference"):
        return fingerprint(fact) == fingerprint(other)
    own, others = set(words_of(fact.value)), set(words_of(other.value))
    return others <= own and not (own - others) & _MAKES_ANOTHER.get(fact.kind, set())


def _rivals(old: Fact, new: Fact) -> bool:
    """Whether both cannot hold at once."""
    if old.kind != new.kind:
        return False
    if new.kind == "job_title":  # two that are named in one breath are both held, and a field ends no title
        return (not new.event_id or old.event_id != new.event_id) and (new.label != "field" or old.label == "field")
    if new.kind == "preference":
        shorter, longer = sorted((words_of(old.value), words_of(new.value)), key=len)
        turned = (old.label == "dislikes") != (new.label == "dislikes") and longer[-len(shorter) :] == shorter
        return turned or sorted(shorter) == sorted(longer) or (old.label == new.label and "favourite" in new.label)
    single = new.kind in ("name", "date") or new.label == "home" or new.label in _ONE_AT_A_TIME
    return single and old.label == new.label


class Profile(msgspec.Struct):
    facts: list[Fact] = []
    forgotten: list[str] = []  # fingerprints of what is never learnt again
    outdated: dict[str, datetime] = {}  # ids of replaced facts, and until when saying them counts for nothing

    def learn(self, new: Fact) -> None:
        """The outcome does not depend on how often, or in which order, statements are delivered."""
        if fingerprint(new) in self.forgotten or (new.id in self.outdated and new.said <= self.outdated[new.id]):
            return
        if any(covers(known, new) for known in self.facts):
            return
        rivals = [known for known in self.facts if _rivals(known, new)]
        if later := [known.said for known in rivals if known.said > new.said and not covers(new, known)]:
            self.outdated[new.id] = max(later)
            return
        for known in [known for known in self.facts if known in rivals or covers(new, known)]:
            self._retire(known, new.said)
        self.facts.append(new)
        if len(self.facts) > MAX_FACTS:  # tastes are the only kind without a natural bound
            self._retire(min(self.facts, key=lambda fact: (fact.kind != "preference", fact.said)), new.said)

    def end(self, ended: Fact) -> None:
        for known in [known for known in self.facts if known.said <= ended.said]:
            # Leaving "Portland" is leaving "Portland, Oregon"; having been an engineer does not end being a staff one.
            if covers(ended, known) or (ended.kind == "location" and covers(known, ended)):
                self._retire(known, ended.said)

    def _retire(self, fact: Fact, when: datetime) -> None:
        self.facts.remove(fact)
        self.outdated[fact.id] = max(when, fact.said)
