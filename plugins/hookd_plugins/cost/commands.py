"""`hookd cost` and `hookd statusline`."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

import click

from hookd import Context, HookdError, print_json, printable, with_context
from hookd_plugins.cost.groups import GROUPS

_LONG_IMPORT = 50 * 2**20  # bytes
_MAX_STATUS = 2**20


@click.command()
@click.argument("group", type=click.Choice(GROUPS, case_sensitive=False), default="daily")
@click.option("--host", help="Only this agent, named as for `hookd install`; or client, or hookd for its own calls.")
@click.option("--session", metavar="ID", help="Only this session.")
@click.option("--since", metavar="DAY", help="The first day, as YYYY-MM-DD or YYYYMMDD.")
@click.option("--until", metavar="DAY", help="The last day, which is included.")
@click.option("--timezone", metavar="ZONE", help="Where days begin, such as UTC. The default is this machine's.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows as CSV.")
@with_context
def cost(
    ctx: Context,
    group: str,
    host: str | None,
    session: str | None,
    since: str | None,
    until: str | None,
    timezone: str | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Report tokens and cost of all projects, or of --project, after catching up on the agents' transcripts."""
    from hookd_plugins.cost import render
    from hookd_plugins.cost.books import Bookkeeping
    from hookd_plugins.cost.periods import parse_day, parse_zone
    from hookd_plugins.cost.report import Selection, build_report, known_host

    if as_json and as_csv:
        raise HookdError("--json and --csv cannot be combined", "give one of them")
    selection = Selection(
        since=parse_day(since, "--since"),
        until=parse_day(until, "--until"),
        zone=parse_zone(timezone),
        host=known_host(ctx, host) if host else None,
        project=ctx.project.key if click.get_current_context().params.get("project") else None,
        session=session,
    )
    books = Bookkeeping(ctx)

    def work() -> dict[str, Any]:
        with _progress_bar() as progress:
            books.catch_up_all(ctx.env, progress=progress)
        return build_report(ctx, group, selection)

    report = books.ledger.despite_damage(work)
    for warning in books.warnings():
        click.echo(printable(warning), err=True)
    if as_json:
        print_json(report)
    elif as_csv:
        click.echo(render.as_csv(report), nl=False)
    else:
        _print_table(ctx, report)


def _print_table(ctx: Context, report: dict[str, Any]) -> None:
    from hookd_plugins.cost import render
    from hookd_plugins.cost.budgets import current_budgets

    if not report["rows"]:
        click.echo("No model requests found. hookd reads them from your agents' transcripts.")
        return
    notes = render.notes(report, [f"{budget}." for budget in current_budgets(ctx)])
    click.echo("\n".join([*render.as_table(report), "", *notes]))


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A bar on the terminal, drawn only if the import is a long one."""
    with contextlib.ExitStack() as stack:
        bars: list[Any] = []

        def show(done: int, total: int) -> None:
            if total < _LONG_IMPORT:
                return
            if not bars:
                bar = click.progressbar(length=total, label="Reading transcripts", file=sys.stderr, width=30)
                bars.append(stack.enter_context(bar))
            bars[0].update(done - bars[0].pos)

        yield show if sys.stderr.isatty() else None


@click.command()
@with_context
def statusline(ctx: Context) -> None:
    """Print Claude Code's status line, from the JSON that it gives on stdin."""
    from hookd_plugins.cost.statusline import status_line

    click.echo(status_line(ctx, b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_STATUS)))
