"""Erase from the history what is erased elsewhere, and elsewhere what is erased from the history."""

from collections.abc import Iterator

from msgspec.structs import replace

from hookd import Context, Erasure, outcome_of
from hookd_plugins.history.feeding import catch_up, forgotten_key, log_head
from hookd_plugins.history.store import TurnStore
from hookd_plugins.history.turns import Turn

_TELLING_WORDS, _LONG_WORD = 3, 11


def apply_erasure(ctx: Context, erasure: Erasure) -> None:
    if erasure.project:
        ctx = ctx.for_project(erasure.project)
        with TurnStore(ctx).writing():
            ctx.state[forgotten_key(ctx)] = log_head(ctx)  # the log is erased later, and must not be read till then
            TurnStore(ctx).delete()
        return
    for project in map(ctx.for_project, ctx.projects()):
        catch_up(project)  # or the text could be taken in afterwards
        store = TurnStore(project)
        with store.writing():
            for damaged in store.damaged_copies():
                damaged.unlink()
            if store and (changed := list(_changed(store, erasure))):
                with store.database.transaction():
                    store.save(changed)
            if store:  # also if no turn holds the text now: an earlier state of one may, or a run that was cut short
                store.wipe_deleted()


def _changed(store: TurnStore, erasure: Erasure) -> Iterator[Turn]:
    doomed, scrub = set(erasure.event_ids), erasure.scrub
    for turn in store.everything():
        if not turn.erased and doomed.intersection([turn.id, *turn.end_ids]):
            yield turn.emptied()
        elif erasure.session_id in ("", turn.session_id) and scrub(turn.text) != turn.text:
            yield replace(
                turn,
                prompt=scrub(turn.prompt),
                response=scrub(turn.response),
                changed=list(map(scrub, turn.changed)),
                read=list(map(scrub, turn.read)),
                commands=[
                    replace(ran, text=scrub(ran.text), error=scrub(ran.error), output=scrub(ran.output))
                    for ran in turn.commands
                ],
            )


def forget_turns(ctx: Context, turns: list[Turn]) -> None:
    """Erase these turns of one session from the log, the archive and the journal too. Memories stay."""
    session_id, ids = turns[0].session_id, {turn.id for turn in turns}
    all_turns = TurnStore(ctx).session(session_id)
    begins = {turn.id: turn.id in ids for turn in all_turns}
    event_ids, is_doomed, after = [id for turn in turns for id in (turn.id, *turn.end_ids)], len(ids) == len(begins), 0
    while page := ctx.events.read(session_id, ctx.project.key, after=after, limit=500):
        for logged in page:
            if is_doomed := begins.get(logged.event.id, is_doomed):
                event_ids.append(logged.event.id)
        after = page[-1].seq
    ctx.erase(_quotable(TurnStore(ctx), turns), list(dict.fromkeys(event_ids)), session_id=session_id)


def _quotable(store: TurnStore, turns: list[Turn]) -> list[str]:
    """What the journal may have quoted. A short piece, such as a file's name, counts if no other turn has it."""
    said = {text for turn in turns for text in (turn.prompt, turn.response, outcome_of(turn.response))}
    ran = {part for turn in turns for command in turn.commands for part in (command.text, command.error)}
    telling = {text for text in said if len(text.split()) >= _TELLING_WORDS}
    pieces = {*said, *ran, *(path for turn in turns for path in turn.changed)} - telling
    own = {piece for piece in pieces if not piece.strip(".!").isalpha() or len(piece) > _LONG_WORD} - {""}
    ids = {turn.id for turn in turns}
    for text in (other.text for other in store.everything() if other.id not in ids):
        own = {piece for piece in own if piece not in text}
    return sorted(telling | own)
