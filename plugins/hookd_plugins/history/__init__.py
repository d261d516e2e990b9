"""Keep each turn of every agent, for search, and bring one up when a question or an error was met before."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from hookd import ContextItem, Priority, Problem, Reply, hookimpl
from hookd_plugins.history.settings import HistorySettings, settings_of

if TYPE_CHECKING:
    from pathlib import Path

    from hookd import Context, Erasure, Event, PostToolUse, PromptSubmit, ToolFailure

_CHAT_COMMAND = re.compile(r"\s*+(?:/|/?hookd[ \t]++)history(?:[ \t]([^\n]*+))?\s*", re.IGNORECASE)
_HOW_TO_SEARCH = ContextItem(
    'To find what any agent did or found out in earlier sessions here, run: hookd history search "words"',
    "history",
    Priority.HINT,
)
_NEWS = (
    "hookd now keeps a searchable history of your turns, for {days:g} days: prompts, closing words, files, commands "
    "and errors. Try `hookd history search`; to switch it off, set history.enabled to false."
)
_TURN_SECONDS, _TICK_SECONDS = 1.0, 10.0  # spent on vectors, which an import leaves many turns waiting for

_introduced: set[Path] = set()  # homes; it saves a query at each session's first prompt


@hookimpl
def register_settings() -> dict[str, type]:
    return {"history": HistorySettings}


@hookimpl
def register_commands(cli: Any) -> None:
    from hookd_plugins.history.commands import COMMANDS

    for command in COMMANDS:
        cli.subgroup("history", "Search what any agent did or found out.").add_command(command)


@hookimpl
def register_queries() -> dict[str, Any]:
    from hookd_plugins.history.queries import QUERIES

    return QUERIES


@hookimpl
def reply_session_start(event: Event, ctx: Context) -> Reply | None:
    if not _is_on(ctx):
        return None
    _tell_once(ctx)
    return _reply([_HOW_TO_SEARCH]) if ctx.host.can(event.name, "context") else None


@hookimpl
def reply_prompt_submit(event: PromptSubmit, ctx: Context) -> Reply | None:
    if ctx.recording and event.from_user and (command := _CHAT_COMMAND.fullmatch(event.prompt)):
        from hookd_plugins.history.chat import answer

        if text := answer(ctx, (command[1] or "").split()):
            return Reply(decision="deny", reason=text)
    if not _is_on(ctx) or not event.from_user:
        return None
    if not ctx.session.prompts:
        _tell_once(ctx)
    if not ctx.host.can(event.name, "context"):
        return None
    from hookd_plugins.history.moments import at_prompt

    return _reply([*([_HOW_TO_SEARCH] if ctx.session.fresh else []), *at_prompt(ctx, event.own_words)])


@hookimpl
def reply_tool_failure(event: ToolFailure, ctx: Context) -> Reply | None:
    return _after_call(event, ctx)


@hookimpl
def reply_post_tool_use(event: PostToolUse, ctx: Context) -> Reply | None:
    """`pytest | tail` succeeds, whatever pytest did."""
    command = event.tool_input.get("command")
    may_hide_failure = isinstance(command, str) and ("|" in command or ";" in command)
    return _after_call(event, ctx) if may_hide_failure else None


@hookimpl
def prepare_replies(ctx: Context) -> None:
    from hookd_plugins.history.moments import warm_up

    if settings_of(ctx).enabled:
        warm_up(ctx)


@hookimpl
def on_session_start(ctx: Context) -> None:
    _keep_up(ctx, _TURN_SECONDS)


@hookimpl
def on_turn_end(ctx: Context) -> None:
    _keep_up(ctx, _TURN_SECONDS)


@hookimpl
def on_session_end(ctx: Context) -> None:
    _keep_up(ctx, _TURN_SECONDS)


@hookimpl
def on_tick(ctx: Context) -> None:
    """A turn that is interrupted, or whose terminal is closed, sends no end."""
    from hookd_plugins.history.feeding import prune

    _keep_up(ctx, _TICK_SECONDS)
    prune(ctx, everywhere=False)


@hookimpl
def on_startup(ctx: Context) -> None:
    from hookd_plugins.history.feeding import prune

    prune(ctx, everywhere=True)


@hookimpl
def on_erase(erasure: Erasure, ctx: Context) -> None:
    from hookd_plugins.history.erasing import apply_erasure

    apply_erasure(ctx, erasure)


@hookimpl
def report_problems(ctx: Context) -> list[Problem]:
    from hookd_plugins.history.store import TurnStore

    cause = "this history was damaged, so hookd set it aside and began again from the event log and the archives"
    fix = "run `hookd import transcripts` for older turns, and delete the file"
    return [Problem(cause, fix, str(path)) for path in TurnStore(ctx).damaged_copies() if path.name[-1].isdigit()]


def _is_on(ctx: Context) -> bool:
    return ctx.recording and settings_of(ctx).enabled


def _reply(items: list[ContextItem]) -> Reply | None:
    return Reply(context=[*items]) if items else None


def _after_call(event: PostToolUse | ToolFailure, ctx: Context) -> Reply | None:
    if not _is_on(ctx) or not ctx.host.can(event.name, "context"):
        return None
    from hookd_plugins.history.moments import at_failure

    return _reply(at_failure(ctx, event))


def _keep_up(ctx: Context, seconds: float) -> None:
    from hookd_plugins.history.feeding import catch_up
    from hookd_plugins.history.vectors import embed_for

    catch_up(ctx)
    if settings_of(ctx).enabled:
        embed_for(ctx, seconds)


def _tell_once(ctx: Context) -> None:
    """Someone who used hookd before it had a history has not read of it."""
    if ctx.home in _introduced or ctx.state.get("introduced"):
        _introduced.add(ctx.home)
        return
    if ctx.events.read(names=["turn_end"], limit=1) or any(ctx.home.glob("projects/*/transcripts/*.gz")):
        ctx.user.notify(_NEWS.format(days=settings_of(ctx).retention_days), key="introduction")
    ctx.state["introduced"] = True
