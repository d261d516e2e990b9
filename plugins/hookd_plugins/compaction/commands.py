"""`hookd handoff`."""

import click

from hookd import Context, HookdError, print_json, printable, with_context


@click.command()
@click.option("--session", "session_id", metavar="ID", help="This session (or the start of its id), not the latest.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_context
def handoff(ctx: Context, session_id: str | None, as_json: bool) -> None:
    """Print the brief that a new session gets when you type "continue"."""
    from hookd_plugins.compaction.handoff import earlier_sessions, hand_off_text

    sessions = earlier_sessions(ctx)
    earlier = next((session for session in sessions if session.session_id.startswith(session_id or "")), None)
    if earlier is None and session_id:
        raise HookdError(f"no recent session {session_id!r} did anything in this project", "see `hookd events`")
    brief = hand_off_text(earlier, () if session_id else sessions) if earlier else ""
    if as_json:
        print_json(earlier and {"session_id": earlier.session_id, "host": earlier.host, "brief": brief})
    else:
        click.echo(printable(brief) or "No session to hand off in this project yet.")
