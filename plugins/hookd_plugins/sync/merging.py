"""A three-way merge of a store's memories with the branch's. Nothing here reads or writes.

- The same text, learnt apart, becomes one memory under the id that was shared first.
- Two wordings of a layer's entry are both kept, untagged: an entry's id changes with its text.
- Forgetting takes both versions of a conflict that the forgetter had not received, and the same text in a store that
  joins later. An edit that loses to it stays in its author's history.
- An edit beats archiving. Archiving is shared only if what replaces the memory is. Of two opposite merges, one stays.
- Deleting the file of one's own memory archives it for everyone. A teammate's comes back, as does what is deleted on
  the remote. A file that does not parse leaves the last shared version in place.
"""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from hookd import Memories, Memory, Tombstone
from hookd_plugins.sync.branch import Branch
from hookd_plugins.sync.forgetting import merge_forgetting
from hookd_plugins.sync.record import MergeBase, digest
from hookd_plugins.sync.shared import (
    CONFLICT_KEY,
    CONFLICT_TAG,
    WITHDRAWN,
    facets_of,
    hashed_facets,
    may_leave,
    stripped,
    unarchived,
    with_facets,
    with_standing,
)
from hookd_plugins.sync.target import Target

WORDING = ("text", "title", "type", "branch")


class Merge:
    """`merged` is what both sides are to hold; `ours` is what this side offered, in the same stripped form."""

    def __init__(
        self,
        held: list[Memory],
        stones: list[Tombstone],
        is_whole: bool,
        branch: Branch,
        base: MergeBase,
        target: Target,
    ) -> None:
        """Unless the store `is_whole`, a memory that is missing may be in a file that does not parse."""
        self.held = {memory.id: memory for memory in held}
        self.merged: dict[str, Memory] = {}
        self.ours: dict[str, Memory] = {}
        self.stands_for: dict[str, str] = {}  # a new id, and that of the held memory whose words it carries
        self.conflicts: list[tuple[str, str]] = []
        self._base = base
        self._shareable = {id: memory for id, memory in self.held.items() if may_leave(memory, target)}
        self.forgetting = merge_forgetting(self._shareable, stones, branch, base)

        # What stays home is neither sent nor overwritten, whichever id the other side uses.
        home = self.held.keys() - self._shareable.keys()
        left_out = home | self.forgetting.by_us | self.forgetting.by_them
        self._theirs = {id: memory for id, memory in branch.memories.items() if id not in left_out}
        for id, memory in self._shareable.items():
            if id not in left_out and not branch.is_blocked(id) and (offer := self._offer(stripped(memory, target))):
                self.ours[id] = offer
        self._join_twins()
        for id in self.ours | self._theirs:
            if id in self.ours or is_whole or id not in base.memories:
                self._merge(id)
        self._revive_orphans()
        self._clear_settled_flags()

    def _offer(self, memory: Memory) -> Memory | None:
        theirs, known = self._theirs.get(memory.id), self._base.memories.get(memory.id)
        if theirs and self.held[memory.id].kind == "layer":  # its labels come from the heading that it stands under
            memory = with_standing(replace(theirs, text=memory.text), memory.status, {})
        if memory.status != "archived":
            return memory
        if not theirs:
            return None
        was_archived = theirs.status == "archived" or (known and known.facets["status"] == digest("archived"))
        return memory if was_archived or self._is_retired_for_all(memory) else unarchived(memory)

    def _is_retired_for_all(self, memory: Memory) -> bool:
        """Going stale here, or giving way to something that stays home, is no reason for others to lose it."""
        last = self.held.get(_successors(memory, self.held)[-1])
        if last is None or last.extra.get("reason") == WITHDRAWN:
            return True
        return last.status != "archived" and last.id in self._shareable

    def _join_twins(self) -> None:
        """Two sides that learnt the same text apart get one memory, under the id that was shared first."""
        new = (memory for id, memory in self._theirs.items() if id not in self.ours and id not in self._base.memories)
        twins = {_gist(memory): memory for memory in new}
        for id, memory in list(self.ours.items()):
            is_new = id not in self._theirs and self.held[id].kind == "file"
            if is_new and (twin := twins.pop(_gist(memory), None)):
                self.stands_for[twin.id] = id
                wording = {name: getattr(twin, name) for name in WORDING}
                self.ours[twin.id] = replace(self.ours.pop(id), id=twin.id, **wording)

    def _merge(self, id: str) -> None:
        ours, theirs, known = self.ours.get(id), self._theirs.get(id), self._base.memories.get(id)
        if ours and theirs:
            self._merge_facets(ours, theirs, known.facets if known else {})
        elif ours:
            self.merged[id] = ours
        elif theirs:
            # The user's own memory was deleted by hand or undone. Anyone else's that is missing just comes back.
            if known and known.is_mine and theirs.status != "archived" and hashed_facets(theirs) == known.facets:
                theirs = with_standing(theirs, "archived", {"reason": WITHDRAWN, "retired_as": theirs.status})
            self.merged[id] = theirs

    def _merge_facets(self, ours: Memory, theirs: Memory, base: Mapping[str, str]) -> None:
        mine, others = facets_of(ours), facets_of(theirs)
        differing = [name for name in mine if mine[name] != others[name]]
        by_us = {name for name in differing if digest(mine[name]) != base.get(name)}
        by_them = {name for name in differing if digest(others[name]) != base.get(name)}
        if by_us & by_them & {*WORDING}:
            self._keep_both(ours, theirs)
            return
        facets: dict[str, Any] = others | {
            name: mine[name] for name in by_us if name not in by_them or not others[name]
        }
        if "tags" in by_us & by_them:
            facets["tags"] = list(dict.fromkeys([*theirs.tags, *ours.tags]))
        merged = with_facets(replace(theirs, updated=max(ours.updated, theirs.updated)), facets)
        standing = ours if facets["status"] != theirs.status else theirs
        if "status" in differing and "text" in (by_them if standing is ours else by_us):
            # One side archived words that the other has changed since.
            standing = theirs if ours.status == "archived" else ours if theirs.status == "archived" else standing
        origin = ours.origin if by_us - by_them else theirs.origin
        self.merged[ours.id] = with_standing(replace(merged, origin=origin), standing.status, standing.extra)

    def _keep_both(self, ours: Memory, theirs: Memory) -> None:
        copy = replace(ours, id=digest([ours.id, facets_of(ours)]))
        self.stands_for[copy.id] = ours.id
        self.merged[copy.id], self.merged[theirs.id] = _flagged(copy, theirs), _flagged(theirs, copy)
        if "archived" not in (ours.status, theirs.status):
            self.conflicts.append((theirs.id, copy.id))

    def _revive_orphans(self) -> None:
        """Two dreams may each merge a pair the other way round, or one side forgets what the other merged into."""
        for other_side, forgotten_there in (self._theirs, self.forgetting.by_them), (self.ours, self.forgetting.by_us):
            for id, memory in self.merged.items():
                if memory.status == "archived" and id in other_side and other_side[id].status != "archived":
                    chain = _successors(memory, ChainMap(self.merged, self.held))[1:]
                    if id in chain or forgotten_there.intersection(chain):
                        self.merged[id] = unarchived(memory)

    def _clear_settled_flags(self) -> None:
        for id, memory in self.merged.items():
            if other_id := memory.extra.get(CONFLICT_KEY):
                other = self.merged.get(other_id)
                if not other or "archived" in (memory.status, other.status) or CONFLICT_TAG not in memory.tags:
                    tags = [tag for tag in memory.tags if tag != CONFLICT_TAG]
                    self.merged[id] = with_facets(memory, {"tags": tags, CONFLICT_KEY: None})


def _gist(memory: Memory) -> tuple[str, ...]:
    return Memories.fingerprint(memory.text), memory.type, memory.status, memory.branch


def _flagged(memory: Memory, other: Memory) -> Memory:
    return with_facets(memory, {"tags": list(dict.fromkeys([*memory.tags, CONFLICT_TAG])), CONFLICT_KEY: other.id})


def _successors(memory: Memory, known: Mapping[str, Memory]) -> list[str]:
    """Its id, then that of what replaced it, and so on, up to one that is in force, unknown or met before."""
    chain = [memory.id]
    at: Memory | None = memory
    while at and at.status == "archived" and at.extra.get("replaced_by") and chain[-1] not in chain[:-1]:
        chain.append(str(at.extra["replaced_by"]))
        at = known.get(chain[-1])
    return chain
