"""Each session's mood, from the user's messages alone, as one line in `memory/mood.md`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from hookd import hookimpl
from hookd_plugins.mood import sessions
from hookd_plugins.mood.detection import MoodSettings
from hookd_plugins.mood.log import read_log

if TYPE_CHECKING:
    import click

    from hookd import Context, PromptSubmit, SessionEnd, VoiceTranscript


@hookimpl
def on_prompt_submit(event: PromptSubmit, ctx: Context) -> None:
    if text := sessions.typed_words(event):
        sessions.count_message(ctx, event, text)
        sessions.write_if_turned(ctx, sessions.session_of(event))


@hookimpl
def on_voice_transcript(event: VoiceTranscript, ctx: Context) -> None:
    if not (text := ctx.ask("voice.own_words", event=event)) or not text.strip():
        return
    sessions.count_message(ctx, event, text)
    if event.data.get("last"):
        sessions.write(ctx, sessions.session_of(event))
    elif "last" not in event.data:  # spoken live; a file is written once, at its last utterance
        sessions.write_if_turned(ctx, sessions.session_of(event))


@hookimpl
def on_session_end(event: SessionEnd, ctx: Context) -> None:
    sessions.write(ctx, sessions.session_of(event))


@hookimpl
def on_tick(ctx: Context) -> None:
    sessions.write_all(ctx)


@hookimpl
def register_settings() -> dict[str, type]:
    return {"mood": MoodSettings}


@hookimpl
def register_queries() -> dict[str, Callable[..., Any]]:
    return {"mood.session": sessions.session_mood, "mood.log": read_log}


@hookimpl
def register_commands(cli: click.Group) -> None:
    from hookd_plugins.mood.commands import mood

    cli.add_command(mood)
