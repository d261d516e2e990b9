"""The real daemon, worker, hook line and command, for the `hookd` fixture."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import astuple, replace

from hookd.base.disk import read_file, write_atomically
from hookd.base.errors import HookdError
from hookd.hosts import HOSTS
from hookd.hosts.install.line import hook_line
from hookd.protocol import control
from hookd.runtime.plugins.sources import PluginSource, installed_sources, is_plugin_file

_HOOKD = (sys.executable, "-P", "-m", "hookd")
_DROP_IN = """import sys
from hookd.runtime.plugins import loading, sources

sys.path += {path!r}
globals().update(vars(loading.import_plugin(sources.PluginSource(*{source!r}))))
"""


class CommandResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def installed_as(module: str) -> PluginSource | None:
    return next((source for source in installed_sources() if source.target == module), None)


class RealProcesses:
    def __init__(self, home: Path, project: Path, env: Mapping[str, str]) -> None:
        self._home, self._project, self._env = home, project, env
        self._log_read = 0

    def add(self, source: PluginSource) -> None:
        """A file, or a module that is not installed, gets a drop-in that imports it from where it is."""
        drop_in = self._home / "plugins" / f"{source.name}.py"
        if installed_as(source.target):
            return
        if not is_plugin_file(drop_in.name):
            cause = f'the daemon takes "{source.name}" for a test or a helper, and would not run it'
            raise HookdError(cause, 'give the plugin a name that begins with neither "test_" nor "_"', source.target)
        if source.target == str(drop_in):
            return
        drop_in.parent.mkdir(exist_ok=True)
        original = astuple(replace(source, key=f"original:{source.name}"))
        write_atomically(drop_in, _DROP_IN.format(path=[] if source.is_file else sys.path, source=original))

    def start(self) -> None:
        self._checked([*_HOOKD, "start"])

    def stop(self) -> None:
        while control.stop(self._home):
            continue

    def wait(self) -> None:
        self._checked([*_HOOKD, "wait"])

    def request(self, kind: str, subject: str, payload: bytes) -> bytes:
        if kind == "hook":
            return self._checked(["/bin/sh", "-c", hook_line(self._home, HOSTS.named(subject).name)], payload).encode()
        done = self.run(["emit", subject], payload)
        if done.exit_code:
            cause, _, fix = done.stderr.strip().partition("\n  fix: ")
            raise HookdError(cause, fix)
        return done.stdout.encode()

    def run(self, arguments: Sequence[str], input: str | bytes | None) -> CommandResult:
        return self._run([*_HOOKD, *arguments], input.encode() if isinstance(input, str) else input or b"")

    def new_failures(self) -> list[str]:
        """The reply hooks that have failed, crashed or been late since the last call."""
        lines = read_file(str(self._home / "logs/hookd.log")).split(b"\n")[:-1]
        new, self._log_read = lines[self._log_read :], len(lines)
        of_hooks = (entry for entry in map(json.loads, new) if entry["event"].startswith("a hook "))
        failed = (entry for entry in of_hooks if entry.get("hook", "").startswith("reply_"))
        return [f"{one['hook']} of {one['plugin']}{one['event'].removeprefix('a hook')}" for one in failed]

    def _checked(self, command: Sequence[str], stdin: bytes = b"") -> str:
        done = self._run(command, stdin)
        if done.exit_code:
            raise AssertionError(f"{' '.join(command)} exited {done.exit_code}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def _run(self, command: Sequence[str], stdin: bytes) -> CommandResult:
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=self._project, env=self._env)
        return CommandResult(done.returncode, done.stdout.decode(), done.stderr.decode())
