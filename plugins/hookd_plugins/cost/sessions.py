"""What one session has cost, and how full its context window is."""

from typing import Any

from hookd import Context, Event
from hookd_plugins.cost.books import Bookkeeping, usage_in
from hookd_plugins.cost.own_calls import OWN_HOST
from hookd_plugins.cost.render import short_count
from hookd_plugins.cost.settings import cost_settings

_TOLD = "told_of_context"


def session_summary(books: Bookkeeping, session: str) -> dict[str, Any]:
    database = books.ledger.database
    cost, *counts = database.query(
        """SELECT sum(cost), total(requests), total(input), total(output), total(cache_read), total(cache_write)
        FROM buckets WHERE session = ?""",
        (session,),
    )[0]
    requests, fresh, output, read, written = map(int, counts)
    latest = database.value(
        "SELECT model FROM buckets WHERE session = ? ORDER BY host = 'hookd', last DESC", (session,)
    )
    fills = database.query("SELECT model, tokens, window FROM fills WHERE session = ?", (session,))
    model, used, window = fills[0] if fills else ("", 0, 0)
    model = model or latest
    return {
        "costUsd": round(cost, 9) if cost is not None else None if requests else 0.0,
        "tokens": fresh + output + read + written,
        "requests": requests,
        "inputTokens": fresh,
        "outputTokens": output,
        "cacheReadTokens": read,
        "cacheWriteTokens": written,
        "model": books.prices.name(model) if model else None,
        "contextTokens": used,
        "contextWindow": books.prices.context_window(model, window) if model else None,
    }


def note_context(books: Bookkeeping, event: Event, ctx: Context) -> None:
    """Keep the size of the context true where only the event shows it: a Client's usage, or a compaction."""
    host, usages = usage_in(event)
    if event.name == "post_compact" or getattr(event, "source", "") == "compact":
        books.ledger.database.query("UPDATE fills SET tokens = 0 WHERE session = ?", (event.session_id,))
        ctx.state.of_session(event.session_id).pop(_TOLD, None)
    elif usages and host != OWN_HOST and not event.agent_id:
        last = usages[-1]
        tokens = last.input_tokens + last.cache_read_tokens + last.cache_write_tokens + last.output_tokens
        row = event.session_id, ctx.project.key, last.model, min(max(tokens, 0), 2**62)
        books.ledger.database.query("REPLACE INTO fills VALUES (?, ?, ?, ?, 0)", row)


def tell_of_context(books: Bookkeeping, session: str, ctx: Context, event_id: str) -> None:
    """Say once that the window is filling up, and again only after it has been emptied."""
    threshold = cost_settings(ctx).context_notice
    summary = session_summary(books, session)
    used, window = summary["contextTokens"], summary["contextWindow"]
    if not (threshold and window):
        return
    state = ctx.state.of_session(session)
    told = state.get(_TOLD)
    if told and used < window * threshold / 2:  # a compaction that the host did not announce
        del state[_TOLD]
    elif not told and used > window * threshold:
        ctx.notify(
            f"hookd: this session has passed {threshold:.0%} of its context window "
            f"({short_count(used)} of {short_count(window)} tokens). Compact it at the next good moment.",
            key=f"context {session} {event_id}",
            session_id=session,
        )
        state[_TOLD] = True
