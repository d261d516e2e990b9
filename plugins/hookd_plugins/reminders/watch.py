"""The tool calls that a project's memories watch for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

from hookd import Context, HookdError, Memories, Memory, Problem, ToolEvent, ToolPattern
from hookd_plugins.reminders.ruled_out import Ban, recommended, ruled_out

ENFORCE = "enforce"  # the frontmatter key that holds a memory's deny rules

_WORD = re.compile(r"\w+")
_LONGEST_COMMAND = 20_000

_pattern = lru_cache(maxsize=512)(ToolPattern)


class Watch:
    def __init__(self, memories: list[Memory], previous: "Watch | None") -> None:
        self.source = memories
        self.problems: list[Problem] = []
        self._enforced: dict[ToolPattern, Memory] = {}
        self._reminded: dict[str, dict[str, Memory]] = {}  # by a word that a matching call must have
        self._bans: dict[str, tuple[Ban, ...]] = {}
        known = previous._bans if previous else {}
        for memory in reversed(memories):
            if memory.status != "active" or memory.origin in ("assistant", "agent"):
                continue
            text = memory.text
            bans = self._bans[text] = known[text] if text in known else tuple(ruled_out(text))
            for ban in bans:
                for word in _WORD.findall(ban.pattern.partition("(")[2])[:1]:
                    self._reminded.setdefault(word, {})[ban.pattern] = memory
            # Only a rule that the user wrote blocks anything, so one that came by sync or import does not.
            if ENFORCE in memory.extra and memory.origin in ("user", "hand"):
                self._enforce(memory)

    def refusing(self, event: ToolEvent, ctx: Context) -> Iterator[Memory]:
        return _touched(self._enforced, event, ctx)

    def reminding(self, event: ToolEvent, ctx: Context) -> Iterator[Memory]:
        """Most calls have none of the words, and so are never parsed."""
        named = " ".join([*event.paths, event.cwd, str(event.tool_input.get("command", ""))[:_LONGEST_COMMAND]])
        words = [word for word in dict.fromkeys(_WORD.findall(named)) if word in self._reminded]
        patterns = {_pattern(text): memory for word in words for text, memory in self._reminded[word].items()}
        return _touched(patterns, event, ctx)

    def _enforce(self, memory: Memory) -> None:
        written = memory.extra[ENFORCE]
        for rule in written if isinstance(written, list) else [written]:
            try:
                if not isinstance(rule, str):
                    raise HookdError("this is not a rule", f"run `hookd memory enforce {memory.id}`")
                self._enforced[ToolPattern(rule)] = memory
            except HookdError as error:
                self.problems.append(Problem(f"{ENFORCE}: {error.problem.cause}", error.problem.fix, memory.path))


_by_store: WeakKeyDictionary[Memories, Watch] = WeakKeyDictionary()


def watch_of(store: Memories, memories: list[Memory]) -> Watch:
    watch = _by_store.get(store)
    if watch is None or watch.source is not memories:
        watch = _by_store[store] = Watch(memories, watch)
    return watch


def _touched(patterns: dict[ToolPattern, Memory], event: ToolEvent, ctx: Context) -> Iterator[Memory]:
    """Each memory that has a pattern for this call."""
    while patterns and (found := ToolPattern.first_match(patterns, event, ctx.project.checkout, ctx.known_env)):
        memory = patterns[found[0]]
        patterns = {pattern: other for pattern, other in patterns.items() if other.text != memory.text}
        if not _is_what_it_asks_for(memory, found[1], event):
            yield memory


def _is_what_it_asks_for(memory: Memory, command: str, event: ToolEvent) -> bool:
    """In "use uv run pytest, not pytest", the right command holds the wrong one."""
    program = command.partition(" ")[0]
    words = str(event.tool_input.get("command", "")).lower().split()
    uses = [" ".join(words[max(place - 2, 0) : place + 1]) for place, word in enumerate(words) if word == program]
    wanted = recommended(memory.text).lower()
    return bool(uses) and all(use != program and use in wanted for use in uses)
