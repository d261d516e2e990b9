"""One store, as the daemon, the worker and a command each hold it."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from hookd.memory.store import layout
from hookd.memory.store.files import Files
from hookd.memory.store.memories import Erase, Memories

if TYPE_CHECKING:
    from hookd.base.projects import Project
    from hookd.memory.search.minilm import MiniLM


class Store:
    """Building one touches no file, and its folder is made by the first write."""

    def __init__(
        self, project: Project, user: Store | None, minilm: Callable[[], MiniLM | None], erase: Erase | None = None
    ) -> None:
        self.files = Files(project)
        self.memory: Memories = Memories(project, self.files, user.memory if user else None, erase, minilm)

    def rescan(self) -> None:
        """Notice files that were edited in place."""
        self.memory._catalog.rescan()

    def settle(self) -> None:
        """Commit edits made by hand, apply max_lines, and pack the history when it has grown."""
        self.memory._settle()
        if (self.files.root / ".git").is_dir():
            with self.files._lock():
                self.files.git("gc", "--auto", "--quiet")

    def erase(self, texts: Sequence[str], spared: Sequence[str] = (), keep_memories: bool = False) -> None:
        """Remove the texts from the files, their history and the caches."""
        from hookd.memory.store.rewriting import rewrite_history
        from hookd.memory.store.scrubbing import Scrubber

        root = self.files.root
        if not root.is_dir():
            return
        with self.files._lock():
            if self.memory._exists():
                layers = self.memory._catalog.rescan().layers
                scrubber = Scrubber(texts, [layer.path for layer in layers], spared, keep_memories)

                def rewrite() -> None:
                    self.files._record_hand_edits()
                    rewrite_history(root, scrubber)

                self.files._repairing(rewrite)
                for path in self.files._ignored():  # an editor's backup, or the draft of a write that crashed
                    if scrubber.finder.blank(content := (root / path).read_bytes()) != content:
                        (root / path).unlink()
                self.files._announce()
            for folder in (root / layout.CACHE, *root.glob(f"{layout.DAMAGED_HISTORY}*")):
                shutil.rmtree(folder, ignore_errors=True)
            self.memory._catalog.rebuild_cache()

    def delete(self) -> None:
        if self.files.root.is_dir():
            with self.files._lock():
                # The project's record goes last, so that an interrupted command can still name it.
                for folder in [path for path in self.files.root.iterdir() if path.is_dir() and not path.is_symlink()]:
                    shutil.rmtree(folder)
                shutil.rmtree(self.files.root)
