"""Photos: added by hand, or copied from another program's camera frame at a memorable moment. No camera is opened."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from hookd import HookdError, hookimpl

if TYPE_CHECKING:
    import click

    from hookd import Context, VoiceTranscript

FRESH_SECONDS = 5
APART_SECONDS = 60
_MOMENT_LASTS_SECONDS = 120  # an old transcript, read today, says nothing of what the camera sees


class PhotoSettings(msgspec.Struct, frozen=True, rename="camel"):
    frame_file: str = "memory/.latest-frame.jpg"  # where gitagent keeps it; empty for no photos but those added by hand


@hookimpl
def on_voice_transcript(event: VoiceTranscript, ctx: Context) -> None:
    from hookd_plugins.photos.album import add_photo, read_image
    from hookd_plugins.photos.moments import memorable_moment

    said = event.time.timestamp()
    if ctx.replaying or time.time() - said > _MOMENT_LASTS_SECONDS:
        return
    moment = memorable_moment(event.text)
    if not moment or not ctx.ask("voice.own_words", event=event):
        return
    # A file's time is only when it was saved, so its frame is judged by the clock.
    frame = _fresh_frame(ctx, time.time() if event.source else min(said, time.time()))
    recent = ctx.state.get("taken", [])
    if not frame or any(abs(said - taken) < APART_SECONDS for taken in recent):
        return
    try:
        image, suffix = read_image(frame)
    except HookdError as error:
        ctx.log.warning("the camera frame was not saved", file=str(frame), cause=error.problem.cause)
        return
    # The name holds none of the words, so that erasing them from the index leaves nothing behind.
    saved = add_photo(ctx, image, suffix, event.text, event.time, slug=moment)
    ctx.state["taken"] = [*recent[-9:], said]
    ctx.explain("took a photo", file=saved.name)


def _fresh_frame(ctx: Context, now: float) -> Path | None:
    if not (named := ctx.settings.read("photos", PhotoSettings).frame_file):
        return None
    written, root = Path(os.path.expanduser(named)), ctx.project.checkout.resolve()
    try:
        frame = Path(os.path.realpath(root / written))
        age = now - frame.stat().st_mtime
    except (OSError, ValueError):
        return None
    return frame if age < FRESH_SECONDS and (written.is_absolute() or frame.is_relative_to(root)) else None


@hookimpl
def register_settings() -> dict[str, type]:
    return {"photos": PhotoSettings}


@hookimpl
def register_queries() -> dict[str, Callable[..., Any]]:
    return {"photos.list": _list}


def _list(ctx: Context) -> list[dict[str, str]]:
    from hookd_plugins.photos.album import list_photos

    return list_photos(ctx)


@hookimpl
def register_commands(cli: click.Group) -> None:
    from hookd_plugins.photos.commands import photo

    cli.add_command(photo)
