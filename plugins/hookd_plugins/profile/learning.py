"""Saves what the user says of themselves."""

from collections.abc import Sequence

from hookd import Context, Event, VoiceTranscript
from hookd_plugins.profile import storage
from hookd_plugins.profile.detection import by_grammar, detect
from hookd_plugins.profile.facts import Fact, Finding, new_fact


def learn_from(ctx: Context, event: Event, text: str, source: str) -> None:
    for fact in _save(ctx, [(event, source, found) for found in detect(ctx, text, event.time.astimezone().date())]):
        ctx.explain("saved a personal fact", id=fact.id, kind=fact.kind)


def learn_from_file(ctx: Context, events: Sequence[VoiceTranscript]) -> list[Fact]:
    """All of a file in one commit. Its events come again in the background, and then change nothing."""
    heard = [(e, e.source, found) for e in events for found in by_grammar(e.text, e.time.astimezone().date())]
    return _save(ctx, heard)


def _save(ctx: Context, heard: Sequence[tuple[Event, str, Finding]]) -> list[Fact]:
    """Return the facts that are new."""
    if not heard:
        return []
    with storage.changing(ctx, "Update the profile") as profile:
        before = {fact.id for fact in profile.facts}
        for event, source, found in heard:
            (profile.end if found.ended else profile.learn)(new_fact(found, event.time, source, event.id))
    return [fact for fact in profile.facts if fact.id not in before]
