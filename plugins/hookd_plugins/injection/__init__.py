"""Tell the agent the standing rules when a session begins, and the memories that bear on each prompt."""

from collections.abc import Callable
from typing import Any

from hookd import Context, ContextItem, Problem, PromptSubmit, Reply, SessionStart, hookimpl, own_words
from hookd_plugins.injection.everyday import note_everyday_words
from hookd_plugins.injection.known import AlreadyKnown, note_history
from hookd_plugins.injection.matches import matching_items
from hookd_plugins.injection.standing import standing_items, standing_of


@hookimpl
def reply_session_start(event: SessionStart, ctx: Context) -> Reply | None:
    if not _is_wanted(ctx, event.name):
        return None
    note_history(ctx, emptied=event.source in ("compact", "clear"))
    return _reply(standing_items(ctx, AlreadyKnown(ctx)))


@hookimpl
def reply_subagent_start(ctx: Context) -> Reply | None:
    return _reply(standing_items(ctx, AlreadyKnown(ctx, new_agent=True))) if _is_wanted(ctx, "subagent_start") else None


@hookimpl
def reply_prompt_submit(event: PromptSubmit, ctx: Context) -> Reply | None:
    if not _is_wanted(ctx, event.name):
        return None
    if ctx.session.fresh or not ctx.session.prompts:  # a host may copy the parent's history only now
        note_history(ctx, emptied=ctx.session.fresh)
    known = AlreadyKnown(ctx)
    items = standing_items(ctx, known) if ctx.session.fresh else []
    if event.from_user or event.agent_id:  # a sub-agent's task has a topic; a notice from the host has none
        items += matching_items(ctx, event.own_words if event.from_user else own_words(event.prompt), known)
    return _reply(items)


@hookimpl
def on_session_start(ctx: Context) -> None:
    if ctx.settings.memory.enabled:
        note_everyday_words(ctx)


@hookimpl
def prepare_replies(ctx: Context) -> None:
    ctx.embed([""])  # so that no prompt waits for the model to load
    if ctx.settings.memory.enabled and ctx.memory.list():
        ctx.memory.search("load the vectors")
        standing_of(ctx)


@hookimpl
def register_commands(cli: Any) -> None:
    from hookd_plugins.injection.semantic import semantic

    cli.subgroup("memory").add_command(semantic)


@hookimpl
def register_queries() -> dict[str, Callable[..., Any]]:
    def offer_minilm(ctx: Context) -> None:
        from hookd_plugins.injection.semantic import offer

        offer(ctx)

    return {"injection.offer_minilm": offer_minilm}


@hookimpl
def report_problems(ctx: Context) -> list[Problem]:
    from hookd_plugins.injection.semantic import model_problems

    return model_problems(ctx)


def _is_wanted(ctx: Context, event_name: str) -> bool:
    return ctx.recording and ctx.settings.memory.enabled and ctx.host.can(event_name, "context")


def _reply(items: list[ContextItem]) -> Reply | None:
    return Reply(context=[*items]) if items else None
