"""Merging a file that two machines changed, as a set of parts: lines, journal entries, or the items of JSON lists.

A part stays if both sides have it, or if one side has added it.
"""

import re
from collections.abc import Iterator, Set
from typing import Any

import msgspec

from hookd import HookdError, decode_text
from hookd_plugins.sync.record import digest

_ENTRY_START, _ENTRY_END = "<!-- entry ", "<!-- end of entry -->"


def part_hashes(path: str, content: bytes) -> list[str]:
    try:
        return sorted(set(map(digest, _parts(_parse(path, content)))))
    except (HookdError, RecursionError):
        return []


def merge_parts(path: str, ours: bytes, theirs: bytes, base: Set[str]) -> bytes:
    try:
        if not path.endswith(".md"):
            return _render_json(path, _merge(_parse(path, ours), _parse(path, theirs), base))
    except RecursionError:
        raise HookdError("the JSON is nested too deeply", "mend the file") from None
    # Each part is written as it was on its own side, with the blank lines above it.
    spelt = {block.strip(): block for content in (ours, theirs) for block in _blocks(content)}
    return "".join(spelt[part] for part in _merge(_parse(path, ours), _parse(path, theirs), base)).encode()


def _parse(path: str, content: bytes) -> Any:
    if path.endswith(".md"):
        return [block.strip() for block in _blocks(content)]
    if not path.endswith((".json", ".jsonl")):
        raise HookdError("the two machines have different files of this name", "rename or delete one of them")
    try:
        if path.endswith(".json"):
            return msgspec.json.decode(decode_text(content))
        header, *rows = msgspec.json.Decoder().decode_lines(decode_text(content))
    except (msgspec.DecodeError, ValueError):
        raise HookdError("both machines changed this file, and one's is not JSON", "mend it there") from None
    return {"header": header, "rows": rows}


def _render_json(path: str, value: Any) -> bytes:
    if path.endswith(".jsonl"):
        return msgspec.json.Encoder().encode_lines([value["header"], *value["rows"]])
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def _blocks(content: bytes) -> Iterator[str]:
    block: list[str] = []
    in_entry = False
    for line in re.findall(r".*\n|.+", decode_text(content)):
        block.append(line.removesuffix("\n") + "\n")
        in_entry = (in_entry or line.startswith(_ENTRY_START)) and not line.startswith(_ENTRY_END)
        if line.strip() and not in_entry:
            yield "".join(block)
            block = []
    if in_entry:
        yield "".join(block)


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        for inner in value.values():
            yield from _parts(inner)
    else:
        yield from value if isinstance(value, list) else [value]


def _merge(ours: Any, theirs: Any, base: Set[str]) -> Any:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {key: _merge(ours[key], value, base) if key in ours else value for key, value in theirs.items()}
    if not isinstance(ours, list) or not isinstance(theirs, list):
        return theirs if digest(ours) in base else ours
    our_parts, their_parts = set(map(digest, ours)), set(map(digest, theirs))
    added = [part for part in ours if digest(part) not in base and digest(part) not in their_parts]
    # Of two new versions of one record, a file can hold only one.
    superseded = set(map(_id_of, added)) - {None}
    kept = (part for part in theirs if digest(part) in our_parts or digest(part) not in base)
    return [*(part for part in kept if _id_of(part) not in superseded), *added]


def _id_of(part: Any) -> str | None:
    return str(part["id"]) if isinstance(part, dict) and "id" in part else None
