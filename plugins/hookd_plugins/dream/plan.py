"""Decide what a dream changes. Nothing here writes."""

import math
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from msgspec.structs import replace

from hookd import Memory
from hookd_plugins.dream.overlap import unite

_HALF_LIFE = timedelta(days=180)
_STALE_CANDIDATE = timedelta(days=90)
_STALE_FACT = timedelta(days=365)
_LEAST_RELEVANCE, _LEAST_LASTING_RELEVANCE = 0.1, 0.5
_MOST_REWEIGHED = 1000  # files that one dream rewrites for their relevance alone, since each costs a write to disk
_RULE_TYPES = ("preference", "correction")


class Use(NamedTuple):
    times: int
    last: datetime


class PlannedChange(NamedTuple):
    memory: Memory  # as it was when the plan was made
    action: str  # merge or retire, which both archive it; or update
    reason: str
    into: str = ""
    fields: Mapping[str, Any] = {}


class Planner:
    """`memories` are those that may change. `busy_since` is when the project's last 30 days of work began.

    `revised` are the ids of those that a later memory may overrule: no dream may leave one without it.
    """

    def __init__(
        self,
        memories: Iterable[Memory],
        uses: Mapping[str, Use],
        now: datetime,
        busy_since: datetime | None,
        revised: Collection[str] = (),
    ) -> None:
        self._before = {memory.id: memory for memory in memories}
        self._after = dict(self._before)
        self._revised = revised
        self._uses = dict(uses)
        self._now = now
        self._busy_since = busy_since
        self._merged: dict[str, tuple[Memory, str]] = {}  # id -> the memory that took it in, and why

    def plan(self, pairs: Iterable[tuple[Memory, Memory]]) -> list[PlannedChange]:
        for pair in pairs:
            one, other = map(self._survivor, pair)
            if one.id != other.id:
                better, worse = sorted((one, other), key=_claim_to_stay, reverse=True)
                if not self._merge(better, worse):
                    self._merge(worse, better)
        hosts = {self._survivor(host).id for host, _ in self._merged.values()}
        changes = (self._change_of(memory, memory.id in hosts) for memory in self._before.values())
        return _without_least_urgent(sorted(filter(None, changes), key=lambda change: change.action))

    def _survivor(self, memory: Memory) -> Memory:
        while memory.id in self._merged:
            memory = self._merged[memory.id][0]
        return self._after.get(memory.id, memory)

    def _merge(self, kept: Memory, other: Memory) -> bool:
        if other.id not in self._before or "enforce" in other.extra or kept.branch not in ("", other.branch):
            return False
        if kept.scope != other.scope or other.id in self._revised or "revises" in other.extra:
            return False
        # A layer or a manual file may lose its entry tomorrow, so only a guess gives way to one.
        is_ours = kept.id in self._before
        if _trust(kept) < _trust(other) or (not is_ours and other.status != "candidate"):
            return False
        if (union := unite(kept.text, other.text)) is None:
            return False
        if union.text != kept.text:
            alike = (kept.status, kept.origin, kept.branch) == (other.status, other.origin, other.branch)
            if not is_ours or not alike or kept.origin == "hand" or "enforce" in kept.extra:
                return False
        if is_ours:
            self._after[kept.id] = _absorb(kept, other, union.text)
            if uses := [self._uses[id] for id in (kept.id, other.id) if id in self._uses]:
                self._uses[kept.id] = Use(sum(use.times for use in uses), max(use.last for use in uses))
        self._merged[other.id] = kept, union.reason
        return True

    def _change_of(self, memory: Memory, took_in_others: bool) -> PlannedChange | None:
        if memory.id in self._merged:
            into = self._survivor(memory).id
            return PlannedChange(memory, "merge", f"{self._merged[memory.id][1]} {into}", into)
        after = self._after[memory.id]
        use = self._uses.get(memory.id, Use(0, after.updated))
        last = max(use.last, after.updated)
        idle = max(self._now - last, timedelta())
        if not took_in_others and self._is_stale(memory, last):
            what = "never confirmed, and" if memory.status == "candidate" else "said once, and"
            return PlannedChange(memory, "retire", f"{what} not used for {idle.days} days")
        after = replace(after, relevance=_relevance(after, use.times, idle))
        names = ("text", "type", "tags", "count", "relevance")
        fields = {name: getattr(after, name) for name in names if getattr(after, name) != getattr(memory, name)}
        reasons = ["took in what overlapped"] if fields.keys() - {"relevance"} else []
        if "relevance" in fields:
            reasons.append(f"relevance {memory.relevance:g} -> {after.relevance:g}: last used {idle.days} days ago")
        return (
            PlannedChange(memory, "update", "; ".join(reasons), "", fields | {"updated": after.updated})
            if fields
            else None
        )

    def _is_stale(self, memory: Memory, last_used: datetime) -> bool:
        if _is_lasting(memory) or any(id in str(memory.extra.get("revises")) for id in self._revised):
            return False
        if memory.status == "candidate":
            return self._now - last_used > _STALE_CANDIDATE
        # While nobody works on a project, nothing in it gets the chance to be used.
        had_chances = self._busy_since is not None and last_used < self._busy_since
        return memory.type == "fact" and memory.count == 1 and had_chances and self._now - last_used > _STALE_FACT


def _without_least_urgent(changes: list[PlannedChange]) -> list[PlannedChange]:
    reweighed = [change for change in changes if change.fields.keys() == {"relevance", "updated"}]
    reweighed.sort(key=lambda change: -abs(change.fields["relevance"] - change.memory.relevance))
    postponed = {change.memory.id for change in reweighed[_MOST_REWEIGHED:]}
    return [change for change in changes if change.memory.id not in postponed]


def _trust(memory: Memory) -> tuple[bool, bool]:
    return memory.status == "active", memory.origin in ("user", "hand") or memory.status != "active"


def _claim_to_stay(memory: Memory) -> tuple[object, ...]:
    own = "enforce" in memory.extra, memory.origin == "hand", memory.origin == "user"
    return _trust(memory), own, memory.type in _RULE_TYPES, -memory.created.timestamp(), memory.id


def _absorb(kept: Memory, other: Memory, text: str) -> Memory:
    if _trust(other) < _trust(kept):  # an echo of the user's words adds nothing to them
        return kept
    return replace(
        kept,
        text=text,
        type=other.type if other.type in _RULE_TYPES and kept.type not in _RULE_TYPES else kept.type,
        tags=list(dict.fromkeys([*kept.tags, *other.tags])),
        count=kept.count + other.count,
        updated=max(kept.updated, other.updated),
    )


def _is_lasting(memory: Memory) -> bool:
    added_on_purpose = memory.origin == "user" and memory.status == "active" and not memory.event_id
    return memory.type in _RULE_TYPES or memory.origin == "hand" or added_on_purpose or "enforce" in memory.extra


def _relevance(memory: Memory, times_given: int, idle: timedelta) -> float:
    """Halves with each idle half-life, which repeats and use lengthen. Coarse, so that a file is seldom rewritten."""
    half_life = _HALF_LIFE * (1 + math.log2(max(memory.count, 1) + times_given))
    least = _LEAST_LASTING_RELEVANCE if _is_lasting(memory) else _LEAST_RELEVANCE
    return max(least, round(math.pow(0.5, idle / half_life), 1))
