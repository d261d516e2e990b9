from pathlib import Path

import genai_prices  # noqa: F401  (once it is loaded, prices need no child process)
import pytest


@pytest.fixture
def hookd(hookd):
    hookd.load("cost")
    return hookd


@pytest.fixture
def user_home(hookd):
    return Path(hookd.env["HOME"])


@pytest.fixture
def transcript(user_home):
    return user_home / ".claude/projects/shop/s1.jsonl"


@pytest.fixture
def report(hookd):
    def run(*arguments):
        result = hookd.run("cost", *arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return result.json

    return run


@pytest.fixture
def claude(hookd, transcript):
    """Send an event of the session that `transcript` belongs to, and let the background lane finish."""

    def send(name, **fields):
        reply = hookd.send(
            name, **{"host": "claude-code", "session_id": "s1", "transcript_path": str(transcript), **fields}
        )
        hookd.drain()
        return reply

    return send
