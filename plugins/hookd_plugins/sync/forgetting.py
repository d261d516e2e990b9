"""Merging what two sides have forgotten and restored. Forgetting wins over all but a later restoring."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hookd import Memories, Memory, Tombstone
from hookd_plugins.sync.branch import Branch, forgetting_of
from hookd_plugins.sync.record import MergeBase
from hookd_plugins.sync.shared import CONFLICT_KEY


class Forgetting(NamedTuple):
    forgotten: set[Tombstone]  # the branch's two lists, as they are to be
    restored: set[str]
    by_us: set[str]  # ids of the branch's memories that go
    by_them: set[str]  # ids of this store's
    lifted: list[Tombstone]  # this store's tombstones that no longer hold


def merge_forgetting(
    ours: Mapping[str, Memory], stones: list[Tombstone], branch: Branch, base: MergeBase
) -> Forgetting:
    """`ours` are the store's memories that may be shared, and `stones` all its tombstones."""
    our_texts, their_texts = _ids_by_text(ours.values()), _ids_by_text(branch.memories.values())
    held = set(stones)
    restored = branch.restored | {
        forgetting_of(stone)
        for stone in branch.forgotten - held
        if forgetting_of(stone) in base.forgettings and (stone.id in ours or stone.fingerprint in our_texts)
    }
    forgotten = {stone for stone in branch.forgotten if forgetting_of(stone) not in restored}
    published = restored | set(map(forgetting_of, forgotten))

    # Stores that began apart know one text by two ids, so the text counts too, unless its forgetter kept a copy.
    for stone in list(forgotten):
        if forgetting_of(stone) not in base.forgettings and stone.fingerprint not in their_texts:
            unshared = (id for id in our_texts.get(stone.fingerprint, ()) if id not in branch.memories)
            forgotten |= {Tombstone(stone.fingerprint, id, stone.time) for id in unshared}

    # A conflict that this store has not seen made a second memory of the one that it forgot.
    unseen = (memory for id, memory in branch.memories.items() if id not in base.memories)
    copies = {memory.extra.get(CONFLICT_KEY): [memory.id] for memory in unseen}

    # A hash of a short text can be guessed. So only what the branch holds gets a tombstone, with that text's hash.
    for stone in stones:
        if forgetting_of(stone) not in published:
            same_text = [] if stone.fingerprint in our_texts else their_texts.get(stone.fingerprint, [])
            for id in (stone.id, *same_text, *copies.get(stone.id, [])):
                if id in branch.memories and id not in ours:
                    forgotten.add(Tombstone(Memories.fingerprint(branch.memories[id].text), id, stone.time))

    gone = {stone.id for stone in forgotten}
    lifted = [stone for stone in stones if forgetting_of(stone) in restored]
    return Forgetting(forgotten, restored, gone & branch.memories.keys(), gone & ours.keys(), lifted)


def _ids_by_text(memories: Iterable[Memory]) -> dict[str, list[str]]:
    ids: dict[str, list[str]] = {}
    for memory in memories:
        ids.setdefault(Memories.fingerprint(memory.text), []).append(memory.id)
    return ids
