"""`hookd hooks`: list and edit the hooks in settings."""

from pathlib import Path
from typing import Any

import click
import msgspec

from hookd.base.errors import HookdError
from hookd.cli.common import print_json, printable, with_context
from hookd.cli.hook_editing import add_hook, editing, file_of, id_of
from hookd.cli.hook_import import take_over
from hookd.cli.subscribing import subscribe
from hookd.hosts.dialect import CLAUDE_EVENTS
from hookd.hosts.facts import ABILITIES, HostFacts
from hookd.protocol.events import EVENT_TYPES
from hookd.runtime.context import Context
from hookd.settings.advice import sent_events
from hookd.settings.checking import check_core
from hookd.settings.claude_import import WrittenHook, written_hooks
from hookd.settings.event_names import event_key, known_event
from hookd.settings.hooks import SettingsHook, build_hooks
from hookd.settings.masking import masked

_scope = click.option(
    "--scope",
    type=click.Choice(["user", "project", "local"]),
    default="user",
    show_default=True,
    help="Whose settings: yours, the project's, or yours for this project.",
)
_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")


@click.group()
def hooks() -> None:
    """List, add and remove the hooks in settings."""


@hooks.command("list")
@_json
@with_context
def list_hooks(ctx: Context, as_json: bool) -> None:
    """List the hooks, with the ids that `hooks remove` takes."""
    listed = _all_hooks(ctx)
    if as_json:
        print_json([{**masked(msgspec.to_builtins(hook)), "active": active} for hook, active in listed])
        return
    if not listed:
        click.echo("No hooks. Add one with `hookd hooks add`, or take Claude Code's with `hookd hooks import`.")
    for source in dict.fromkeys(hook.source for hook, _ in listed):
        click.echo(printable(source))
        for hook, active in listed:
            if hook.source == source:
                click.echo(printable(_line(hook, active)))


def _all_hooks(ctx: Context) -> list[tuple[SettingsHook, bool]]:
    listed = {hook.id: (hook, not hook.lapsed) for hook in ctx.settings.hooks}
    for file, data in ctx._runtime.settings.review(ctx.project.root).files:
        for hook in build_hooks(data, file):
            listed.setdefault(hook.id, (hook, False))
    return list(listed.values())


def _line(hook: SettingsHook, active: bool) -> str:
    flags = {
        f"if {hook.condition}": hook.condition,
        "once": hook.once,
        "async": hook.background,
        "failClosed": hook.fail_closed,
        f"{'refuses' if hook.lapsed else 'off'} until `hookd trust`": not active,
    }
    notes = ", ".join(flag for flag, is_set in flags.items() if is_set)
    where = f"{known_event(hook.event) or hook.written_event} {hook.matcher}".strip()
    return f"  {hook.id}  {where}  {hook.type}: {hook.label}" + (f"  [{notes}]" if notes else "")


@hooks.command()
@click.argument("event")
@click.argument("line", metavar="[COMMAND]", required=False)
@click.option("--command", help="A shell line to run; the same as COMMAND.")
@click.option("--url", help="An address to post the event to.")
@click.option("--prompt", help="A question for the model.")
@click.option("--matcher", default="", help='The tools that it is for, such as "Edit|Write".')
@click.option("--if", "condition", help='A rule that the call must match, such as "Bash(git *)".')
@click.option("--timeout", type=float, help="Seconds, up to 600; 60 unless given.")
@click.option("--once", is_flag=True, help="Run once in each session.")
@click.option("--async", "background", is_flag=True, help="Run in the background, with retries.")
@click.option("--fail-closed", is_flag=True, help="Refuse the call if the hook fails.")
@_scope
@with_context
def add(ctx: Context, event: str, line: str | None, matcher: str, scope: str, **options: Any) -> None:
    """Add a hook on EVENT. `hookd hooks events` lists the events."""
    targets = [("command", "command", line), ("command", "command", options["command"])]
    targets += [("http", "url", options["url"]), ("prompt", "prompt", options["prompt"])]
    given = [{"type": kind, key: value} for kind, key, value in targets if value]
    if len(given) != 1:
        raise HookdError("a hook does one thing", "give one of COMMAND, --url and --prompt")
    if options["prompt"] and not ctx.settings.model.is_set:
        raise HookdError("a prompt hook needs a model, and none is set", 'set "model" in settings first')
    names = {"condition": "if", "once": "once", "background": "async", "fail_closed": "failClosed"}
    extras = {key: options[name] for name, key in names.items() if options[name]}
    if (timeout := options["timeout"]) is not None:
        extras["timeout"] = int(timeout) if timeout.is_integer() else timeout
    new = WrittenHook(event, 0, 0, matcher, given[0] | extras, {})
    for problem in check_core(new.as_settings())[1]:
        raise HookdError(problem.cause, problem.fix)
    with editing(ctx, file_of(ctx, scope)) as document:
        added = add_hook(document, new)
    click.echo(printable(f"{'Added' if added else 'Already there:'} {id_of(new)} in {document.path}."))
    if event_key(event) not in (*sent_events(), *EVENT_TYPES):
        click.echo(printable(f"No agent sends {event}: only a plugin or `hookd emit` can."), err=True)
    subscribe(ctx)


@hooks.command()
@click.argument("hook_id", metavar="ID")
@with_context
def remove(ctx: Context, hook_id: str) -> None:
    """Remove a hook, by the id that `hooks list` shows, or the start of it."""
    found = [hook for hook, _ in _all_hooks(ctx) if hook_id and hook.id.startswith(hook_id.lower())]
    if len(found) != 1:
        raise HookdError(f"{len(found) or 'no'} hooks have the id {hook_id!r}", "copy one from `hookd hooks list`")
    hook = found[0]
    if hook.source.endswith(".py"):
        raise HookdError("this guard is a plugin's", "edit the plugin, then run `hookd trust`", hook.source)
    with editing(ctx, Path(hook.source)) as document:
        places = [written for written in written_hooks(document.data) if id_of(written) == hook.id]
        if not places:
            raise HookdError("the hook is no longer in this file", "run `hookd config check`", hook.source)
        for place in reversed(places):
            document.remove_hook(place.event, place.group, place.position)
    click.echo(printable(f"Removed from {hook.source}:\n{_line(hook, True)}"))
    subscribe(ctx)


@hooks.command()
@_json
def events(as_json: bool) -> None:
    """List the events, and the agents that send each."""
    claude_names = {ours: theirs for theirs, ours in CLAUDE_EVENTS.items()}
    rows = []
    for name in dict.fromkeys([*EVENT_TYPES, *sent_events().values()]):
        senders = [host for host in HostFacts.all() if host.can(name, "send")]
        able = {host.name: [ability for ability in ABILITIES if host.can(name, ability)] for host in senders}
        rows.append((name, claude_names.get(name, "" if name in EVENT_TYPES else name), able))
    if as_json:
        print_json([{"name": name, "claudeCode": theirs, "hosts": able} for name, theirs, able in rows])
        return
    click.echo(f"{'event':<21}{'or':<21}sent by")
    for name, theirs, able in rows:
        click.echo(f"{name:<21}{theirs:<21}{' '.join(able) or 'hookd'}")


@hooks.command("import")
@_scope
@click.option("--keep", is_flag=True, help="Copy only: leave the hooks in Claude Code's file too.")
@click.option("--dry-run", is_flag=True, help="Say what would happen.")
@with_context
def import_hooks(ctx: Context, scope: str, keep: bool, dry_run: bool) -> None:
    """Move Claude Code's hooks here, and copy its deny rules, so that they hold for every agent."""
    take_over(ctx, scope, keep, dry_run)
