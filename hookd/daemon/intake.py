"""The way of an event through the daemon: adapter, reply lane, log."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from hookd.base.errors import HookdError
from hookd.base.logs import logger
from hookd.base.projects import Project
from hookd.daemon.answering import CLIENT, as_answered, compose, merge
from hookd.daemon.delivery import Delivery, despite_storage
from hookd.daemon.duplicates import DuplicateEvents
from hookd.daemon.placement import place_session
from hookd.daemon.recording import is_recorded, mark_if_withheld, with_storage_warning, without_withheld
from hookd.daemon.reply_lane import Replies, ReplyLane
from hookd.daemon.sessions import OpenSession, Sessions
from hookd.eventlog.records import Step
from hookd.forwarder.spooling import ADDRESS_KEY
from hookd.forwarder.wire import DONE, UNLOGGED
from hookd.hosts import HOSTS
from hookd.hosts.base import PROBE, Abilities, Host
from hookd.hosts.templates import with_typed_command
from hookd.protocol.events import Event, TurnEnd, TurnFailure
from hookd.protocol.reply import Reply
from hookd.protocol.requests import Answer, Request, parse_object
from hookd.runtime.context import CallScope
from hookd.runtime.runtime import Runtime
from hookd.services.compaction import estimate_tokens
from hookd.settings import Settings

_NOTE_USE_EVERY = 30.0


class Intake:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.lane = ReplyLane(runtime)
        self.sessions = Sessions()
        self._duplicates = DuplicateEvents()
        self.on_use: Callable[[Project], None] = lambda project: None
        self.on_settings: Callable[[Project], None] = lambda project: None
        self.last_steps: list[Step] = []
        self._settings_seen: dict[str, Settings] = {}
        self._use_noted: dict[Project, float] = {}

    def handle(self, request: Request) -> Answer:
        """Raises `HookdError` for a payload that makes no event."""
        payload = parse_object(request.payload)
        if request.kind == "emit":
            payload = {"id": request.id, **payload, "name": request.subject}
        else:
            payload.pop(ADDRESS_KEY, None)
        if not (host := CLIENT if request.kind == "emit" else HOSTS.sender(request.subject, payload)):
            raise HookdError(f'there is no host named "{request.subject}"', "run `hookd install` again")
        if host.runs_hooks_of:
            return self._duplicates.once(request, payload, partial(self._handle, request, host, payload))
        return self._handle(request, host, payload)

    def _handle(self, request: Request, host: Host, payload: dict[str, Any]) -> Answer:
        session = self._open_session(host.session_id(payload))
        with session.lock:
            env = {**request.env, "HOOKD_HOOK_PID": request.hook_pid} if request.hook_pid else request.env
            events = host.parse(payload, env, session.record.memo)
        if events and events[-1].name == PROBE:
            return Answer(msgspec.json.encode({PROBE: str(self._runtime.home)}))
        if request.kind == "emit" and request.spooled_at and "time" in payload:
            request.spooled_at = events[0].time
        answer = Answer()
        for number, parsed in enumerate(events, start=1 - len(events)):
            answer.afterwards()
            id = parsed.id if host is CLIENT else f"{request.id}{number or ''}"
            event = with_typed_command(self._complete(parsed, id, request, session), host, request.env)
            if host is CLIENT or not session.is_repeated_end(event):
                answer = self._take(event, host, request, session, answered=not number and not request.spooled_at)
        return answer

    def read_settings(self, project: Project) -> Settings:
        """Read a project's settings, and queue a notice of each problem that is new."""
        settings = self._runtime.settings_of(project)
        if self._settings_seen.get(project.key) is settings:
            return settings
        plugins = self._runtime.plugins
        if any(problem.warning for problem in settings.problems) and plugins.untried(plugins.enabled(project)):
            return settings  # a key that nobody reads may be one of theirs
        if not project.is_user:
            self.read_settings(self._runtime.projects.user)
        shared = [] if project.is_user else self._runtime.settings.load(None).problems
        texts = [f"hookd: {problem}" for problem in settings.problems if problem not in shared]
        with despite_storage(self._runtime):
            self._runtime.state.notify_changes(f"settings {project.key}", texts, "" if project.is_user else project.key)
        self._settings_seen[project.key] = settings
        self.on_settings(project)
        return settings

    def _open_session(self, id: str) -> OpenSession:
        stored = None
        if id and not self.sessions.is_open(id):
            with despite_storage(self._runtime):
                stored = self._runtime.events.session_record(id)
        return self.sessions.open(id, stored)

    def _complete(self, event: Event, id: str, request: Request, session: OpenSession) -> Event:
        folder = os.path.join(request.folder, event.cwd) if event.cwd else request.folder
        changes: dict[str, Any] = {"id": id, "cwd": os.fsencode(folder).decode(errors="replace") or "/"}
        if request.spooled_at:
            changes["time"] = request.spooled_at
        if (depth := request.env.get("HOOKD_DEPTH", "")).isdecimal() and int(depth[:6]):
            changes["data"] = {**event.data, "depth": int(depth[:6])}
        if isinstance(event, TurnEnd | TurnFailure) and not event.prompt and session.record.prompt_id:
            with despite_storage(self._runtime):
                if began := self._runtime.events.get(session.record.prompt_id):
                    changes["prompt"] = getattr(began.event, "prompt", "")
                    if typed := began.event.data.get("typed_command"):
                        changes["data"] = {**changes.get("data", event.data), "typed_command": typed}
        return msgspec.structs.replace(event, **changes)

    def _take(self, event: Event, host: Host, request: Request, session: OpenSession, answered: bool) -> Answer:
        runtime = self._runtime
        with session.lock:
            project, began_in = place_session(runtime, session.record, event, host, request.env)
        recording = is_recorded(runtime, event, request, began_in)
        with despite_storage(self._runtime):
            mark_if_withheld(runtime, event, recording)
        if request.spooled_at and (not recording or runtime.events.has(event.id)):
            return Answer()
        env_is_new = not request.spooled_at and self.sessions.remember_environment(
            event.session_id, request.env, event.id
        )
        settings = self.read_settings(project)
        sources = runtime.plugins.sources(project)
        if recording:
            with despite_storage(self._runtime):
                self._note_use(project)
                runtime.plugins.enrol(sources=sources)
        with session.lock:
            seen = session.begin(event, project.key)
        replies = Replies(complete=False)
        if answered:
            scope = CallScope(
                event=event,
                session=seen,
                settings=(project, settings),
                environment=lambda: request.env,
                recording=recording,
            )
            replies = self.lane.run(project, sources, scope, host.patience(request.env), request.allow_time)
            self.last_steps = replies.steps

        seq, closing = None, UNLOGGED if recording else DONE
        with session.lock:
            can = host.abilities(event)
            merged = merge(replies.replies)
            if answered:
                merged = session.with_postponed(merged, event, can)
                merged = self._within_stop_limit(merged, event, can, request, session)
            notices = self._take_notices(merged, event, project) if answered and can.message and recording else []
            if notices:
                merged = msgspec.structs.replace(merged, message="\n".join([*notices, merged.message]).strip())
            given = session.record.given.get(event.agent_id, set())
            composed = compose(merged, event, host, can, given, request.env)
            reply = composed.reply
            event = as_answered(event, reply)
            tokens = estimate_tokens(str(reply.context)) if reply.context else 0
            took_context = bool(can.context_limit) and replies.complete and recording
            prompt_id = session.record.prompt_id
            session.finish(event, composed.keys, tokens, took_context, goes_on=bool(reply.keep_going))
            if recording and not request.keep_for_later:
                with despite_storage(self._runtime):
                    kept = without_withheld(runtime, event, host, prompt_id)
                    seq = runtime.events.append(kept, project.key, session.record)
                    closing = DONE
        if closing == UNLOGGED and answered and can.message and event.name == "prompt_submit":
            reply = with_storage_warning(runtime, reply)
        rendered = host.render(event, reply) if answered else None
        body = rendered.encode() if isinstance(rendered, str) else msgspec.json.encode(rendered) if rendered else b""
        delivery = Delivery(
            runtime=runtime,
            host=host,
            env=request.env,
            project=project,
            session=session,
            event=event,
            seq=seq,
            answered=answered,
            steps=replies.steps,
            merged=merged,
            composed=composed,
            tokens=tokens,
            notices=notices,
            was_fresh=seen.fresh,
            env_is_new=env_is_new,
        )
        answer = Answer(body, closing, delivery.finish, is_refusal=reply.decision == "deny")
        if reply.context or notices:
            answer.unheard = delivery.take_back
            self.sessions.remember_answer(request.id, delivery.take_back)
        return answer

    def _note_use(self, project: Project) -> None:
        now = time.time()
        if abs(now - self._use_noted.get(project, 0)) > _NOTE_USE_EVERY or not os.path.isdir(project.store):
            project.register()
            self._runtime.events.note_use(project.key, now)
            self._runtime.plugins.forget_enrolment()  # in case the cursors were lost or erased
            self._use_noted[project] = now
            self.on_use(project)

    def _within_stop_limit(
        self, merged: Reply, event: Event, can: Abilities, request: Request, session: OpenSession
    ) -> Reply:
        if not (count := session.refuses_too_often(merged, event, request.env)):
            return merged
        logger(self._runtime.home).warning("a hook kept refusing the end of a turn, and was overruled", times=count)
        told = (
            f"hookd: a hook refused the end of this turn {count} times in a row, so the turn was ended. "
            f"The hook should pass while stop_hook_active is true; `hookd why {event.id}` names it."
        )
        if not can.message:
            with despite_storage(self._runtime):
                self._runtime.state.notify(told, project=session.record.project)
        message = f"{merged.message}\n{told}".strip()
        return msgspec.structs.replace(merged, decision=None, reason="", keep_going="", message=message)

    def _take_notices(self, merged: Reply, event: Event, project: Project) -> list[str]:
        if event.name in ("session_end", "tick", "voice_transcript") or event.agent_id or merged.decision == "deny":
            return []
        with despite_storage(self._runtime):
            return self._runtime.state.take_notices(project.key, event.session_id)
        return []
