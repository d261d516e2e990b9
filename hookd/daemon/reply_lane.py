"""The reply lane: asking the plugins about an event, and again if one of them rewrites it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from hookd.base.errors import Problem
from hookd.base.logs import logger
from hookd.base.projects import Project
from hookd.daemon.answering import BLOCKING_EVENTS, fail_closed_reason
from hookd.daemon.reply_round import HookCall, LocalHook, Round
from hookd.eventlog.records import Step
from hookd.hosts.dialect import PERMISSION_REQUEST, recast
from hookd.protocol.events import Event, PreToolUse
from hookd.protocol.reply import Reply
from hookd.runtime.context import CallScope
from hookd.runtime.plugins.calls import Outcome
from hookd.runtime.plugins.isolated import Forker, IsolatedPlugin
from hookd.runtime.plugins.sources import PluginSource
from hookd.runtime.runtime import Runtime

_MAX_REWRITES = 3
_TIME_TO_ANSWER = 2.0

_Answers = list[tuple[PluginSource, Reply]]
_Ask = Callable[[Event, PluginSource | None], _Answers]


class Replies(msgspec.Struct):
    replies: list[Reply] = []
    steps: list[Step] = []
    complete: bool = True  # no hook was late


class ReplyLane:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._threads = ThreadPoolExecutor(256, "reply")
        self._forker = Forker(runtime)
        self._isolated: dict[str, IsolatedPlugin] = {}
        self._lock = threading.Lock()
        self._planned = lru_cache(maxsize=256)(self._plan)  # a source that has changed is another source

    def run(
        self,
        project: Project,
        sources: list[PluginSource],
        scope: CallScope,
        patience: float,
        allow_time: Callable[[float], None],
    ) -> Replies:
        """Ask the plugins, and be done within the host's `patience`, in seconds."""
        result, cutoff = Replies(), time.monotonic() + patience - min(patience / 20, _TIME_TO_ANSWER)
        assert scope.settings and scope.event
        if disabled := scope.settings[1].plugins.disabled:
            sources = [source for source in sources if source.name not in disabled]

        def ask(event: Event, rewriter: PluginSource | None) -> _Answers:
            """Ask all but the plugin whose rewrite this is."""
            asked = [source for source in sources if source != rewriter] if rewriter else sources
            seen = replace(scope, event=event, rewritten=True) if rewriter else scope
            here, elsewhere = self._planned(tuple(asked), event.name)
            round = Round(self._runtime, project, seen, cutoff, allow_time)
            calls = round.run(here, [self._process_of(source) for source in elsewhere], self._threads)
            return [(call.source, reply) for call in calls for reply in self._conclude(call, event.name, result)]

        if isinstance(scope.event, PreToolUse):
            result.replies = _judge_call(scope.event, ask)
        elif scope.event.name == PERMISSION_REQUEST:
            result.replies = _judge_request(scope.event, ask)
        else:
            result.replies = [replace(reply, updated_input=None) for _, reply in ask(scope.event, None)]
        return result

    def warm_up(self, project: Project) -> None:
        """Start third-party plugins before an event needs them, and end the processes of those that are gone."""
        for source in self._runtime.plugins.enabled(project):
            if not self._runtime.plugins.runs_here(source):
                plugin = self._process_of(source)
                known = plugin.status
                replies = known.manifest and any(hook.startswith("reply_") for hook in known.manifest.hooks)
                if known.off_in("reply") or (known.loaded and not replies):
                    plugin.stop()
                else:
                    plugin.start()

    @property
    def is_loading(self) -> bool:
        return any(plugin.is_loading for plugin in list(self._isolated.values()))

    def retire(self, keep: set[str]) -> None:
        with self._lock:
            for key in self._isolated.keys() - keep:
                self._isolated.pop(key).stop()

    def close(self) -> None:
        self.retire(set())
        self._forker.close()
        self._threads.shutdown(wait=False)

    def _process_of(self, source: PluginSource) -> IsolatedPlugin:
        with self._lock:
            known = self._isolated.get(source.key)
            if known is None or known.source != source:
                if known:
                    known.stop()
                known = self._isolated[source.key] = IsolatedPlugin(self._runtime, self._forker, source)
            return known

    def _plan(self, sources: tuple[PluginSource, ...], event_name: str) -> tuple[list[LocalHook], list[PluginSource]]:
        """The hooks of this process that take an event, and the plugins that have processes of their own."""
        registry = self._runtime.plugins
        here = [plugin for source in sources if registry.runs_here(source) and (plugin := registry.load(source))]
        hooks = [
            LocalHook(plugin, name, plugin.manifest.hooks[name])
            for plugin in here
            for name in plugin.manifest.hooks_for("reply", event_name)
        ]
        return hooks, [source for source in sources if not registry.runs_here(source)]

    def _conclude(self, call: HookCall, event_name: str, result: Replies) -> list[Reply]:
        name, outcome = call.source.name, call.outcome
        if outcome is None:
            outcome = Outcome(ms=call.timeout * 1000, error=Problem(f"did not finish in {call.timeout:g} s"))
            logger(self._runtime.home).warning("a hook was late, and is left out", plugin=name, hook=call.hook)
            result.complete = False
        replies = outcome.replies
        summary = outcome.error.cause if outcome.error else _summary(replies) if replies else "no opinion"
        if outcome.error and call.options.fail_closed and event_name in BLOCKING_EVENTS:
            replies = [Reply(decision="deny", reason=fail_closed_reason(name, summary))]
            summary += "; denied, being fail-closed"
        result.steps.append(Step(name, "reply", call.hook, summary, outcome.ms, outcome.notes))
        return replies


def _judge_call(event: PreToolUse, ask: _Ask) -> list[Reply]:
    """Decisions are taken from the round that saw the input as it was finally rewritten."""
    rewriters: list[PluginSource] = []
    earlier: list[Reply] = []
    last_verdicts: list[Reply] = []
    while True:
        answers = ask(event, rewriters[-1] if rewriters else None)
        rewrites = [
            (source, reply.updated_input)
            for source, reply in answers
            if reply.updated_input is not None and reply.updated_input != event.tool_input
            if source not in rewriters and len(rewriters) < _MAX_REWRITES
        ]
        if not rewrites:
            return earlier + [replace(reply, updated_input=None) for _, reply in answers] + last_verdicts
        rewriter, tool_input = rewrites[0]
        rewriters.append(rewriter)
        earlier += [replace(reply, decision=None, updated_input=None) for _, reply in answers]
        last_verdicts = [
            Reply(decision=reply.decision, reason=reply.reason, updated_input=tool_input)
            for source, reply in answers
            if source == rewriter
        ]
        event = replace(event, tool_input=tool_input)


def _judge_request(event: Event, ask: _Ask) -> list[Reply]:
    """An approval may name a new input. The host runs that with no further hook, so the guards see it now."""
    answers = ask(event, None)
    replies = [replace(reply, updated_input=None) for _, reply in answers]
    for source, reply in reversed(answers):
        if reply.decision == "allow" and reply.updated_input not in (None, event.data.get("tool_input")):
            tool = str(event.data.get("tool_name", ""))
            verdicts = ask(
                recast(event, PreToolUse, id=event.id, tool_name=tool, tool_input=reply.updated_input), source
            )
            objections = [
                Reply(decision="deny" if said.decision == "deny" or said.stop else "ask", reason=said.reason)
                for _, said in verdicts
                if said.stop
                or said.decision not in (None, "allow")
                or said.updated_input not in (None, reply.updated_input)
            ]
            return replies + (objections or [Reply(updated_input=reply.updated_input)])
    return replies


def _summary(replies: list[Reply]) -> str:
    parts: list[str] = []
    for reply in replies:
        said = {"context": reply.context, "message": reply.message, "keep going": reply.keep_going}
        parts += [reply.decision] if reply.decision else []
        parts += ["rewrite"] if reply.updated_input is not None else []
        parts += ["new output"] if reply.updated_output is not None else []
        parts += ["stop"] if reply.stop else []
        parts += [what for what, value in said.items() if value]
    return ", ".join(dict.fromkeys(parts)) or "no opinion"
