"""The files that a shell command reads and writes, where its words say so."""

import os
import re
from collections.abc import Iterable

from hookd.rules.arguments import Arguments, parse_arguments, program
from hookd.rules.inline import inline_calls
from hookd.rules.listings import found_by
from hookd.rules.places import CommandLocation
from hookd.rules.programs import GIT_SYNOPSES, SYNOPSES, Synopsis
from hookd.rules.syntax import Command

_HARMLESS = ("/dev/null", "/dev/stdout", "/dev/stderr")
_NAMES_ONLY = "--stat --numstat --shortstat --name-only --name-status --quiet --no-patch -s"
_TOUCHING_NOTHING = {"rsync": "-n --dry-run", "rg": "--files", "unzip": "-l -p -t", "wget": "--spider"}
_YQ_VERBS = ("e", "eval", "ea", "eval-all")
_ON_ANOTHER_MACHINE = re.compile(r"[^/]+:")
_PATCHED = re.compile(r"^(?:(?:--- a/|\+\+\+ (?:b/)?)([^\t\n]+)|\*\*\* (?:\w+ File|Move to): (.+))", re.MULTILINE)


def _applies_patch(name: str, words: list[str]) -> bool:
    is_patcher = name in ("patch", "apply_patch") or (name == "git" and words[:1] == ["apply"])
    return is_patcher and {"--check", "--dry-run", "--stat", "--cached"}.isdisjoint(words)


def redirected_into(command: Command) -> list[str]:
    return [file for operator, file in command.redirects if ">" in operator and file not in _HARMLESS]


class FileUse:
    """Absolute paths. Those in `removed` are written too, and go with all that they hold."""

    def __init__(self, command: Command, stdin: str, place: CommandLocation) -> None:
        self.read: list[str] = []
        self.written: list[str] = []
        self.removed: list[str] = []
        self._place = place
        self._has_input = command.piped or bool(stdin)
        self._add(self.read, (file for operator, file in command.redirects if "<" in operator))
        self._add(self.written, redirected_into(command))
        name, words = program(command.argv).lower(), command.argv[1:]
        if name == "git":
            self._git(words)
        elif (length := next((n for n in (2, 1, 0) if " ".join([name, *words[:n]]) in SYNOPSES), None)) is not None:
            self._common(name, words[length:], SYNOPSES[" ".join([name, *words[:length]])])
        elif name == "dd":
            self._add(self.read, (word[3:] for word in words if word.startswith("if=")))
            self._add(self.written, (word[3:] for word in words if word.startswith("of=")))
        elif name == "find" and "-delete" in words:
            self._add(self.written, found_by(command.argv))
        if stdin and _applies_patch(name, words):
            self._add(self.written, ("".join(groups) for groups in _PATCHED.findall(stdin)))
        for action, path in inline_calls(command.argv, stdin):
            if action in ("read", "write"):
                self._add(self.read if action == "read" else self.written, [path])

    def _add(self, paths: list[str], words: Iterable[str]) -> None:
        paths += (path for word in words if word for path in self._place.paths(word))

    def _common(self, name: str, words: list[str], synopsis: Synopsis) -> None:
        if name in ("tar", "bsdtar"):
            return self._tar(words, synopsis)
        if name in ("zip", "unzip"):  # all that follows -x is left out
            words = words[: next((at for at, word in enumerate(words) if word in ("-x", "--exclude")), len(words))]
        elif name in ("jq", "yq"):
            words = self._without_named_values(words)
        parsed = parse_arguments(words, synopsis.all_valued)
        if parsed.has(_TOUCHING_NOTHING.get(name, "")):
            return None
        if name in ("curl", "wget"):
            self._download(name, words, parsed)
        return self._use(name, parsed, synopsis)

    def _use(self, name: str, parsed: Arguments, synopsis: Synopsis) -> None:
        files = parsed.operands[synopsis.script is not None and not parsed.has(synopsis.script) :]
        self._add(self.read, parsed.values(synopsis.reads))
        self._add(self.written, parsed.values(synopsis.writes))
        for only in parsed.values(synopsis.only):
            self.read += (path for folder in files or ["."] for path in self._place.searched(folder, only))
        if synopsis.only and not files and not self._has_input and (name == "rg" or parsed.has("-r -R --recursive")):
            self._add(self.read, ["."])
        if synopsis.operands in ("read", "edit"):
            self._add(self.read, files)
        if (synopsis.operands in ("write", "edit") and not parsed.has(synopsis.looking)) or parsed.has(
            synopsis.in_place
        ):
            is_recursive = name == "rm" and parsed.has("-r -R --recursive")
            for file in files:  # `src/**` is what a search finds, which need not be all of src
                self._add(self.removed if is_recursive and not file.endswith("/**") else self.written, [file])
        if synopsis.operands in ("copy", "move"):
            self._copy(name, parsed, moves=synopsis.operands == "move")

    def _copy(self, name: str, parsed: Arguments, moves: bool) -> None:
        words = [*parsed.operands, *(parsed.values("-t --target-directory") if name != "rsync" else ())]
        words = ["" if name not in ("cp", "mv", "ln") and _ON_ANOTHER_MACHINE.match(word) else word for word in words]
        if len(words) < 2:
            return
        *sources, destination = words
        self._add(self.read, sources)
        self._add(self.removed, sources if moves else ())
        if not destination:
            return
        self._add(self.written, [destination])
        folder = self._place.absolute(destination)
        if len(sources) > 1 or destination.endswith("/") or os.path.isdir(folder):
            for source in parsed.operands[: len(sources)]:
                contents = source.endswith("/.") or (name == "rsync" and source.endswith("/"))
                for path in self._place.paths(os.path.join(source, "*") if contents else source):
                    self.written.append(os.path.join(folder, re.split("[/:]", path.rstrip("/"))[-1]))

    def _tar(self, words: list[str], synopsis: Synopsis) -> None:
        dashed = [f"-{word.lstrip('-')}" if not at and word[:2] != "--" else word for at, word in enumerate(words)]
        parsed = parse_arguments(dashed, synopsis.all_valued)
        extracts, lists = parsed.has("-x --extract"), parsed.has("-t --list -O --to-stdout")
        self._add(self.read if extracts or lists else self.written, parsed.values("-f --file"))
        for folder in parsed.values("-C --directory"):
            self._place = self._place.enter(folder)
        self._add(self.written if extracts else self.read, () if lists else parsed.operands or ["."] * extracts)

    def _download(self, name: str, words: list[str], parsed: Arguments) -> None:
        self._add(self.read, (found[1] for word in words if (found := re.match(r"(?:-\w|[\w-]+=)?@([^;]+)", word))))
        if parsed.has("-O --remote-name") == (name == "curl") and not parsed.has("--output-document"):
            names = (url.partition("?")[0].rpartition("/")[2] for url in parsed.operands if "://" in url)
            folder = next(iter(parsed.values("-P --output-dir")), "")
            self._add(self.written, (os.path.join(folder, name) for name in names if name))

    def _without_named_values(self, words: list[str]) -> list[str]:
        """`--arg NAME VALUE` takes two words, and yq may have a verb before its expression."""
        kept, rest = [], iter(words)
        for word in rest:
            if word in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
                _, value = next(rest, ""), next(rest, "")
                self._add(self.read, [value] if word.endswith("file") else ())
            elif word not in _YQ_VERBS:
                kept.append(word)
        return kept

    def _git(self, words: list[str]) -> None:
        words = words[1:] if words[:2] == ["stash", "show"] else words
        if not words or not (synopsis := GIT_SYNOPSES.get(verb := words[0])):
            return
        parsed = parse_arguments(words[1:], synopsis.all_valued)
        if synopsis.operands != "read":
            index_only = parsed.has("--cached --staged -S") and not parsed.has("--worktree -W")
            names_a_branch = (
                verb == "checkout" and len(words) == 2 and not os.path.lexists(self._place.absolute(words[1]))
            )
            if not (index_only or parsed.has("-n --dry-run") or (names_a_branch and "." not in words[1])):
                self._use(verb, parsed, synopsis)
            return
        shows_text = parsed.has("-p -u --patch -L") or not (verb == "log" or parsed.has(_NAMES_ONLY))
        if verb == "grep":
            self._use(verb, parsed, synopsis)
        elif shows_text or verb == "blame":
            for word in (*parsed.operands, *(part.rpartition(":")[2] for part in parsed.values("-L"))):
                if word.startswith((":!", ":^", ":(")):  # left out
                    continue
                if word.startswith("*"):  # git's own wildcard, which crosses folders
                    self.read += self._place.searched(".", word)
                    continue
                _, colon, path = word.rpartition(":")
                from_top = colon and not path.startswith(("./", "../"))
                self._add(self.read, [os.path.join(self._place.repository(), path) if from_top else path])
