"""Counting an event once, where an agent runs both its own hook line and another agent's for it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import blake2b

import msgspec

from hookd.formats.values import Json
from hookd.protocol.requests import Answer, Request

_KEPT = 1000
_APART_SECONDS = 120.0  # the agent may run the two in turn, with a slow hook of the user's between them


@dataclass
class _First:
    line: str
    digest: bytes
    sent_at: float
    answered: threading.Event = field(default_factory=threading.Event)
    refusal: bytes = b""


class DuplicateEvents:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unmatched: list[_First] = []

    def once(self, request: Request, payload: Json, handle: Callable[[], Answer]) -> Answer:
        """Handle an event, unless the same came through another line. Then only a refusal is said again."""
        digest = blake2b(msgspec.json.encode(payload, order="sorted"), digest_size=16).digest()
        this = _First(request.subject, digest, request.spooled_at.timestamp() if request.spooled_at else time.time())
        with self._lock:
            first = next((other for other in reversed(self._unmatched) if _is_twin(other, this)), None)
            if first:
                self._unmatched.remove(first)
            else:
                self._unmatched = [*self._unmatched[-_KEPT:], this]
        if first:
            first.answered.wait()
            return Answer(first.refusal)
        try:
            answer = handle()
            this.refusal = answer.body if answer.is_refusal else b""
            return answer
        finally:
            this.answered.set()


def _is_twin(first: _First, second: _First) -> bool:
    near = abs(first.sent_at - second.sent_at) < _APART_SECONDS
    return first.digest == second.digest and first.line != second.line and near
