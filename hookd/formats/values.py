"""Taking values out of a host's JSON, in which any key may be missing or hold any type."""

import json
import zlib
from typing import Any

import msgspec

Json = dict[str, Any]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_parts(content: object) -> list[str]:
    """The text in a message's content, which is a string, a block or a list of them. Thoughts are left out."""
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) and not block.get("thought") else block for block in blocks)
    return [text for text in texts if isinstance(text, str) and text]


def joined_text(content: object) -> str:
    return "\n".join(text_parts(content))


def output_text(value: object) -> str:
    """A tool's result as text: its own words where it has any, else its JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    result = as_object(value)
    if "stdout" in result or "stderr" in result:
        return joined_text([result.get("stdout"), result.get("stderr")])
    words = joined_text(as_object(result.get("file")).get("content") or result.get("content") or value)
    return words or json.dumps(value, ensure_ascii=False, default=str)


def mended_json(data: bytes | str, **options: Any) -> bytes:
    """JavaScript leaves half a surrogate pair where it cuts a text, which only the standard library reads."""
    value = json.loads(data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data, **options)
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def decode_object(data: bytes | str) -> Json | None:
    """Read a JSON object, or return None."""
    try:
        try:
            value = msgspec.json.decode(data)
        except (msgspec.DecodeError, UnicodeError):
            value = json.loads(mended_json(data))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def fingerprint(text: str) -> int:
    """Recognise a text later without keeping it."""
    return zlib.crc32(text.encode("utf-8", "replace"))
