"""`hookd install` and `hookd uninstall`."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hookd.base.errors import HookdError
from hookd.base.home import prepare_home
from hookd.cli.common import printable, with_context
from hookd.hosts import HOSTS

if TYPE_CHECKING:
    from hookd.hosts.install.installer import Installer, InstallTarget, Options, Plan
    from hookd.runtime.context import Context

_ABOUT_PRESETS = """
Two presets are off until you name them in hookd's settings. One refuses commands that
destroy work, the other keeps keys and .env from the model. `hookd presets` lists their rules.
  "permissions": {"presets": ["destructive", "secrets"]}"""
_TOKEN = re.compile(r"(?<=Bearer )\w+")

_hosts = click.argument("hosts", metavar="[HOST]...", nargs=-1, shell_complete=lambda _, __, typed: _completions(typed))
_dry_run = click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")


class _ListsHosts(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Hosts"):
            where = {name: " (in the project)" if host.project_marker else "" for name, host in HOSTS.items()}
            formatter.write_dl([(name, HOSTS[name].title + note) for name, note in where.items()])


@click.command(cls=_ListsHosts)
@_hosts
@_dry_run
@click.option("--trust", is_flag=True, help="Record in Codex that you approve these hooks.")
@click.option("--chat-commands", is_flag=True, help="Answer /memory in Claude Code, in place of its own command.")
@click.option("--statusline", is_flag=True, help="Show cost in Claude Code's status line, unless you have one.")
@click.option("--mcp", is_flag=True, help="Register `hookd mcp` with each agent.")
@click.option("--service", is_flag=True, help="Add a systemd user unit or a launchd agent.")
@with_context
def install(ctx: "Context", hosts: tuple[str, ...], service: bool, **flags: bool) -> None:
    """Add hookd's hooks to your agents' settings.

    Without a HOST, every agent that is found gets them. It is safe to repeat.
    """
    from hookd.cli.service import install_service
    from hookd.hosts.install.installer import Options
    from hookd.runtime.subscriptions import all_needs

    target = replace(_install_target(ctx), needs=all_needs(ctx._runtime, ctx.project))
    chosen = _named(target, hosts) if hosts else [installer for installer in _named(target, ()) if installer.is_found()]
    if not chosen and not service:
        raise HookdError("no coding agent was found", f"name one: hookd install {'|'.join(HOSTS)}")
    options = _with_consent(Options(**flags), chosen)
    plans = {installer.host.title: _plan(installer, options) for installer in chosen}
    if service:
        plans["Service"] = install_service(target)
    if not options.dry_run:
        prepare_home(target.home)
    _carry_out(plans, target, options.dry_run, unchanged="already installed")
    for note in _unused_flags(options, chosen, target):
        click.echo(note)
    if not options.dry_run:
        for problem in ctx.settings.doubled_hooks(ctx.env, ctx.project.root):
            click.echo(printable(str(problem)))
        click.echo(printable(_what_is_recorded(ctx)))
        if not ctx.settings.permissions.presets:
            click.echo(_ABOUT_PRESETS)
        ctx.ask("injection.offer_minilm")


@click.command()
@_hosts
@_dry_run
@click.option("--service", is_flag=True, help="With a HOST, remove the service as well.")
@with_context
def uninstall(ctx: "Context", hosts: tuple[str, ...], dry_run: bool, service: bool) -> None:
    """Take out all that `hookd install` added. Imported hooks go back; memories and history stay.

    Without a HOST, this covers every agent and the service, and stops the daemon.
    """
    from hookd.cli.hook_return import give_back
    from hookd.cli.service import uninstall_service
    from hookd.hosts.install.installer import Plan
    from hookd.protocol import control

    target = _install_target(ctx)
    chosen = _named(target, hosts)
    if any(installer.host.name == "claude-code" for installer in chosen):
        give_back(ctx, dry_run)
    plans = {installer.host.title: Plan(installer.uninstall()) for installer in chosen}
    if service or not hosts:
        plans["Service"] = uninstall_service(target)
    plans = {title: plan for title, plan in plans.items() if hosts or plan.changes}
    _carry_out(plans, target, dry_run, unchanged="not installed")
    if not plans:
        click.echo("hookd is not installed in any agent.")
    if dry_run:
        return
    if any(plan.changes for title, plan in plans.items() if title != "Service") and (note := _what_stops(ctx)):
        click.echo(note)
    if not hosts and control.is_running(target.home):
        control.stop(target.home)
    if target.home.is_dir():
        click.echo(printable(f"What hookd recorded stays in {target.home}. Delete that folder to erase it."))


def _completions(typed: str) -> list[str]:
    return [name for name in HOSTS if name.startswith(typed)]


def _install_target(ctx: "Context") -> "InstallTarget":
    from hookd.hosts.install.installer import InstallTarget

    # Some agents read hooks in the folder where they run, which may be below the repository's root.
    checkout, here = ctx.project.checkout, Path(click.get_current_context().params["project"] or ".").resolve()
    inside = (folder for folder in (here, *here.parents) if folder.is_relative_to(checkout))
    markers = [host.project_marker for host in HOSTS.values() if host.project_marker]
    marked = (folder for folder in inside if any((folder / marker).exists() for marker in markers))
    server = ctx.user.settings.server
    return InstallTarget(ctx.home, ctx.env, next(marked, checkout), server.port, server.enabled)


def _named(target: "InstallTarget", hosts: tuple[str, ...]) -> "list[Installer]":
    """The installers of these hosts; of all, if none is named."""
    from hookd.hosts.install.inspection import installers
    from hookd.hosts.install.line import hook_line

    wanted = [HOSTS.named(name) for name in hosts]
    found = [installer for installer in installers(target) if not wanted or installer.host in wanted]
    if without := [host for host in wanted if all(installer.host is not host for installer in found)]:
        fix = f"add this line to its hooks yourself: {hook_line(target.home, without[0].name)}"
        raise HookdError(f"{without[0].title or without[0].name} has no installer", fix)
    return found


def _with_consent(options: "Options", chosen: "list[Installer]") -> "Options":
    if options.trust or options.dry_run or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return options
    questions = [question for installer in chosen if (question := installer.trust_question())]
    return replace(options, trust=bool(questions) and all(map(click.confirm, questions)))


def _plan(installer: "Installer", options: "Options") -> "Plan":
    plan = installer.install(options)
    if not all(map(installer.is_current, installer.installed_lines())):
        plan.notes.append("This replaces the hooks of another copy of hookd or HOOKD_HOME, or ones that were broken.")
    return plan


def _carry_out(plans: "dict[str, Plan]", target: "InstallTarget", dry_run: bool, unchanged: str) -> None:
    from hookd.formats.files import apply

    if not dry_run:
        apply([change for plan in plans.values() for change in plan.changes], target.home)
    for title, plan in plans.items():
        lines = [f"{title}:" if plan.changes else f"{title}: {unchanged}"]
        for change in plan.changes:
            if change.is_backup:
                lines += [f"  backup in {change.path}"] if change.after is not None and not dry_run else []
            elif dry_run:
                lines.append(_TOKEN.sub("[hookd's token]", change.diff()))
            else:
                verb = "removed" if change.after is None else "created" if change.before is None else "changed"
                lines.append(f"  {verb} {change.path}")
        text = "\n".join([*lines, *(f"  {note}" for note in plan.notes)])
        click.echo(printable(text.encode(errors="replace").decode()))
    if dry_run:
        click.echo("Nothing was changed (--dry-run).")


def _unused_flags(options: "Options", chosen: "list[Installer]", target: "InstallTarget") -> list[str]:
    used = {option for installer in chosen for option in installer.options}
    notes = []
    for option in ("chat_commands", "statusline", "mcp"):
        if getattr(options, option) and option not in used:
            *first, last = [installer.host.title for installer in _named(target, ()) if option in installer.options]
            takers = f"{', '.join(first)} and {last}" if first else last
            notes.append(f"--{option.replace('_', '-')} is for {takers} only.")
    return notes


def _what_stops(ctx: "Context") -> str:
    rules = ctx.settings.permissions
    counts = {"hook(s)": len(ctx.settings.hooks), "deny or ask rule(s)": len(rules.deny) + len(rules.ask)}
    counts["preset(s)"] = len(rules.presets)
    held = " and ".join(f"{count} {what}" for what, count in counts.items() if count)
    return held and f"The {held} in hookd's settings no longer run there through hookd. See `hookd config show`."


def _what_is_recorded(ctx: "Context") -> str:
    archive_days = ctx.settings.get("archive", {}).get("retentionDays", 90)
    return f"""
From each agent's next session on, hookd records prompts, replies and tool calls,
with secrets redacted, in {ctx.home}
  Events are kept for {ctx.settings.events.retention_days:g} days, and archived transcripts for {archive_days:g} days.
  Memories, costs, a journal, moods and learnt skills stay until you remove them.
  Nothing leaves this machine unless a setting says so.
To switch it off:
  hookd pause        everywhere, until `hookd resume`
  HOOKD_DISABLE=1    for one agent, in its environment
  projects.exclude   for some folders, in hookd's settings
  hookd uninstall    for good
To check that it works: hookd doctor"""


COMMANDS: list[click.Command] = [install, uninstall]
