"""Share a project's memory between machines and teammates, through any git remote."""

from collections.abc import Callable
from typing import Any

from hookd import Context, Erasure, HookdError, Problem, hookimpl
from hookd_plugins.sync.record import has_record
from hookd_plugins.sync.settings import SyncSettings

_TIMEOUT = 600  # git has its own, much shorter, for each word with the remote


@hookimpl
def register_settings() -> dict[str, type]:
    return {"sync": SyncSettings}


@hookimpl
def register_commands(cli: Any) -> None:
    from hookd_plugins.sync.command import command

    cli.subgroup("memory").add_command(command)


@hookimpl
def register_queries() -> dict[str, Callable[..., Any]]:
    return {"sync.remote": _remote}


@hookimpl(timeout=_TIMEOUT)
def on_session_start(ctx: Context) -> None:
    _keep_up(ctx)


@hookimpl(timeout=_TIMEOUT)
def on_turn_end(ctx: Context) -> None:
    _keep_up(ctx)


@hookimpl(timeout=_TIMEOUT)
def on_tick(ctx: Context) -> None:
    _keep_up(ctx)


@hookimpl
def on_erase(erasure: Erasure, ctx: Context) -> None:
    # A whole project's clone goes with its store.
    for store in [] if erasure.project else [ctx.user, *map(ctx.for_project, ctx.projects())]:
        if has_record(store):
            from hookd_plugins.sync.syncing import erase_clone

            erase_clone(store)


@hookimpl
def report_problems(ctx: Context) -> list[Problem]:
    from hookd_plugins.sync.problems import problems_of

    return [problem for store in _stores(ctx) for problem in problems_of(store)]


def _remote(ctx: Context) -> str | None:
    """Where this store's memories go, or last went."""
    from hookd_plugins.sync.record import load_record
    from hookd_plugins.sync.target import find_target

    try:
        record = load_record(ctx)
        target = find_target(ctx, record)
    except HookdError:
        return "the sync remote"
    return target.url if target else record.last_url or None


def _keep_up(ctx: Context) -> None:
    if not ctx.replaying and ctx.settings.memory.enabled:
        for store in _stores(ctx):
            if store.settings.read("sync", SyncSettings).interval:
                from hookd_plugins.sync.background import sync_if_due

                sync_if_due(store)


def _stores(ctx: Context) -> list[Context]:
    return [ctx] if ctx.project.is_user else [ctx, ctx.user]
