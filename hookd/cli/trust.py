"""`hookd trust`: approve a project's own settings and plugins."""

import json
import sys

import click

from hookd.base.errors import HookdError
from hookd.cli.common import printable, with_context
from hookd.cli.subscribing import subscribe
from hookd.daemon.offline_policy import write_offline_policy
from hookd.runtime.context import Context
from hookd.settings.hooks import each_hook
from hookd.settings.loader import Review


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--revoke", is_flag=True, help="Take the trust back.")
@with_context
def trust(ctx: Context, yes: bool, revoke: bool) -> None:
    """Let this project's .hookd/ settings and plugins run, until they change."""
    loader, root = ctx._runtime.settings, ctx.project.root
    if revoke:
        loader.revoke(root)
        write_offline_policy(ctx._runtime)
        click.echo(printable(f"{root} is no longer trusted. Its deny and ask rules still hold."))
        return
    review = loader.review(root)
    for problem in review.problems:
        if not problem.warning:
            raise HookdError(problem.cause, f"{problem.fix}\n  Nothing was trusted.", problem.where)
    if not (review.files or review.plugins):
        loader.revoke(root)  # which ends any refusal by guards that are gone
        write_offline_policy(ctx._runtime)
        click.echo(printable(f"{root} has no settings or plugins of its own, so there is nothing to trust."))
        return
    click.echo(_describe(review))
    if not yes and sys.stdin.isatty():
        click.confirm("These will run as you. Trust them?", abort=True)
    loader.approve(root, review.approval)
    write_offline_policy(ctx._runtime)
    click.echo(printable(f"Trusted {root}. You will be asked again if any of this changes."))
    subscribe(ctx)


def _describe(review: Review) -> str:
    """All that is approved, whole and with every control character spelt out: nothing may hide in it."""
    lines = []
    for file, data in review.files:
        lines.append(printable(file))
        for event, matcher, fields in each_hook(data):
            lines.append(f"  hook on {json.dumps(event)[1:-1]} {json.dumps(matcher or '*')}: {json.dumps(fields)}")
        lines += [f"  {json.dumps(name)[1:-1]}: {json.dumps(value)}" for name, value in data.items() if name != "hooks"]
    lines += [f"plugin {printable(str(path))}" for path in review.plugins]
    return "\n".join(lines)


COMMANDS: list[click.Command] = [trust]
