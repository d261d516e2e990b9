"""A report as a table of 80 columns, or as CSV."""

import csv
import io
import textwrap
from collections.abc import Sequence
from typing import Any

from hookd import printable

Json = dict[str, Any]

_WIDTH = 80
_SHORTEST_BAR = 4
_HEADINGS = {"daily": "Day", "weekly": "Week", "monthly": "Month", "blocks": "Block"}
_COUNTS = {
    "requests": "Calls",
    "inputTokens": "Input",
    "outputTokens": "Output",
    "cacheWriteTokens": "CacheW",
    "cacheReadTokens": "CacheR",
}


def dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0.00005 <= amount < 0.01 else "<$0.0001" if 0 < amount < 0.01 else f"${amount:,.2f}"


def short_count(count: int) -> str:
    for size, unit in ((10**12, "T"), (10**9, "B"), (10**6, "M"), (10**3, "K")):
        if count >= max(size * 0.9995, 10_000):
            return f"{count / size:.{1 if count < size * 99.95 else 0}f}{unit}"
    return str(count)


def as_table(report: Json) -> list[str]:
    from rich.cells import cell_len

    group, rows = report["group"], report["rows"]
    total = {name: report[f"total{name[0].upper()}{name[1:]}"] for name in (*_COUNTS, "costUsd")}
    if all(row["costUsd"] is None for row in rows):
        total["costUsd"] = None
    figures = [[*_COUNTS.values(), "Cost "], *map(_figures, rows), _figures({**total, "unpriced": report["unpriced"]})]
    widths = [max(map(len, column)) for column in zip(*figures, strict=True)]
    right = [" ".join(cell.rjust(width + 1) for cell, width in zip(cells, widths, strict=True)) for cells in figures]
    labels = [_HEADINGS.get(group, group.capitalize()), *(_label(group, row) for row in rows), "Total"]
    room = _WIDTH - len(right[0]) - 2
    label_width = min(max(map(cell_len, labels)), room - _SHORTEST_BAR)
    highest = max((row["costUsd"] or 0 for row in rows), default=0) or 1
    shares = [0, *((row["costUsd"] or 0) / highest for row in rows), 0]
    bars = ["█" * max(share > 0, round(share * (room - label_width))) for share in shares]
    fitted = [_fit(label, label_width, group) for label in labels]
    lines = [" ".join(parts).rstrip() for parts in zip(fitted, right, bars, strict=True)]
    rule = "-" * _WIDTH
    return [lines[0], rule, *lines[1:-1], rule, lines[-1]]


def notes(report: Json, budgets: Sequence[str]) -> list[str]:
    """The lines under the table."""
    said = [report["note"], *budgets]
    if report["unpriced"]:
        models = printable(", ".join(report["unpriced"]))
        said.append(f"+ Unpriced, so not in the cost: {models}. Give prices in cost.prices.")
    for row in report["rows"]:
        if "projectedCostUsd" in row:
            rate, projected = dollars(row["costPerHourUsd"]), dollars(row["projectedCostUsd"])
            said.append(f"At {rate} an hour, this block will cost {projected} by its end at {row['end'][11:16]}.")
    said.append(f"hookd injected {report['totalInjectedTokens']:,} tokens of context.")
    return [line for text in said for line in textwrap.wrap(text, _WIDTH, break_on_hyphens=False)]


def _figures(row: Json) -> list[str]:
    cost = "unpriced" if row["costUsd"] is None else dollars(row["costUsd"])
    partly = row["unpriced"] and row["costUsd"] is not None
    return [*(short_count(row[name]) for name in _COUNTS), cost + ("+" if partly else " ")]


def _label(group: str, row: Json) -> str:
    label: str = row["key"] or "(none)"
    if group == "blocks":
        label = label[:16].replace("T", " ") + (" now" if row["active"] else "")
    elif group == "session":
        label = f"{label[:18]} {row.get('project', '').rpartition('/')[2]}"
    elif group == "model":
        label = label.removeprefix("anthropic:").removeprefix("openai:").removeprefix("google:")
    return " ".join(printable(label).split())


def _fit(label: str, width: int, group: str) -> str:
    """Pad or cut to a width on screen. Paths and models differ at their ends, sessions at their starts."""
    from rich.cells import cell_len, set_cell_size

    if cell_len(label) <= width:
        return set_cell_size(label, width)
    if group == "session":
        return set_cell_size(label, width - 2) + ".."
    return ".." + set_cell_size(label[::-1], width - 2)[::-1]


def as_csv(report: Json) -> str:
    group: str = report["group"]
    details = {"session": ("host", "project", "firstActivity", "lastActivity"), "blocks": ("end",)}.get(group, ())
    columns = ("key", *details, *_COUNTS, "reasoningTokens", "costUsd", "models", "unpriced")
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([_HEADINGS.get(group, group).lower(), *columns[1:]])
    writer.writerows([_cell(row.get(column)) for column in columns] for row in report["rows"])
    return text.getvalue()


def _cell(value: str | float | Sequence[str] | None) -> str:
    if value is None or isinstance(value, int | float):
        return "" if value is None else f"{value:.6f}" if isinstance(value, float) else str(value)
    text = " ".join(printable(value if isinstance(value, str) else " ".join(value)).split())
    # A spreadsheet runs a cell that begins like a formula. Where its separator is ";", a cell begins after each.
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(tuple("=+-@＝＋－＠")) else part for part in text.split(";")
    )
