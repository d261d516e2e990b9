"""One line for Claude Code's status bar."""

import time
from typing import Any

import msgspec

from hookd import Context, HookdError, printable
from hookd_plugins.cost.books import Bookkeeping
from hookd_plugins.cost.budgets import current_budgets, spent_today
from hookd_plugins.cost.render import dollars
from hookd_plugins.cost.sessions import session_summary

_LIMITS = {"five_hour": "5h", "seven_day": "7d"}


def status_line(ctx: Context, given: bytes) -> str:
    """Whatever is missing from the host's JSON is left out of the line."""
    try:
        status = msgspec.json.decode(given)
    except (ValueError, RecursionError):
        status = {}
    session, cwd = _text(status, "session_id"), _text(status, "cwd") or _text(status, "workspace", "current_dir")
    ctx = ctx.for_project(cwd) if cwd else ctx
    parts = [_text(status, "model", "display_name") or _text(status, "model", "id")]
    used = _number(status, "context_window", "used_percentage")
    try:
        books = Bookkeeping(ctx)
        summary = books.ledger.despite_damage(lambda: _caught_up(books, ctx, status, session, cwd))
        cost = summary["costUsd"] if summary["requests"] else _number(status, "cost", "total_cost_usd") or 0
        if session:
            parts.append(f"session {'unpriced' if cost is None else dollars(cost)}")
        parts.append(f"today {dollars(spent_today(ctx))}")
        parts += [f"{each.name} budget {each.share:.0%}" for each in current_budgets(ctx, session) if each.share >= 0.8]
        window = _number(status, "context_window", "context_window_size") or summary["contextWindow"]
        if used is None and window and summary["contextTokens"]:
            used = 100 * summary["contextTokens"] / window
    except HookdError:
        parts.append("cost unknown: run `hookd cost`")
    if used is not None:
        parts.append(f"context {used:.0f}%")
    parts += [_limit(label, _at(status, "rate_limits", key)) for key, label in _LIMITS.items()]
    return " | ".join(" ".join(printable(part).split()) for part in parts if part)


def _caught_up(books: Bookkeeping, ctx: Context, status: Any, session: str, cwd: str) -> dict[str, Any]:
    if ctx.recording and session:
        if path := _text(status, "transcript_path"):
            books.follow("claude-code", path, session, cwd, time.time())
        books.catch_up_session(session)
    return session_summary(books, session)


def _limit(label: str, limit: Any) -> str:
    used, resets = _number(limit, "used_percentage"), _number(limit, "resets_at")
    if used is None:
        return ""
    minutes = int((resets or 0) - time.time()) // 60
    left = f"{minutes // 1440}d" if minutes >= 2880 else f"{minutes // 60}h{minutes % 60:02d}m"
    return f"{label} limit {used:.0f}%" + (f" ({left} left)" if minutes > 0 else "")


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any, *keys: str) -> str:
    found = _at(value, *keys)
    return found if isinstance(found, str) else ""


def _number(value: Any, *keys: str) -> float | None:
    found = _at(value, *keys)
    return found if type(found) in (int, float) and 0 <= found < 1e15 else None
