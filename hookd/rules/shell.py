"""What a shell line would run, as written and behind its wrappers."""

import functools
import re
import shlex
from typing import Literal

import msgspec
from msgspec.structs import replace

from hookd.rules.arguments import program
from hookd.rules.expansion import MAX_EXPANSIONS, Variables, moved, numbered
from hookd.rules.heredocs import with_inline_input
from hookd.rules.inline import inline_calls
from hookd.rules.listings import names_printed
from hookd.rules.syntax import Command, parse_script
from hookd.rules.wrappers import (
    SHELLS,
    inner_commands,
    inner_folders,
    inner_scripts,
    remote_script,
    runs_its_input,
    script_arguments,
    script_word,
    with_names,
)

MAX_LINE_CHARACTERS = 200_000
MAX_COMMANDS = 2000
MAX_OPERATORS = 1500  # on a line that does not parse, tree-sitter's time and memory grow with their square
MAX_WRAPPING = 12
_MAX_CACHED_CHARACTERS = 20_000
_HEREDOC = re.compile(r"""(?<!<)<<-? ?['"]?([A-Za-z_]\w*+)""")
_SEPARATORS = re.compile(r"[;&|\n()`]+")
_SUBSTITUTION = re.compile(r"[$<]\((.*)\)|`(.*)`", re.DOTALL)
_RUNNING_TEXT = {*SHELLS, "eval", "source", "."}
_FINDERS = ("find", "fd", "fdfind")
_MAX_LISTED_CHARACTERS = 4096
_ELSEWHERE = "/(elsewhere)"  # the working folder on another machine

# How a command was found: in the line's own words; with variables and names filled in; or on another machine or in an
# inline program, where a rule about a shell command may not be meant to hold.
View = Literal["literal", "expanded", "indirect"]


class ReachedCommand(msgspec.Struct):
    command: Command
    view: View
    stdin: str = ""  # what it is given, by a pipe too
    is_remote: bool = False  # on another machine, or in a container
    runs_input: bool = False  # stands for a shell that runs what the command before it printed


class _Way(msgspec.Struct):
    """How the reader came to a command."""

    folder: str = ""
    depth: int = 0
    view: View = "literal"
    stdin: str = ""
    listed: list[str] = []
    is_remote: bool = False

    def inferred(self, view: View) -> "_Way":
        return self if self.view == "indirect" else replace(self, view=view)


class Line(msgspec.Struct):
    written: list[Command] = []
    reached: list[ReachedCommand] = []  # those, and all that they run in turn
    sound: bool = True  # false if some of it did not parse
    too_large: bool = False


class _TooLarge(Exception):
    pass


def shell_commands(line: str, unwrap: bool = False) -> list[list[str]]:
    """The words of every simple command in a shell line, with quotes removed.

    With `unwrap`, also those that `sudo`, `xargs`, `bash -c` and their like would run.
    """
    parsed = read_line(line)
    commands = [each.command for each in parsed.reached if each.view == "literal"] if unwrap else parsed.written
    return [list(command.argv) for command in commands if command.argv]


def read_line(text: str) -> Line:
    """The result may be shared, so it must not be changed."""
    return _read_recent(text) if len(text) <= _MAX_CACHED_CHARACTERS else _read(text)


def _read(text: str) -> Line:
    reader = _Reader()
    try:
        reader.line.written = reader.script(text, _Way())
    except (_TooLarge, RecursionError):
        reader.line.sound, reader.line.too_large = False, True
    return reader.line


# Deny rules, allow rules and each hook's `if` all ask about the same line.
_read_recent = functools.lru_cache(maxsize=8)(_read)


class _Reader:
    def __init__(self) -> None:
        self.line = Line()
        self._characters_left = MAX_LINE_CHARACTERS

    def script(self, text: str, way: _Way, variables: Variables | None = None) -> list[Command]:
        self._characters_left -= len(text)
        if self._characters_left < 0 or _operators(text) > MAX_OPERATORS:
            raise _TooLarge
        script = parse_script(text, way.folder, variables)
        self.line.sound &= script.sound or way.view != "literal"
        if not script.sound and "<<" in text and _operators(simpler := with_inline_input(text)) <= MAX_OPERATORS:
            second = parse_script(simpler, way.folder, variables)
            script = second if second.sound else script
        guesses = []
        if not script.sound:
            # A shell may still run some of it, so every stretch between separators counts as a command.
            stretches = (re.sub(r"['\"\\]", "", stretch).split() for stretch in _SEPARATORS.split(text))
            guesses = [Command(words, folder=way.folder, piped=True) for words in stretches if words]
        printed, listed = way.stdin, list[str]()
        for at, command in enumerate((*script.commands, *guesses)):
            stdin = command.stdin or (printed if command.piped or not at else "")
            listed = listed if command.piped else stdin[:_MAX_LISTED_CHARACTERS].split()
            self._reach(command, replace(way, stdin=stdin, listed=listed))
            for expansion in command.expansions:
                self._reach(expansion, replace(way.inferred("expanded"), stdin=stdin, listed=listed))
            last = (command.expansions or [command])[0]
            printed, listed = _printed_by(last) or command.stdin, names_printed(last.argv, listed)
        for body in script.bodies if way.view == "literal" else ():  # bodies in bodies would multiply
            self.script(body.text, replace(way.inferred("expanded"), folder=body.folder, stdin=""), body.variables)
        return script.commands

    def _reach(self, command: Command, way: _Way) -> None:
        if way.depth > MAX_WRAPPING or len(self.line.reached) >= MAX_COMMANDS:
            raise _TooLarge
        self.line.reached.append(ReachedCommand(command, way.view, way.stdin, way.is_remote))
        argv, way = command.argv, replace(way, folder=command.folder, depth=way.depth + 1)
        for text in inner_scripts(argv, way.stdin):
            self.script(text, way if text != way.stdin else replace(way, stdin=""), numbered(script_arguments(argv)))
        for inner in inner_commands(argv):
            folder = functools.reduce(moved, inner_folders(argv, inner), command.folder)
            self._reach(replace(command, argv=inner, assignments=[], folder=folder), way)
            for filled in with_names(inner, argv, _names_for(argv, way.listed)[:MAX_EXPANSIONS]):
                self._reach(replace(command, argv=filled, assignments=[]), way.inferred("expanded"))
        self._reach_implied(command, way)

    def _reach_implied(self, command: Command, way: _Way) -> None:
        argv, name = command.argv, program(command.argv)
        if name in _RUNNING_TEXT and (source := _SUBSTITUTION.fullmatch(_script_of(command))):
            # `sh -c "$(curl ...)"` is `curl ... | sh`.
            self.script(source[1] or source[2] or "", replace(way.inferred("expanded"), stdin=""))
            self.line.reached.append(
                ReachedCommand(Command(piped=True), way.inferred("expanded").view, runs_input=True)
            )
        if (remote := remote_script(argv)) is not None:
            there = replace(
                way.inferred("indirect"), folder=_ELSEWHERE, stdin=way.stdin if remote else "", is_remote=True
            )
            self.script(remote or way.stdin, there)
        for action, text in inline_calls(argv, way.stdin):
            if action in ("run", "remove"):
                line = text if action == "run" else shlex.join(["rm", "-r", text])
                self.script(line, replace(way.inferred("indirect"), stdin=""))


def _script_of(command: Command) -> str:
    """The word that gives a shell its script, which may stand after `<` or `<<<`."""
    fed = command.stdin or next((file for operator, file in command.redirects if operator == "<"), "")
    return fed if fed and runs_its_input(command.argv) else script_word(command.argv)


def _names_for(wrapper: list[str], listed: list[str]) -> list[str]:
    name = program(wrapper)
    return listed if name in ("xargs", "parallel") else names_printed(wrapper) if name in _FINDERS else []


def _operators(text: str) -> int:
    """Count pipes, brackets and redirections, but not in here-documents, where whole files are common."""
    if len(text) <= MAX_OPERATORS:
        return 0
    count, marker = 0, ""
    for line in text.split("\n"):
        if marker:
            marker = "" if line.strip() == marker else marker
        else:
            count += sum(map(line.count, (*"|(<>`", "${")))
            marker = opened[1] if (opened := _HEREDOC.search(line)) else ""
    return count


def _printed_by(command: Command) -> str:
    """What a command writes, where the line itself says so."""
    if program(command.argv) in ("echo", "printf"):
        return " ".join(word for word in command.argv[1:] if word not in ("-e", "-n")).replace("\\n", "\n")
    return command.stdin
