"""One plugin's way through the event log: in each session's order, at least once."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import msgspec

from hookd.base.disk import why_unwritable
from hookd.base.errors import Problem
from hookd.base.logs import logger
from hookd.base.projects import Project
from hookd.eventlog.deliveries import PendingDelivery
from hookd.eventlog.records import LoggedEvent, Step
from hookd.protocol.events import EVENT_TYPES, Event
from hookd.runtime.context import CallScope, Session
from hookd.runtime.plugins.calls import Outcome, invoke
from hookd.runtime.plugins.channel import is_ready
from hookd.runtime.plugins.health import PluginStatus
from hookd.runtime.plugins.isolated import Forker, IsolatedPlugin, encode_call
from hookd.runtime.plugins.loading import Manifest
from hookd.runtime.plugins.sources import PluginSource
from hookd.runtime.runtime import Runtime
from hookd.settings import Settings

RETRY_DELAYS = (0.2, 0.6, 2.0, 5.0)
_NO_ROOM_DELAY = 2.0
_BATCH = 100
_CHECK_HOLDS = 0.02  # seconds
_PASSING_MS = 5
_SUSPECT_AFTER = 7.0
_STRIKES_FOR_A_HANG = 2

Environments = Callable[[Event | None], Mapping[str, str] | None]


class BackgroundLane:
    def __init__(
        self,
        runtime: Runtime,
        source: PluginSource,
        forker: Forker,
        environments: Environments,
        retry_delays: Sequence[float] = RETRY_DELAYS,
    ) -> None:
        self.source = source
        self.position = runtime.deliveries.cursors().get(source.key, 0)
        self.halted = False
        self._runtime, self._deliveries = runtime, runtime.deliveries
        self._environments, self._retry_delays = environments, retry_delays
        self._isolated = None if runtime.plugins.runs_here(source) else IsolatedPlugin(runtime, forker, source)
        self._manifest: Manifest | None = None
        self._batch_end = 0
        self._checked: dict[tuple[str, str], tuple[int, float, tuple[Project, Settings] | None]] = {}
        self._started = False
        self._failing = False  # its last event was parked

    @property
    def is_stopped(self) -> bool:
        return self._manifest is None

    def ignores(self, names: set[str]) -> bool:
        return self._manifest is not None and not any(self._manifest.hooks_for("on", name) for name in names)

    def work(self) -> float | None:
        """Deliver all that is due. Returns the time at which a retry will be."""
        if not self._prepare():
            return None
        while self._is_able():
            for first in self._deliveries.first_in_line(self.source.key):
                self._work_off(first)
            if not self._take_new_events():
                break
        lines = self._deliveries.first_in_line(self.source.key) if self._is_able() else []
        return min((first.due for first in lines if first.status == "due"), default=None)

    def close(self) -> None:
        alive = not self._isolated or self._isolated.is_running
        if alive and self._started and self._manifest and "on_shutdown" in self._manifest.hooks:
            self._call("on_shutdown", self._runtime.projects.user, CallScope())
        self.abort()

    def abort(self) -> None:
        """End a third-party plugin's process. The event that it had in hand will be tried again."""
        if self._isolated:
            self._isolated.stop()

    def _status(self) -> PluginStatus:
        return self._isolated.status if self._isolated else self._runtime.plugins.known_status(self.source)

    def _is_able(self) -> bool:
        return not self.halted and not (self._isolated and self._isolated.status.off_in("background"))

    def _prepare(self) -> bool:
        projects = self._runtime.projects
        if self._isolated and not (self._status().loaded or self._status().off):
            if self._is_disabled(projects.user) and all(map(self._is_disabled, projects.all())):
                self.position = self._runtime.events.head()  # without even importing it
                self._deliveries.advance([self.source.key], self.position)
                return False
            self._isolated.start()
            self._isolated.wait_until_loaded()
            self._isolated.stop()  # it may have no hook in this lane
        status = self._status()
        self._manifest = status.manifest if status.loaded and not status.off_in("background") else None
        if self._manifest and not self._started and not self._is_disabled(projects.user):
            self._start_up()
        return self._manifest is not None

    def _start_up(self) -> None:
        self._started = True
        if self._manifest and "on_startup" in self._manifest.hooks:
            own = self._runtime.projects.get(self.source.project) if self.source.project else None
            if self._isolated:
                self._isolated.start()
            if self._call("on_startup", own or self._runtime.projects.user, CallScope()).needs_env:
                logger(self._runtime.home).error("on_startup has no agent, and so no ctx.env", plugin=self.source.name)

    def _is_disabled(self, project: Project) -> bool:
        return self.source.name in self._runtime.settings_of(project).plugins.disabled

    def _take_new_events(self) -> bool:
        assert self._manifest
        hooks, key, head = self._manifest.hooks, self.source.key, self._runtime.events.head()
        if head <= self.position:
            return False
        names = [name for name in EVENT_TYPES if f"on_{name}" in hooks]
        batch = self._runtime.events.between(self.position, head, None if "on_event" in hooks else names, _BATCH)
        self._checked, self._batch_end = {}, head
        blocked = {first.session for first in self._deliveries.first_in_line(key)} if batch else set()
        for logged in batch:
            if not self._is_able():
                return False
            held = PendingDelivery(key, logged.seq, logged.event.session_id)
            if self.source.project in ("", logged.project) and self._manifest.hooks_for("on", logged.event.name):
                if logged.event.name != "tick" and held.session in blocked:
                    self._deliveries.record(key, logged.seq, [], held)
                elif (kept := self._deliver(logged, held, is_new=True)) and kept.status != "parked":
                    blocked.add(held.session)
            self.position = max(self.position, logged.seq)
        self._checked, self._batch_end = {}, 0
        if len(batch) < _BATCH:
            self.position = max(self.position, head)
        self._deliveries.advance([key], self.position)
        return True

    def _work_off(self, held: PendingDelivery | None) -> None:
        while held and held.status == "due" and held.due <= time.time() and self._is_able():
            if not (logged := self._runtime.events.at(held.seq)):
                self._deliveries.record(held.plugin, held.seq, [], None)
            elif self._is_disabled(self._runtime.projects.get(logged.project) or self._runtime.projects.user):
                parked = msgspec.structs.replace(held, status="parked", error=held.error or "it was disabled meanwhile")
                self._deliveries.record(held.plugin, held.seq, [], parked)
            else:
                self._deliver(logged, held)
            held = self._deliveries.next_in_line(held.plugin, held.session)

    def _deliver(self, logged: LoggedEvent, held: PendingDelivery, is_new: bool = False) -> PendingDelivery | None:
        """Make one attempt, and return what is left to do about the event."""
        steps, outcome = self._attempt(logged, held)
        if logged.event.name == "tick":
            return None
        kept = self._what_next(held, outcome)
        # Built-in hooks that see every event pass over most. Noting each would cost more than all their work.
        passed_over = all(step.hook == "on_event" and not step.notes and step.ms < _PASSING_MS for step in steps)
        if kept or self._isolated or not (is_new and passed_over):
            self._deliveries.record(held.plugin, held.seq, steps, kept)
        if outcome.needs_env and self._environments(logged.event) is not None:  # it came while the hook ran
            self._deliveries.release(held.session)
        return kept

    def _attempt(self, logged: LoggedEvent, held: PendingDelivery) -> tuple[list[Step], Outcome]:
        assert self._manifest
        event, steps, outcome = logged.event, list[Step](), Outcome()
        if not (found := self._project_and_settings(logged)):
            return steps, outcome  # it has been forgotten since
        known, settings = found
        if self.source.name in settings.plugins.disabled:
            return steps, outcome
        scope = CallScope(
            event=event,
            session=Session(event.session_id),
            settings=(known, settings),
            environment=partial(self._environments, event),
            replaying=held.replay,
        )
        for hook in self._manifest.hooks_for("on", event.name):
            outcome = self._call(hook, known, scope, is_retry=held.attempts > 0)
            said = "waits for the agent's environment" if outcome.needs_env else "done"
            said = outcome.error.cause if outcome.error else said
            steps.append(Step(self.source.name, "background", hook, said, outcome.ms, outcome.notes))
            if outcome.error or outcome.needs_env:
                break
        return steps, outcome

    def _project_and_settings(self, logged: LoggedEvent) -> tuple[Project, Settings] | None:
        """Checking the files costs more than most hooks do, so events of one batch share a check for a moment."""
        key = logged.project, logged.event.cwd
        newest, until, found = self._checked.get(key, (0, 0.0, None))
        if logged.seq > newest or time.monotonic() > until:
            project = self._runtime.projects.find(logged.event.cwd)
            known = project if project.key == logged.project else self._runtime.projects.get(logged.project)
            found = (known, self._runtime.settings_of(known)) if known else None
            self._checked[key] = self._batch_end, time.monotonic() + _CHECK_HOLDS, found
        return found

    def _what_next(self, held: PendingDelivery, outcome: Outcome) -> PendingDelivery | None:
        if outcome.needs_env:
            return msgspec.structs.replace(held, status="waiting", due=time.time())
        if not outcome.error:
            self._failing = False
            return None
        if why_unwritable(self._runtime.home):  # no fault of the plugin's, so it is tried for as long as that lasts
            return msgspec.structs.replace(held, due=time.time() + _NO_ROOM_DELAY, error=str(outcome.error))
        # A plugin that fails on everything gets one quick retry, or its sessions would queue up for long.
        delays = self._retry_delays[:1] if self._failing else self._retry_delays
        failed = msgspec.structs.replace(held, attempts=held.attempts + 1, error=str(outcome.error))
        if held.attempts < len(delays) and not outcome.late:
            return msgspec.structs.replace(failed, due=time.time() + delays[held.attempts])
        self._failing = True
        logger(self._runtime.home).warning("an event was parked", plugin=self.source.name, attempts=failed.attempts)
        return msgspec.structs.replace(failed, status="parked")

    def _call(self, hook: str, project: Project, scope: CallScope, is_retry: bool = False) -> Outcome:
        assert self._manifest
        if not self._isolated:
            plugin = self._runtime.plugins.load(self.source)
            assert plugin
            return invoke(self._runtime, plugin, hook, project, scope, None)
        if self._isolated.start() and hook != "on_startup":
            self._start_up()
        if not self._isolated.wait_until_loaded():
            return Outcome(error=Problem("could not be started"))
        timeout = self._manifest.hooks[hook].timeout or self._runtime.settings_of(project).plugins.background_timeout
        running = self._isolated.begin(hook, encode_call(project, scope), timeout)
        may_be_stuck = timeout > _SUSPECT_AFTER and not self._manifest.hooks[hook].timeout
        if may_be_stuck and running.channel and not is_ready(running.channel, _SUSPECT_AFTER):
            self._isolated.note_delay(running)
        # One event that kills the plugin each time is parked. It takes several to switch the plugin off.
        return self._isolated.finish(running, _STRIKES_FOR_A_HANG, strikes_if_dead=0 if is_retry else 1)
