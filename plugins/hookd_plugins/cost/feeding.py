"""What the background lane does: book after each turn, then tell the user what has filled up."""

import time
from datetime import date

from hookd import Context, Event
from hookd_plugins.cost.books import Bookkeeping
from hookd_plugins.cost.budgets import tell_of_budgets
from hookd_plugins.cost.ledger import ledger_of
from hookd_plugins.cost.periods import midnight
from hookd_plugins.cost.sessions import note_context, tell_of_context
from hookd_plugins.cost.settings import cost_settings

_FOLLOW_SECONDS = 86_400
_ACTIVE_SECONDS = 3600


def after_event(event: Event, ctx: Context) -> None:
    books = Bookkeeping(ctx)
    books.take_event(event)
    books.catch_up_session(event.session_id)
    if ctx.replaying:
        return
    if event.name == "session_start":
        _catch_up_for_budgets(books, ctx)
    note_context(books, event, ctx)
    if event.name != "session_end":
        tell_of_context(books, event.session_id, ctx, event.id)
    tell_of_budgets(ctx, event.session_id)


def each_minute(tick: Event, ctx: Context) -> None:
    """Catch what no event announces: a late flush, an interrupted turn, a closed terminal, a long turn."""
    if not ledger_of(ctx.home).exists:
        return
    books = Bookkeeping(ctx)
    books.catch_up_recent(ctx.project.key, time.time() - _FOLLOW_SECONDS)
    query = "SELECT DISTINCT session FROM followed WHERE project = ? AND seen > ?"
    for (session,) in books.ledger.database.query(query, (ctx.project.key, time.time() - _ACTIVE_SECONDS)):
        tell_of_context(books, session, ctx, tick.id)
        tell_of_budgets(ctx, session)


def _catch_up_for_budgets(books: Bookkeeping, ctx: Context) -> None:
    """A day's or a month's budget also counts the sessions that hookd did not see."""
    budgets, today = cost_settings(ctx).budgets, date.today()
    if budgets.daily_usd or budgets.monthly_usd:
        first_day = today.replace(day=1) if budgets.monthly_usd else today
        books.catch_up_all(ctx.known_env, since=midnight(first_day).timestamp())
