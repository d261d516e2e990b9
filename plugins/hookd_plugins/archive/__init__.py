"""Keep a redacted, compressed copy of each session's transcript, which its host may compact or delete."""

from typing import TYPE_CHECKING

from hookd import Context, Event, HookdError, Problem, hookimpl
from hookd_plugins.archive.shelf import ArchiveSettings, prune

if TYPE_CHECKING:
    from hookd import Erasure

_TIMEOUT = 900  # a first pass over a very large transcript; later ones read only what is new
_RECENT_SESSIONS = 50


@hookimpl
def register_settings() -> dict[str, type]:
    return {"archive": ArchiveSettings}


@hookimpl(timeout=_TIMEOUT)
def on_turn_end(event: Event, ctx: Context) -> None:
    """At every turn, since a closed terminal sends no end of session."""
    if not event.agent_id:
        _archive(ctx, event.host, event.session_id, event.transcript_path, event.name == "pre_compact")


@hookimpl(timeout=_TIMEOUT)
def on_turn_failure(event: Event, ctx: Context) -> None:
    on_turn_end(event, ctx)


@hookimpl(timeout=_TIMEOUT)
def on_pre_compact(event: Event, ctx: Context) -> None:
    on_turn_end(event, ctx)


@hookimpl(timeout=_TIMEOUT)
def on_session_end(event: Event, ctx: Context) -> None:
    on_turn_end(event, ctx)
    prune(ctx)


@hookimpl(timeout=_TIMEOUT)
def on_tick(ctx: Context) -> None:
    """Take in what a host wrote after its last event: a late reply, or a turn that was interrupted."""
    _catch_up(ctx)
    prune(ctx)


@hookimpl
def on_startup(ctx: Context) -> None:
    prune(ctx)


@hookimpl
def on_erase(erasure: "Erasure", ctx: Context) -> None:
    from hookd_plugins.archive.erasing import seal_archives

    if erasure.project is None:  # a whole project's archives go with its store
        for project in ctx.projects():
            _catch_up(ctx.for_project(project))  # or the text could be copied in afterwards
            seal_archives(ctx.for_project(project), erasure)


@hookimpl
def report_problems(ctx: Context) -> list[Problem]:
    problems = ctx.state.project.get("problems", {}).values()
    return [Problem(cause, fix, where, warning=True) for cause, fix, where in problems]


def _catch_up(ctx: Context) -> None:
    if ctx.is_excluded(ctx.project.root):
        return
    for session in ctx.events.sessions(ctx.project.key, _RECENT_SESSIONS):
        state, seen = ctx.state.of_session(session.id), session.last_seen.isoformat()
        if state.get("closed") == seen:
            continue  # it has had its last look; if it grows with no events, it was resumed with hookd disabled
        try:
            _archive(ctx, session.host, session.id, "", hint=session.transcript_path)
        except HookdError:
            continue  # `hookd doctor` names it, and the other sessions go on
        if session.ended:
            state["closed"] = seen


def _archive(ctx: Context, host: str, session_id: str, path: str, compacting: bool = False, hint: str = "") -> None:
    from hookd_plugins.archive.copying import archive_session

    problems = ctx.state.project.get("problems", {})
    try:
        archive_session(ctx, host, session_id, path, hint, compacting)
    except HookdError as error:
        problem = [f"not archived: {error.problem.cause}", error.problem.fix, error.problem.where]
        if problems.get(session_id) != problem:
            ctx.state.project["problems"] = dict([*problems.items(), (session_id, problem)][-10:])
        raise
    if problems.pop(session_id, None):
        ctx.state.project["problems"] = problems
