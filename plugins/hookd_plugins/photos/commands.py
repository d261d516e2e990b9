"""`hookd photo`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from hookd import Context, print_json, printable, with_context
from hookd_plugins.photos.album import add_photo, list_photos, read_image


@click.group()
def photo() -> None:
    """Keep photos with the project's memory."""


@photo.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--caption", help="What the photo shows. By default, the file's name.")
@with_context
def add(ctx: Context, file: Path, caption: str | None) -> None:
    """Copy an image into the project's photos, and print where it is."""
    saved = add_photo(ctx, *read_image(file), file.stem if caption is None else caption, datetime.now(UTC))
    click.echo(printable(str(saved)))


@photo.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@with_context
def list_command(ctx: Context, as_json: bool) -> None:
    """List the project's photos, newest first."""
    photos = list_photos(ctx)
    if as_json:
        print_json(photos)
        return
    lines = [f"{entry['date']} {entry['time']}  {entry['caption']}\n  {entry['path']}" for entry in photos]
    click.echo(printable("\n".join(lines)) or "No photos yet. Add one with `hookd photo add FILE --caption TEXT`.")
