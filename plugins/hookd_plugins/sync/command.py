"""`hookd memory sync`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from hookd import Context, HookdError, print_json, printable, with_context

if TYPE_CHECKING:
    from hookd_plugins.sync.syncing import Outcome
    from hookd_plugins.sync.target import Target

REMOTE_SECONDS = 120.0
_MOST_LISTED = 20


@click.command("sync")
@click.option("--remote", metavar="URL", help="A git URL or path, or a remote of this project. It is remembered.")
@click.option("--branch", default="", metavar="NAME", help="A branch for memories alone.  [default: hookd-memory]")
@click.option("--global", "is_global", is_flag=True, help="Sync global memories and the profile, with your own remote.")
@click.option("--disconnect", is_flag=True, help="Stop using the remote that was given. No memory changes.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_context
def command(ctx: Context, remote: str | None, branch: str, is_global: bool, disconnect: bool, as_json: bool) -> None:
    """Share this project's memories through a git remote. Candidates, preferences and personal files stay home."""
    from hookd_plugins.sync.problems import open_conflicts

    ctx = ctx.user if is_global else ctx
    if disconnect:
        if remote is not None or branch or as_json:
            raise click.UsageError("--disconnect goes with none of --remote, --branch and --json")
        _disconnect(ctx)
        return
    target, outcome = _sync(ctx, remote, branch)
    conflicts = open_conflicts(ctx)
    if as_json:
        counts = {
            side: {name: counted[name] for name in ("added", "changed", "forgotten", "files")}
            for side, counted in (("received", outcome.received), ("sent", outcome.sent))
        }
        skipped = [{"path": problem.where, "cause": problem.cause} for problem in outcome.skipped]
        pairs = [[one.id, other.id] for one, other in conflicts]
        print_json({"remote": target.url, "branch": target.branch, **counts, "conflicts": pairs, "skipped": skipped})
        return
    _report(target, outcome)
    for pair in conflicts[:_MOST_LISTED]:
        click.echo("\nConflict: two edits of one memory were both kept. Drop one with `hookd memory forget ID`.")
        for memory in pair:
            click.echo(printable(f"  {memory.id}  {' '.join(memory.text.split())[:200]}"))


def _sync(ctx: Context, remote: str | None, branch: str) -> tuple[Target, Outcome]:
    from hookd_plugins.sync.clone import Access
    from hookd_plugins.sync.record import load_record
    from hookd_plugins.sync.syncing import changing_record, sync
    from hookd_plugins.sync.target import find_target

    if remote == "":  # an unset shell variable must not fall back on another remote
        raise HookdError("the remote is empty", "give its URL or its path", "--remote")
    if not (target := find_target(ctx, load_record(ctx), remote or "", branch)):
        fix = "name one with --remote URL, which is remembered"
        if ctx.settings.trust in ("untrusted", "changed"):
            fix += "; sync.remote in this project's settings counts only after `hookd trust`"
        elif ctx.settings.origin("sync", "remote"):
            fix += "; sync.remote in your own settings is for global memories only"
        raise HookdError(f"{'global memories have' if ctx.project.is_user else 'this project has'} no remote", fix)
    with changing_record(ctx) as record:
        chosen = (target.url, target.branch) if remote or branch else (record.url, record.branch)
        if not record.last_url:  # kept even if it is out of reach today; but a typo replaces none that has worked
            record.url, record.branch = chosen
        outcome = sync(ctx, record, target, Access(ctx.env, REMOTE_SECONDS, may_ask=sys.stdin.isatty()))
        record.url, record.branch = chosen
    return target, outcome


def _report(target: Target, outcome: Outcome) -> None:
    from hookd_plugins.sync.syncing import summary

    received, sent = summary(outcome.received), summary(outcome.sent)
    news = f"Received: {received or 'nothing'}. Sent: {sent or 'nothing'}." if received or sent else "Nothing new."
    click.echo(printable(f"Synced with {target.url}, branch {target.branch}. {news}"))
    for problem in outcome.skipped[:_MOST_LISTED]:
        click.echo(printable(" ".join(f"Skipped {problem.where}: {problem.cause}; {problem.fix}.".split())), err=True)
    if len(outcome.skipped) > _MOST_LISTED:
        click.echo(f"Skipped {len(outcome.skipped) - _MOST_LISTED:,} more; --json lists them all.", err=True)


def _disconnect(ctx: Context) -> None:
    from hookd_plugins.sync.syncing import changing_record
    from hookd_plugins.sync.target import find_target

    with changing_record(ctx) as record:
        was, record.url, record.branch, record.failure = record.url, "", "", ""
    click.echo(printable(f"Disconnected from {was}, which keeps what it has." if was else "No remote was given."))
    if target := find_target(ctx, record):
        click.echo(printable(f"sync.remote in the settings still names {target.url}."))
