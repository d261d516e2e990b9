"""Remind each new session how the last one in this project ended."""

from hookd import Context, Reply, SessionStart, TurnEnd, hookimpl


@hookimpl
def on_turn_end(event: TurnEnd, ctx: Context) -> None:
    # Overwrite, not append: after a crash the same event may arrive again.
    ctx.state.project["last_words"] = event.response[-1000:]


@hookimpl
def reply_session_start(event: SessionStart, ctx: Context) -> Reply | None:
    last_words = ctx.state.project.get("last_words")
    return Reply(context=f"The last session here ended with: {last_words}") if last_words else None
