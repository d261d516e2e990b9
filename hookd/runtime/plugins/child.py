"""The processes that third-party plugins run in.

One parent imports hookd and then only forks, so a plugin's process starts in milliseconds and shares most of its
memory. The parent runs no plugin code, so it can always end its children when their owner is gone.
"""

import contextlib
import gc
import io
import os
import signal
import site
import socket
import sys
import threading
from functools import lru_cache, partial
from pathlib import Path

import msgspec

from hookd.base.home import find_home
from hookd.base.logs import logger
from hookd.base.projects import Project
from hookd.protocol.control import environment_of, wake
from hookd.protocol.events import decode_event
from hookd.runtime.context import CallScope
from hookd.runtime.plugins.calls import invoke
from hookd.runtime.plugins.channel import CallMessage, LoadResult, receive, send
from hookd.runtime.plugins.loading import Plugin
from hookd.runtime.plugins.sources import SITE_PACKAGES, PluginSource
from hookd.runtime.runtime import Runtime

_CALL_DECODER = msgspec.json.Decoder(CallMessage)


class _PrintsToLog(io.TextIOBase):
    """What a plugin prints goes to the log, which is redacted and bounded."""

    def __init__(self, home: Path, plugin: str) -> None:
        self._home, self._plugin = home, plugin

    def fileno(self) -> int:
        return 2

    def write(self, text: str) -> int:
        if text.strip():
            logger(self._home).info(text.rstrip(), plugin=self._plugin)
        return len(text)


def _next_socket(control: socket.socket) -> socket.socket | None:
    try:
        descriptors = socket.recv_fds(control, 1, 1)[1]
    except OSError:
        return None
    if not descriptors:
        return None
    os.set_inheritable(descriptors[0], False)
    return socket.socket(fileno=descriptors[0])


@lru_cache(maxsize=64)
def _project(key: str, root: str, store: str, checkout: str) -> Project:
    return Project(key, Path(root), Path(store), Path(checkout))


def _answer_calls(runtime: Runtime, plugin: Plugin, channel: socket.socket) -> None:
    with contextlib.suppress(OSError), channel:
        while True:
            hook, deadline, encoded = receive(channel).split(b" ", 2)
            call = _CALL_DECODER.decode(encoded)
            event = None if call.event_name is None else decode_event(call.event_name, bytes(call.event))
            scope = CallScope(
                event=event,
                session=call.session,
                environment=partial(environment_of, runtime.home, event),
                recording=call.recording,
                rewritten=call.rewritten,
                replaying=call.replaying,
            )
            outcome = invoke(runtime, plugin, hook.decode(), _project(*call.project), scope, float(deadline))
            send(channel, msgspec.json.encode(outcome))


def _host_plugin(runtime: Runtime, control: socket.socket) -> None:
    os.setpgid(0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    send(control, b"%d" % os.getpid())
    source = msgspec.json.decode(receive(control), type=PluginSource)
    os.dup2(1, 2)  # /dev/null: what its subprocesses print could be neither redacted nor bounded
    sys.stdout = sys.stderr = _PrintsToLog(runtime.home, source.name)
    if source.kind == "package":
        site.addsitedir(SITE_PACKAGES)  # it may be newer than this process
    plugin = runtime.plugins.load(source)
    send(
        control,
        msgspec.json.encode(LoadResult(plugin.manifest if plugin else None, runtime.plugins.failures.get(source))),
    )
    while plugin and (channel := _next_socket(control)):
        threading.Thread(target=_answer_calls, args=(runtime, plugin, channel), daemon=True).start()


def main() -> None:
    owner, children = socket.socket(fileno=int(sys.argv[1])), set[int]()
    runtime = Runtime(find_home())
    runtime.wake_worker = partial(wake, runtime.home)

    def reap(*_: object) -> None:
        with contextlib.suppress(ChildProcessError):
            while pid := os.waitpid(-1, os.WNOHANG)[0]:
                children.discard(pid)

    signal.signal(signal.SIGCHLD, reap)
    logger(runtime.home)  # imported once here, not on some plugin's time
    gc.freeze()
    while control := _next_socket(owner):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        if pid := os.fork():
            children.add(pid)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        if not pid:
            try:
                owner.close()
                _host_plugin(runtime, control)
            finally:
                os._exit(0)
        control.close()
    for pid in list(children):
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
