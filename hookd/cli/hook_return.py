"""Giving imported hooks back to Claude Code."""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from hookd.base.disk import leaves
from hookd.base.errors import HookdError
from hookd.cli.common import printable
from hookd.formats.files import FileEdit, apply, read_bytes
from hookd.formats.syntax import Data
from hookd.hosts.claude_code.adapter import claude_files
from hookd.runtime.context import Context
from hookd.settings import claude_import, imported
from hookd.settings.claude_import import WrittenHook, written_hooks
from hookd.settings.editing import SettingsDocument
from hookd.settings.hooks import build_hooks, label_of
from hookd.settings.source import outside_link


def give_back(ctx: Context, dry_run: bool) -> None:
    """Put the imported hooks that hookd still has back in their files. Its copies stay, for the other agents."""
    user_file = claude_files(ctx.env, ctx.project.root)["user"]
    roots = [ctx.project.root, *(project.root for project in ctx.projects()), *imported.roots(ctx.home)]
    files = {file: root for root in roots if root.is_dir() for file in claude_files(ctx.env, root).values()}
    # Once hookd has left, what the user takes out of the file stays out, whatever an old backup holds.
    is_installed = bool(claude_import.forwarded_events(ctx.env, ctx.project.root))
    for file, root in files.items():
        try:
            if imported.recorded(ctx.home, file) or (is_installed and any(imported.backups(file))):
                _give_back_to(ctx, file, None if file == user_file else root, dry_run)
        except HookdError as error:
            click.echo(printable(f"Imported hooks could not be given back to {file}: {error}"), err=True)


def _give_back_to(ctx: Context, file: Path, root: Path | None, dry_run: bool) -> None:
    if root and leaves(file, root):
        raise outside_link(file)
    theirs, ours, owed = SettingsDocument(file), _identities(ctx, root), []
    for hook in imported.missing_from(ctx.home, file, theirs.data):
        if hook.identity in ours:
            owed.append(hook)
        else:
            named = f"the {hook.event} hook `{label_of(hook.fields)}`"
            click.echo(printable(f"Not given back: {named}, which hookd no longer has. A backup beside {file} may."))
    if owed:
        if not dry_run:
            _restore(ctx, theirs, owed)
        click.echo(printable(f"{'Would give' if dry_run else 'Gave'} {len(owed)} hook(s) back to {file}."))
    if not dry_run:
        imported.forget(ctx.home, file)


def _identities(ctx: Context, root: Path | None) -> set[tuple[str, str, str, str]]:
    loader = ctx._runtime.settings
    untrusted = [hook for name, data in loader.review(root).files for hook in build_hooks(data, name)] if root else []
    return {(h.event, h.matcher, h.target, h.condition or "") for h in (*loader.load(root).hooks, *untrusted)}


def _restore(ctx: Context, theirs: SettingsDocument, owed: list[WrittenHook]) -> None:
    """If the file differs from a backup only by these hooks, that comes back whole, in its order and layout."""
    for backup, before in imported.backups(theirs.path):
        if _users_part(before) == _users_part(theirs.data, owed):
            return apply([FileEdit(theirs.path, theirs.original, read_bytes(backup))], ctx.home)
    for hook in owed:
        _put_back(theirs, hook)
    return theirs.save(ctx.home)


def _users_part(data: Data, more: Sequence[WrittenHook] = ()) -> tuple[Data, list[str]]:
    """Everything but hookd's own lines, with the hooks in no order."""
    parts = [hook.wording for hook in (*written_hooks(data), *more) if not hook.is_forwarder]
    odd = [value for _, value in claude_import.misshapen(data)]
    return {**data, "hooks": None}, sorted(json.dumps(part, sort_keys=True) for part in (*parts, *odd))


def _put_back(theirs: SettingsDocument, hook: WrittenHook) -> None:
    """Into its group, if that is left."""
    for other in written_hooks(theirs.data):
        if (other.event, other.group_keys) == (hook.event, hook.group_keys) and not other.is_forwarder:
            return theirs.append(["hooks", hook.event, other.group, "hooks"], hook.fields)
    return theirs.append(["hooks", hook.event], {**hook.group_keys, "hooks": [hook.fields]})
