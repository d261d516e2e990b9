"""The file names that a command prints, where its words say so. `src/**/*.py` stands for what a search finds."""

import fnmatch
import itertools
import os
import shlex
from collections.abc import Sequence

from hookd.rules.arguments import Arguments, parse_arguments, program
from hookd.rules.programs import SYNOPSES

_MAX_PIPELINE_CHARACTERS = 8192
_ECHOING = ("echo", "printf", "realpath", "readlink", "which")
_PASSING_ON = ("sort", "uniq", "tee", "cat", "tr")
_FD_VALUED = ("-e", "--extension", "-E", "--exclude", "-t", "--type", "-d", "--max-depth")
_SEARCHING = ("grep", "egrep", "fgrep", "rg")
FD_ACTIONS = ("-x", "-X", "--exec", "--exec-batch")
FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def names_printed(argv: Sequence[str], piped_in: Sequence[str] = ()) -> list[str]:
    name, operands = program(argv), [word for word in argv[1:] if not word.startswith("-")]
    if name in _ECHOING:
        return [part for word in operands for part in word.replace("\\n", " ").split() if "%" not in part]
    if name == "ls":
        everything = ["*", ".*"] if parse_arguments(argv[1:], ()).has("-a -A") else ["*"]
        return [word for word in operands if not word.endswith("/")] if operands else everything
    if name == "dirname":
        return [os.path.dirname(word) or "." for word in operands if "$" not in word]
    if name in _SEARCHING:
        return _found_by_search(parse_arguments(argv[1:], SYNOPSES[name].all_valued), SYNOPSES[name].only, piped_in)
    if name == "find":
        return found_by(argv)
    if name in ("fd", "fdfind"):
        return _found_by_fd(argv)
    if name == "git" and operands[:1] == ["ls-files"]:
        return [f"./**/{word}" if word.startswith("*") else word for word in operands[1:]] or ["./**"]
    if name in ("head", "tail"):  # which part of a whole folder they leave is not known
        return [each for each in piped_in if each not in ("*", ".*")]
    return list(piped_in) if name in _PASSING_ON else []


def names_printed_by(pipeline: str) -> list[str]:
    names: list[str] = []
    lexer = shlex.shlex(pipeline[:_MAX_PIPELINE_CHARACTERS], posix=True, punctuation_chars="|")
    lexer.whitespace_split = True
    try:
        for is_pipe, words in itertools.groupby(lexer, lambda word: word in ("|", "||")):
            names = names if is_pipe else names_printed([word for word in words if ">" not in word], names)
    except ValueError:
        return []
    return names


def found_by(argv: Sequence[str]) -> list[str]:
    """What `find` selects: its folders, and in them the names that it asks for and does not rule out."""
    words = list(argv[1:])
    while words[:1] in (["-L"], ["-H"], ["-P"], ["-E"]):
        del words[0]
    first_test = next((at for at, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    folders, names = words[:first_test] or ["."], list[str]()
    negated = [False]  # for each open bracket
    group = 0  # where the names begin that a `-prune` would rule out
    for before, word, value in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_negated = negated[-1] != (before in ("!", "-not"))
        if word in FIND_ACTIONS:
            break
        if word == "(":
            negated.append(is_negated)
        elif word == ")" and len(negated) > 1:
            negated.pop()
        elif word == "-o" and len(negated) == 1:
            group = len(names)
        elif word == "-prune":
            del names[group:]
        elif word in ("-name", "-iname", "-path", "-ipath", "-wholename") and not is_negated:
            names.append(value.removeprefix("./").removeprefix("*/"))
        elif word in ("-regex", "-iregex") and not is_negated:
            names += (os.path.basename(name) for name in _as_wildcards(f"^{value}$"))
    depth = "" if ("-maxdepth", "1") in itertools.pairwise(words) else "**"
    return [os.path.join(folder, depth, name) for folder in folders[:8] for name in names[:32]] or [
        os.path.join(folder, "**") for folder in folders
    ]


def _found_by_fd(argv: Sequence[str]) -> list[str]:
    action = next((at for at, word in enumerate(argv) if word in FD_ACTIONS), len(argv))
    parsed = parse_arguments(argv[1:action], _FD_VALUED)
    names = [f"*.{extension}" for extension in parsed.values("-e --extension")]
    for text in [] if names else parsed.operands[:1]:
        names = [] if text == "." else [text] if parsed.has("-g --glob") else _as_wildcards(text)
    return [os.path.join(folder, "**", name) for folder in parsed.operands[1:] or ["."] for name in names]


def _found_by_search(parsed: Arguments, narrowing: str, piped_in: Sequence[str]) -> list[str]:
    """The files that `grep -l` may list, or the names that `| grep` lets by."""
    expressions = parsed.values("-e --regexp")
    has_expression = not (expressions or parsed.has("--files"))
    expressions, files = expressions or parsed.operands[:has_expression], parsed.operands[has_expression:]
    if parsed.has("-l --files-with-matches --files"):
        only = [name for name in parsed.values(narrowing) if not name.startswith("!")]
        narrowed = [os.path.join(folder, "**", name) for folder in files or ["."] for name in only]
        return narrowed or [file if "*" in file else f"{file}/**" for file in files] or list(piped_in)
    wanted = [wildcard for expression in expressions for wildcard in _as_wildcards(expression)][:8]
    names: list[str] = []
    for name in () if files else piped_in:
        fits = any(fnmatch.fnmatch(form, wildcard) for form in (name, os.path.basename(name)) for wildcard in wanted)
        if name in ("*", ".*") or name.endswith("**"):
            names += () if parsed.has("-v") else (part for each in wanted for part in _part_of(name, each))
        elif fits != parsed.has("-v"):
            names.append(name)
    return names[:64]


def _part_of(everything: str, wildcard: str) -> list[str]:
    """Those of a folder's names that fit. In a shell, `*` does not match a leading dot."""
    wildcard = os.path.basename(wildcard)
    if everything == ".*":
        return [name for name in (wildcard.lstrip("*"), f".{wildcard}") if name.startswith(".")]
    return [wildcard if everything == "*" else os.path.join(everything, wildcard)]


def _as_wildcards(expression: str) -> list[str]:
    """Near enough for the plain regular expressions with which people pick file names."""
    choices = filter(None, expression[:200].replace("\\|", "|").replace(".*", "*").split("|"))
    wildcards = (f"{'*' * (text[0] != '^')}{text.strip('^$')}{'*' * (text[-1] != '$')}" for text in choices)
    return [wildcard.replace("\\", "").replace("**", "*") for wildcard in wildcards]
