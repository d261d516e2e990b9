"""The memories that bear on one prompt."""

from collections.abc import Iterator

from hookd import Context, ContextItem, Match, Priority, estimate_tokens
from hookd_plugins.injection.everyday import EverydayWords
from hookd_plugins.injection.known import AlreadyKnown
from hookd_plugins.injection.wording import as_item

HEADING = "Relevant Project Memories"
_MOST_INJECTED = 5
_SURE = 0.92  # most candidates are one turn's orders, and on real prompts a weaker match is mostly noise
_ON_EVERYDAY_WORDS = 2.5  # times the threshold
_FEW, _MANY = 6, 30  # matches that are searched for
_MISSES_EXPLAINED = 3


def matching_items(ctx: Context, prompt: str, known: AlreadyKnown) -> list[ContextItem]:
    settings = ctx.settings.memory
    room = settings.prompt_tokens
    items: list[ContextItem] = []
    misses, everyday = 0, EverydayWords(ctx, prompt)
    for match in _matches(ctx, prompt, settings.relevance_threshold):
        reason = _too_weak(match, settings.relevance_threshold, everyday) or known.why_not(match.memory)
        if not reason:
            item = as_item(match.memory, known.later_than(match.memory), HEADING, Priority.MATCH + match.score)
            size = estimate_tokens(item.text + "\n")
            if size <= room:
                room -= size
                known.offer(match.memory)
                items.append(item)
            else:
                reason = f"over memory.promptTokens ({settings.prompt_tokens})"
        misses += bool(reason)
        if not reason or misses <= _MISSES_EXPLAINED:
            ctx.explain(
                f"left out: {reason}" if reason else "matched",
                memory=match.memory.id,
                score=round(match.score, 3),
                parts={name: round(value, 3) for name, value in match.parts.items()},
            )
        if len(items) == _MOST_INJECTED:
            break
    if not items and not misses:
        ctx.explain("no memory came near memory.relevanceThreshold")
    return items


def _matches(ctx: Context, prompt: str, threshold: float) -> Iterator[Match]:
    """The best first. More are searched for only if the first few, which may be given or unconfirmed, are used up."""
    # Near misses come too, since they are what people ask `hookd why` about.
    few = ctx.memory.search(prompt, _FEW, threshold * 0.7)
    yield from few
    if len(few) == _FEW and few[-1].score >= threshold:
        seen = {match.memory.id for match in few}
        yield from (match for match in ctx.memory.search(prompt, _MANY, threshold) if match.memory.id not in seen)


def _too_weak(match: Match, threshold: float, everyday: EverydayWords) -> str:
    if match.score < threshold:
        return f"under memory.relevanceThreshold ({threshold:g})"
    if "why_candidate" in match.memory.extra and match.memory.status == "candidate":
        return "the user's words do not bear out this note"
    if match.memory.status == "candidate" and match.score < _SURE:
        return f"a candidate needs {_SURE:g}"
    needed = min(_ON_EVERYDAY_WORDS * threshold, _SURE)
    if match.score < needed and everyday.are_all_it_shares_with(match.memory):
        return f"it shares only words that you type often here, and so needs {needed:g}"
    return ""
