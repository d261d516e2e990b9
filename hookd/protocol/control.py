"""Talking to the daemon from another process."""

import contextlib
import os
import signal
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from hookd.base.disk import read_file
from hookd.base.errors import HookdError, Problem
from hookd.base.processes import kill_holder, lock_holder
from hookd.forwarder import launch
from hookd.forwarder.wire import REFUSED, SOCKET, exchange, frame, install
from hookd.protocol.events import Event, new_id

UPGRADE_FAILURE = "upgrade-failure"  # in run/: why a newer install could not take over
_MAX_SOCKET_PATH = 100
_START_TIMEOUT = 30.0
_STOP_TIMEOUT = 25.0


@contextlib.contextmanager
def socket_address(home: Path) -> Iterator[str]:
    """A path to the socket that is short enough to connect to, without changing the caller's folder."""
    if len(os.fsencode(address := f"{home}/run/{SOCKET}")) <= _MAX_SOCKET_PATH:
        yield address
        return
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as near:
        os.symlink(home / "run", f"{near}/run")
        yield f"{near}/run/{SOCKET}"


def request_head(kind: str, subject: str, env: Mapping[str, str], folder: str = "") -> list[bytes]:
    head = [kind.encode(), subject.encode(), new_id().encode(), os.fsencode(folder), install()]
    return head + [os.fsencode(f"{name}={value}") for name, value in env.items()]


def raise_refusal(body: bytes) -> None:
    problem = msgspec.json.decode(body, type=Problem)
    raise HookdError(problem.cause, problem.fix, problem.where)


def command(home: Path, name: str, env: Mapping[str, str] | None = None, **arguments: Any) -> Any:
    """Ask the daemon something. Raises `OSError` if none answers."""
    with socket_address(home) as address:
        request = frame(request_head("control", name, env or {}), msgspec.json.encode(arguments))
        body, closing = exchange(address, request, silence=3)
    if closing == REFUSED:
        raise_refusal(body)
    return msgspec.json.decode(body)


def ping(home: Path) -> dict[str, Any] | None:
    with contextlib.suppress(OSError):
        return dict(command(home, "ping"))
    return None


def is_running(home: Path) -> bool:
    return lock_holder(f"{home}/run/{launch.LOCK}") is not None


def wake(home: Path, env: Mapping[str, str] | None = None, sessions: Sequence[str] = ()) -> None:
    """Tell the daemon, if there is one, of new work. Those of the sessions whose environment is gone get `env`."""
    with contextlib.suppress(OSError):
        command(home, "wake", env, sessions=sessions)


def environment_of(home: Path, event: Event | None) -> Mapping[str, str] | None:
    if event is None:
        return None
    try:
        entries = command(home, "environment", event_id=event.id, session_id=event.session_id)
    except OSError:
        return None
    if entries is None:
        return None
    return dict(entry.split("=", 1) for entry in os.fsdecode(bytes.fromhex(entries)).split("\0") if entry)


def last_start_error(home: Path) -> str:
    lines = read_file(f"{home}/logs/stderr.log").decode(errors="replace").strip().splitlines()
    return " ".join(line.strip() for line in lines[-2:] if not line.startswith("    ")) or "it left no message"


def start(home: Path) -> dict[str, Any]:
    """Return once a daemon answers."""
    give_up, starts = time.monotonic() + _START_TIMEOUT, 0
    while time.monotonic() < give_up:
        try:
            return dict(command(home, "ping"))
        except TimeoutError:
            launch.end_if_frozen(str(home))
        except OSError:
            pass
        if not is_running(home):
            if starts == 2:  # once more than needed, since the first may have been killed
                break
            starts += launch.start_daemon(str(home), asked=True)
        time.sleep(0.02)
    raise HookdError(f"the daemon did not start: {last_start_error(home)}", f"see {home}/logs/stderr.log")


def stop(home: Path) -> bool:
    """Let the daemon drain and wait until it is gone. False if there was none."""
    lock = f"{home}/run/{launch.LOCK}"
    give_up, asked = time.monotonic() + _STOP_TIMEOUT, 0
    while (holder := lock_holder(lock)) is not None and (not asked or holder in (0, asked)):
        # On a full disk the daemon cannot sign the lock.
        if not asked and (asked := holder or (ping(home) or {}).get("pid", 0)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(asked, signal.SIGTERM)
                os.kill(asked, signal.SIGCONT)
        if time.monotonic() > give_up:
            kill_holder(lock)
            break
        time.sleep(0.02)
    return bool(asked)
