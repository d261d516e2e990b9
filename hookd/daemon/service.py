"""The running daemon: its parts, and the commands that it takes over the socket."""

import contextlib
import gc
import os
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from hookd.base.disk import why_unwritable
from hookd.base.errors import HookdError, Problem
from hookd.base.logs import logger
from hookd.daemon.delivery import STORAGE_ERRORS
from hookd.daemon.intake import Intake
from hookd.daemon.server import Server
from hookd.daemon.spool import Spool
from hookd.daemon.supervision import SupervisedProcess
from hookd.daemon.upgrade import Upgrades
from hookd.daemon.upkeep import Upkeep
from hookd.daemon.worker import DRAIN_SECONDS
from hookd.forwarder.launch import ATTEMPTS
from hookd.forwarder.wire import FAILED, REFUSED, UNLOGGED, VERSION
from hookd.protocol.requests import Answer, Request, parse_object
from hookd.runtime.backlog import backlog
from hookd.runtime.runtime import Runtime


class Service:
    def __init__(self, home: Path, server: Server, stop: threading.Event, foreground: bool) -> None:
        self._home, self._server, self._stop, self._foreground = home, server, stop, foreground
        self.successor: str | None = None  # the interpreter to restart with
        self._runtime = runtime = Runtime(home)
        for database in (runtime.events.database, runtime.state.database, runtime.deliveries.database):
            database._answer_quickly()
        self._upgrades = Upgrades(home, self._restart_with)
        self._intake = Intake(runtime)
        self._spool = Spool(home, self._take_event)
        self._web: SupervisedProcess | None = None
        self._web_wanted, self._web_lock = False, threading.Lock()
        with contextlib.suppress(OSError, sqlite3.Error):  # on a full disk it can still guard and answer
            runtime.events.head()  # a format that is too new stops the start, with its message
            runtime.plugins.enrol()
            self._upgrades.claim_home()
        runtime.settings.load(None)
        self._worker = SupervisedProcess(home, "hookd.daemon.worker")
        runtime.is_daemon = True
        runtime.wake_worker = self._worker.tell
        self._upkeep = Upkeep(runtime, self._intake, self._spool, self._worker.tell)
        self._upkeep.on_round = self._check_surroundings
        self._commands: dict[str, Callable[..., Any]] = {
            "ping": self._ping,
            "wake": self._wake,
            "rescan": self._upkeep.rescan,
            "unfinished": self._unfinished,
            "environment": self._environment,
            "embed": runtime.minilm.answer,
            "web": self._start_web,
            "unheard": self._intake.sessions.note_unheard,
        }

    def run(self) -> None:
        gc.freeze()
        self._server.open(self._handle)
        (self._home / "run" / ATTEMPTS).unlink(missing_ok=True)
        threading.Thread(target=self._upkeep.run_forever, daemon=True).start()
        self._stop.wait(1)  # the logger is slow to import, and the first hooks are waiting
        logger(self._home).info("started", version=VERSION, pid=os.getpid())
        self._stop.wait()
        # The socket stays open while the worker drains: agents are answered, and it asks for environments.
        at_home = self._server.is_reachable()
        self._worker.stop(DRAIN_SECONDS + 5 if at_home else 0)
        self._server.close(patience=5 if at_home else 0)
        if self._web:
            self._web.stop(2)
        self._intake.lane.close()
        logger(self._home).info("stopped")

    def _restart_with(self, python: str) -> None:
        self.successor = python
        self._stop.set()

    def _check_surroundings(self) -> None:
        if not self._server.is_reachable():  # the state folder was deleted, and the next hook will begin afresh
            self._stop.set()
            threading.Event().wait()
        self._worker.end_if_frozen()
        with self._web_lock:
            wanted = self._web_wanted or self._runtime.settings.load(None).server.enabled
            if wanted and not self._web and not self._stop.is_set():
                self._web = SupervisedProcess(self._home, "hookd.daemon.web")
            elif self._web and not wanted:
                self._web.stop(2)
                self._web = None

    def _handle(self, request: Request) -> Answer:
        self._upgrades.consider(request.install)
        if request.kind == "control":
            return self._obey(request)
        if not self._spool.drain_before(request):
            request.keep_for_later = True
        answer = self._take_event(request)
        if answer.closing == UNLOGGED and why_unwritable(self._home):
            self._spool.hold(request)
            self._upkeep.note_spooled()
        return answer

    def _take_event(self, request: Request) -> Answer:
        try:
            return self._intake.handle(request)
        except Exception as error:
            refusal = self._refusal(request, error)
            if isinstance(error, HookdError):
                return refusal
            # A spooled event that fails for another cause than storage would hold up its session for ever.
            return Answer(closing=FAILED) if not request.spooled_at or isinstance(error, STORAGE_ERRORS) else refusal

    def _obey(self, request: Request) -> Answer:
        try:
            arguments = parse_object(request.payload)
            if request.subject == "wake":
                arguments["env"] = request.env
            return Answer(msgspec.json.encode(self._commands[request.subject](**arguments)))
        except Exception as error:
            return self._refusal(request, error)

    def _refusal(self, request: Request, error: Exception) -> Answer:
        log = logger(self._home).bind(kind=request.kind, subject=request.subject, bytes=len(request.payload))
        if isinstance(error, HookdError):
            log.warning("a request was dropped", cause=error.problem.cause)
            return Answer(msgspec.json.encode(error.problem), REFUSED)
        log.error("a request failed", exc_info=error)
        return Answer(msgspec.json.encode(Problem(f"the daemon failed: {error!r}", "see `hookd logs`")), REFUSED)

    def _ping(self) -> dict[str, Any]:
        return {"pid": os.getpid(), "worker_pid": self._worker.pid, "version": VERSION, "foreground": self._foreground}

    def _wake(self, env: dict[str, str], sessions: list[str]) -> None:
        for session in sessions:
            if env and self._intake.sessions.environment("", session) is None:
                self._intake.sessions.remember_environment(session, env)
        self._worker.tell()

    def _unfinished(self) -> int:
        in_hand = self._server.events_in_hand + (self._upkeep.busy or self._intake.lane.is_loading)
        return in_hand + self._spool.held + backlog(self._runtime).pending

    def _environment(self, event_id: str, session_id: str) -> str | None:
        env = self._intake.sessions.environment(event_id, session_id)
        return None if env is None else os.fsencode("\0".join(map("=".join, env.items()))).hex()

    def _start_web(self) -> None:
        self._web_wanted = True
        self._check_surroundings()
