"""`hookd journal`."""

import click

from hookd import Context, print_json, printable, with_context


@click.command()
@click.argument("date", required=False)
@click.option("--week", is_flag=True, help="The seven days up to DATE, in every project.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_context
def journal(ctx: Context, date: str | None, week: bool, as_json: bool) -> None:
    """Print what the sessions of a day did.

    DATE is YYYY-MM-DD, today, yesterday or a weekday. Without it: the last day that has an entry.
    """
    from hookd_plugins.journal.pages import list_dates, parse_day, read_journal
    from hookd_plugins.journal.writing import catch_up

    day = parse_day(date or "today").isoformat()
    for project in ctx.projects() if week else [ctx.project]:
        for error in dict.fromkeys(map(str, catch_up(ctx.for_project(project)))):
            click.echo(printable(f"The journal is not up to date. {error}"), err=True)
    dates = list_dates(ctx)
    if dates and not date and not week:
        day = dates[0]
    text = read_journal(ctx, day, week)
    if as_json:
        print_json({"date": day, "week": week, "markdown": text})
    elif text:
        click.echo(printable(text).rstrip())
    elif week:
        click.echo(f"No journal entries in the seven days up to {day}.")
    else:
        click.echo(f"No journal entry for {day} in this project." + (f" The latest is {dates[0]}." if dates else ""))
