"""Where hookd keeps its state."""

import os
from collections.abc import Mapping
from pathlib import Path


def find_home(env: Mapping[str, str] = os.environ) -> Path:
    return Path(os.path.abspath(os.path.expanduser(env.get("HOOKD_HOME") or "~/.hookd")))


def prepare_home(home: Path) -> Path:
    """Create the state folder, for this user alone."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if home.stat().st_mode & 0o077:
        home.chmod(0o700)
    for name in ("run", "logs", "spool", "plugins"):
        (home / name).mkdir(mode=0o700, exist_ok=True)
    return home
