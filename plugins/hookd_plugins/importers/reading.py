"""Another tool's memory file, as drafts."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

from hookd import Draft, HookdError, Memories, Memory, read_text

_MAX_BYTES = 500_000
_GENERATED_INDEX = "# Project Memory Index"  # XibeCode's MEMORY.md, which repeats its other files
_POINTER = re.compile(r"\[[^\]\n]*\]\(([^)\n]+\.md)\)")  # a line of Claude Code's MEMORY.md
_ARCHIVE_STAMP = re.compile(r"^(?:---\n)?_Archived: [^\n]*_$", re.MULTILINE)  # gitagent's
_LOOSE_VALUE = re.compile(r"^(name|description|title): +([^\"'|>\n].*)$", re.MULTILINE)


def drafts_in(path: Path, tool: str, status: str) -> list[Draft]:
    try:
        content = read_text(path, _MAX_BYTES)
        modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except OSError as error:
        raise HookdError(f"the file cannot be read: {error.strerror}", "check its permissions", str(path)) from None
    return [
        Draft(
            memory.text,
            memory.type,
            memory.title,
            memory.tags,
            status,
            origin="import",
            session_id=memory.session_id,
            event_id=f"import:{tool}",
            created=min(memory.created, modified),  # a file without a date is as old as its last change
            extra={"imported_from": tool},
        )
        for memory in _memories_in(content, path)
    ]


def _memories_in(content: str, path: Path) -> list[Memory]:
    content = _ARCHIVE_STAMP.sub("", content)
    if content.lstrip().startswith(_GENERATED_INDEX):
        return []
    if re.match(r"\s*+---+[ \t]*\n\s*+[\w-]+:", content) and path.name.lower() != "memory.md":
        return [_one_memory(content, str(path))]
    entries = Memories.parse_entries(content, str(path))
    return [entry for entry in entries if not _points_to_sibling(entry.text, path)]


def _points_to_sibling(text: str, path: Path) -> bool:
    link = _POINTER.match(text)
    return bool(link and link[1].removeprefix("./") in (sibling.name for sibling in path.parent.iterdir()))


def _one_memory(content: str, where: str) -> Memory:
    import msgspec

    # These tools write the values unquoted, colons and all, and read them back without a YAML parser.
    header, fence, body = content.partition("\n---")
    header = _LOOSE_VALUE.sub(lambda found: f"{found[1]}: {json.dumps(found[2].strip(), ensure_ascii=False)}", header)
    memory = Memories.parse(header + fence + body, where)
    name, metadata = memory.extra.get("name"), memory.extra.get("metadata")
    if isinstance(metadata, dict) and str(metadata.get("type")).isalpha():
        typed = Memories.parse(f"---\ntype: {metadata['type']}\n---\n.", where)
        memory = msgspec.structs.replace(memory, type=typed.type)
    return msgspec.structs.replace(memory, title=name) if isinstance(name, str) and name else memory
