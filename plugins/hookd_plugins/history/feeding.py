"""Take turns in from the event log. One cursor for each project makes a first use and a live turn the same thing."""

import hashlib
import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from hookd import Context
from hookd_plugins.history.settings import settings_of
from hookd_plugins.history.store import TurnStore
from hookd_plugins.history.turns import EVENT_NAMES, Turn, advance

Progress = Callable[[Iterable[Any], str], Iterable[Any]]  # wraps a loop, to show how far it is

_PAGE = 500
_PRUNE_EVERY = 6 * 3_600


def unseen(steps: Iterable[Any], label: str) -> Iterable[Any]:
    return steps


def catch_up(ctx: Context, progress: Progress = unseen) -> None:
    """Take in what the log has gained, and the first time the archives too."""
    store = TurnStore(ctx)
    if ctx.project.is_user or ctx.is_excluded(ctx.project.root):
        return
    if not settings_of(ctx).enabled:
        if store:  # what is said meanwhile stays out when it is switched on again
            store.set_mark("cursor", log_head(ctx))
        return
    for _ in progress(iter(lambda: _take_page(ctx, store), False), "Reading the event log"):
        continue
    if not store.mark("archives read") and not ctx.state.get(forgotten_key(ctx)):
        from hookd_plugins.history.importing import import_archives

        import_archives(ctx, progress)
        if store:
            store.set_mark("archives read", 1)


def log_head(ctx: Context) -> int:
    return max((logged.seq for logged in ctx.events.read(limit=1, newest_first=True)), default=0)


def forgotten_key(ctx: Context) -> str:
    """Under it is where the log stood when the project was forgotten, which outlasts the store and names nothing."""
    return f"forgotten {hashlib.sha256(ctx.project.key.encode()).hexdigest()[:16]}"


def _take_page(ctx: Context, store: TurnStore) -> bool:
    """True if there may be more."""
    with store.writing():
        cursor = store.mark("cursor") or ctx.state.get(forgotten_key(ctx), 0)
        head = log_head(ctx)
        page = ctx.events.read(None, ctx.project.key, EVENT_NAMES, after=cursor, before=head + 1, limit=_PAGE)
        if not page and (not store or head == cursor):
            return False
        is_excluded, oldest = cache(ctx.is_excluded), settings_of(ctx).oldest
        latest: dict[str, Turn | None] = {}
        changed: dict[str, Turn] = {}
        for event in (logged.event for logged in page if not is_excluded(logged.event.cwd)):
            before = latest.get(event.session_id) or store.latest(event.session_id)
            turn = latest[event.session_id] = advance(ctx, before, event)
            if turn and turn.started >= oldest:
                turn.imported = False
                changed[turn.id] = turn
        if not store:
            ctx.project.register()
        with store.database.transaction():
            store.save(changed.values())
            store.set_mark("cursor", page[-1].seq if len(page) == _PAGE else head)
        return len(page) == _PAGE


def prune(ctx: Context, everywhere: bool) -> None:
    """Delete what is past `history.retentionDays`: in this project, and now and then in those that are not in use."""
    everywhere = everywhere or time.time() - ctx.state.get("pruned", 0) > _PRUNE_EVERY
    for project in map(ctx.for_project, ctx.projects()) if everywhere else [ctx]:
        store, oldest = TurnStore(project), settings_of(project).oldest
        # It rewrites the file, so it is not done for each turn that comes of age.
        overdue = oldest - min(_PRUNE_EVERY, (time.time() - oldest) / 100)
        if store.select("started < ? LIMIT 1", (overdue,)):
            with store.writing():
                if store and store.delete_before(oldest):
                    store.wipe_deleted()
    if everywhere:
        ctx.state["pruned"] = time.time()
