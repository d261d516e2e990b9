"""Model-written turns of a developer to a coding agent: one file for each mood, one turn a line."""

from pathlib import Path

from hookd_plugins.mood.log import MOODS


def developer_turns() -> list[tuple[str, str]]:
    """Each turn, with its mood."""
    files = (Path(__file__).with_name(f"{mood}.txt") for mood in MOODS)
    return [(line, path.stem) for path in files for line in path.read_text("utf-8").splitlines()]
