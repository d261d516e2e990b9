"""List the TODOs that agents leave in files: a packaged plugin with a hook, a setting and a command."""

import click
import msgspec

from hookd import Context, PostToolUse, hookimpl, printable, with_context


class TodoSettings(msgspec.Struct, rename="camel"):
    markers: list[str] = msgspec.field(default_factory=lambda: ["TODO", "FIXME"])


@hookimpl
def register_settings() -> dict[str, type]:
    return {"todo": TodoSettings}


@hookimpl
def on_post_tool_use(event: PostToolUse, ctx: Context) -> None:
    markers = ctx.settings.read("todo", TodoSettings).markers
    written = str(event.tool_input.get("content") or event.tool_input.get("new_string") or "")
    found = {line.strip() for line in written.splitlines() if any(marker in line for marker in markers)}
    if found and event.paths:
        # A set, so that an event which is delivered twice adds nothing.
        ctx.state.project.update(event.paths[0], lambda known: sorted({*known, *found}), default=[])


@hookimpl
def register_commands(cli: click.Group) -> None:
    @cli.command()
    @with_context
    def todo(ctx: Context) -> None:
        """List the TODOs that agents have written in this project."""
        for path, lines in sorted(ctx.state.project.items()):
            for line in lines:
                click.echo(printable(f"{path}: {line}"))
