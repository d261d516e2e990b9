"""Find the turn in which an error was solved."""

import re
from collections.abc import Iterator

from hookd import CommandLine, Context, outcome_of, topic_words
from hookd_plugins.history.excerpts import one_line
from hookd_plugins.history.settings import settings_of
from hookd_plugins.history.signatures import signature
from hookd_plugins.history.store import IN_LIST, TurnStore, as_list
from hookd_plugins.history.turns import Command, Turn

_TIMES_MET = 8
_TURNS_LATER = 3
_CLAIMS_FIX = re.compile(
    r"\b(?:fix(?:ed|es)|(?:re)?solved|the (?:fix|solution)|workaround|now (?:pass|work|build|run)\w*"
    r"|(?:pass|work)\w* now|root cause|caused by|the (?:cause|problem|issue) was|because)\b"
    r"|修正しました|解決しました|已修复|已解决|修复了",
    re.IGNORECASE,
)
_ADMITS_DEFEAT = re.compile(
    r"(?:\b(?:not|unable to|failed to|never)|n['’]t)(?: \w+){0,3} (?:fix|solve|resolve|find|work out|figure)\w*"
    r"|\bstill (?:fail|broken|throw|crash|error)|\b(?:unresolved|unrelated|pre-existing|gave up|no fix)\b",
    re.IGNORECASE,
)


def solutions(ctx: Context, error: str, limit: int) -> Iterator[tuple[Turn, str]]:
    """The latest first, each with what was done."""
    store, oldest = TurnStore(ctx), settings_of(ctx).oldest
    if not (wanted := signature(error)):
        return
    where = "row IN (SELECT row FROM errors WHERE signature = ?) AND started >= ? ORDER BY started DESC LIMIT ?"
    for met in store.select(where, (wanted, oldest, _TIMES_MET)).values():
        turns = store.session(met.session_id, met.number, met.number + _TURNS_LATER)
        failed = [command for command in met.commands if command.error and signature(command.error) == wanted]
        solved = (_seen_passing(turns, failed[-1]) if failed else None) or _said_solved(turns, error)
        if solved and not ctx.is_excluded(solved[0].cwd):
            turn, done = solved
            if how := " ".join(filter(None, [outcome_of(turn.response, limit), done])):
                yield turn, how


def known_error(ctx: Context, readings: list[str]) -> str:
    """The longest of them that a command has printed before."""
    signatures = {signature(reading): reading for reading in readings}
    where = f"row IN (SELECT row FROM errors WHERE signature {IN_LIST}) ORDER BY started DESC LIMIT ?"
    turns = TurnStore(ctx).select(where, (as_list(signatures), 4 * _TIMES_MET)).values()
    printed = {signature(command.error) for turn in turns for command in turn.commands if command.error} - {""}
    return max((signatures[known] for known in printed & signatures.keys()), key=len, default="")


def _seen_passing(turns: list[Turn], failed: Command) -> tuple[Turn, str] | None:
    """The same command, or another way to run it, passed afterwards."""
    line, before = CommandLine(failed.text), ""
    for turn in turns:
        for command in turn.commands[turn.commands.index(failed) + 1 :] if turn is turns[0] else turn.commands:
            if command.outcome != "passed":
                continue
            other = CommandLine(command.text)
            if other.is_variant_of(line):
                return turn, f"(It passed as `{one_line(command.text, 160)}`.)"
            if other.key == line.key:
                after = f"changes to {one_line(', '.join(turn.changed[-4:]), 160)}" if turn.changed else before
                return turn, f"(It passed after {after}.)" if after else ""
            before = f"`{one_line(command.text, 160)}`"
    return None


def _said_solved(turns: list[Turn], error: str) -> tuple[Turn, str] | None:
    """The closing words say so. Those of a later turn must be about this error."""
    about = topic_words(error)
    for turn in turns:
        is_about = turn is turns[0] or 2 * len(about & topic_words(turn.response)) >= len(about)
        if is_about and _CLAIMS_FIX.search(turn.response) and not _ADMITS_DEFEAT.search(turn.response):
            return turn, ""
    return None
