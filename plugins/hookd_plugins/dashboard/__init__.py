"""A local dashboard: the timeline, memories, cost, mood, journal, photos, profile and hookd's health."""

from typing import TYPE_CHECKING

from hookd import hookimpl

if TYPE_CHECKING:
    import click
    from starlette.routing import BaseRoute


@hookimpl
def register_commands(cli: "click.Group") -> None:
    from hookd_plugins.dashboard.command import ui

    cli.add_command(ui)


@hookimpl
def register_routes() -> "list[BaseRoute]":
    from hookd_plugins.dashboard.routes import routes

    return routes()
