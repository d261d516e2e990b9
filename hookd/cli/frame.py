"""The root command: it finds subcommands when they are named, and turns errors into messages."""

import os
import sqlite3
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from hookd.base.errors import HookdError
from hookd.cli.common import PROBLEMS, PROJECT, current_project, current_runtime, printable
from hookd.forwarder.wire import VERSION
from hookd.runtime.commands import CommandGroup

_CORE_COMMANDS = {
    "lifecycle": ("start", "stop", "restart", "run", "status", "wait", "pause", "resume"),
    "events": ("emit", "events", "why", "replay", "logs"),
    "install": ("install", "uninstall"),
    "config": ("config", "hooks"),
    "model": ("model",),
    "trust": ("trust",),
    "project": ("project",),
    "plugins": ("plugins",),
    "doctor": ("doctor",),
    "demo": ("demo",),
    "completion": ("completion",),
}


class _Root(CommandGroup):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, root=self, **kwargs)
        self._registered: set[str] = set()

    def _own_command(self, name: str) -> click.Command | None:
        for module, names in _CORE_COMMANDS.items():
            if name in names:  # a plugin cannot replace these
                commands: list[click.Command] = import_module(f"hookd.cli.{module}").COMMANDS
                return next(command for command in commands if command.name == name)
        return self.commands.get(name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*super().list_commands(ctx), *(name for names in _CORE_COMMANDS.values() for name in names)})

    def add_plugin_commands(self, ctx: click.Context, third_party: bool, name: str = "") -> None:
        runtime = current_runtime(ctx)
        project = current_project(ctx) if third_party else None
        for plugin in runtime.plugins.having("register_commands", project, third_party, name):
            if plugin.source.key not in self._registered:
                self._registered.add(plugin.source.key)
                try:
                    plugin.call("register_commands", cli=self)
                except (Exception, SystemExit) as error:
                    click.echo(f"The commands of the plugin {plugin.source.name} are missing: {error!r}", err=True)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            if not (problems := ctx.meta.get(PROBLEMS)):
                return
            message: object = "\n".join(map(str, dict.fromkeys(problems)))
        except BrokenPipeError:
            raise
        except OSError as error:
            problem = HookdError(error.strerror or str(error), "check that it exists, may be used, and has room")
            message = (
                f"{os.fsdecode(error.filename)}: {problem}" if isinstance(error.filename, str | bytes) else problem
            )
        except sqlite3.Error as error:
            message = HookdError(f"a database cannot be used: {error}", "check the free space, and run `hookd doctor`")
        except UnicodeEncodeError as error:
            message = HookdError(f"{error.object[:200]!a} is not valid UTF-8", "rename it, or give it as UTF-8")
        except HookdError as error:
            message = error
        click.echo(printable(str(message)), err=True)
        raise click.exceptions.Exit(1)


def _remember_project(ctx: click.Context, _option: click.Parameter, folder: Path | None) -> None:
    ctx.meta[PROJECT] = folder


def build_cli() -> click.Group:
    cli = _Root(
        "hookd",
        help="Hooks, memory and cost accounting for every coding agent.\n\nBegin with `hookd demo` or `hookd install`.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    click.option(
        "--project",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        expose_value=False,
        is_eager=True,
        callback=_remember_project,
        help="Act on the project of this folder.",
    )(cli)
    click.version_option(VERSION, prog_name="hookd")(cli)
    return cli
