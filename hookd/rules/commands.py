"""The pattern in `Bash(...)`."""

import re
import shlex
from collections.abc import Callable, Sequence, Set
from functools import cached_property

from hookd.rules.arguments import program, split_options
from hookd.rules.inline import is_interpreter
from hookd.rules.shell import ReachedCommand
from hookd.rules.wrappers import SHELLS, runs_its_input

_OPERATORS = ("|", "||", "&&", ";", "&")
_STAR = "\ue004"  # a `*` that stands for itself


class Wildcard:
    """Text in which `*` stands for anything. It never backtracks."""

    def __init__(self, text: str) -> None:
        self._pieces = [piece.replace(_STAR, "*") for piece in text.split("*")]

    def matches(self, text: str) -> bool:
        pieces = self._pieces
        if len(pieces) == 1:
            return text == pieces[0]
        if not (text.startswith(pieces[0]) and text.endswith(pieces[-1])):
            return False
        at, end = len(pieces[0]), len(text) - len(pieces[-1])
        for piece in pieces[1:-1]:
            at = text.find(piece, at, end)
            if at < 0:
                return False
            at += len(piece)
        return at <= end


class Spellings:
    """The ways in which one command can be written, worked out once for all rules."""

    def __init__(self, reached: ReachedCommand) -> None:
        self.reached = reached
        self.command = command = reached.command
        self.program = program(command.argv).lower()
        self.text = " ".join([*command.assignments, *command.argv])
        self.redirected = " ".join([self.text, *(f"{operator} {file}" for operator, file in command.redirects)])

    @cached_property
    def all(self) -> set[str]:
        argv = self.command.argv
        plain = {self.text, " ".join(argv), " ".join([self.program, *argv[1:]])}
        return plain | {text + self.redirected[len(self.text) :] for text in plain}

    @cached_property
    def options_and_operands(self) -> tuple[set[str], list[str]]:
        return split_options(self.command.argv)

    @cached_property
    def language_of_input(self) -> str:
        """The language in which it runs what is piped to it, if it does."""
        if self.reached.runs_input:
            return "sh"
        return _language(program(self.command.argv)) if runs_its_input(self.command.argv) else ""


def _language(name: str) -> str:
    return "sh" if name in SHELLS else name.rstrip("0123456789.") if is_interpreter(name) else ""


class _Step:
    """The pattern for one simple command."""

    def __init__(self, words: list[str], piped: bool) -> None:
        self.piped = piped
        self.program = "" if re.search(r"[*=]", words[0]) else program(words).lower()
        self.redirects = any(word.startswith((">", "&>")) for word in words)
        if is_prefix := words[-1].endswith(":*"):  # the older form, in which `/*` is the shell's own wildcard
            words = [words[0], *(word.replace("/*", f"/{_STAR}") for word in words[1:])]
        self._texts = _wildcards(words)
        if is_prefix:
            words = [*words[:-1], words[-1][:-2], "*"]
        # `| sh` means any shell that runs what it is given, whatever its options.
        self._language = _language(self.program) if piped and words[1:] in ([], ["*"]) else ""
        options, operands = split_options(words)
        self._options = [Wildcard(option) for option in options]
        self._in_any_order = bool(options) or words[-1] == "*"
        # Text that every spelling holds, which rules most commands out at once.
        pieces = (piece for word in operands for piece in re.split(f"[*: {_STAR}]", word))
        self.clue = max(pieces, key=len, default="")
        # `git push --force*` leaves the operands open too.
        rest = ["*"] if words[-1].endswith("*") and words[-1] in options else []
        self._operands = _wildcards([words[0].lower() if self.program else words[0], *operands, *rest])

    def is_written(self, text: str) -> bool:
        return any(wildcard.matches(text) for wildcard in self._texts)

    def is_meant(self, seen: Spellings) -> bool:
        """True for any spelling: by a path, behind assignments, or with the options elsewhere."""
        if self._language and self._language == seen.language_of_input:
            return True
        if (self.program and self.program != seen.program) or self.clue not in seen.redirected:
            return False
        if any(wildcard.matches(text) for text in seen.all for wildcard in self._texts):
            return True
        if not self._in_any_order:
            return False
        options, operands = seen.options_and_operands
        plain = " ".join([seen.program, *operands])
        return all(any(map(wanted.matches, options)) for wanted in self._options) and any(
            wildcard.matches(plain) for wildcard in self._operands
        )


def _wildcards(words: list[str]) -> list[Wildcard]:
    """`git *` takes in plain `git`, and `git:*` is the older way to write it."""
    text = " ".join(words)
    if text.endswith((" *", ":*")):
        return [Wildcard(form) for form in dict.fromkeys((text, text[:-2], text[:-2] + " *"))]
    return [Wildcard(text)]


class CommandPattern:
    def __init__(self, text: str) -> None:
        lexer = shlex.shlex(text, posix=True, punctuation_chars="|&;<>")
        lexer.whitespace_split, lexer.commenters = True, ""
        try:
            tokens = list(lexer)
        except ValueError:  # a lone quote stands for itself
            tokens = text.split()
        self._steps: list[_Step] = []
        words: list[str] = []
        piped = False
        for token in (*tokens, ";"):
            if token not in _OPERATORS:
                words.append(token)
            elif words:
                self._steps.append(_Step(words, piped))
                words, piped = [], token == "|"
        self.program, self._clue = (self._steps[0].program, self._steps[0].clue) if self._steps else ("", "")

    def may_match(self, programs: Set[str], words: str) -> bool:
        return (not self.program or self.program in programs) and self._clue in words

    def is_mentioned(self, text: str) -> bool:
        """For a line that cannot be parsed: whether it has the program as a word, and the rule's other text."""
        word = rf"(?<![\w-]){re.escape(self.program)}(?![\w-])" if self.program else ""
        return self._clue in text and re.search(word, text) is not None

    def find(self, commands: Sequence[Spellings], counts: Callable[[Spellings], bool] = bool) -> str | None:
        """The first command that the pattern means. The steps of `curl * | sh` must come in their order."""
        found: list[str] = []
        for seen in commands if self._steps else ():
            step = self._steps[len(found)]
            if (seen.command.piped or not step.piped) and step.is_meant(seen) and counts(seen):
                found.append(seen.redirected or "sh")
                if len(found) == len(self._steps):
                    return " ... ".join(found)
        return None

    def covered(self, commands: Sequence[Spellings]) -> dict[int, bool]:
        """The commands that are written just as the pattern is, each with whether it names their redirections."""
        covered: dict[int, bool] = {}
        for start in range(len(commands) - len(self._steps) + 1):
            pairs = list(zip(self._steps, commands[start : start + len(self._steps)], strict=True))
            if all(step.is_written(seen.redirected if step.redirects else seen.text) for step, seen in pairs):
                covered |= {start + at: step.redirects for at, step in enumerate(self._steps)}
        return covered
