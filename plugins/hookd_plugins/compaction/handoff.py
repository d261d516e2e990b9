"""Find the session whose work a new one takes over."""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from hookd import Context, HostFacts, PromptSubmit, SessionDigest, topic_words
from hookd_plugins.compaction.brief import write_brief
from hookd_plugins.compaction.continuation import subject_to_continue
from hookd_plugins.compaction.prepared import read_session

_SESSIONS_LISTED = 50
_SESSIONS_COMPARED = 10
_LONGEST_CHAIN = 5
_CONTINUES = "continues"  # in a session's state: the id of the one that it took over from


class EarlierSession(NamedTuple):
    session_id: str
    host: str
    last_worked: datetime
    work: SessionDigest

    @property
    def got_anywhere(self) -> bool:
        return any(turn.steps or turn.response for turn in self.work.turns)

    def brief(self, title: str) -> str:
        when = f"{self.last_worked.astimezone():%Y-%m-%d %H:%M}"
        return write_brief(f"{title} ({HostFacts(self.host).title}, last active {when}):", self.work)


def hand_off_text(chosen: EarlierSession, older: Iterable[EarlierSession]) -> str:
    """A session that was stopped at its first prompt may have been following up on the one before, so both are told."""
    brief = chosen.brief("Hand-off from an earlier session in this project")
    before = None if chosen.got_anywhere else next((session for session in older if session.got_anywhere), None)
    if before is None:
        return brief
    return f"{brief}\n\n{before.brief('That session got no answer. The last one that did')}"


def hand_off(event: PromptSubmit, ctx: Context, max_age: timedelta) -> str:
    """The brief of the session that this prompt asks to carry on, if it does."""
    subject = subject_to_continue(event.own_words)
    if subject is None or "handoff" in ctx.session.given or _has_own_work(event, ctx):
        return ""
    latest = islice(earlier_sessions(ctx, event.session_id), _SESSIONS_COMPARED)
    sessions = (session for session in latest if event.time - session.last_worked <= max_age)
    for earlier in sessions:
        if not subject or _is_about(earlier.work, subject):
            ctx.state.session[_CONTINUES] = earlier.session_id
            ctx.explain("handed off", session=earlier.session_id, host=earlier.host)
            return hand_off_text(earlier, () if subject else sessions)
    ctx.explain("no recent session fits this request to continue")
    return ""


def earlier_sessions(ctx: Context, but: str | None = None) -> Iterator[EarlierSession]:
    """Sessions by when they last did work, the latest first; those of this worktree come first."""

    def is_elsewhere(session_id: str) -> bool:
        last = ctx.events.read(session_id, ctx.project.key, limit=1, newest_first=True)
        return not last or ctx.for_project(last[0].event.cwd).project.checkout != ctx.project.checkout

    sessions = [session for session in ctx.events.sessions(ctx.project.key, _SESSIONS_LISTED) if session.id != but]
    # A session was last seen no earlier than it last worked, so only those that may be next have to be read.
    queue = [(is_elsewhere(one.id), -one.last_seen.timestamp(), place) for place, one in enumerate(sessions)]
    heapq.heapify(queue)
    read: dict[int, EarlierSession] = {}
    while queue:
        elsewhere, _, place = heapq.heappop(queue)
        session = sessions[place]
        if place in read:
            yield read[place]
        elif (work := read_work(ctx, session.id)).requests or work.steps:
            read[place] = EarlierSession(session.id, session.host, _last_worked(work), work)
            heapq.heappush(queue, (elsewhere, -read[place].last_worked.timestamp(), place))


def _last_worked(work: SessionDigest) -> datetime:
    """To be opened, thanked or closed is no work."""
    return max(
        turn.ended for turn in work.turns if turn.steps or turn.topic or subject_to_continue(turn.prompt) is not None
    )


def read_work(ctx: Context, session_id: str) -> SessionDigest:
    """A session's digest, after those of the sessions that it continues: "continue" alone names no task."""
    chain = [session_id]
    while len(chain) < _LONGEST_CHAIN and (before := ctx.state.of_session(chain[0]).get(_CONTINUES)):
        if before in chain:
            break
        chain.insert(0, before)
    return SessionDigest([turn for link in chain for turn in read_session(ctx, link).turns])


def _has_own_work(event: PromptSubmit, ctx: Context) -> bool:
    turns = [turn for turn in read_session(ctx, event.session_id).turns if turn.id != event.id]
    return any(turn.steps or (turn.topic and subject_to_continue(turn.prompt) != frozenset()) for turn in turns)


def _is_about(work: SessionDigest, subject: frozenset[str]) -> bool:
    texts = [" ".join(work.files), " ".join(work.todo), *(failure.step.text for failure in work.failures)]
    texts += [text for turn in work.turns[:1] + work.turns[-20:] for text in (turn.prompt, turn.answer)]
    known = frozenset().union(*map(topic_words, texts))
    return 2 * len(subject & known) >= len(subject)
