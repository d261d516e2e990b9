"""Having the agents send what the user's hooks and plugins need."""

import click

from hookd.base.errors import HookdError
from hookd.cli.common import printable
from hookd.formats.files import apply
from hookd.hosts.install.inspection import installers
from hookd.hosts.install.installer import InstallTarget, Options
from hookd.runtime.context import Context
from hookd.runtime.subscriptions import all_needs


def subscribe(ctx: Context) -> dict[str, list[str]]:
    """Bring the agents in which this hookd is installed up to date. Returns the events that each still lacks."""
    if ctx.settings.trust == "trusted" and ctx.recording:
        ctx.project.register()  # or an install from another folder would not know of its hooks
    target = InstallTarget(ctx.home, ctx.env, ctx.project.checkout, needs=all_needs(ctx._runtime, ctx.project))
    unmet = {}
    for installer in installers(target):
        lacks: list[str] = []
        try:
            lacks = installer.unmet_needs()
            lines = installer.installed_lines() if lacks or installer.has_surplus() else []
            if lines and all(map(installer.is_current, lines)):
                plan = installer.install(Options())
                apply(plan.changes, ctx.home)
                done = f"Updated {installer.file} for your hooks; it holds from {installer.host.title}'s next session."
                click.echo(printable("\n".join([done, *plan.notes])))
                lacks = installer.unmet_needs()
        except HookdError as error:
            if lacks:
                click.echo(printable(f"{installer.host.title} does not send all that is needed: {error}"), err=True)
        unmet[installer.host.name] = lacks
    return unmet
