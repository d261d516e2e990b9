"""Spending limits for a session, a day and a month."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from hookd import Context, Reply
from hookd_plugins.cost.ledger import ledger_of
from hookd_plugins.cost.periods import midnight
from hookd_plugins.cost.render import dollars
from hookd_plugins.cost.settings import cost_settings

_WARNING_SHARE = 0.8
_WAYS_ON = {"session": "start a new session", "daily": "wait until tomorrow", "monthly": "wait until next month"}


class Budget(NamedTuple):
    name: str
    period: str  # the session's id, the day or the month
    limit: float
    spent: float

    @property
    def share(self) -> float:
        return round(self.spent / self.limit, 9)

    def __str__(self) -> str:
        return f"{self.share:.0%} of the {self.name} budget is spent ({dollars(self.spent)} of {dollars(self.limit)})"

    def to_json(self) -> dict[str, Any]:
        figures = {"limitUsd": self.limit, "spentUsd": round(self.spent, 9), "share": self.share}
        return {"name": self.name, "period": self.period, **figures}


def current_budgets(ctx: Context, session: str = "") -> list[Budget]:
    limits, ledger, today = cost_settings(ctx).budgets, ledger_of(ctx.home), date.today()
    first = today.replace(day=1)
    budgets = []
    if limits.session_usd and session:
        budgets.append(Budget("session", session, limits.session_usd, ledger.spent(session=session)))
    if limits.daily_usd:
        budgets.append(Budget("daily", today.isoformat(), limits.daily_usd, spent_today(ctx)))
    if limits.monthly_usd:
        next_month = (first + timedelta(days=32)).replace(day=1)
        spent = ledger.spent(midnight(first).timestamp(), midnight(next_month).timestamp())
        budgets.append(Budget("monthly", today.isoformat()[:7], limits.monthly_usd, spent))
    return budgets


def spent_today(ctx: Context) -> float:
    today = date.today()
    return ledger_of(ctx.home).spent(midnight(today).timestamp(), midnight(today, days_later=1).timestamp())


def tell_of_budgets(ctx: Context, session: str) -> None:
    """Say once that a budget is nearly spent, and once that it is. A changed limit is a new budget."""
    blocks = cost_settings(ctx).budgets.action == "block"
    for budget in current_budgets(ctx, session):
        used_up = budget.share >= 1
        # A refusal speaks for itself, and a notice would wait behind it until the limit has been raised.
        if budget.share < _WARNING_SHARE or (used_up and blocks):
            continue
        audience = ctx if budget.name == "session" else ctx.user  # whichever project the user turns to next
        audience.notify(
            f"hookd: {'budget reached (100%)' if used_up else 'budget warning (80%)'}: {budget}.",
            key=f"budget {budget.name} {budget.period} {budget.limit} {100 if used_up else 80}",
            session_id=session if budget.name == "session" else None,
        )


def refuse_over_budget(ctx: Context, session: str) -> Reply | None:
    spent = [budget for budget in current_budgets(ctx, session) if budget.share >= 1]
    if not spent:
        return None
    budget = spent[-1]  # the longest wait
    key = f"{budget.name}Usd"
    file = ctx.settings.origin("cost", "budgets", key) or "hookd's settings"
    return Reply(
        decision="deny",
        reason=f"hookd: {budget}, so this prompt was not sent. To go on, {_WAYS_ON[budget.name]}, "
        f'or raise cost.budgets.{key} in {file}, or set cost.budgets.action to "warn".',
    )
