"""Noticing a rule that the user has given in two projects, and may want in all."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Sequence

from hookd import Context, HookdError, Memory, Project

_NEWEST = 50
_RULE_TYPES = ("preference", "correction", "pattern")
_RULE_WORDS = frozenset(("always", "never"))


def shared_rules(ctx: Context, among: Sequence[Memory] | None = None) -> list[tuple[Memory, Project]]:
    """This project's newest rules that another project has too, and that are not global yet."""
    rules = _rules(ctx.memory.list() if among is None else among)[-_NEWEST:]
    found: dict[str, tuple[Memory, Project]] = {}
    for project in ctx.projects() if rules else []:
        if project.key != ctx.project.key:
            with contextlib.suppress(HookdError):  # that store's own commands will say what is wrong with it
                theirs = _rules(ctx.for_project(project).memory.list(include_global=False))
                found |= {rule.id: (rule, project) for rule, _ in twins(rules, theirs)}
    already_global = {rule.id for rule, _ in twins(rules, ctx.user.memory.list())} if found else set()
    return [pair for id, pair in found.items() if id not in already_global]


def suggestion(memory: Memory, other: Project) -> str:
    return (
        f'"{memory.title}" is a rule in {other.name} too. For all projects: hookd memory promote {memory.id} --global'
    )


def suggest_new(ctx: Context) -> None:
    """Tell the user in the agent, looking at each rule once."""
    rules = [] if ctx.project.is_user else _rules(ctx.memory.list())[-_NEWEST:]
    seen = ctx.state.project.get("rules", [])
    if new := [rule for rule in rules if rule.id not in seen]:
        for memory, other in shared_rules(ctx, new):
            ctx.notify(f"hookd: {suggestion(memory, other)}", key=f"promote:{memory.id}")
        ctx.state.project["rules"] = [rule.id for rule in rules]


def twins(ours: Iterable[Memory], theirs: Iterable[Memory]) -> Iterable[tuple[Memory, Memory]]:
    from hookd import compare_statements

    others = [(memory, _words(memory)) for memory in theirs]
    for memory in ours:
        words = _words(memory)
        alike = (other for other, its in others if 3 * len(words & its) >= len(words | its))
        if twin := next((other for other in alike if compare_statements(other.text, memory.text) == "same"), None):
            yield memory, twin


def _rules(memories: Iterable[Memory]) -> list[Memory]:
    own = (memory for memory in memories if memory.kind == "file" and not memory.is_global)
    return [m for m in own if m.status == "active" and (m.type in _RULE_TYPES or _words(m) & _RULE_WORDS)]


def _words(memory: Memory) -> set[str]:
    return set(re.findall(r"\w+", memory.text[:1000].lower()))
