"""Cost by day, model, project and agent."""

from datetime import date, timedelta
from typing import Annotated

import msgspec

from hookd import Context, HostFacts
from hookd_plugins.dashboard.common import Json, ask, project_filter


def report(ctx: Context, days: Annotated[int, msgspec.Meta(ge=1, le=366)] = 30) -> Json:
    dates = [(date.today() - timedelta(days=back)).isoformat() for back in reversed(range(days))]
    daily, projects, hosts = (
        ask(ctx, "cost.report", group=group, since=dates[0], project=project_filter(ctx))
        for group in ("daily", "project", "host")
    )
    spent = {row["key"]: row for row in daily["rows"]}
    latest = ctx.events.sessions(project_filter(ctx), limit=1)
    return {
        **{key: value for key, value in daily.items() if key.startswith("total") or key in ("unpriced", "note")},
        "days": [spent.get(day, {"key": day, "costUsd": 0, "requests": 0}) for day in dates],
        "models": [{"key": model, **usage} for model, usage in daily["modelUsage"].items()],
        "projects": projects["rows"],
        "agents": [row | {"key": HostFacts(row["key"]).title} for row in hosts["rows"]],
        "budgets": ask(ctx, "cost.budgets", session_id=latest[0].id if latest else ""),
    }
