"""Syncing unasked. A failure waits for the next interval, and is never retried at once or parked."""

import time
from collections.abc import Mapping
from pathlib import Path

from hookd import Context, HookdError
from hookd_plugins.sync.clone import Access
from hookd_plugins.sync.record import load_record
from hookd_plugins.sync.settings import SyncSettings
from hookd_plugins.sync.syncing import changing_record, summary, sync
from hookd_plugins.sync.target import find_target

REMOTE_SECONDS = 20.0

# A tick has no session, so it borrows the SSH agent and proxy of the last session that used this store.
_environments: dict[Path, Mapping[str, str]] = {}


def sync_if_due(ctx: Context) -> None:
    if env := ctx.known_env or _environments.get(ctx.project.store):
        _environments[ctx.project.store] = env
        try:
            _sync(ctx, Access(env, REMOTE_SECONDS, may_ask=False))
        except HookdError as error:
            ctx.explain(f"sync failed: {error.problem.cause}")
            ctx.notify("hookd could not sync memories, and will keep trying; see `hookd doctor`.", key=_key(ctx, error))


def _sync(ctx: Context, access: Access) -> None:
    record = load_record(ctx)
    # A clock that was set back must not put the next sync off.
    if 0 <= time.time() - record.attempted < ctx.settings.read("sync", SyncSettings).interval:
        return
    if not find_target(ctx, record):
        return
    with changing_record(ctx) as record:
        if not (target := find_target(ctx, record)):  # disconnected while this waited for the lock
            return
        outcome = sync(ctx, record, target, access)
    ctx.explain(f"synced: received {summary(outcome.received) or 'nothing'}; sent {summary(outcome.sent) or 'nothing'}")
    if received := summary({name: count for name, count in outcome.received.items() if name != "files"}):
        ctx.notify(f"hookd synced memories: {received}; see `hookd memory log`.")
    if outcome.conflicts:
        ctx.notify("A memory was edited in two places, and both wordings were kept; see `hookd memory sync`.")


def _key(ctx: Context, error: HookdError) -> str:
    """Once a week for each remote: a laptop is offline often, and git's words for that vary."""
    return f"{ctx.project.key} {error.problem.where} {time.strftime('%G-%V')}"
