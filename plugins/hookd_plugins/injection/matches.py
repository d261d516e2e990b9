"""The memories that bear on one prompt."""

from hookd import Context, ContextItem, Match, estimate_tokens
from hookd_plugins.injection.known import Known
from hookd_plugins.injection.wording import as_item

HEADING = "Relevant Project Memories"
_PRIORITY = 50
_MOST_INJECTED = 5
_MOST_WEIGHED = 15
_MISSES_EXPLAINED = 3


def matching_items(ctx: Context, prompt: str, known: Known) -> list[ContextItem]:
    settings = ctx.settings.memory
    room = settings.prompt_tokens
    items: list[ContextItem] = []
    misses = 0
    # The session may have the best ones already.
    weighed = min(_MOST_INJECTED + _MISSES_EXPLAINED + len(ctx.session.given), _MOST_WEIGHED)
    # Near misses are searched for too, since they are what people ask `hookd why` about.
    for match in ctx.memory.search(prompt, weighed, settings.relevance_threshold * 0.7):
        reason = _too_weak(match, settings.relevance_threshold) or known.why_not(match.memory)
        if not reason:
            item = as_item(match.memory, HEADING, _PRIORITY + match.score)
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


def _too_weak(match: Match, threshold: float) -> str:
    if match.score < threshold:
        return f"under memory.relevanceThreshold ({threshold:g})"
    strong = (1 + threshold) / 2
    return f"a candidate needs {strong:g}" if match.memory.status == "candidate" and match.score < strong else ""
