"""The features that ship with hookd, each a plugin on the public API."""
