"""The daemon's child processes. Each ends when its stdin closes, so none outlives the daemon."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from hookd.base.logs import logger
from hookd.base.processes import is_stopped, kill_holder, python_command, sign_lock, take_lock

_HEALTHY_AFTER = 10.0
_MAX_DELAY = 30.0


def wait_for_lock(path: str) -> None:
    """Become the only one of a kind. A predecessor that does not leave is frozen, and is ended."""
    give_up = time.monotonic() + 3
    while (descriptor := take_lock(path)) is None:
        if time.monotonic() > give_up:
            kill_holder(path)
        time.sleep(0.02)
    with contextlib.suppress(OSError):
        sign_lock(descriptor)


class SupervisedProcess:
    def __init__(self, home: Path, module: str) -> None:
        self._home, self._module = home, module
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._process = self._spawn()
        threading.Thread(target=self._keep_alive, daemon=True).start()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process.returncode is None else None

    def tell(self, order: str = "") -> None:
        """Never waits: a child whose pipe is full has plenty to wake it."""
        with self._lock, contextlib.suppress(OSError, ValueError):
            assert self._process.stdin
            self._process.stdin.write(f"{order}\n".encode())

    def end_if_frozen(self) -> None:
        if self.pid and is_stopped(self._process.pid):
            self._process.kill()

    def stop(self, patience: float) -> None:
        with self._lock:
            self._stopping.set()
        self.tell("stop")
        try:
            self._process.wait(patience)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _spawn(self) -> "subprocess.Popen[bytes]":
        command = python_command(sys.executable, self._module)
        process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, process_group=0)
        assert process.stdin
        os.set_blocking(process.stdin.fileno(), False)
        return process

    def _keep_alive(self) -> None:
        delay = 0.05
        while True:
            began = time.monotonic()
            code = self._process.wait()
            killed = code < 0  # from outside, which says nothing about the next start
            delay = 0.05 if killed or time.monotonic() - began > _HEALTHY_AFTER else min(delay * 3, _MAX_DELAY)
            if self._stopping.wait(delay):
                return
            logger(self._home).warning("a process ended, and is started again", process=self._module, code=code)
            with self._lock, contextlib.suppress(OSError):
                if not self._stopping.is_set():
                    assert self._process.stdin
                    self._process.stdin.close()
                    self._process = self._spawn()
