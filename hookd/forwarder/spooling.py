"""Keeping an event on disk until a daemon takes it. A spool file holds one request, as it is on the wire."""

import fcntl
import os
import time

from .wire import frame

MAX_FILES = 20_000
MAX_DAYS = 14
MAX_BYTES = 256 * 2**20
LOG_BYTES = 5 * 2**20
ADDRESS_KEY = "user_email"  # the account's address, which is dropped from any hook's payload
# The agent's environment is never stored, except for what tells adapters how the agent was run.
# The forwarder cannot ask them, so a test holds this to their `start_folder_variable`.
_KEPT_VARIABLES = (b"CLAUDE_CODE_ENTRYPOINT=", b"CLAUDE_PROJECT_DIR=", b"HOOKD_DEPTH=")


def session_tag(payload: bytes) -> str:
    """A short name for the payload's session, found without parsing it."""
    start = payload.find(b'"session_id"')
    quoted = payload[start + 12 : start + 200].split(b'"') if start >= 0 else []
    return f"{int.from_bytes(quoted[1]) % 4_294_967_291:x}" if len(quoted) > 1 else "0"


def append_to_log(home: str, line: str) -> None:
    """Add a line to the log that all of hookd's processes share. A log that cannot be written stops nothing."""
    path = f"{home}/logs/hookd.log"
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(f"{line}\n".encode(errors="replace"))
            if os.fstat(file.fileno()).st_size > LOG_BYTES:
                os.replace(path, f"{path}.1")
    except OSError:
        return


def warn(home: str, text: str) -> None:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    append_to_log(home, f'{{"timestamp":"{now}","level":"warning","event":"{text}","source":"forwarder"}}')


def _without_address(payload: bytes) -> bytes:
    """A key of the same name inside a tool's input stays, unless the payload is too broken to tell."""
    if (key := f'"{ADDRESS_KEY}"'.encode()) not in payload:
        return payload
    import json
    import re

    try:
        fields = json.loads(payload)
        return json.dumps({name: value for name, value in fields.items() if name != ADDRESS_KEY}).encode()
    except (ValueError, AttributeError, RecursionError):
        return re.sub(rb'(%b\s*:\s*")[^"]*' % key, rb"\1", payload)


def spool(home: str, head: list[bytes], payload: bytes) -> tuple[str, int] | None:
    """Write the request and return its path and descriptor. The daemon leaves it alone until that is closed."""
    folder = f"{home}/spool"
    if head[0] == b"hook":
        payload = _without_address(payload)
    request = frame([*head[:5], *(entry for entry in head[5:] if entry.startswith(_KEPT_VARIABLES))], payload)
    names = [name for name in os.listdir(folder) if name[0] != "."]
    oldest_kept = str(time.time_ns() - MAX_DAYS * 86400 * 10**9)
    if expired := [name for name in names if name < oldest_kept]:
        warn(home, f"{len(expired)} events were dropped: no daemon has taken them in {MAX_DAYS} days")
        for name in expired:
            try:  # noqa: SIM105 - importing contextlib costs a hook milliseconds
                os.unlink(f"{folder}/{name}")
            except FileNotFoundError:
                pass
    sizes = (name.rpartition("-")[2] for name in names)
    if len(names) >= MAX_FILES or sum(int(size) for size in sizes if size.isdigit()) + len(request) > MAX_BYTES:
        warn(home, "an event was dropped: the spool is full, and no daemon takes it")
        return None
    name = f"{time.time_ns()}-{session_tag(payload)}-{os.urandom(4).hex()}-{len(request)}"
    draft = f"{folder}/.{name}"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        with open(descriptor, "wb", closefd=False) as file:
            file.write(request)
        os.rename(draft, f"{folder}/{name}")
    except OSError:
        os.close(descriptor)
        os.unlink(draft)
        raise
    return f"{folder}/{name}", descriptor
