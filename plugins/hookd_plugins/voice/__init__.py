"""Voice transcripts become `voice_transcript` events: from `hookd voice`, the inbox and gitagent's log."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hookd import hookimpl
from hookd_plugins.voice.speakers import SpeakerSettings, own_words

if TYPE_CHECKING:
    import click

    from hookd import Context, Erasure, Problem
    from hookd_plugins.voice.watcher import Watcher

_watchers: dict[Path, Watcher] = {}  # by home


@hookimpl
def on_startup(ctx: Context) -> None:
    from hookd_plugins.voice.watcher import Watcher

    on_shutdown(ctx)
    _watchers[ctx.home] = Watcher(ctx)
    _watchers[ctx.home].start()


@hookimpl
def on_shutdown(ctx: Context) -> None:
    if watcher := _watchers.pop(ctx.home, None):
        watcher.stop()


@hookimpl
def on_session_start(ctx: Context) -> None:
    _catch_up(ctx)


@hookimpl
def on_session_end(ctx: Context) -> None:
    _catch_up(ctx)


@hookimpl
def on_turn_end(ctx: Context) -> None:
    _catch_up(ctx)


@hookimpl
def on_tick(ctx: Context) -> None:
    _catch_up(ctx)


def _catch_up(ctx: Context) -> None:
    if watcher := _watchers.get(ctx.home):
        watcher.visit(ctx.project)


@hookimpl
def on_erase(erasure: Erasure, ctx: Context) -> None:
    from hookd_plugins.voice.masking import mask_inbox

    mask_inbox(ctx.home, erasure)


@hookimpl
def report_problems(ctx: Context) -> list[Problem]:
    from hookd_plugins.voice.sources import file_problems

    return file_problems(ctx)


@hookimpl
def register_settings() -> dict[str, type]:
    return {"profile": SpeakerSettings}


@hookimpl
def register_queries() -> dict[str, Callable[..., Any]]:
    return {"voice.own_words": own_words}


@hookimpl
def register_commands(cli: click.Group) -> None:
    from hookd_plugins.voice.command import voice

    cli.add_command(voice)
