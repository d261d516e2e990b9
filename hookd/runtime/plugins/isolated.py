"""Running a third-party plugin in a process of its own, where it can harm nothing else and is the only suspect."""

import array
import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import msgspec

from hookd.base.errors import Problem
from hookd.base.logs import logger
from hookd.base.processes import python_command
from hookd.base.projects import Project
from hookd.runtime.context import CallScope
from hookd.runtime.plugins.calls import Outcome
from hookd.runtime.plugins.channel import CallMessage, LoadResult, receive, send
from hookd.runtime.plugins.health import PluginStatus
from hookd.runtime.plugins.loading import MEND
from hookd.runtime.plugins.sources import PluginSource
from hookd.runtime.runtime import Runtime

LOAD_TIMEOUT = 15.0
_STANDING_LASTS = 1.0  # the other lane may switch the plugin off
_OUTCOME_DECODER = msgspec.json.Decoder(Outcome)


def encode_call(project: Project, scope: CallScope) -> bytes:
    event = scope.event
    return msgspec.json.encode(
        CallMessage(
            (project.key, str(project.root), str(project.store), str(project.checkout)),
            event.name if event else None,
            msgspec.Raw(msgspec.json.encode(event)),
            scope.session,
            scope.recording,
            scope.rewritten,
            scope.replaying,
        )
    )


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """Our end never blocks: a stuck process must not hold up its caller, and macOS ignores MSG_DONTWAIT on a send."""
    ours, theirs = socket.socketpair()
    ours.setblocking(False)
    return ours, theirs


def _hand_over_socket(control: socket.socket) -> socket.socket:
    ours, theirs = _socket_pair()
    try:
        descriptor = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [theirs.fileno()]))
        control.sendmsg([b"."], [descriptor])
    except OSError:
        ours.close()
        raise
    finally:
        if sys.platform == "darwin":  # it drops a socket whose sender closes it before it has arrived
            threading.Timer(1.5, theirs.close).start()
        else:
            theirs.close()
    return ours


class Forker:
    """The parent of this process's plugin processes. It starts when the first is needed."""

    def __init__(self, runtime: Runtime) -> None:
        self._home = runtime.home
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def fork(self) -> socket.socket:
        with self._lock:
            if self._running is None or self._running[0].poll() is not None:
                self.close()
                ours, theirs = _socket_pair()
                with theirs:
                    process = subprocess.Popen(
                        [*python_command(sys.executable, "hookd.runtime.plugins.child"), str(theirs.fileno())],
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.DEVNULL,
                        env={**os.environ, "HOOKD_HOME": str(self._home)},
                        pass_fds=[theirs.fileno()],
                        start_new_session=True,
                    )
                self._running = process, ours
            return _hand_over_socket(self._running[1])

    def close(self) -> None:
        if self._running:
            (process, control), self._running = self._running, None
            control.close()
            process.wait()


class _Process:
    def __init__(self, control: socket.socket) -> None:
        self.control, self.pid = control, 0
        self.idle_channels: list[socket.socket] = []
        self.forked_at = time.monotonic()
        self.settled = threading.Event()  # it has loaded the plugin, or never will
        self.ended = False

    def is_alive(self) -> bool:
        try:
            return bool(self.control.recv(1, socket.MSG_PEEK))
        except BlockingIOError:
            return True
        except OSError:
            return False

    def end(self) -> None:
        self.ended = True
        with contextlib.suppress(OSError):
            if self.pid and self.is_alive():  # else the id may be a stranger's by now
                os.killpg(self.pid, signal.SIGKILL)
        for channel in (self.control, *self.idle_channels):
            channel.close()


class RunningCall(msgspec.Struct):
    hook: str
    began: float
    deadline: float
    process: _Process
    channel: socket.socket | None = None


class IsolatedPlugin:
    def __init__(self, runtime: Runtime, forker: Forker, source: PluginSource) -> None:
        self.source = source
        self._runtime, self._forker, self._health = runtime, forker, runtime.plugins.health
        self._lock = threading.Lock()
        self._process: _Process | None = None
        self._status, self._checked_at = PluginStatus(), float("-inf")

    @property
    def status(self) -> PluginStatus:
        if (now := time.monotonic()) - self._checked_at > _STANDING_LASTS:
            self._status, self._checked_at = self._health.of(self.source), now
        return self._status

    def start(self) -> bool:
        """Have the process start, unless it runs. True if it is a new one."""
        with self._lock:
            process = self._process
            if process and not process.ended and (not process.settled.is_set() or process.is_alive()):
                return False
            if process:
                process.end()
            self._process = process = _Process(self._forker.fork())
        threading.Thread(target=self._await_load, args=(process,), daemon=True).start()
        return True

    def wait_until_loaded(self, seconds: float | None = None) -> bool:
        """The time counts from the process's start, so a slow import is waited for only once."""
        if not (process := self._process):
            return False
        if seconds is None or process.settled.is_set():
            return process.settled.wait() and not process.ended
        for _ in range(2):  # the first round may be spent on starting the parent, which is no fault of the plugin
            process.settled.wait(max(process.forked_at + seconds - time.monotonic(), 0))
        return process.settled.is_set() and not process.ended

    @property
    def is_loading(self) -> bool:
        return self._process is not None and not self._process.settled.is_set()

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.settled.is_set() and self._process.is_alive()

    def stop(self) -> None:
        if self._process:
            self._process.end()

    def _await_load(self, process: _Process) -> None:
        try:
            loaded = self._load(process)
            if loaded is None and not process.ended:  # one death may be somebody's `kill`
                process.control.close()
                process.control, process.pid = self._forker.fork(), 0
                loaded = self._load(process)
            loaded = loaded or LoadResult(problem=self._import_problem("ended its process") if process.pid else None)
            if loaded.manifest:
                self._status = self._health.loaded(self.source, loaded.manifest)
                return
            if loaded.problem and not process.ended:
                self._status = self._health.switch_off(self.source, loaded.problem)
                logger(self._runtime.home).error("a plugin cannot be loaded", problem=loaded.problem)
            process.end()
        finally:
            process.settled.set()

    def _load(self, process: _Process) -> LoadResult | None:
        try:
            process.pid = int(receive(process.control, time.monotonic() + 60))
            process.forked_at = time.monotonic()
            send(process.control, msgspec.json.encode(self.source))
            return msgspec.json.decode(receive(process.control, process.forked_at + LOAD_TIMEOUT), type=LoadResult)
        except TimeoutError:
            return LoadResult(problem=self._import_problem(f"took over {LOAD_TIMEOUT:g} s")) if process.pid else None
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def _import_problem(self, cause: str) -> Problem:
        return Problem(f"the plugin {self.source.name} {cause} while it was imported", MEND, self.source.target)

    def begin(self, hook: str, call: bytes, timeout: float) -> RunningCall:
        """Send a call to the loaded process, without waiting for its outcome."""
        assert self._process
        now = time.monotonic()
        running = RunningCall(hook, now, now + timeout, self._process)
        with contextlib.suppress(OSError, ValueError):  # `finish` finds out what went wrong
            with self._lock:
                idle = running.process.idle_channels
                running.channel = idle.pop() if idle else _hand_over_socket(running.process.control)
            send(running.channel, b"%b %f %b" % (hook.encode(), running.deadline, call), running.deadline)
        return running

    def finish(self, running: RunningCall, strikes_if_late: int = 1, strikes_if_dead: int = 1) -> Outcome:
        hook, process, channel = running.hook, running.process, running.channel
        try:
            if channel is None:
                raise TimeoutError if process.is_alive() else ConnectionResetError
            outcome = _OUTCOME_DECODER.decode(receive(channel, running.deadline))
        except (OSError, ValueError, msgspec.DecodeError) as error:
            if channel:
                channel.close()
            late = isinstance(error, TimeoutError)
            return self._take_down(running, strikes_if_late if late else strikes_if_dead, late)
        process.idle_channels.append(channel)
        if outcome.error:
            self._status = self._health.fault(self.source, hook, outcome.error)
        elif hook in self._status.faults:
            self._status = self._health.recovered(self.source, hook)
        return outcome

    def note_delay(self, running: RunningCall) -> None:
        """Let `hookd doctor` name a hook that is stuck, before its time is up."""
        cause = f"has been running for over {time.monotonic() - running.began:.0f} s"
        self._status = self._health.fault(self.source, running.hook, Problem(cause))

    def _take_down(self, running: RunningCall, strikes: int, late: bool) -> Outcome:
        cause = f"did not finish in {running.deadline - running.began:g} s" if late else "ended its process"
        fix = "make it quicker, or give it `@hookimpl(timeout=SECONDS)`" if late else ""
        problem = Problem(cause, fix, self.source.target)
        with self._lock:
            first_to_notice = not running.process.ended
            running.process.end()
        if first_to_notice:
            self._status = self._health.fault(self.source, running.hook, problem, strikes)
            logger(self._runtime.home).error(f"a hook {cause}", plugin=self.source.name, hook=running.hook)
        ms = round((time.monotonic() - running.began) * 1000, 2)
        return Outcome(ms=ms, error=problem, late=late, cut_off=not (late or first_to_notice))


def probe(runtime: Runtime, sources: list[PluginSource]) -> None:
    """Import plugins at a safe distance, to learn their hooks or their faults."""
    with contextlib.closing(Forker(runtime)) as forker:
        plugins = [IsolatedPlugin(runtime, forker, source) for source in sources]
        for plugin in plugins:
            plugin.start()
        for plugin in plugins:
            plugin.wait_until_loaded()
            plugin.stop()
