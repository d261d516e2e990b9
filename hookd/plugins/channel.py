"""The messages between hookd and a third-party plugin's process."""

import socket
import time

import msgspec

from hookd.context import Session
from hookd.errors import Problem
from hookd.plugins.loading import Manifest


class Loaded(msgspec.Struct):
    manifest: Manifest | None = None
    problem: Problem | None = None


class Call(msgspec.Struct):
    """Sent after the hook's name and its deadline, so that it is encoded once for all plugins."""

    project: tuple[str, str, str, str]
    event_name: str | None
    event: msgspec.Raw
    session: Session
    recording: bool
    rewritten: bool
    replaying: bool


def send(channel: socket.socket, message: bytes, deadline: float | None = None) -> None:
    _limit(channel, deadline)
    channel.sendall(len(message).to_bytes(4) + message)


def receive(channel: socket.socket, deadline: float | None = None) -> bytes:
    """Raises `TimeoutError` at the deadline, and another `OSError` if the other side is gone."""
    _limit(channel, deadline)
    return _exactly(channel, int.from_bytes(_exactly(channel, 4)))


def _limit(channel: socket.socket, deadline: float | None) -> None:
    # Never zero: an answer that came in time is still taken after a slower plugin has used that time up.
    channel.settimeout(None if deadline is None else max(deadline - time.monotonic(), 0.02))


def _exactly(channel: socket.socket, size: int) -> bytes:
    pieces = []
    while size:
        if not (piece := channel.recv(min(size, 2**20))):
            raise ConnectionResetError
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)
