"""`hookd model`: set an agent's own command line as the model, and try the model out."""

import shlex
import shutil
import sys
import time

import click
import msgspec

from hookd.base.errors import HookdError
from hookd.cli.common import printable, with_context
from hookd.cli.hook_editing import editing, file_of
from hookd.hosts.facts import HostFacts
from hookd.protocol.events import Usage
from hookd.runtime.context import Context
from hookd.services.model import Model
from hookd.services.model.spend import price_of
from hookd.settings.sections import ModelSettings

_ONE_REVIEW = (8000, 200)  # tokens in and out that the estimate assumes
_AGENTS_OWN_TOKENS = 10_000  # the most that Claude Code, Codex and Gemini CLI were seen to add
_AGENT_TIMEOUT = 180  # an agent takes seconds to start, and may think for long
_WHICH_MODEL = ("url", "command", "name", "apiKeyEnv", "apiKeyFile", "apiKeyCommand")


@click.group()
def model() -> None:
    """Set up and test the optional model, which reviews each session for what to remember."""


@model.command()
@click.argument("agent", required=False)
@click.option("--model", "name", default="", metavar="NAME", help="The agent's model to ask; by default, its usual.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@with_context
def use(ctx: Context, agent: str | None, name: str, yes: bool) -> None:
    """Have AGENT (claude, codex or gemini) review sessions. Says what it costs, and saves only if a test passes."""
    command = _command_of(ctx, agent) + (["--model", name] if name else [])
    timeout = max(ctx.user.settings.model.timeout, _AGENT_TIMEOUT)
    chosen = {"command": command, "timeout": timeout} | ({"name": name} if name else {})
    kept = {
        key: value for key, value in msgspec.to_builtins(ctx.user.settings.model).items() if key not in _WHICH_MODEL
    }
    settings = msgspec.convert(kept | chosen, ModelSettings)
    click.echo(printable(f"The model will be: {shlex.join(command)}"))
    click.echo(_cost_of(ctx, settings))
    if not yes and sys.stdin.isatty():
        click.confirm("Test it with one call, and switch it on?", default=True, abort=True)
    _try_out(ctx, Model._on_trial(ctx, settings))
    with editing(ctx, file_of(ctx, "user")) as document:
        for key in _WHICH_MODEL:
            document.remove(["model", key])
        for key, value in chosen.items():
            document.put(["model", key], value)
    click.echo(printable(f"Saved in {document.path}. To stop: hookd model off"))


@model.command()
@with_context
def test(ctx: Context) -> None:
    """Give the model a made-up session to review."""
    if not ctx.model:
        raise HookdError("no model is set", 'run `hookd model use`, or set "model" in settings')
    click.echo(_cost_of(ctx, ctx.settings.model))
    _try_out(ctx, ctx.model)


@model.command()
@with_context
def off(ctx: Context) -> None:
    """Take the model out of your settings."""
    with editing(ctx, file_of(ctx, "user")) as document:
        for key in ("url", "command"):
            document.remove(["model", key])
    if (left := ctx._runtime.settings_of(ctx.project)).model.is_set:
        where = left.origin("model", "url") or left.origin("model", "command")
        raise HookdError("a model is set here too", 'take "model" out of this file', where or "")
    click.echo("No model is set, and hookd makes no calls.")


def _command_of(ctx: Context, agent: str | None) -> list[str]:
    able = [host for host in HostFacts.all() if host.headless_command]
    names = ", ".join(host.program for host in able)
    named = [host for host in able if not agent or agent.lower() in (host.name, host.program, *host.aliases)]
    if not named:
        raise HookdError(f"{agent!r} cannot be the model", f'name one of {names}, or set "model" in settings')
    found = [host for host in named if shutil.which(host.program, path=ctx.env.get("PATH"))]
    if not found:
        wanted = f"{named[0].program} is not" if agent else f"none of {names} is"
        raise HookdError(f"{wanted} on PATH", "install it and log in, then run this again")
    return found[0].headless_command


def _cost_of(ctx: Context, settings: ModelSettings) -> str:
    (read, written), added = _ONE_REVIEW, _AGENTS_OWN_TOKENS if settings.command else 0
    price = price_of(ctx, Usage(model=settings.name or "command", input_tokens=read + added, output_tokens=written))
    lines = [
        "It is called once when a session ends, compacts or has been idle for ten minutes, and gets the redacted chat.",
        f"A session of {read:,} tokens costs about ${price:.3f}"
        + (" at API prices." if settings.name else " with a mid-priced model."),
        f"Calls stop for the day at ${settings.daily_budget_usd:g} (model.dailyBudgetUsd).",
    ]
    if settings.command:
        lines.append("That budget does not count the agent's own instructions. A subscription pays from its allowance.")
    return "\n".join(lines)


def _try_out(ctx: Context, candidate: Model) -> None:
    began = time.monotonic()
    kept = ctx.ask("extraction.try_reviewer", model=candidate)
    if kept is None:  # the plugin is off, and the model has other uses
        candidate.complete("Answer with the word OK.")
    click.echo(f"It answered in {time.monotonic() - began:.1f} s.")
    if kept:
        click.echo(printable(f'Of a made-up session it would keep: "{kept[0]}"'))
    elif kept is not None:
        click.echo("It missed the one rule in a made-up session, so a stronger model would keep more.", err=True)


COMMANDS: list[click.Command] = [model]
