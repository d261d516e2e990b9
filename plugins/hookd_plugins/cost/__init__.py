"""A ledger of every model request, with reports, a status line, budgets and a notice when the context fills up."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hookd import Context, Event, Problem, PromptSubmit, Reply, Tick, hookimpl
from hookd_plugins.cost.settings import CostSettings, cost_settings

if TYPE_CHECKING:
    import click

    from hookd import Erasure

_BOOKING_EVENTS = frozenset(
    {
        "session_start",
        "prompt_submit",
        "turn_end",
        "turn_failure",
        "subagent_end",
        "post_compact",
        "session_end",
        "model_call",
    }
)


@hookimpl
def reply_prompt_submit(event: PromptSubmit, ctx: Context) -> Reply | None:
    # A prompt that the host made carries the result of work that is paid for already.
    if not (ctx.recording and event.from_user and cost_settings(ctx).budgets.action == "block"):
        return None
    from hookd_plugins.cost.budgets import refuse_over_budget

    return refuse_over_budget(ctx, event.session_id)


@hookimpl(timeout=300)
def on_event(event: Event, ctx: Context) -> None:
    has_work = event.transcript_path or getattr(event, "usage", None) or event.name in ("model_call", "post_compact")
    if event.name in _BOOKING_EVENTS and (has_work or event.name == "session_start"):
        from hookd_plugins.cost.feeding import after_event

        after_event(event, ctx)


@hookimpl(timeout=300)
def on_tick(event: Tick, ctx: Context) -> None:
    from hookd_plugins.cost.feeding import each_minute

    each_minute(event, ctx)


@hookimpl
def on_erase(erasure: "Erasure", ctx: Context) -> None:
    if erasure.project:  # the ledger holds no text, only which project spent what
        from hookd_plugins.cost.admission import forget_project

        forget_project(ctx, erasure.project)


@hookimpl
def report_problems(ctx: Context) -> list[Problem]:
    from hookd_plugins.cost.ledger import ledger_of

    return ledger_of(ctx.home).problems()


@hookimpl
def register_settings() -> dict[str, type]:
    return {"cost": CostSettings}


@hookimpl
def register_queries() -> dict[str, Callable[..., Any]]:
    def imported_when_asked(name: str) -> Callable[..., Any]:
        return lambda ctx, **arguments: getattr(import_module(f"{__name__}.queries"), name)(ctx, **arguments)

    return {f"cost.{name}": imported_when_asked(name) for name in ("report", "session", "budgets", "totals")}


@hookimpl
def register_commands(cli: "click.Group") -> None:
    from hookd_plugins.cost.commands import cost, statusline

    cli.add_command(cost)
    cli.add_command(statusline)
