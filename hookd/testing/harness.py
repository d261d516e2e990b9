"""What the `hookd` fixture is."""

import contextlib
import json
import os
import time
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from hookd.base.disk import write_atomically
from hookd.base.errors import HookdError
from hookd.base.home import prepare_home
from hookd.daemon.background_lane import RETRY_DELAYS, BackgroundLane
from hookd.daemon.intake import Intake
from hookd.protocol.events import Event, new_id
from hookd.protocol.reply import Reply
from hookd.protocol.requests import Request
from hookd.runtime.context import Context
from hookd.runtime.plugins.isolated import Forker
from hookd.runtime.plugins.sources import PluginSource, installed_sources
from hookd.runtime.runtime import Runtime
from hookd.testing.processes import CommandResult, RealProcesses, installed_as

_installed: list[PluginSource] = []


class Harness:
    def __init__(self, scratch: Path) -> None:
        self.home = prepare_home(scratch / "hookd")
        self.project = scratch / "project"
        self.env = {"HOME": str(scratch / "home"), "HOOKD_HOME": str(self.home), "PATH": os.environ.get("PATH", "")}
        self.strict = True  # a hook that fails makes the test fail
        self.project.mkdir()
        (scratch / "home").mkdir()
        self._sources: list[PluginSource] = []
        self._real: RealProcesses | None = None
        self._start()

    def _start(self) -> None:
        self._runtime = self._new_runtime()
        self._intake = Intake(self._runtime)
        self._lanes: dict[str, BackgroundLane] = {}

    def _new_runtime(self) -> Runtime:
        runtime = Runtime(self.home, self.env)
        runtime.plugins.chosen = self._sources
        return runtime

    @property
    def ctx(self) -> Context:
        """A context on the project, with the state of the plugin that was loaded last."""
        plugin = [((self._real and installed_as(source.target)) or source).key for source in self._sources[-1:]]
        return self._runtime.context(self._runtime.projects.find(self.project), *plugin)

    def load(self, *plugins: str | os.PathLike[str] | ModuleType) -> None:
        """Load plugins: each a `.py` file, a module, or the name of an installed one, such as "injection"."""
        for plugin in plugins:
            source = _source_of(plugin)
            if not self._runtime.plugins.load(source):
                problem = self._runtime.plugins.failures[source]
                raise HookdError(problem.cause, problem.fix, problem.where)
            self._sources[:] = [*(known for known in self._sources if known.key != source.key), source]
            if self._real:
                self._real.add(source)
        if not self._real:
            self._runtime.plugins.enrol()

    def start_daemon(self) -> None:
        """From here on, use a real daemon, worker and hook line, with every installed plugin, as a user has them."""
        self._real = RealProcesses(self.home, self.project, self.env)
        for source in self._sources:
            self._real.add(source)
        self._real.start()

    def configure(self, settings: dict[str, Any]) -> None:
        """Replace the user's settings."""
        write_atomically(self.home / "settings.json", json.dumps(settings))

    def send(self, name: str, /, **fields: Any) -> Reply:
        """Send an event with `Event`'s field names, and return the reply that the agent would get."""
        answer = self._request("emit", name, {"session_id": "test-session", **fields})
        return msgspec.json.decode(answer, type=Reply)

    def send_payload(self, host: str, payload: dict[str, Any]) -> dict[str, Any] | None:
        """Send a host's own payload, and return the JSON that its hook would print."""
        answer = self._request("hook", host, payload)
        return dict(json.loads(answer)) if answer else None

    def _request(self, kind: str, subject: str, payload: dict[str, Any]) -> bytes:
        encoded = msgspec.json.encode(payload, enc_hook=str)
        if self._real:
            body = self._real.request(kind, subject, encoded)
            for failure in self._real.new_failures():
                self._fail(failure)
            return body
        self._intake.last_steps = []
        answer = self._intake.handle(Request(kind, subject, new_id(), str(self.project), b"", dict(self.env), encoded))
        answer.afterwards()
        if failed := [step for step in self._intake.last_steps if step.outcome.startswith("failed")]:
            self._fail(f"{failed[0].hook} of {failed[0].plugin} {failed[0].outcome}")
        return answer.body

    def drain(self) -> None:
        """Return once background hooks have had every event. Without a daemon, retries come at once."""
        runtime = self._runtime
        parked = runtime.deliveries.parked()
        if self._real:
            self._real.wait()
        else:
            self._run_lanes()
        if new := [held for held in runtime.deliveries.parked() if held not in parked]:
            self._fail(f"the plugin {new[0].plugin} {new[0].error}")

    def _run_lanes(self) -> None:
        runtime = self._runtime
        for source in self._sources:
            if source.key not in self._lanes or self._lanes[source.key].source != source:
                delays = [0.0] * len(RETRY_DELAYS)
                self._lanes[source.key] = BackgroundLane(runtime, source, Forker(runtime), self._environment, delays)
        head = None
        while head != runtime.events.head():
            head = runtime.events.head()
            for lane in self._lanes.values():
                while lane.work() is not None:
                    continue

    def tick(self) -> None:
        """Send the minute's `tick`, and drain."""
        self.send("tick", session_id="")
        self.drain()

    def restart(self) -> None:
        """Lose all that a restart of hookd would."""
        self.close()
        self._start()
        if self._real:
            self._real.start()

    def run(self, *arguments: str | os.PathLike[str], input: str | bytes | None = None) -> CommandResult:
        """Run `hookd` with these arguments, in the project."""
        from click.testing import CliRunner

        from hookd.cli.frame import build_cli

        words = [os.fspath(argument) for argument in arguments]
        if self._real:
            return self._real.run(words, input)
        with contextlib.closing(self._new_runtime()) as runtime, contextlib.chdir(self.project):
            done = CliRunner().invoke(build_cli(), words, input, self.env, catch_exceptions=False, obj=runtime)
        return CommandResult(done.exit_code, done.stdout, done.stderr)

    def close(self) -> None:
        if self._real:
            self._real.stop()
        for lane in self._lanes.values():
            lane.close()
        self._intake.lane.close()
        self._runtime.close()

    def _environment(self, event: Event | None) -> Any:
        return event and self._intake.sessions.environment(event.id, event.session_id)

    def _fail(self, cause: str) -> None:
        if self.strict:
            log = self.home / "logs/hookd.log"
            entries = [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []
            trace = next((entry["exception"] for entry in reversed(entries) if "exception" in entry), "")
            raise AssertionError(f"{cause}\n{trace}")


def _source_of(plugin: str | os.PathLike[str] | ModuleType) -> PluginSource:
    if isinstance(plugin, ModuleType):
        scope = "package" if installed_as(plugin.__name__) else "user"  # a daemon would run it as a drop-in
        return PluginSource(f"{scope}:{plugin.__name__.rpartition('.')[2]}", "package", plugin.__name__)
    if (name := os.fspath(plugin)).endswith(".py"):
        return PluginSource(f"user:{Path(name).stem}", "user", os.path.abspath(name), str(time.monotonic_ns()))
    _installed[:] = _installed or installed_sources()
    for source in _installed:
        if source.name == name:
            return source
    raise HookdError(f'no installed plugin is named "{name}"', "give the path of a .py file, or install its package")
