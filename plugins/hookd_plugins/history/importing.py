"""Take in turns that the event log lacks, from an agent's transcript or from hookd's archive of one."""

import gzip
import hashlib
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

import hookd
from hookd import Context, Event, HookdError, HostFacts, Transcript, transcript_events
from hookd_plugins.history.feeding import Progress
from hookd_plugins.history.settings import settings_of
from hookd_plugins.history.store import TurnStore
from hookd_plugins.history.turns import Turn, advance

_ARCHIVED_EVENTS = {
    "prompt_submit": hookd.PromptSubmit,
    "post_tool_use": hookd.PostToolUse,
    "tool_failure": hookd.ToolFailure,
    "turn_end": hookd.TurnEnd,
    "turn_failure": hookd.TurnFailure,
}
_SAME_MOMENT = 60  # seconds between a prompt's time in a transcript and in the log


class _Named(msgspec.Struct):
    name: str = ""


def import_transcript(ctx: Context, transcript: Transcript) -> int:
    """Returns how many turns are new."""
    with TurnStore(ctx).writing():
        return _merge(ctx, transcript_events(ctx.keepable(transcript)))


def import_archives(ctx: Context, progress: Progress) -> None:
    # By the length of their names, so that the rest of a session follows its start.
    archives = sorted((ctx.project.store / "transcripts").glob("*.jsonl.gz"), key=lambda path: (len(path.name), path))
    for archive in progress(archives, "Reading archived sessions"):
        try:
            with TurnStore(ctx).writing():
                _merge(ctx, _archived_events(archive))
        except (OSError, EOFError, zlib.error, msgspec.DecodeError, HookdError) as error:
            ctx.log.warning("an archive is left out of the history", path=str(archive), error=type(error).__name__)


def _archived_events(archive: Path) -> Iterator[Event]:
    """An archive holds hookd's own events, or else the rows of the agent whose name begins its own."""
    with gzip.open(archive) as lines:
        if msgspec.json.decode(lines.readline(), type=_Named).name in (*_ARCHIVED_EVENTS, "post_compact"):
            lines.seek(0)
            for line in lines:
                if kind := _ARCHIVED_EVENTS.get(msgspec.json.decode(line, type=_Named).name):
                    yield msgspec.json.decode(line, type=kind)
            return
        names = [facts.name for facts in HostFacts.all() if archive.name.startswith(f"{facts.name}-")]
        host = max(names, key=len, default="client")
        with tempfile.TemporaryDirectory() as folder:
            unpacked = Path(folder, archive.stem.removeprefix(f"{host}-"))
            lines.seek(0)
            with unpacked.open("wb") as copy:
                shutil.copyfileobj(lines, copy)
            yield from transcript_events(Transcript(host, str(unpacked)))


def _merge(ctx: Context, events: Iterable[Event]) -> int:
    store, oldest = TurnStore(ctx), settings_of(ctx).oldest
    read = _turns_of(ctx, events)
    if not read:
        return 0
    known = {turn.id: turn for turn in store.session(read[0].session_id)}
    # From the session's first live turn on, the log has said all that may be kept.
    first_live = next((turn for turn in known.values() if not turn.imported), None)
    taken = [
        turn
        for turn in read
        if turn.started >= oldest
        and (not first_live or _is_before(turn, first_live))
        and (_has_grown(known[turn.id], turn) if turn.id in known else not _is_copy(store, turn))
    ]
    if not taken:
        return 0
    merged = sorted((known | {turn.id: turn for turn in taken}).values(), key=lambda turn: turn.started)
    changed, number = {turn.id: turn for turn in taken}, 0
    for turn in merged:
        if turn.number <= number:
            turn.number, changed[turn.id] = number + 1, turn
        number = turn.number
    ctx.project.register()
    store.save(changed.values())
    return sum(turn.id not in known for turn in taken)


def _turns_of(ctx: Context, events: Iterable[Event]) -> list[Turn]:
    turns: list[Turn] = []
    for event in events:
        last = turns[-1] if turns else None
        event = event if event.cwd else msgspec.structs.replace(event, cwd=str(ctx.project.root))
        if (turn := advance(ctx, last, event)) and turn is not last:
            turns.append(turn)
    for turn in turns:
        turn.imported = True
        if not turn.id.isalnum() or len(turn.id) != 24:  # a host's own id, which a forked session has too
            turn.id = hashlib.sha256(f"{turn.session_id} {turn.id}".encode(errors="replace")).hexdigest()[:24]
    return [turn for turn in turns if not ctx.is_excluded(turn.cwd)]


def _is_before(turn: Turn, live: Turn) -> bool:
    is_same = (live.erased or turn.prompt == live.prompt) and live.started - turn.started < _SAME_MOMENT
    return turn.ended < live.started and not (is_same and not turn.response)


def _has_grown(known: Turn, turn: Turn) -> bool:
    return turn.ended > known.ended and not known.erased


def _is_copy(store: TurnStore, turn: Turn) -> bool:
    """A forked session repeats its parent's turns."""
    same = "fingerprint = ? AND (erased OR abs(started - ?) < ?) LIMIT 1"
    return bool(store.select(same, (turn.fingerprint, turn.started, _SAME_MOMENT)))
