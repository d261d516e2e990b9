"""Cards by model name, asked of genai-prices once."""

import contextlib
import importlib.util
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hookd.base.disk import stamp, write_atomically
from hookd.base.errors import HookdError
from hookd.services.pricing.cards import Card

if TYPE_CHECKING:
    import subprocess

_FORMAT = 2


class _Saved(msgspec.Struct):
    edition: str
    cards: dict[str, Card]


class PriceCatalogue:
    """With a `file`, cards are kept there and the library runs in a child process.

    The library holds some 50 MB once it is imported, which a process that lives for weeks should not carry.
    """

    def __init__(self, file: Path | None) -> None:
        spec = importlib.util.find_spec("genai_prices")
        self.edition = f"{_FORMAT} {stamp(spec.origin) if spec and spec.origin else None}"
        self._file = file
        self._cards = self._saved()
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def card(self, model: str) -> Card:
        if model not in self._cards:
            self.load([model])
        return self._cards[model]

    def load(self, models: Iterable[str]) -> None:
        with self._lock:
            if wanted := set(models) - self._cards.keys():
                self._cards.update(self._saved())
            if missing := sorted(wanted - self._cards.keys()):
                self._cards.update(self._look_up(missing))
                self._save()

    @contextlib.contextmanager
    def warming(self) -> Iterator[None]:
        with self._lock:
            if not (self._cards or self._child or self._in_process):
                self._child = _start_library()
        try:
            yield
        finally:
            with self._lock:
                unused, self._child = self._child, None
            if unused:
                with unused:
                    unused.kill()

    @property
    def _in_process(self) -> bool:
        return self._file is None or "genai_prices" in sys.modules

    def _look_up(self, models: list[str]) -> dict[str, Card]:
        if self._in_process:
            from hookd.services.pricing.library import look_up

            return look_up(models)
        child, self._child = self._child or _start_library(), None
        answer, errors = child.communicate(msgspec.json.encode(models))
        if child.returncode:
            cause = errors.decode(errors="replace").strip().rpartition("\n")[2] or f"exit {child.returncode}"
            raise HookdError(f"prices could not be read from genai-prices: {cause}", "reinstall hookd")
        return msgspec.json.decode(answer, type=dict[str, Card])

    def _saved(self) -> dict[str, Card]:
        if self._file:
            with contextlib.suppress(OSError, ValueError):
                saved = msgspec.json.decode(self._file.read_bytes(), type=_Saved)
                if saved.edition == self.edition:
                    return saved.cards
        return {}

    def _save(self) -> None:
        if self._file:
            with contextlib.suppress(OSError):  # only a cache
                self._file.parent.mkdir(mode=0o700, exist_ok=True)
                write_atomically(self._file, msgspec.json.encode(_Saved(self.edition, self._cards)))


def _start_library() -> "subprocess.Popen[bytes]":
    import subprocess

    pipe = subprocess.PIPE
    # -P: the current folder is the user's project, and nothing may be imported from it.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "hookd.services.pricing.library"], stdin=pipe, stdout=pipe, stderr=pipe
    )
