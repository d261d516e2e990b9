"""`hookd mood`."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Any

import click

from hookd import Context, print_json, printable, read_batch, with_context
from hookd_plugins.mood import detection
from hookd_plugins.mood.log import MOODS, prevailing, read_log

# Each mood has a mark of its own, so that the chart reads without colour and in any locale.
_LOOKS = {
    "happy": ("+", "green"),
    "frustrated": ("x", "red"),
    "curious": ("?", "cyan"),
    "excited": ("!", "yellow"),
    "calm": ("o", "blue"),
}
_LISTED = 10


@click.group(invoke_without_command=True)
@click.option("--weeks", type=click.IntRange(1, 520), default=6, show_default=True, help="How many weeks to draw.")
@click.option("--all", "all_projects", is_flag=True, help="Join all projects.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole log as a JSON array.")
@with_context
def mood(ctx: Context, weeks: int, all_projects: bool, as_json: bool) -> None:
    """Draw the mood of your sessions over the last weeks."""
    if click.get_current_context().invoked_subcommand:
        return
    entries = read_log(ctx, all_projects)
    if as_json:
        print_json(entries)
    elif not entries:
        click.echo("No moods yet. A session gets one from its third message.")
    else:
        click.echo("\n".join([*_calendar(entries, weeks), "", *map(_describe, entries[-_LISTED:])]))


def _mark(name: str) -> str:
    return click.style(_LOOKS[name][0], fg=_LOOKS[name][1], bold=True)


def _calendar(entries: list[dict[str, Any]], weeks: int) -> list[str]:
    by_day = defaultdict(list)
    for entry in entries:
        by_day[entry["date"]].append(entry["mood"])
    today = date.today()
    lines = ["Week of     Mo Tu We Th Fr Sa Su"]
    for back in reversed(range(weeks)):
        days = [today + timedelta(number - today.weekday() - 7 * back) for number in range(7)]
        moods = [by_day[day.isoformat()] for day in days if day <= today]
        cells = [_mark(prevailing(of_day)) if of_day else "." for of_day in moods] + [" "] * (7 - len(moods))
        totals = ", ".join(f"{count} {name}" for name, count in Counter(m for day in moods for m in day).most_common())
        lines.append(f"{days[0]}   {'  '.join(cells)}   {totals}".rstrip())
    return [*lines, "  ".join(f"{_mark(name)} {name}" for name in MOODS)]


def _describe(entry: dict[str, Any]) -> str:
    head = f"{entry['date']} {entry['time']}  {_mark(entry['mood'])} {entry['mood']:<10}"
    return f"{head} {entry['messages']:>4} messages  {printable(entry['project'])}".rstrip()


@mood.command()
@click.argument("text")
@with_context
def detect(ctx: Context, text: str) -> None:
    """Print the mood of TEXT, and store nothing. With -, stdin is JSON Lines of {"text": ...}."""
    for row in read_batch() if text == "-" else [{"text": text}]:
        print_json({"mood": detection.detect(ctx, row["text"])})
