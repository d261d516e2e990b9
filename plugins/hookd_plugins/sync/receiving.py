"""Writing a merge into the store, with every memory saying whose words it now holds."""

from collections import Counter
from typing import Any

from msgspec.structs import replace

from hookd import Memory, MemoryChange
from hookd_plugins.sync.merging import WORDING, Merge
from hookd_plugins.sync.record import digest
from hookd_plugins.sync.shared import CONFLICT_KEY, ENFORCE_KEY, SHARE_KEY, facets_of
from hookd_plugins.sync.target import Target

TEAMMATE = "teammate"


class Receiver:
    def __init__(self, change: MemoryChange, merge: Merge, target: Target) -> None:
        self._change, self._merge, self._target = change, merge, target
        self.counts: Counter[str] = Counter()
        self.origins = {id: memory.origin for id, memory in merge.held.items()}

    def receive(self) -> None:
        merge, change = self._merge, self._change
        change.unbury(*merge.forgetting.lifted)
        change.bury(*sorted(merge.forgetting.forgotten, key=lambda stone: (stone.time, stone.id)))
        for id in sorted(merge.forgetting.by_them):
            self._keep_if_enforced(change.remove(id))
            self.counts["forgotten"] += 1
        for id, held_id in merge.stands_for.items():
            self._carry_over(merge.held[held_id], merge.merged[id])
        vacated = set(merge.stands_for.values())
        for id, memory in merge.merged.items():
            if id in merge.stands_for:
                continue
            if id not in merge.ours or id in vacated:
                self._put(replace(memory, origin=self._origin_of(memory)))
                self.counts["changed" if id in merge.held else "added"] += memory.status != "archived"
            elif facets_of(memory) != facets_of(merge.ours[id]):
                self._revise(merge.held[id], memory)
                self.counts["changed"] += 1

    def _carry_over(self, held: Memory, memory: Memory) -> None:
        """The user's own words under a new id. All that never left the machine goes with them."""
        self._change.remove(held.id)
        extra = {key: value for key, value in held.extra.items() if key != CONFLICT_KEY} | memory.extra
        fields = {name: getattr(memory, name) for name in ("id", *WORDING, "tags", "status")}
        self._put(replace(held, **fields, extra=extra))

    def _revise(self, held: Memory, memory: Memory) -> None:
        change, id = self._change, held.id
        is_archived = memory.status == "archived"
        is_reworded = any(getattr(memory, name) != getattr(self._merge.ours[id], name) for name in WORDING)
        is_another_word = is_reworded or (not is_archived and memory.status != self._merge.ours[id].status)
        fields: dict[str, Any] = {name: getattr(memory, name) for name in (*WORDING, "tags", "updated")}
        fields["extra"] = {CONFLICT_KEY: memory.extra.get(CONFLICT_KEY)}
        if self._target.is_own:
            fields["extra"][ENFORCE_KEY] = memory.extra.get(ENFORCE_KEY)
        elif (is_another_word or is_archived) and self._keep_if_enforced(held):
            fields["extra"][ENFORCE_KEY] = None
        if is_another_word:
            fields["origin"] = self.origins[id] = self._origin_of(memory)
        if held.kind == "layer" and is_reworded:  # a layer has no way to say who wrote an entry
            self._put(replace(memory, origin=self.origins[id]))
            return
        if is_another_word and not is_archived:  # new tags alone do not bring back what was archived only here
            fields["status"] = memory.status
            if held.status == "archived":
                change.unarchive(id)
        if held.kind == "file":
            change.update(id, **fields)
        if is_archived:
            change.retire(id, memory.extra.get("reason", ""), memory.extra.get("replaced_by", ""))

    def _keep_if_enforced(self, held: Memory) -> bool:
        """Only the user lifts a rule that blocks tool calls. It lives on as a copy that stays home."""
        is_guard = ENFORCE_KEY in held.extra and held.status == "active" and held.origin in ("user", "hand")
        if is_guard := is_guard and not self._target.is_own:
            self._put(replace(held, id=digest([held.id, held.text, SHARE_KEY]), extra=held.extra | {SHARE_KEY: False}))
        return is_guard

    def _origin_of(self, memory: Memory) -> str:
        return memory.origin if self._target.is_own else TEAMMATE

    def _put(self, memory: Memory) -> None:
        self.origins[memory.id] = self._change.put(memory).origin
