"""Learn what lasts from each turn: facts, patterns, decisions, corrections and preferences."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hookd import hookimpl

if TYPE_CHECKING:
    from hookd import Context, Event, Problem


@hookimpl
def on_turn_end(event: Event, ctx: Context) -> None:
    _catch_up(event, ctx)


@hookimpl
def on_turn_failure(event: Event, ctx: Context) -> None:
    _catch_up(event, ctx)


# An interrupted turn has no end, so each of these also picks up the turn before it.


@hookimpl
def on_prompt_submit(event: Event, ctx: Context) -> None:
    _catch_up(event, ctx)


@hookimpl
def on_session_start(event: Event, ctx: Context) -> None:
    _catch_up(event, ctx)


@hookimpl
def on_session_end(event: Event, ctx: Context) -> None:
    _catch_up(event, ctx)


@hookimpl
def on_pre_compact(event: Event, ctx: Context) -> None:
    _catch_up(event, ctx)


@hookimpl
def on_tick(ctx: Context) -> None:
    from .sessions import catch_up_open_sessions

    catch_up_open_sessions(ctx)


@hookimpl
def report_problems(ctx: Context) -> list[Problem]:
    from .sessions import transcript_problems

    return transcript_problems(ctx)


@hookimpl
def register_commands(cli: Any) -> None:
    from .commands import extract, import_transcripts

    cli.subgroup("memory").add_command(extract)
    cli.subgroup("import").add_command(import_transcripts)


def _catch_up(event: Event, ctx: Context) -> None:
    from .sessions import catch_up

    if not event.agent_id:  # a sub-agent's task was written by the assistant
        catch_up(ctx, event)
