"""What is left to do once an answer has gone to the agent, or has failed to reach it."""

import contextlib
import sqlite3
from collections.abc import Iterator, Mapping

import msgspec

from hookd.base.errors import HookdError
from hookd.base.logs import logger
from hookd.base.projects import Project
from hookd.daemon.answering import ComposedReply
from hookd.daemon.sessions import OpenSession
from hookd.eventlog.records import CORE, Step
from hookd.hosts.base import Host
from hookd.protocol.events import Event
from hookd.protocol.reply import Reply
from hookd.runtime.runtime import Runtime

STORAGE_ERRORS = (sqlite3.Error, OSError, HookdError)


@contextlib.contextmanager
def despite_storage(runtime: Runtime) -> Iterator[None]:
    """A full disk or a locked database must not stop the guards."""
    try:
        yield
    except STORAGE_ERRORS as error:
        logger(runtime.home).error("the state folder cannot be used", error=error)


class Delivery(msgspec.Struct, kw_only=True):
    runtime: Runtime
    host: Host
    env: Mapping[str, str]
    project: Project
    session: OpenSession
    event: Event
    seq: int | None  # None if the event was not logged
    answered: bool
    steps: list[Step]
    merged: Reply
    composed: ComposedReply
    tokens: int
    notices: list[str]
    was_fresh: bool
    env_is_new: bool

    def take_back(self) -> None:
        """The agent did not get the answer."""
        composed, session = self.composed, self.session
        with session.lock, despite_storage(self.runtime):
            session.take_back(self.event, self.merged, composed.keys, self.tokens, self.was_fresh)
            self.tokens, composed.keys = 0, []
            composed.notes.append({"note": "the agent had hung up, so it is still owed this context"})
            self.runtime.events.update_session(session.record)
            for notice in self.notices:
                self.runtime.state.notify(notice, project=self.project.key)

    def finish(self) -> None:
        runtime, event = self.runtime, self.event
        if undelivered := [note["undelivered"] for note in self.composed.notes if "undelivered" in note]:
            logger(runtime.home).info("not delivered", what=undelivered, host=event.host, name=event.name)
        if self.env_is_new:
            with despite_storage(runtime):
                runtime.deliveries.release(event.session_id)
        if self.seq is None:
            return
        with despite_storage(runtime):
            self._record(self.seq)
        runtime.wake_worker()
        if self.answered and event.name == "session_start":
            with despite_storage(runtime):
                self._check_subscriptions()

    def _record(self, seq: int) -> None:
        reply, keys, tokens = self.composed.reply, self.composed.keys, self.tokens
        given = {"note": f"about {tokens} tokens of context went in", "keys": keys}
        notes = [{"note": reply.reason}] * bool(reply.reason) + [given] * bool(tokens) + self.composed.notes
        outcome = reply.decision or "answered" if self.answered else "not answered: the agent was no longer waiting"
        steps = [*self.steps, Step(CORE, "reply", "answer", outcome, notes=notes)]
        self.runtime.events.save_reply(seq, steps, self.project.key, self.event.time.timestamp(), tokens, keys)

    def _check_subscriptions(self) -> None:
        from hookd.runtime.subscriptions import unmet_in

        session = self.event.session_id
        for problem in unmet_in(self.runtime, self.project, self.host, self.env):
            self.runtime.state.notify(f"hookd: {problem}", f"{problem.cause} {session}", self.project.key, session)
