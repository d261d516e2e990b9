"""A request as the daemon sees it, whether it came over the socket or from the spool."""

import json
import os
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

import msgspec

from hookd.base.errors import HookdError
from hookd.formats.values import mended_json
from hookd.forwarder.wire import DONE

_HOOK_PID = b"HOOKD_HOOK_PID="
_MAX_DEPTH, _MAX_TOKENS = 100, 1_000_000
_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)


class Request(msgspec.Struct):
    kind: str  # hook, emit or control
    subject: str  # the host, the event's name or the command
    id: str
    folder: str
    install: bytes
    env: Mapping[str, str]
    payload: bytes
    hook_pid: str = ""
    spooled_at: datetime | None = None
    keep_for_later: bool = False  # an earlier event of its session is stuck in the spool, so it must join that
    allow_time: Callable[[float], None] = lambda seconds: None  # keeps the heartbeats going for that much longer

    @classmethod
    def decode(cls, head: bytes, payload: bytes) -> "Request":
        """Raises `ValueError` if this is not a request."""
        kind, subject, id, folder, install, *environment = head.split(b"\0", 5)
        entries, hook_pid = environment[0] if environment else b"", ""
        if entries.startswith(_HOOK_PID):  # it differs each time, so it stays out of what is cached and kept
            first, _, entries = entries.partition(b"\0")
            hook_pid = first.removeprefix(_HOOK_PID).decode()
        names = kind.decode(), subject.decode(), id.decode(), os.fsdecode(folder)
        return cls(*names, install, _environment(entries), payload, hook_pid)


class Answer(msgspec.Struct):
    body: bytes = b""
    closing: bytes = DONE
    afterwards: Callable[[], None] = lambda: None  # work that the agent need not wait for
    unheard: Callable[[], None] = lambda: None  # call this first if the agent did not get the answer
    is_refusal: bool = False


@lru_cache(maxsize=128)  # a session sends the same one each time
def _environment(entries: bytes) -> Mapping[str, str]:
    pairs = (entry.partition("=") for entry in os.fsdecode(entries).split("\0"))
    return MappingProxyType({name: value for name, _, value in pairs if name})


def parse_object(payload: bytes) -> dict[str, Any]:
    """Read a JSON object. What cannot be held is replaced, so that guards still see the rest."""
    try:
        parsed = msgspec.json.decode(payload)
    except (msgspec.DecodeError, UnicodeDecodeError):
        parsed = _parse_leniently(payload)
    except RecursionError:
        parsed = _parse_leniently(_without_depths(payload))
    if not isinstance(parsed, dict):
        raise HookdError(f"the payload is a JSON {type(parsed).__name__}", "send one JSON object")
    return parsed


def _parse_leniently(payload: bytes) -> Any:
    """Take bad bytes, halves of surrogate pairs and numbers of any length."""
    try:
        mended = mended_json(
            payload,
            strict=False,
            parse_constant=lambda _: None,
            parse_int=lambda digits: int(digits) if len(digits) < 19 else digits,
        )
        return json.loads(mended)
    except ValueError as error:
        raise HookdError(f"the payload is not JSON: {error}", "send one JSON object") from None
    except RecursionError:
        return _parse_leniently(_without_depths(payload))


def _without_depths(payload: bytes) -> bytes:
    """Put null in place of all that is nested deeper than the limit."""
    pieces, depth, kept_from = [], 0, 0
    for count, token in enumerate(_STRING_OR_BRACKET.finditer(payload)):
        if count > _MAX_TOKENS:
            raise HookdError("the payload is both huge and nested too deeply", f"nest at most {_MAX_DEPTH} levels")
        if token[0] in (b"[", b"{"):
            depth += 1
            if depth == _MAX_DEPTH + 1:
                pieces += [payload[kept_from : token.start()], b"null"]
                kept_from = len(payload)
        elif token[0] in (b"]", b"}"):
            depth -= 1
            if depth == _MAX_DEPTH:
                kept_from = token.end()
    return b"".join([*pieces, payload[kept_from:]])


def spooled_names(home: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(f"{home}/spool") if name.count("-") == 3 and name[0].isdigit())
    except OSError:
        return []
