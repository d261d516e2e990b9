"""`hookd config`: what the settings are, where each came from, and what is wrong with them."""

import json
from collections.abc import Iterator
from typing import Any

import click
import msgspec

from hookd.base.errors import Problem
from hookd.cli.common import print_json, printable, with_context
from hookd.cli.hooks import hooks
from hookd.daemon.offline_policy import write_offline_policy
from hookd.hosts.install.inspection import present_hosts
from hookd.hosts.install.installer import InstallTarget
from hookd.runtime.context import Context
from hookd.settings.advice import advise
from hookd.settings.checking import Checker, Vocabulary
from hookd.settings.masking import masked
from hookd.settings.merged import Settings, merge
from hookd.settings.schema import defaults, json_schema


@click.group()
def config() -> None:
    """Show and check the settings."""


@config.command()
@click.argument("key", default="")
@click.option("--json", "as_json", is_flag=True, help='Print {"settings", "sources", "trust"}.')
@with_context
def show(ctx: Context, key: str, as_json: bool) -> None:
    """Show the settings in force, or those under KEY, and the file that each came from. Secrets are masked."""
    settings = ctx.settings
    whole = merge(defaults(ctx._runtime.settings.vocabulary()), settings.to_dict())
    rows = [row for row in _rows(whole, masked(whole), (), settings) if row[0].lower().startswith(key.lower())]
    if not rows:
        raise click.BadParameter(f"no setting starts with {printable(key)!r}", param_hint="KEY")
    if as_json:
        sources = {name: source for name, _, source in rows}
        print_json({"settings": masked(whole), "sources": sources, "trust": settings.trust})
    else:
        for name, value, source in rows:
            click.echo(printable(f"{name} = {json.dumps(value, ensure_ascii=False)}".ljust(46) + f"  # {source}"))
    for problem in settings.problems:
        click.echo(printable(str(problem)), err=True)


def _rows(value: Any, shown: Any, keys: tuple[str, ...], settings: Settings) -> Iterator[tuple[str, Any, str]]:
    name = ".".join(keys)
    if isinstance(value, dict) and value:
        for key in value:
            yield from _rows(value[key], shown[key], (*keys, key), settings)
    elif isinstance(value, list) and value and keys[0] in ("hooks", "permissions"):  # these add up across files
        for index, item in enumerate(value):
            yield f"{name}[{index}]", shown[index], settings.origin(*keys, item=item) or "default"
    else:
        yield name, shown, settings.origin(*keys) or "default"


@config.command()
@click.option("--json", "as_json", is_flag=True, help='Print {"ok", "files", "problems"}.')
@with_context
def check(ctx: Context, as_json: bool) -> None:
    """Name each mistake and its fix, and warn where an agent cannot do what is asked. Exits 1 on a mistake."""
    loader, project = ctx._runtime.settings, ctx.project
    ctx._runtime.plugins.probe(ctx._runtime.plugins.sources(project))  # so that their sections are known
    settings = ctx.settings
    advice = advise(settings, present_hosts(InstallTarget(ctx.home, ctx.env, project.checkout)))
    problems = list(dict.fromkeys([*settings.problems, *_third_party_problems(ctx), *advice]))
    files = [str(path) for path in (*loader.user_files(), *loader.project_files(project.root)) if path.exists()]
    if files:  # a daemon that cannot start has not seen these files, and its old refusals may still stand
        write_offline_policy(ctx._runtime)
    ok = all(problem.warning for problem in problems)
    if as_json:
        print_json({"ok": ok, "files": files, "problems": msgspec.to_builtins(problems)})
    else:
        for problem in sorted(problems, key=lambda problem: problem.warning):
            click.echo(printable(f"warning: {problem}" if problem.warning else str(problem)), err=not problem.warning)
        if ok:
            click.echo(
                printable(f"No mistakes in {', '.join(files)}." if files else "No settings files: all defaults.")
            )
    if not ok:
        raise SystemExit(1)


def _plugin_sections(ctx: Context) -> dict[str, list[type]]:
    """Every plugin's sections. Third parties' are known only here, since the daemon does not import them."""
    sections: dict[str, list[type]] = {}
    for found in ctx._runtime.plugins.call("register_settings", ctx.project):
        for name, kind in found.items():
            sections.setdefault(name, []).append(kind)
    return sections


def _third_party_problems(ctx: Context) -> Iterator[Problem]:
    known = ctx._runtime.settings.vocabulary().typed
    for name, kinds in _plugin_sections(ctx).items():
        if name not in known and name in ctx.settings:
            checker = Checker(ctx.settings.origin(name) or "settings")
            checker.section(ctx.settings[name], kinds, name)
            yield from checker.problems


@config.command()
@click.option("--json", "as_json", is_flag=True, hidden=True)
@with_context
def schema(ctx: Context, as_json: bool) -> None:
    """Print the JSON Schema of a settings file, for an editor's completion and checks."""
    click.echo(json.dumps(json_schema(Vocabulary.of(_plugin_sections(ctx), ())), indent=2))


COMMANDS: list[click.Command] = [config, hooks]
