"""Spending limits for a session, a day and a month."""

from datetime import date, timedelta
from operator import mul
from typing import Any, NamedTuple

from hookd import Context, Reply, printable
from hookd_plugins.cost.ledger import ledger_of
from hookd_plugins.cost.periods import midnight
from hookd_plugins.cost.render import dollars
from hookd_plugins.cost.settings import cost_settings

_WARNING_SHARE = 0.8
# Dollars per million input, output, cache read and cache write tokens: what the dearest everyday models cost.
_CAUTIOUS_PRICES = (10, 50, 1, 12.5)
_CAUTION = f"${_CAUTIOUS_PRICES[0]} per million input tokens and ${_CAUTIOUS_PRICES[1]} per million output tokens"
_WAYS_ON = {"session": "start a new session", "daily": "wait until tomorrow", "monthly": "wait until next month"}


class Budget(NamedTuple):
    name: str
    period: str  # the session's id, the day or the month
    limit: float
    spent: float  # with the estimate
    estimated: float  # for the models with no price
    unpriced: list[str]

    @property
    def share(self) -> float:
        return round(self.spent / self.limit, 9)

    def __str__(self) -> str:
        figures = f"{dollars(self.spent)} of {dollars(self.limit)}"
        if self.unpriced:
            figures += f"; {dollars(self.estimated)} of it is a cautious estimate for {', '.join(self.unpriced)}"
        return f"{self.share:.0%} of the {self.name} budget is spent ({printable(figures)})"

    def to_json(self) -> dict[str, Any]:
        figures = {"limitUsd": self.limit, "spentUsd": round(self.spent, 9), "share": self.share}
        estimate = {"estimatedUsd": round(self.estimated, 9), "unpriced": self.unpriced} if self.unpriced else {}
        return {"name": self.name, "period": self.period, **figures, **estimate}


def current_budgets(ctx: Context, session: str = "") -> list[Budget]:
    limits, ledger, today = cost_settings(ctx).budgets, ledger_of(ctx.home), date.today()

    def budget(name: str, period: str, limit: float, **span: Any) -> Budget:
        unpriced = ledger.unpriced(**span)
        estimated = sum(sum(map(mul, tokens, _CAUTIOUS_PRICES)) for tokens in unpriced.values()) / 1e6
        return Budget(name, period, limit, ledger.spent(**span) + estimated, estimated, sorted(unpriced))

    def days(first: date, after_last: date) -> dict[str, float]:
        return {"since": midnight(first).timestamp(), "until": midnight(after_last).timestamp()}

    budgets = []
    if limits.session_usd and session:
        budgets.append(budget("session", session, limits.session_usd, session=session))
    if limits.daily_usd:
        budgets.append(budget("daily", today.isoformat(), limits.daily_usd, **days(today, today + timedelta(days=1))))
    if limits.monthly_usd:
        first = today.replace(day=1)
        next_month = (first + timedelta(days=32)).replace(day=1)
        budgets.append(budget("monthly", today.isoformat()[:7], limits.monthly_usd, **days(first, next_month)))
    return budgets


def spent_today(ctx: Context) -> float:
    today = date.today()
    return ledger_of(ctx.home).spent(midnight(today).timestamp(), midnight(today, days_later=1).timestamp())


def tell_of_budgets(ctx: Context, session: str) -> None:
    """Say once that a budget is nearly spent, and once that it is. A changed limit is a new budget."""
    blocks = cost_settings(ctx).budgets.action == "block"
    for budget in current_budgets(ctx, session):
        for model in budget.unpriced:
            ctx.user.notify(
                f"hookd: {printable(model)} has no known price, so budgets count it at {_CAUTION}. "
                "Give its real price, which may be 0, in cost.prices.",
                key=f"unpriced {model}",
            )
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
    spent = _used_up(ctx, session)
    if any(budget.unpriced for budget in spent):  # the user may just have given the prices
        from hookd_plugins.cost.books import Bookkeeping

        books = Bookkeeping(ctx)
        books.ledger.settle(books.prices)
        spent = _used_up(ctx, session)
    if not spent:
        return None
    budget = spent[-1]  # the longest wait
    key = f"{budget.name}Usd"
    file = ctx.settings.origin("cost", "budgets", key) or "hookd's settings"
    pricing = " Giving the real prices in cost.prices corrects the estimate." if budget.unpriced else ""
    return Reply(
        decision="deny",
        reason=f"hookd: {budget}, so this prompt was not sent. To go on, {_WAYS_ON[budget.name]}, "
        f'or raise cost.budgets.{key} in {file}, or set cost.budgets.action to "warn".{pricing}',
    )


def _used_up(ctx: Context, session: str) -> list[Budget]:
    return [budget for budget in current_budgets(ctx, session) if budget.share >= 1]
