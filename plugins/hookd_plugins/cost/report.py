"""The report that `hookd cost --json` prints."""

import time
from collections.abc import Iterable
from datetime import UTC, date, datetime, tzinfo
from typing import Any, NamedTuple

import msgspec

from hookd import Context, CostTracker, HookdError, HostFacts
from hookd_plugins.cost.groups import GROUPS
from hookd_plugins.cost.ledger import ledger_of
from hookd_plugins.cost.periods import midnight, period_of

_BLOCK = 5 * 3600
_SUMS = "name, sum(requests), sum(input), sum(output), sum(cache_read), sum(cache_write), sum(reasoning), sum(cost)"
_ROOT = "coalesce((SELECT root FROM projects WHERE key = project), '')"
_COLUMNS = {"session": "session", "project": "project", "model": "name", "host": "host"}

Json = dict[str, Any]


class Selection(msgspec.Struct, frozen=True, kw_only=True):
    """Which requests a report covers. Both days are included."""

    since: date | None = None
    until: date | None = None
    zone: tzinfo | None = None
    host: str | None = None
    project: str | None = None
    session: str | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise HookdError(f"--since {self.since} is after --until {self.until}", "swap them")

    @property
    def start(self) -> datetime | None:
        return midnight(self.since, self.zone) if self.since else None

    @property
    def end(self) -> datetime | None:
        return midnight(self.until, self.zone, days_later=1) if self.until else None

    def where(self) -> tuple[str, list[Any]]:
        conditions = {
            "slot >= ?": self.start.timestamp() if self.start else None,
            "slot < ?": self.end.timestamp() if self.end else None,
            "host = ?": self.host,
            "project = ?": self.project,
            "session = ?": self.session,
        }
        given = {condition: value for condition, value in conditions.items() if value is not None}
        return " AND ".join(["requests > 0", *given]), list(given.values())


class _Activity(NamedTuple):
    first: float
    last: float


def known_host(ctx: Context, given: str) -> str:
    """A misspelt host would look like one that has spent nothing."""
    booked = [host for (host,) in ledger_of(ctx.home).database.query("SELECT DISTINCT host FROM buckets")]
    agents = HostFacts.all()
    hosts = {host.lower(): host for host in (*(agent.name for agent in agents), "client", "hookd", *booked)}
    if host := ({alias: agent.name for agent in agents for alias in agent.aliases} | hosts).get(given.lower()):
        return host
    raise HookdError(f"there is no host named {given[:40]!r}", f"use one of {', '.join(hosts.values())}", "--host")


def build_report(ctx: Context, group: str, selection: Selection) -> Json:
    if group not in GROUPS:
        raise HookdError(f"there is no report by {group!r}", f"choose one of {', '.join(GROUPS)}")
    database = ledger_of(ctx.home).database
    where, values = selection.where()
    column = _COLUMNS.get(group, "slot")
    rows = database.query(
        f"SELECT {column}, {_SUMS}, min(first), max(last) FROM buckets WHERE {where} GROUP BY {column}, name", values
    )
    keys = sorted({row[0] for row in rows})
    if group == "blocks":
        labels = _block_labels(keys, selection.zone)
    else:
        labels = {key: period_of(key, group, selection.zone) if column == "slot" else key for key in keys}
    entries: list[Any] = [(labels[row[0]], *row[1:9]) for row in rows]
    report = CostTracker.summarise(entries, group)
    report["totalInjectedTokens"] = ctx.events.injected_tokens(selection.start, selection.end, selection.project)
    spans = ((labels[row[0]], row[9], row[10]) for row in rows)
    if group == "blocks":
        activity = _activity(spans)
        for row in report["rows"]:
            row.update(_block_details(row, activity[row["key"]]))
    elif group == "session":
        activity = _activity(spans)
        # With min(), SQLite takes the other columns from the same row: where and in which agent the session began.
        query = f"SELECT session, host, {_ROOT}, min(first + (host = 'hookd') * 1e11) FROM buckets GROUP BY session"
        origins = {session: {"host": host, "project": root} for session, host, root, _ in database.query(query)}
        report["rows"].sort(key=lambda row: activity[row["key"]].last)
        for row in report["rows"]:
            row.update(origins.get(row["key"], {}), **_activity_details(activity[row["key"]]))
    elif group in _COLUMNS:
        report["rows"].sort(key=lambda row: -(row["costUsd"] or 0))
    if group == "project":
        roots = dict(database.query("SELECT key, root FROM projects"))
        roots.update((project.key, str(project.root)) for project in ctx.projects())  # it may have moved since
        for row in report["rows"]:
            row.update(key=roots.get(row["key"]) or "(unknown)", projectKey=row["key"])
    return report


def _activity(spans: Iterable[tuple[str, float, float]]) -> dict[str, _Activity]:
    found: dict[str, _Activity] = {}
    for label, first, last in spans:
        known = found.get(label, (first, last))
        found[label] = _Activity(min(first, known[0]), max(last, known[1]))
    return found


def _activity_details(activity: _Activity) -> Json:
    return {"firstActivity": _stamp(activity.first, UTC), "lastActivity": _stamp(activity.last, UTC)}


def _block_labels(slots: list[int], zone: tzinfo | None) -> dict[int, str]:
    """A block begins on the hour of its first request, and lasts five hours."""
    labels, start = {}, -_BLOCK
    for slot in slots:
        if slot >= start + _BLOCK:
            start = slot - slot % 3600
        labels[slot] = _stamp(start, zone)
    return labels


def _block_details(row: Json, activity: _Activity) -> Json:
    start = datetime.fromisoformat(row["key"])
    end, now = start.timestamp() + _BLOCK, time.time()
    details = {
        "end": _stamp(end, start.tzinfo),
        "active": start.timestamp() <= now < end,
        **_activity_details(activity),
    }
    if details["active"] and row["costUsd"] is not None:
        per_second = row["costUsd"] / max(now - activity.first, 600)  # a first request alone is no rate
        details["costPerHourUsd"] = round(per_second * 3600, 6)
        details["projectedCostUsd"] = round(row["costUsd"] + per_second * (end - now), 6)
    return details


def _stamp(moment: float, zone: tzinfo | None) -> str:
    return datetime.fromtimestamp(moment, UTC).astimezone(zone).isoformat(timespec="seconds")
