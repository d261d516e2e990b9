"""What the agent has already, and so is not told again."""

import re
import time
from functools import cached_property, lru_cache

from hookd import Context, Memory
from hookd_plugins.injection.wording import key_of

_BOUNDARY = re.compile(r"\n[ \t]*(?:[-*+]|\d{1,9}[.)])?|[.!?:;](?=[\s*_])|[。！？]| \(|<!--")
_SHOWN_ID = re.compile(r"(?:^- |: )\[([^\]\n]{1,200})\] ", re.MULTILINE)
_WORD = re.compile(r"--?\w+|[^\W_]+|[<>=+#]|[^\x00-\u2e7f]")


def _sentences(text: str) -> list[str]:
    return [words for part in _BOUNDARY.split(f"\n{text.casefold()}\n") if (words := " ".join(_WORD.findall(part)))]


class Passage:
    """Text that may state a memory, whatever its markup and line breaks. "Never use npm" does not state "use npm"."""

    def __init__(self, text: str) -> None:
        self._sentences = _sentences(text)
        self._by_first_word: dict[str, list[int]] = {}
        for place, sentence in enumerate(self._sentences):
            self._by_first_word.setdefault(sentence.partition(" ")[0], []).append(place)

    def states(self, words: str) -> bool:
        for place in self._by_first_word.get(words.partition(" ")[0], ()):
            said = self._sentences[place]
            while words.startswith(f"{said} ") and (place := place + 1) < len(self._sentences):
                said += f" {self._sentences[place]}"
            if said == words:
                return True
        return False


_instructions = lru_cache(maxsize=16)(Passage)


@lru_cache(maxsize=1024)
def _words_of(text: str) -> str:
    return " ".join(_sentences(text)) or text


def note_history(ctx: Context, emptied: bool) -> None:
    """Record which memories the transcript shows the model to have: a forked session starts with its parent's."""
    history = "" if emptied or not ctx.transcript else ctx.transcript.injected_text()
    if history:
        passage = Passage(_SHOWN_ID.sub("\n", history))  # by text, since a memory may have been edited
        ctx.state.session["inherited"] = [m.id for m in ctx.memory.list() if passage.states(_words_of(m.text))]
    elif emptied and ctx.session.prompts:
        ctx.state.session["emptied"] = time.time()
    if emptied and "inherited" in ctx.state.session:
        del ctx.state.session["inherited"]


class AlreadyKnown:
    """Lives for one reply. A `new_agent` has nothing of the session that started it."""

    def __init__(self, ctx: Context, new_agent: bool = False) -> None:
        self._ctx = ctx
        self._given = frozenset() if new_agent else ctx.session.given
        self._shares_history = not new_agent and not (ctx.event and ctx.event.agent_id)
        self._offered: set[str] = set()
        self._later: dict[str, list[Memory]] = {}

    def has(self, memory: Memory) -> bool:
        return key_of(memory) in self._given or memory.id in self._inherited

    def why_not(self, memory: Memory) -> str:
        """Why the memory need not be sent; empty if it should be."""
        if self.has(memory):
            return "the session has it"
        if self._was_said_here(memory):
            return "it was said in this session"
        words = _words_of(memory.text)
        if words in self._offered:
            return "this reply says it already"
        return "the host loads it by itself" if self._loaded_by_host.states(words) else ""

    def offer(self, memory: Memory) -> None:
        self._offered.update(_words_of(each.text) for each in (memory, *self.later_than(memory)))

    def later_than(self, memory: Memory) -> list[Memory]:
        if memory.id not in self._later:
            self._later[memory.id] = self._ctx.memory.later_than(memory)
        return self._later[memory.id]

    def _was_said_here(self, memory: Memory) -> bool:
        ctx = self._ctx
        if not self._shares_history or not memory.session_id or memory.session_id != ctx.session.id:
            return False
        return bool(memory.created.timestamp() > ctx.state.session.get("emptied", 0))

    @cached_property
    def _inherited(self) -> set[str]:
        return set(self._ctx.state.session.get("inherited", ())) if self._shares_history else set()

    @cached_property
    def _loaded_by_host(self) -> Passage:
        return _instructions(self._ctx.host.instructions(self._ctx.project.checkout, self._ctx.known_env or {}))
