"""Reads utterances.txt, the model-written examples that the profile grammar is tested on."""

from pathlib import Path


def examples() -> list[tuple[str, list[tuple[str, str]]]]:
    """Each utterance, with the kind and value of each of its facts."""
    lines = Path(__file__).with_name("utterances.txt").read_text("utf-8").splitlines()
    rows = (line.partition(" => ") for line in lines if not line.startswith("#"))
    return [(text, [fact.partition(":")[::2] for fact in facts.split(" | ") if fact]) for text, _, facts in rows]
