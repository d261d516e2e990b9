"""One store, as the daemon, the worker and a command each hold it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from hookd.store.files import Files
from hookd.store.memories import Erase, Memories

if TYPE_CHECKING:
    from hookd.projects import Project
    from hookd.settings import Settings


class Store:
    """Building one touches no file, and its folder is made by the first write."""

    def __init__(
        self, project: Project, user: Store | None, settings: Callable[[], Settings], erase: Erase | None = None
    ) -> None:
        self.files = Files(project)
        self.memory: Memories = Memories(project, self.files, user.memory if user else None, settings, erase)

    def rescan(self) -> None:
        """Notice files that were edited in place, and have the index ready for the next prompt."""
        self.memory._catalog.rescan()
        if self.memory.list():
            self.memory._index()

    def settle(self) -> None:
        """Commit edits made by hand, apply max_lines, and pack the history when it has grown."""
        self.memory._settle()
        if (self.files.root / ".git").is_dir():
            with self.files._lock():
                self.files.git("gc", "--auto", "--quiet")
