"""The forwarder's rare paths: the daemon is absent, frozen or unable to log.

no daemon                           spool the event, start one, and wait up to 1.7 s; failed starts back off
a slow guard                        wait while the daemon sends heartbeats
one silent second                   spool, and replace a stopped daemon
no answer, and a fail-closed guard  print the refusal that the daemon left for this case
a payload over 64 MB                drop it, with a line in the log
"""

import os
import time

from . import launch
from .offline import OfflinePolicy
from .spooling import spool, warn
from .wire import DONE, MAX_PAYLOAD, REFUSED, SOCKET, UNLOGGED, exchange, frame

PATIENCE = 1.7  # how long one hook waits for a daemon that is starting
_START_TAKES = 4.0  # later hooks do not wait for a start that is older than this
_START_IS_STUCK = 30.0


def forward_anyway(head: list[bytes], payload: bytes, body: bytes, closing: bytes, failure: OSError | None) -> bytes:
    """Return what the hook prints, after a first try that did not end well."""
    home = os.environ["HOOKD_HOME"]
    if len(payload) > MAX_PAYLOAD:
        warn(home, f"a payload over the limit of {MAX_PAYLOAD // 2**20} MB was dropped")
    elif closing != REFUSED:
        try:
            launch.make_folders(home)
            os.chdir(f"{home}/run")
            body, closing = deliver_anyway(home, SOCKET, head, payload, body, closing, failure)
        except OSError:
            pass
    return body if closing in (DONE, UNLOGGED) else OfflinePolicy(home, head, payload).refusal()


def deliver_anyway(
    home: str, address: str, head: list[bytes], payload: bytes, body: bytes, closing: bytes, failure: OSError | None
) -> tuple[bytes, bytes]:
    """Spool the event first, in case this process is killed; then try to get a daemon and its answer."""
    policy, spooled = OfflinePolicy(home, head, payload), None
    try:
        if policy.may_record():
            spooled = spool(home, head, payload)
        else:
            policy.mark_unrecorded()
    except OSError:
        pass
    try:
        if isinstance(failure, TimeoutError | BlockingIOError):
            launch.end_if_frozen(home)
            launch.start_daemon(home)
        elif failure:
            body, closing = _ask_new_daemon(home, address, frame(head, payload))
        if spooled and closing in (DONE, REFUSED):
            os.unlink(spooled[0])
    finally:
        if spooled:
            os.close(spooled[1])
    return body, closing


def _ask_new_daemon(home: str, address: str, request: bytes) -> tuple[bytes, bytes]:
    lock, attempts = f"{home}/run/{launch.LOCK}", f"{home}/run/{launch.ATTEMPTS}"
    give_up = time.monotonic() + PATIENCE
    while time.monotonic() < give_up:
        try:
            return exchange(address, request)
        except TimeoutError:
            break
        except OSError as error:
            never_reached = isinstance(error, FileNotFoundError | ConnectionRefusedError)
        launch.start_daemon(home)
        if launch.lock_holder(lock) is None:
            if launch.read_file(attempts):
                break  # the last start failed
        elif never_reached and launch.age(lock) > _START_IS_STUCK:
            launch.kill_holder(lock)
        elif len(launch.read_file(attempts)) > 2 or (launch.read_file(attempts) and launch.age(lock) > _START_TAKES):
            break
        time.sleep(0.02)
    return b"", b""
