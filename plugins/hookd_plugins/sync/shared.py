"""Which memories leave the machine, and which parts of them."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from hookd import Memory
from hookd_plugins.sync.record import digest
from hookd_plugins.sync.target import Target

CONFLICT_TAG, CONFLICT_KEY = "conflict", "conflict_with"
SHARE_KEY, ENFORCE_KEY = "share", "enforce"
WITHDRAWN = "removed by its author"
MAX_TEXT_BYTES = 500_000
MAX_LABELS = 8_000

_ID = re.compile(r"\w[\w .-]{0,79}")
_RETIREMENT = ("reason", "replaced_by", "retired_as")


def may_leave(memory: Memory, target: Target) -> bool:
    """Also whether it may arrive: a teammate cannot hand the user a preference."""
    is_candidate = "candidate" in (memory.status, memory.extra.get("retired_as"))
    choice = next((str(value) for key, value in memory.extra.items() if key.lower() == SHARE_KEY), "yes")
    return (
        memory.kind != "manual"
        and choice.lower() in ("true", "yes", "on", "1")
        and (not is_candidate or "candidates" in target.personal)
        and (memory.type != "preference" or "preferences" in target.personal)
        and fits(memory)
    )


def fits(memory: Memory) -> bool:
    labels = len(memory.title) + len(memory.branch) + sum(len(tag) + 2 for tag in memory.tags)
    is_plain = bool(_ID.fullmatch(memory.id)) and memory.branch.isprintable()
    return is_plain and labels <= MAX_LABELS and len(memory.text.encode()) <= MAX_TEXT_BYTES


def stripped(memory: Memory, target: Target) -> Memory:
    """Without its session, its event, its use on this machine and the user's own frontmatter."""
    keys = [CONFLICT_KEY, *(_RETIREMENT if memory.status == "archived" else ())]
    extra: dict[str, Any] = {key: str(memory.extra[key])[:200] for key in keys if memory.extra.get(key)}
    if target.is_own and ENFORCE_KEY in memory.extra:
        extra[ENFORCE_KEY] = memory.extra[ENFORCE_KEY]
    local: dict[str, Any] = {"relevance": 1.0, "count": 1, "session_id": "", "event_id": "", "path": "", "layer": ""}
    return replace(memory, **local, kind="file", is_global=False, extra=extra)


def facets_of(memory: Memory) -> dict[str, Any]:
    """The parts of a stripped memory that are merged one by one."""
    fields = {name: getattr(memory, name) for name in ("text", "title", "type", "branch", "tags", "status")}
    return fields | {key: memory.extra.get(key) for key in (CONFLICT_KEY, ENFORCE_KEY)}


def hashed_facets(memory: Memory) -> dict[str, str]:
    return {name: digest(value) for name, value in facets_of(memory).items()}


def with_facets(memory: Memory, facets: Mapping[str, Any]) -> Memory:
    extra = {key: value for key, value in facets.items() if key in (CONFLICT_KEY, ENFORCE_KEY)}
    fields = {name: value for name, value in facets.items() if name not in extra}
    kept = {key: value for key, value in (memory.extra | extra).items() if value is not None}
    return replace(memory, **fields, extra=kept)


def with_standing(memory: Memory, status: str, notes: Mapping[str, Any]) -> Memory:
    """In this status, with the reason for it that `notes` give if it is archived."""
    extra = {key: value for key, value in memory.extra.items() if key not in _RETIREMENT}
    extra |= {key: notes[key] for key in _RETIREMENT if status == "archived" and key in notes}
    return replace(memory, status=status, extra=extra)


def unarchived(memory: Memory) -> Memory:
    return with_standing(memory, "candidate" if memory.extra.get("retired_as") == "candidate" else "active", {})
