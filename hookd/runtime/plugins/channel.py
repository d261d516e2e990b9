"""The messages between hookd and a third-party plugin's process. A deadline needs a non-blocking socket."""

import select
import socket
import time

import msgspec

from hookd.base.errors import Problem
from hookd.runtime.context import Session
from hookd.runtime.plugins.loading import Manifest


class LoadResult(msgspec.Struct):
    manifest: Manifest | None = None
    problem: Problem | None = None


class CallMessage(msgspec.Struct):
    """Sent after the hook's name and its deadline, so that it is encoded once for all plugins."""

    project: tuple[str, str, str, str]
    event_name: str | None
    event: msgspec.Raw
    session: Session
    recording: bool
    rewritten: bool
    replaying: bool


def send(channel: socket.socket, message: bytes, deadline: float | None = None) -> None:
    unsent = memoryview(len(message).to_bytes(4) + message)
    while unsent:
        try:
            unsent = unsent[channel.send(unsent) :]
        except BlockingIOError:
            _wait(channel, select.POLLOUT, deadline)


def receive(channel: socket.socket, deadline: float | None = None) -> bytes:
    """Read the one message that is under way. Raises `TimeoutError`, or another `OSError` if its sender is gone."""
    message = bytearray()
    while len(message) < 4 or len(message) - 4 < int.from_bytes(message[:4]):
        try:
            piece = channel.recv(65536)
        except BlockingIOError:
            _wait(channel, select.POLLIN, deadline)
            continue
        if not piece:
            raise ConnectionResetError
        message += piece
    return bytes(message[4:])


def is_ready(channel: socket.socket, seconds: float | None, condition: int = select.POLLIN) -> bool:
    poller = select.poll()
    poller.register(channel, condition)
    return bool(poller.poll(None if seconds is None else max(seconds, 0) * 1000))


def _wait(channel: socket.socket, condition: int, deadline: float | None) -> None:
    if not is_ready(channel, deadline and deadline - time.monotonic(), condition):
        raise TimeoutError
