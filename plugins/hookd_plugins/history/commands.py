"""`hookd history`."""

import os
import sys
from collections.abc import Iterable
from typing import Any

import click

from hookd import Context, print_json, printable, read_batch, with_context

_EMBEDDED_AT_ONCE = 3  # turns that the worker has not had yet. More would slow a search

_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_everywhere = click.option("--all", "--all-projects", "everywhere", is_flag=True, help="Look in every project.")


# A query such as `--force` or `-Wshadow` is text, and click would find a `-h` in the second.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, type=click.UNPROCESSED)
@click.option("--file", metavar="PATH", default="", help="Only turns that changed or read this file or folder.")
@click.option("--host", metavar="NAME", default="", help="Only this agent's.")
@click.option("--since", metavar="DATE", default="", help="From this day: YYYY-MM-DD, today, yesterday, 3d or 2w.")
@click.option("--until", metavar="DATE", default="", help="Up to and including this day.")
@click.option("--limit", type=click.IntRange(1, 1_000), default=10, show_default=True, help="At most so many turns.")
@_everywhere
@_json
@with_context
def search(
    ctx: Context, query: tuple[str, ...], file: str, limit: int, everywhere: bool, as_json: bool, **chosen: str
) -> None:
    """Find past turns of any agent, by words and meaning. With no QUERY, the latest.

    With -, search for each JSON line on stdin, and print an array for each.
    """
    from hookd_plugins.history import lookup, wording

    if query == ("-h",):
        click.echo(click.get_current_context().get_help())
        return
    if file and os.path.exists(file) and ctx.for_project(os.getcwd()).project == ctx.project:
        file = os.path.abspath(file)
    filters = lookup.filters_of(ctx, file, **chosen)
    projects = _up_to_date(lookup.searchable(ctx, everywhere))
    for text in [line["text"] for line in read_batch()] if query == ("-",) else [" ".join(query)]:
        found = lookup.find(projects, text, filters, limit)
        if as_json or query == ("-",):
            print_json(found)
        else:
            click.echo(printable(wording.results(found, with_project=everywhere)))


@click.command()
@click.argument("id")
@click.option("--around", type=click.IntRange(0, 10_000), default=1, show_default=True, help="Turns on each side.")
@_everywhere
@_json
@with_context
def show(ctx: Context, id: str, around: int, everywhere: bool, as_json: bool) -> None:
    """Print a turn with its neighbours, or a session, and the command that resumes it."""
    from hookd_plugins.history import lookup, wording

    shown = lookup.show(_up_to_date(lookup.searchable(ctx, everywhere)), id, around)
    if as_json:
        print_json(shown)
    else:
        click.echo(printable(wording.in_full(shown)))


@click.command()
@click.argument("id")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@with_context
def forget(ctx: Context, id: str, yes: bool) -> None:
    """Erase a turn or a session from the history, the event log, the archive and the journal. There is no undo."""
    from hookd_plugins.history.erasing import forget_turns
    from hookd_plugins.history.lookup import named

    _, turns, is_session = named(_up_to_date([ctx]), id)
    what = f"the session {turns[0].session_id}" if is_session else f"turn {turns[0].number} of {turns[0].session_id}"
    if not yes and sys.stdin.isatty() and sys.stdout.isatty():
        click.confirm(printable(f"Erase {what}? There is no undo."), abort=True)
    forget_turns(ctx, turns)
    click.echo(printable(f"Erased {what}. The agent's own transcript was not touched."))
    learnt = ctx.memory.learnt_from(event for turn in turns for event in (turn.id, *turn.end_ids))
    for memory in ctx.memory.list(archive=True):
        if memory.id in learnt:
            click.echo(printable(f"A memory came from it. To erase that too: hookd memory forget {memory.id} --purge"))


@click.command()
@_everywhere
@with_context
def index(ctx: Context, everywhere: bool) -> None:
    """Finish now what would be done in the background: after an import, or after `memory semantic on`."""
    from hookd_plugins.history.lookup import searchable
    from hookd_plugins.history.store import TurnStore
    from hookd_plugins.history.vectors import count_unembedded, embed_next

    total = 0
    for project in _up_to_date(searchable(ctx, everywhere)):
        store = TurnStore(project)
        for _ in _with_bar(range(count_unembedded(project)), "Indexing by meaning"):
            embed_next(project, store)
        total += store.database.value("SELECT count(*) FROM turns WHERE NOT erased") if store else 0
    click.echo(f"Turns indexed: {total:,}.")


def _up_to_date(projects: list[Context]) -> list[Context]:
    from hookd_plugins.history.feeding import catch_up
    from hookd_plugins.history.vectors import count_unembedded, embed_for

    for project in projects:
        catch_up(project, _with_bar)
        if 0 < count_unembedded(project) <= _EMBEDDED_AT_ONCE:
            embed_for(project, 1)
    return projects


def _with_bar(steps: Iterable[Any], label: str) -> Iterable[Any]:
    """The bar comes with the first step, so that a loop with nothing to do shows none."""
    total, rest = len(steps) if isinstance(steps, list | range) else None, iter(steps)
    for first in rest:
        from itertools import chain

        from rich.console import Console
        from rich.progress import track

        console = Console(stderr=True)
        return track(chain([first], rest), label, total, console=console, disable=not console.is_terminal)
    return ()


COMMANDS = (search, show, forget, index)
