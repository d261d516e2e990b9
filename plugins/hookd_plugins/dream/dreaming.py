"""Run a dream on one store, and keep the little that the next one needs to know."""

import contextlib
import hashlib
import time
from collections import Counter
from datetime import UTC, datetime

from hookd import Context, HookdError, Memory, printable
from hookd_plugins.dream.plan import PlannedChange, Planner, Use

_ATTEMPTS = 3
_BUSY_DAYS = 30
_GROWTH = 1.1  # a store that stays over maxMemories dreams again each time it has grown by this much


class _Overtaken(Exception):
    """The store changed after the plan was made."""


def own_memories(ctx: Context) -> list[Memory]:
    return [memory for memory in ctx.memory.list(include_global=False) if memory.kind == "file"]


def is_due(ctx: Context) -> bool:
    settings, memories = ctx.settings.memory, own_memories(ctx)
    if not memories:
        return False
    last = ctx.state.project.get("last")
    if last is None:  # the interval counts from the last change before this plugin first saw the store
        changes = ctx.memory.history(limit=1)
        began = changes[0].time.timestamp() if changes else time.time()
        last = ctx.state.project["last"] = {"time": began, "size": 0, "contents": ""}
    size, most = len(memories), settings.max_memories
    overflowed = size > most and (last["size"] <= most or size >= last["size"] * _GROWTH)
    interval = settings.dream_consolidation_interval
    return (overflowed or 0 < interval <= time.time() - last["time"]) and _digest(memories) != last["contents"]


def dream(ctx: Context, dry_run: bool = False, unasked: bool = False) -> list[PlannedChange]:
    """Consolidate in one commit. An `unasked` dream leaves alone what the user brought back from an earlier one."""
    for _ in range(_ATTEMPTS):
        with contextlib.suppress(_Overtaken):
            return _attempt(ctx, dry_run, unasked)
    raise HookdError("the memories kept changing during the dream, and were left as they are", "run it again")


def _attempt(ctx: Context, dry_run: bool, unasked: bool) -> list[PlannedChange]:
    state, now = ctx.state.project, datetime.now(UTC)
    everything, memories, uses = ctx.memory.list(), own_memories(ctx), _uses(ctx)
    if not memories:
        return []
    archived_before = set(state.get("archived", ()))
    days = sorted({*state.get("days", ()), now.date().isoformat()})[-_BUSY_DAYS:]
    busy_since = datetime.fromisoformat(days[0]).replace(tzinfo=UTC) if len(days) == _BUSY_DAYS else None
    changeable = [memory for memory in memories if not (unasked and memory.id in archived_before)]
    revised = {memory.id for memory in everything if ctx.memory.later_than(memory)}
    changes = Planner(changeable, uses, now, busy_since, revised).plan(ctx.memory.similar_pairs())
    if dry_run:
        return changes
    if changes:
        _apply(ctx, changes, everything)
        state["archived"] = sorted(archived_before | {c.memory.id for c in changes if c.action != "update"})
    state["days"] = days
    state["used"] = {memory.id: uses[memory.id].last.timestamp() for memory in memories if memory.id in uses}
    state["last"] = {"time": time.time(), "size": len(memories), "contents": _digest(own_memories(ctx))}
    return changes


def summary(changes: list[PlannedChange]) -> str:
    counts = Counter(change.action for change in changes)
    return ", ".join(f"{action} {counts[action]:,}" for action in ("merge", "retire", "update") if counts[action])


def report(changes: list[PlannedChange], dry_run: bool) -> str:
    if not changes:
        return "Nothing to consolidate."
    lines = [
        f"{change.action:<6} {change.memory.id}  {change.memory.title}\n       {change.reason}" for change in changes
    ]
    if dry_run:
        return printable("\n".join([*lines, f"A dream would {summary(changes)}. Nothing was changed."]))
    return printable("\n".join([*lines, f"Done: {summary(changes)}. To take it all back: hookd memory undo"]))


def _apply(ctx: Context, changes: list[PlannedChange], planned_from: list[Memory]) -> None:
    involved = {id for change in changes for id in (change.memory.id, change.into)}
    relied_on = [memory for memory in planned_from if memory.id in involved]
    reasons = "\n".join(f"{change.action} {change.memory.id} - {change.reason}" for change in changes)
    with ctx.memory.change(f"Dream: {summary(changes)}\n\n{reasons}") as store:
        # The plan was made without the lock, so that learning need not wait for it.
        current = {memory.id: memory for memory in ctx.memory.list()}
        if any(current.get(memory.id) != memory for memory in relied_on):
            raise _Overtaken
        for change in changes:
            if change.action == "update":
                store.update(change.memory.id, **change.fields)
            else:
                store.retire(change.memory.id, change.reason, change.into)


def _uses(ctx: Context) -> dict[str, Use]:
    """The event log forgets after two weeks, so the last use of each memory is also kept here."""
    uses = {id: Use(0, datetime.fromtimestamp(last, UTC)) for id, last in ctx.state.project.get("used", {}).items()}
    for project in ctx.projects() if ctx.project.is_user else [ctx.project]:
        for key, (times, last) in ctx.events.given_counts(project.key).items():
            if key.startswith("memory:"):
                known = uses.get(id := key.removeprefix("memory:"), Use(0, last))
                uses[id] = Use(known.times + times, max(known.last, last))
    return uses


def _digest(memories: list[Memory]) -> str:
    contents = "\0".join(f"{memory.id} {memory.status} {memory.count} {memory.text}" for memory in memories)
    return hashlib.sha256(contents.encode(errors="replace")).hexdigest()[:16]
