"""`hookd import xibecode|gitagent|claude-code`: copying in what another tool remembers of this project."""

from typing import Any

from hookd import hookimpl


@hookimpl
def register_commands(cli: Any) -> None:
    from hookd_plugins.importers.commands import command_for
    from hookd_plugins.importers.sources import SOURCES

    for source in SOURCES:
        cli.subgroup("import", "Bring in other tools' memories, or learn from past sessions.").add_command(
            command_for(source)
        )
