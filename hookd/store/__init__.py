"""A project's store: Markdown files in a git repository of their own."""

from hookd.store.files import Files
from hookd.store.memories import Memories
from hookd.store.records import Draft, Memory, Tombstone
from hookd.store.store import Store

__all__ = ["Draft", "Files", "Memories", "Memory", "Store", "Tombstone"]
