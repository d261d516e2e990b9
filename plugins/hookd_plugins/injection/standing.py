"""What every session is told: rules that no prompt would bring up, then MEMORY.md and the manual files."""

import os
import re
from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hookd import Context, ContextItem, Memories, Memory, Priority, estimate_tokens
from hookd_plugins.injection.known import AlreadyKnown
from hookd_plugins.injection.wording import as_item

RULES_HEADING = "Standing Rules"
_MOST_WEIGHED = 500  # of each kind: far more than any host takes

_RULE = re.compile(
    r"\b(?:always|never|must|mustn['’]t)\b|(?:^|[.;,:!] )(?:please |we )?(?:don['’]?t|do not|avoid|prefer|only use)\b"
    r"|^(?:please )?use [^.]{1,60}? (?:not|instead of|rather than) |\b(?:as a rule|from now on|going forward)\b"
)
_HINT = re.compile("always|never|must|don|do not|avoid|prefer|use |rule|now on|forward")  # quick, and in every rule


class StandingRules(NamedTuple):
    source: list[Memory]
    rules: list[Memory]  # the most important first
    manual: list[Memory]


_by_store: WeakKeyDictionary[Memories, StandingRules] = WeakKeyDictionary()


def standing_of(ctx: Context) -> StandingRules:
    memories = ctx.memory.list()
    standing = _by_store.get(ctx.memory)
    if standing is None or standing.source is not memories:
        rules = sorted(filter(_is_rule, reversed(memories)), key=_importance, reverse=True)
        manual = [memory for memory in memories if memory.kind == "manual"]
        standing = _by_store[ctx.memory] = StandingRules(memories, rules, manual)
    return standing


def _is_rule(memory: Memory) -> bool:
    if memory.kind != "file" or memory.status != "active" or memory.origin in ("assistant", "agent"):
        return False
    text = memory.text[:500].lower()
    return memory.type in ("preference", "correction") or bool(_HINT.search(text) and _RULE.search(text))


def _importance(memory: Memory) -> tuple[object, ...]:
    is_own = memory.origin in ("user", "hand")
    return is_own, memory.type in ("preference", "correction"), memory.count, memory.relevance, memory.updated


def standing_items(ctx: Context, known: AlreadyKnown) -> list[ContextItem]:
    standing = standing_of(ctx)
    left_out: Counter[str] = Counter()
    items = _rule_items(ctx, standing.rules, known, left_out)
    for priority, entries in ((Priority.MAIN_LAYER, ctx.memory.main_layer()), (Priority.MANUAL_FILE, standing.manual)):
        for memory in entries[:_MOST_WEIGHED]:
            if reason := known.why_not(memory):
                left_out[reason] += 1
            else:
                known.offer(memory)
                items.append(as_item(memory, known.later_than(memory), _heading(memory), priority, say_source=False))
        left_out["no host has room for them"] += len(entries[_MOST_WEIGHED:])
    for reason, count in (+left_out).items():
        ctx.explain(f"left out {count:,} standing: {reason}")
    return items


def _rule_items(ctx: Context, rules: list[Memory], known: AlreadyKnown, left_out: Counter[str]) -> list[ContextItem]:
    room = ctx.settings.memory.standing_tokens
    too_many = f"over memory.standingTokens ({room}), though a prompt can still match them"
    left_out[too_many] = len(rules[_MOST_WEIGHED:])
    items = []
    # A rule that another brings along goes last, and so is said only once.
    brought = {later.id for memory in rules[:_MOST_WEIGHED] for later in ctx.memory.later_than(memory)}
    for memory in sorted(rules[:_MOST_WEIGHED], key=lambda rule: rule.id in brought):
        item = as_item(memory, known.later_than(memory), RULES_HEADING, Priority.STANDING_RULE)
        size = estimate_tokens(item.text + "\n")
        reason = too_many if size > room else known.why_not(memory)
        if reason:
            left_out[reason] += 1
        else:
            known.offer(memory)
            items.append(item)
        # Rules that a resumed session has still use up their room, or each resume would add another set.
        if not reason or (size <= room and known.has(memory)):
            room -= size
    return items


def _heading(memory: Memory) -> str:
    if memory.kind == "manual":
        folder, name = os.path.split(memory.path)
        return f"From the repository's file {os.path.basename(folder)}/{name}"
    return "Project Memory (MEMORY.md)"
