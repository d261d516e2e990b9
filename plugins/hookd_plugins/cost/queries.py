"""What other plugins can ask."""

from datetime import date
from typing import Any

from hookd import Context
from hookd_plugins.cost.books import Bookkeeping
from hookd_plugins.cost.budgets import current_budgets
from hookd_plugins.cost.ledger import SLOT
from hookd_plugins.cost.periods import parse_day, parse_zone
from hookd_plugins.cost.report import Selection, build_report
from hookd_plugins.cost.sessions import session_summary
from hookd_plugins.cost.settings import cost_settings

Json = dict[str, Any]


def report(
    ctx: Context,
    group: str = "daily",
    since: str | date | None = None,
    until: str | date | None = None,
    project: str | None = None,
    host: str | None = None,
    timezone: str | None = None,
) -> Json:
    """`project` is a project's key, or the absolute path of a folder in it."""
    selection = Selection(
        since=parse_day(since or None, "since"),
        until=parse_day(until or None, "until"),
        zone=parse_zone(timezone),
        host=host or None,
        project=ctx.for_project(project).project.key if project and project.startswith("/") else project or None,
    )

    def work() -> Json:
        books.catch_up_all(ctx.known_env)
        return build_report(ctx, group, selection)

    books = Bookkeeping(ctx)
    return books.ledger.despite_damage(work)


def session(ctx: Context, session_id: str) -> Json:
    books = Bookkeeping(ctx)
    if ctx.event and ctx.event.session_id == session_id and ctx.recording:
        books.take_event(ctx.event)  # the asker may have reached this event first
    books.catch_up_session(session_id)
    return session_summary(books, session_id)


def budgets(ctx: Context, session_id: str = "") -> list[Json]:
    action = cost_settings(ctx).budgets.action
    return [{**budget.to_json(), "action": action} for budget in current_budgets(ctx, session_id)]


def totals(ctx: Context, since: float, project: str) -> list[Json]:
    """Running totals of one project by host and model, from the quarter hour that holds `since` (epoch seconds)."""
    books = Bookkeeping(ctx)
    books.ledger.settle(books.prices)
    names = (
        "host",
        "model",
        "requests",
        "inputTokens",
        "outputTokens",
        "cacheReadTokens",
        "cacheWriteTokens",
        "costUsd",
    )
    rows = books.ledger.database.query(
        """SELECT host, name, sum(requests), sum(input), sum(output), sum(cache_read), sum(cache_write), sum(cost)
        FROM buckets WHERE slot > ? AND project = ? AND requests > 0 GROUP BY host, name""",
        (since - SLOT, project),
    )
    return [dict(zip(names, row, strict=True)) for row in rows]
