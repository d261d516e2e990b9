"""Taking Claude Code's hooks over."""

from pathlib import Path

import click

from hookd.base.disk import write_atomically
from hookd.base.errors import HookdError
from hookd.cli.common import printable
from hookd.cli.hook_editing import add_hook, checked, editing, file_of, id_of
from hookd.cli.subscribing import subscribe
from hookd.formats.values import as_object
from hookd.hosts.claude_code.adapter import ClaudeCode, claude_files
from hookd.runtime.context import Context
from hookd.settings import claude_import, imported
from hookd.settings.claude_import import WrittenHook, written_hooks
from hookd.settings.editing import SettingsDocument
from hookd.settings.event_names import event_key
from hookd.settings.hooks import label_of
from hookd.settings.masking import masked


def take_over(ctx: Context, scope: str, keep: bool, dry_run: bool) -> None:
    file = claude_files(ctx.env, ctx.project.root)[scope]
    if not file.exists():
        raise HookdError("there is no such file, so nothing to import", "try another --scope", str(file))
    theirs = SettingsDocument(file)
    taken = []  # each as it is written there, and its id here
    # A repository's hooks are not the user's own words, so importing them trusts nothing.
    with editing(ctx, file_of(ctx, scope), keep_trust=False, save=not dry_run) as ours:
        for hook in written_hooks(theirs.data):
            if hook.is_forwarder:
                continue
            if reason := claude_import.why_not_imported(hook, theirs.data, ctx.settings):
                click.echo(printable(f"left alone  a {hook.event} hook ({reason})"))
                continue
            is_known = id_of(hook) in map(id_of, written_hooks(ours.data))
            new = hook if is_known else hook.with_claude_defaults()
            taken.append((hook, id_of(new)))
            label = label_of(new.fields)
            click.echo(printable(f"{'imported  ' if add_hook(ours, new) else 'known     '}  {hook.event}: {label}"))
        for where, _ in claude_import.misshapen(theirs.data):
            click.echo(printable(f"left alone  {where} (it does not have the shape that Claude Code documents)"))
        _copy_deny_rules(theirs, ours)
    click.echo(printable(f"{'Nothing was written to' if dry_run else 'They are in'} {ours.path}."))
    if taken and not dry_run:
        _retire(ctx, file, taken, keep)


def _copy_deny_rules(theirs: SettingsDocument, ours: SettingsDocument) -> None:
    permissions = as_object(theirs.data.get("permissions"))
    if others := [kind for kind in ("allow", "ask") if permissions.get(kind)]:
        click.echo(f"left alone  the {' and '.join(others)} rules (only deny rules are copied)")
    rules = permissions.get("deny")
    for rule in rules if isinstance(rules, list) else ():
        shown = masked(rule, "deny")
        if not checked({"permissions": {"deny": [rule]}})["permissions"]["deny"]:
            click.echo(printable(f"left alone  deny {shown} (hookd cannot read this rule)"))
        elif rule not in checked(ours.data).get("permissions", {}).get("deny", []):
            ours.append(["permissions", "deny"], rule)
            click.echo(printable(f"copied      deny {shown}"))


def _retire(ctx: Context, file: Path, taken: list[tuple[WrittenHook, str]], keep: bool) -> None:
    """A hook leaves Claude Code's file only once it will fire through hookd."""
    unmet = set(map(event_key, subscribe(ctx)[ClaudeCode.name]))
    forwarded = claude_import.forwarded_events(ctx.env, ctx.project.root) - unmet
    in_force = {hook.id for hook in ctx.settings.hooks if not hook.lapsed}
    covered = [hook.wording for hook, id in taken if id in in_force and event_key(hook.event) in forwarded]
    theirs = SettingsDocument(file)  # read again, since subscribing may have changed it
    moved = [] if keep else [hook for hook in written_hooks(theirs.data) if hook.wording in covered]
    if moved:
        backup = imported.new_backup(file)
        write_atomically(backup, theirs.original or b"")
        imported.remember(ctx.home, file, ctx.project.root, moved)
        for hook in reversed(moved):
            theirs.remove_hook(hook.event, hook.group, hook.position)
        theirs.save(ctx.home)
        click.echo(printable(f"Took {len(moved)} out of {file}; the old file is {backup.name}."))
    if left := len(taken) - len(moved):
        step = "`hookd install claude-code`" if all(id in in_force for _, id in taken) else "`hookd trust`"
        advice = "" if keep else f" Run {step}, then import again to take them out."
        click.echo(printable(f"{left} still in {file}, and will fire twice while hookd runs them too.{advice}"))
