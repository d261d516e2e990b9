"""Keep a redacted, compressed copy of each session's transcript, which its host may compact or delete."""

import math
import time
from typing import TYPE_CHECKING

from hookd import Context, Event, HookdError, Problem, SubagentEnd, hookimpl
from hookd_plugins.archive.shelf import SUBAGENTS, ArchiveSettings, prune

if TYPE_CHECKING:
    from hookd import Erasure

_TIMEOUT = 300
# A very large transcript is copied in several passes, so that it keeps no other session waiting.
_TURN_SECONDS = 3.0
_TICK_SECONDS = 10.0
_END_SECONDS = 25.0
_RECENT_SESSIONS = 50


@hookimpl
def register_settings() -> dict[str, type]:
    return {"archive": ArchiveSettings}


@hookimpl(timeout=_TIMEOUT)
def on_turn_end(event: Event, ctx: Context) -> None:
    """At every turn, since a closed terminal sends no end of session."""
    _after(event, ctx, _TURN_SECONDS)


@hookimpl(timeout=_TIMEOUT)
def on_turn_failure(event: Event, ctx: Context) -> None:
    _after(event, ctx, _TURN_SECONDS)


@hookimpl
def on_subagent_end(event: SubagentEnd, ctx: Context) -> None:
    """Some hosts keep a sub-agent's transcript where only this event tells. The session's next pass copies it."""
    if path := event.agent_transcript_path:
        ctx.state.session.update(SUBAGENTS, lambda known: sorted({*known, path}), [])


@hookimpl(timeout=_TIMEOUT)
def on_pre_compact(event: Event, ctx: Context) -> None:
    _after(event, ctx, _END_SECONDS)


@hookimpl(timeout=_TIMEOUT)
def on_session_end(event: Event, ctx: Context) -> None:
    _after(event, ctx, _END_SECONDS)
    prune(ctx)


@hookimpl(timeout=_TIMEOUT)
def on_tick(ctx: Context) -> None:
    """Take in what a host wrote after its last event: a late reply, an interrupted turn, the rest of a large file."""
    _catch_up(ctx, _TICK_SECONDS)
    prune(ctx)


@hookimpl
def on_startup(ctx: Context) -> None:
    prune(ctx)


@hookimpl
def on_erase(erasure: "Erasure", ctx: Context) -> None:
    from hookd_plugins.archive.erasing import delete_archives, seal_archives, with_forks

    for project in [] if erasure.project else ctx.projects():  # a whole project's archives go with its store
        own = ctx.for_project(project)
        if project.key == erasure.session_project:
            for host, session_id in with_forks(own, erasure.session_id):
                delete_archives(own, host, session_id)
                _archive(own, host, session_id, math.inf)  # what is left of it in the log
        if erasure.session_project in ("", project.key):
            _catch_up(own, math.inf)  # or the text could be copied in afterwards
            seal_archives(own, erasure)


@hookimpl
def report_problems(ctx: Context) -> list[Problem]:
    problems = ctx.state.project.get("problems", {}).values()
    return [Problem(cause, fix, where, warning=True) for cause, fix, where in problems]


def _after(event: Event, ctx: Context, seconds: float) -> None:
    if not event.agent_id:
        until, compacting = time.monotonic() + seconds, event.name == "pre_compact"
        _archive(ctx, event.host, event.session_id, until, path=event.transcript_path, compacting=compacting)


def _catch_up(ctx: Context, seconds: float) -> None:
    if ctx.is_excluded(ctx.project.root):
        return
    until = time.monotonic() + seconds
    for session in ctx.events.sessions(ctx.project.key, _RECENT_SESSIONS):
        state, seen = ctx.state.of_session(session.id), session.last_seen.isoformat()
        if state.get("closed") == seen:
            continue  # it has had its last look; if it grows with no events, it was resumed with hookd disabled
        try:
            is_whole = _archive(ctx, session.host, session.id, until, hint=session.transcript_path)
        except HookdError:
            continue  # `hookd doctor` names it, and the other sessions go on
        if session.ended and is_whole:
            state["closed"] = seen


def _archive(
    ctx: Context, host: str, session_id: str, until: float, path: str = "", hint: str = "", compacting: bool = False
) -> bool:
    from hookd_plugins.archive.copying import CopyRound

    problems = ctx.state.project.get("problems", {})
    try:
        is_whole = CopyRound(ctx, until, compacting).archive_session(host, session_id, path, hint)
    except HookdError as error:
        problem = [f"not archived: {error.problem.cause}", error.problem.fix, error.problem.where]
        if problems.get(session_id) != problem:
            ctx.state.project["problems"] = dict([*problems.items(), (session_id, problem)][-10:])
        raise
    if problems.pop(session_id, None):
        ctx.state.project["problems"] = problems
    return is_whole
