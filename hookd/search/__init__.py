"""Finding the memories that bear on a text."""

from hookd.search.index import Index, Match

__all__ = ["Index", "Match"]
