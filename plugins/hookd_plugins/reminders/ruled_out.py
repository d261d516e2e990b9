"""Read a memory for the commands and files that it rules out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_TEXT = 1000
_LONGEST_COMMAND = 5  # words


class Ban(NamedTuple):
    pattern: str  # as in permission rules
    outright: bool  # false if it holds only sometimes, as in "never push without asking"


_CUE = re.compile(
    r"\b(?:(?P<never>never(?: ever)?|(?:do|must|should|does) ?n[o'’]?t(?: ever)?|avoid|stop|no longer)"
    r"|(?P<instead>(?<!is )(?<!are )(?<!was )(?<!'s )not|instead of|rather than|(?<=switched )from|(?<=moved )from"
    r"|prefer \S{1,40}(?: \S{1,40})? (?:over|to(?! use)))) +",
    re.IGNORECASE,
)
# Far quicker to look for, and in every cue.
_HINT = re.compile("n[o'’]t |dont|doesnt|mustnt|shouldnt|never|avoid|stop|longer|instead|rather|ed from|prefer")
_VERB = re.compile(
    r"(?:(?P<run>use|using|run|running|call|calling|execute|invoke|pass|with|via)"
    r"|(?P<edit>(?:hand-|manually )?(?:edit|editing|modify|modifying|change|changing|touch|touching|write to))"
    r"|(?P<read>read|reading|open|opening)) +"
    r"(?:(?:the|any|plain|bare|raw|files? (?:in|under)|anything (?:in|under)) +)*",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"`([^`\n]{1,200})`|\"([^\"\n]{1,200})\"|'([^'\n]{1,200})'")
_WORD = re.compile(r" *([-\w./*~=:@+]*[\w/*]|(?<= )\.)")
_OR = re.compile(r",? +(?:or|nor) +|, +(?=\S{1,60}(?:,| or| nor) )")
_CONDITION = re.compile(r"\b(?:without|unless|until|before|after|except|when|while|if|only)\b", re.IGNORECASE)
_PLACE = re.compile(r" +(?:to|on|in|for|against|with|inside|from)\b(?! (?:this|the|our) (?:repo|project|codebase))")
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|\n")
_ENDS_COMMAND = frozenset(
    """a after again against all an and any anymore anywhere are as at because before but by command commands directly
    either ever except flag for from here if in inside instead is it locally manually nor on option or please since so
    that the then this to unless until use when which while with without yourself""".split()  # noqa: SIM905
)
# Without "use" or "run" before it, a word is taken for a command only if it is no plain English verb.
_PROGRAMS = frozenset("apt brew cargo chmod curl docker git helm kubectl npm npx pip rm sudo terraform yarn".split())  # noqa: SIM905
_GIT_VERB = re.compile(r"(force[- ]?push|push|commit|rebase|stash|amend|merge)(?:t?ing)?\b", re.IGNORECASE)
_GIT_COMMANDS = {"forcepush": ("git push --force", "git push -f"), "amend": ("git commit --amend",)}
_SAME_PROGRAM = {"pip": ("pip", "pip3", "python -m pip", "python3 -m pip")}


def ruled_out(text: str) -> list[Ban]:
    text = text[:_LONGEST_TEXT]
    bans: list[Ban] = []
    for cue in _CUE.finditer(text) if _HINT.search(text.lower()) else ():
        before = _SENTENCE_END.split(text[: cue.start()])[-1]
        rest = text[cue.end() :]
        conditional = bool(_CONDITION.search(before) or _CONDITION.search(_SENTENCE_END.split(rest)[0]))
        for pattern, outright in _bans_in(rest, is_contrast=bool(cue["instead"])):
            bans.append(Ban(pattern, outright and not conditional))
    return list(dict.fromkeys(bans))


def recommended(text: str) -> str:
    """The parts of a text that say what to do instead."""
    clauses = re.split(r"[,;] |[.!?] ", text[:_LONGEST_TEXT])
    return (
        "\n".join(clause[: cue.start()] if (cue := _CUE.search(clause)) else clause for clause in clauses)
        if _CUE.search(text)
        else ""
    )


def _bans_in(rest: str, is_contrast: bool) -> Iterator[Ban]:
    verb = _VERB.match(rest)
    action = verb.lastgroup if verb else None
    rest = rest[verb.end() :] if verb else rest
    if not verb and (git := _GIT_VERB.match(rest)):
        name = re.sub("[- ]", "", git[1].lower())
        whole = not rest[git.end() :].lstrip()[:1].isalnum()
        yield from (Ban(f"Bash({command} *)", whole) for command in _GIT_COMMANDS.get(name, (f"git {name}",)))
        return
    while True:
        words, quoted, rest = _phrase(rest)
        if not words:
            return
        if action in ("edit", "read"):
            if words[0].endswith("/") or words[1:2] in (["folder"], ["directory"]):
                yield Ban(f"{action.title()}({words[0].rstrip('/')}/**)", True)
            elif quoted or re.search(r"[./]", words[0]):
                yield Ban(f"{action.title()}({words[0]})", True)
        elif action or is_contrast or quoted or words[0] in _PROGRAMS:
            yield from (Ban(pattern, is_contrast or not _PLACE.match(rest)) for pattern in _command_patterns(words))
        if not (separator := _OR.match(rest)):
            return
        rest = rest[separator.end() :]


def _phrase(text: str) -> tuple[list[str], bool, str]:
    """The words at the start of the text that could be a command or a path, whether they were quoted, and the rest."""
    if quoted := _QUOTED.match(text):
        return quoted[quoted.lastindex or 0].split(), True, text[quoted.end() :]
    words: list[str] = []
    end = 0
    while len(words) < _LONGEST_COMMAND and (word := _WORD.match(text, end)) and word[1].lower() not in _ENDS_COMMAND:
        words.append(word[1])
        end = word.end()
    return words, False, text[end:]


def _command_patterns(words: list[str]) -> list[str]:
    program, *arguments = words
    if program.startswith("-"):
        return [f"Bash(* {' '.join(words)} *)"]
    if not re.fullmatch(r"[A-Za-z./][\w./+-]*", program):
        return []
    program = program if "/" in program else program.lower()
    return [f"Bash({' '.join([name, *arguments])} *)" for name in _SAME_PROGRAM.get(program, (program,))]
