"""`hookd doctor`: checks each link from the agent to the plugins."""

import contextlib
import platform
import subprocess
from typing import TYPE_CHECKING

import click
import msgspec

from hookd.base.errors import HookdError, Problem
from hookd.cli.common import json_option, print_json, printable, with_context
from hookd.daemon.offline_policy import write_offline_policy
from hookd.forwarder.wire import VERSION
from hookd.hosts.base import PROBE
from hookd.protocol import control
from hookd.runtime.context import Context

if TYPE_CHECKING:
    from hookd.hosts.install import InstalledHook

_TRIES = 3  # the first may only start the daemon


def _send_probe(ctx: Context, hook: "InstalledHook") -> Problem | None:
    for _ in range(_TRIES):
        try:
            done = subprocess.run(
                ["/bin/sh", "-c", hook.line.replace(" 2>/dev/null", "")],
                input=msgspec.json.encode(hook.probe),
                capture_output=True,
                env=dict(ctx.env),
                timeout=20,
            )
        except subprocess.TimeoutExpired:
            return Problem(f"the hook of {hook.host} did not return in 20 s", "run `hookd restart`", str(hook.file))
        if PROBE.encode() in done.stdout:
            return None
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    is_stale = said or not hook.is_current
    fix = f"run `hookd install {hook.host}`" if is_stale else "run `hookd start`, which says why no daemon starts"
    return Problem(f"the hook of {hook.host} does not reach the daemon: {said or 'no answer'}", fix, str(hook.file))


@click.command()
@json_option
@with_context
def doctor(ctx: Context, as_json: bool) -> None:
    """Check the installed hooks, the settings, git and the plugins, and name each fix."""
    from hookd.hosts.install import install_problems, installed_hooks
    from hookd.hosts.install.installer import InstallTarget
    from hookd.runtime import checkup
    from hookd.runtime.subscriptions import all_needs

    server, needs = ctx.user.settings.server, all_needs(ctx._runtime, ctx.project)
    target = InstallTarget(ctx.home, ctx.env, ctx.project.checkout, server.port, server.enabled, needs)
    passed, problems = [], install_problems(target)
    was_running = control.is_running(ctx.home)
    for hook in installed_hooks(ctx.env, ctx.project.checkout):
        if problem := _send_probe(ctx, hook):
            problems.append(problem)
        else:
            passed.append(f"{hook.host}: an event sent through its hook reached the daemon")
    if not was_running:
        control.stop(ctx.home)  # the one that the probes started
    if not (passed or problems):
        problems.append(Problem("no agent on this machine has hookd's hooks", "run `hookd install`", warning=True))
    problems += checkup.problems(ctx)
    if ctx.home.is_dir():
        with contextlib.suppress(HookdError):  # among the problems already
            write_offline_policy(ctx._runtime)
    try:
        working = sum(plugin["status"] == "on" for plugin in checkup.plugins(ctx))
        passed.append(f"{working} plugins are working")
    except HookdError as error:
        problems += [error.problem] * (error.problem not in problems)
    passed += ["the settings are valid"] * (not ctx.settings.problems)

    errors = [problem for problem in problems if not problem.warning]
    warnings = [problem for problem in problems if problem.warning]
    if as_json:
        print_json({"ok": not errors, "version": VERSION, "passed": passed, "problems": errors, "warnings": warnings})
    else:
        click.echo(f"hookd {VERSION}, Python {platform.python_version()}, {platform.system()}, home {ctx.home}")
        for label, colour, entries in (("ok", "green", passed), ("note", "yellow", warnings), ("FAIL", "red", errors)):
            for entry in entries:
                click.echo(click.style(f"{label:<5}", fg=colour) + printable(str(entry)).replace("\n", "\n   "))
        click.echo(f"{len(errors)} problem(s)." if errors else "No problems.")
    if errors:
        click.get_current_context().exit(1)


COMMANDS: list[click.Command] = [doctor]
