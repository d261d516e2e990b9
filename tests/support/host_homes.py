"""A home with the recorded sessions of OpenCode, Copilot CLI and pi, where each keeps them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from hookd.hosts.transcript import find_transcripts
from tests.support.recordings import RECORDED


def home_with_sessions(hookd):
    user = Path(hookd.env["HOME"])
    (user / ".local/share/opencode").mkdir(parents=True)
    change_opencode(user, (RECORDED / "opencode/basic/database.sql").read_text())
    shutil.copytree(RECORDED / "copilot/basic/transcripts", user / ".copilot/session-state")
    shutil.copytree(RECORDED / "pi/basic/transcripts", user / ".pi/agent/sessions/--home-dev-shop--")
    return user


def change_opencode(user, statements):
    with closing(sqlite3.connect(user / ".local/share/opencode/opencode.db")) as database:
        database.executescript(f"PRAGMA synchronous = OFF; BEGIN; {statements}; COMMIT")


def session(user, host, state=None):
    (found,) = [found for found in find_transcripts({"HOME": str(user)}, host, state) if not found.is_subagent]
    return found
