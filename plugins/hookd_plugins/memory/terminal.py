"""What the memory commands share."""

import sys

import click

from hookd import Context, HookdError, Memories, printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
global_option = click.option("--global", "is_global", is_flag=True, help="The memories that every project gets.")


def note(text: object) -> None:
    click.echo(printable(str(text)), err=True)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def checked(ctx: Context) -> Memories:
    """The memories, once edits by hand are taken in and each file that cannot be read is named."""
    try:
        ctx.memory.settle()
    except (HookdError, OSError) as error:  # a store that cannot be written can still be read
        ctx.memory.list()
        note(f"Edits made by hand are not committed yet. {error}")
    for problem in ctx.memory.problems():
        note(problem)
    return ctx.memory
