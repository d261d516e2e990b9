"""What each kind of file in a store becomes once some texts are erased from it."""

import contextlib
import json
import os
import re
from collections.abc import Collection

from hookd.base.disk import decode_text
from hookd.base.errors import HookdError
from hookd.eventlog.scrub import map_strings
from hookd.memory.store import document, layout
from hookd.memory.store.entries import as_memories, lines_of, split_entries, without
from hookd.memory.store.records import derived_id, in_ascii, now, slug_of, title_of
from hookd.text.finder import TextFinder

_WITHOUT_USER_TEXT = (".gitignore", layout.FORMAT_FILE, layout.FORGOTTEN, layout.LEARNED, layout.LAYER_LIST)
_DATED_NAME = re.compile(r"(.*/\d{4}-\d\d-\d\d[-_](?:\d{6}_)?)([^/]+)(\.\w+)")
_FRONTMATTER = re.compile(r"\s*+-{3,}.*?\n-{3,}", re.DOTALL)
_KEYED_LINE = re.compile(r"([\w-]+:)(.*)")
_OWN_KEYS = ("id", "type", "created", "updated", "relevance", "status", "origin", "count", "retired", "retired_as")


class Scrubber:
    """Another memory loses an erased text only where it has all of it: two rules can share half a sentence."""

    def __init__(
        self, texts: Collection[str], layer_paths: Collection[str], spared: Collection[str], keep_memories: bool
    ) -> None:
        self.finder = TextFinder(texts, spared)
        self._spared, self._keep_memories = spared, keep_memories
        slugs = (slug_of(in_ascii(title_of(text))) for text in texts)
        self._in_names = TextFinder([*texts, *map(in_ascii, texts), *(slug for slug in slugs if slug.count("-") >= 2)])
        self._layer_paths = layer_paths

    def path(self, path: str) -> str:
        dated = _DATED_NAME.fullmatch(path)
        if (
            dated
            and not self._is_kept(path)
            and os.path.basename(path) not in self._spared
            and self._in_names.scrub(dated[2]) != dated[2]
        ):
            return f"{dated[1]}{derived_id(dated[2])}{dated[3]}"
        return path

    def content(self, path: str, content: bytes) -> bytes | None:
        """None when the whole file is to go."""
        if path in _WITHOUT_USER_TEXT or self._is_kept(path):
            return content
        try:
            text = decode_text(content)
        except HookdError:
            return content if b"\0" in content else self.finder.blank(content)
        if self.finder.scrub(text) == text:
            return content
        scrubbed = self._text(path, text)
        return None if scrubbed is None else content if scrubbed == text else scrubbed.encode(errors="replace")

    def _is_kept(self, path: str) -> bool:
        return self._keep_memories and (path in self._layer_paths or layout.holds_memories(path))

    def _text(self, path: str, text: str) -> str | None:
        if path in self._layer_paths or layout.is_monthly_archive(path):
            return self._entries(text)
        if layout.holds_memories(path):
            return self._memory(path, text)
        if path.endswith(".json"):
            with contextlib.suppress(ValueError, RecursionError):
                value = json.loads(text)
                scrubbed = map_strings(value, self.finder.scrub)
                return text if scrubbed == value else json.dumps(scrubbed, indent=2, ensure_ascii=False) + "\n"
        return self.finder.scrub(text)

    def _entries(self, text: str) -> str:
        lines = lines_of(text)
        entries = split_entries(lines)
        memories = as_memories(entries, "", "layer", "", now())
        gone = [entry for entry, memory in zip(entries, memories, strict=True) if self.finder.is_all_of(memory.text)]
        return self.finder.scrub("".join(f"{line}\n" for line in without(lines, gone)) if gone else text, quotes=False)

    def _memory(self, path: str, text: str) -> str | None:
        with contextlib.suppress(HookdError):
            if (said := document.parse(text, path).text) in self._spared:
                return text
            if self.finder.is_all_of(said):
                return None
        header = found[0] if (found := _FRONTMATTER.match(text)) else ""
        body = text[len(header) :]
        scrubbed = self.finder.scrub(body, quotes=False)
        return "\n".join(self._header_line(line, quotes=scrubbed != body) for line in header.split("\n")) + scrubbed

    def _header_line(self, line: str, quotes: bool) -> str:
        keyed = _KEYED_LINE.fullmatch(line)
        if not keyed:
            return self.finder.scrub(line, quotes)
        return line if keyed[1][:-1].lower() in _OWN_KEYS else keyed[1] + self.finder.scrub(keyed[2], quotes)
