"""Changing a user's settings file while keeping its comments, layout and encoding."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hookd.formats.files import FileEdit, apply, decode, encode, read_bytes
from hookd.formats.jsontext import JsonText
from hookd.formats.syntax import Data, is_yaml
from hookd.formats.yamltext import YamlText


class SettingsDocument:
    """A JSON or YAML file, whose keys may be in any letter case."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = read_bytes(path)
        self._document = (YamlText if is_yaml(path) else JsonText)(decode(self.original or b""), str(path))

    @property
    def data(self) -> Data:
        """As written, unchecked."""
        return self._document.data

    def append(self, keys: Sequence[str | int], item: Any) -> None:
        path = self._spelt(keys)
        self._document.put((*path, len(self._document.get(*path) or ())), item)

    def put(self, keys: Sequence[str], value: Any) -> None:
        self._document.put(self._spelt(keys), value)

    def remove(self, keys: Sequence[str]) -> None:
        if self._document.get(*(path := self._spelt(keys))) is not None:
            self._document.delete(path, prune=True)

    def remove_hook(self, event: str, group: int, position: int) -> None:
        """Take a hook out, and its group and event too if nothing else is in them."""
        path = self._spelt(["hooks", event, group, "hooks", position])
        if len(self._document.get(*path[:-1])) > 1:
            self._document.delete(path)
        else:
            self._document.delete(path[:3], prune=True)

    def save(self, home: Path) -> None:
        text = self._document.text
        if is_yaml(self.path) and not self.data and "{}" not in text:
            text += "{}\n"  # an empty file would count as half saved
        apply([FileEdit(self.path, self.original, encode(text, self.original or b""))], home)

    def _spelt(self, keys: Sequence[str | int]) -> tuple[str | int, ...]:
        path: tuple[str | int, ...] = ()
        for key in keys:
            holder = self._document.get(*path)
            own = holder if isinstance(holder, dict) and key not in holder else ()
            path += (next((name for name in own if name.lower() == str(key).lower()), key),)
        return path
