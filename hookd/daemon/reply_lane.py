"""The reply lane: every `reply_*` hook for one event, each under its own deadline."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec

from hookd.context import Occasion
from hookd.daemon.answering import BLOCKING_EVENTS, fail_closed_reason
from hookd.errors import Problem
from hookd.events import PreToolUse
from hookd.hookspecs import MAX_REPLY_TIMEOUT
from hookd.log.records import Step
from hookd.logs import logger
from hookd.plugins.calls import Outcome, invoke
from hookd.plugins.isolated import Forker, Isolated, encode_call
from hookd.plugins.loading import HookOptions, Manifest, Plugin
from hookd.plugins.sources import Source
from hookd.projects import Project
from hookd.reply import Reply
from hookd.runtime import Runtime

_HEAD_START = 0.02  # built-in hooks share one thread for this long, since most take microseconds
_MAX_REWRITES = 3


class _Call:
    def __init__(self, source: Source, hook: str, options: HookOptions, timeout: float) -> None:
        self.source, self.hook, self.options, self.timeout = source, hook, options, timeout
        self.outcome: Outcome | None = None


class Replies(msgspec.Struct):
    replies: list[Reply] = []
    steps: list[Step] = []
    complete: bool = True  # no hook was late


class ReplyLane:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._threads = ThreadPoolExecutor(256, "reply")
        self._forker = Forker(runtime)
        self._isolated: dict[str, Isolated] = {}
        self._lock = threading.Lock()

    def run(self, project: Project, occasion: Occasion, allow_time: Callable[[float], None]) -> Replies:
        """Decisions are taken from the round that saw the input as it was finally rewritten."""
        result, cutoff = Replies(), time.monotonic() + MAX_REPLY_TIMEOUT
        sources = self._runtime.plugins.enabled(project)
        rewriters: list[Source] = []
        standing: list[Reply] = []
        while True:
            asked = [source for source in sources if source not in rewriters[-1:]] if rewriters else sources
            answers = self._round(asked, project, occasion, cutoff, allow_time, result)
            event = occasion.event
            rewrites = [
                (source, reply.updated_input)
                for source, reply in answers
                if isinstance(event, PreToolUse) and reply.updated_input not in (None, event.tool_input)
                if source not in rewriters and len(rewriters) < _MAX_REWRITES
            ]
            if not (rewrites and event):
                result.replies += [
                    msgspec.structs.replace(reply, updated_input=None) for _, reply in answers
                ] + standing
                return result
            rewriter, tool_input = rewrites[0]
            rewriters.append(rewriter)
            result.replies += [Reply(context=reply.context, message=reply.message) for _, reply in answers]
            standing = [
                Reply(decision=reply.decision, reason=reply.reason, updated_input=tool_input)
                for source, reply in answers
                if source == rewriter
            ]
            rewritten = msgspec.structs.replace(event, tool_input=tool_input)
            occasion = msgspec.structs.replace(occasion, event=rewritten, rewritten=True)

    def warm_up(self, project: Project) -> None:
        """Start third-party plugins before an event needs them, and end the processes of those that are gone."""
        for source in self._runtime.plugins.enabled(project):
            if not self._runtime.plugins.runs_here(source):
                plugin = self._process_of(source)
                known = plugin.standing
                replies = known.manifest and any(hook.startswith("reply_") for hook in known.manifest.hooks)
                if known.off or (known.loaded and not replies):
                    plugin.stop()
                else:
                    plugin.start()

    def retire(self, keep: set[str]) -> None:
        with self._lock:
            for key in self._isolated.keys() - keep:
                self._isolated.pop(key).stop()

    def close(self) -> None:
        self.retire(set())
        self._forker.close()
        self._threads.shutdown(wait=False)

    def _process_of(self, source: Source) -> Isolated:
        with self._lock:
            known = self._isolated.get(source.key)
            if known is None or known.source != source:
                if known:
                    known.stop()
                known = self._isolated[source.key] = Isolated(self._runtime, self._forker, source)
            return known

    def _round(
        self,
        sources: list[Source],
        project: Project,
        occasion: Occasion,
        cutoff: float,
        allow_time: Callable[[float], None],
        result: Replies,
    ) -> list[tuple[Source, Reply]]:
        assert occasion.event
        name, registry = occasion.event.name, self._runtime.plugins
        usual = self._runtime.settings_of(project).plugins.reply_timeout

        def calls_of(source: Source, manifest: Manifest | None) -> list[_Call]:
            hooks = [(hook, manifest.hooks[hook]) for hook in manifest.hooks_for("reply", name)] if manifest else []
            left = max(cutoff - time.monotonic(), 0.1) if hooks else 0
            return [_Call(source, hook, options, min(options.timeout or usual, left)) for hook, options in hooks]

        here = [
            (plugin, call)
            for source in sources
            if registry.runs_here(source) and (plugin := registry.load(source))
            for call in calls_of(source, plugin.manifest)
        ]
        calls = [call for _, call in here]
        wait_for_built_ins = self._start_here(here, project, occasion)
        if elsewhere := [self._process_of(source) for source in sources if not registry.runs_here(source)]:
            calls += self._run_elsewhere(elsewhere, calls_of, encode_call(project, occasion), usual, allow_time)
        wait_for_built_ins(allow_time)
        calls.sort(key=lambda call: call.options.order)
        return [(call.source, reply) for call in calls for reply in self._conclude(call, name, result)]

    def _start_here(
        self, calls: list[tuple[Plugin, _Call]], project: Project, occasion: Occasion
    ) -> Callable[[Callable[[float], None]], None]:
        queue, unfinished, began = deque(calls), len(calls), time.monotonic()
        progress = threading.Condition()

        def work() -> None:
            nonlocal unfinished
            while True:
                try:
                    plugin, call = queue.popleft()
                except IndexError:
                    return
                outcome = invoke(self._runtime, plugin, call.hook, project, occasion, began + call.timeout)
                with progress:
                    if (now := time.monotonic()) < began + call.timeout:
                        call.outcome = outcome
                    unfinished -= 1
                    if not unfinished or now > began + _HEAD_START:
                        progress.notify()

        def wait(allow_time: Callable[[float], None]) -> None:
            with progress:
                if progress.wait_for(lambda: not unfinished, _HEAD_START):
                    return
                for _ in range(len(queue)):
                    self._threads.submit(work)
                while unfinished:
                    left = began + max(call.timeout for _, call in calls if not call.outcome) - time.monotonic()
                    if left <= 0:
                        return
                    allow_time(left)
                    progress.wait(left)

        if calls:
            self._threads.submit(work)
        return wait

    def _run_elsewhere(
        self,
        plugins: list[Isolated],
        calls_of: Callable[[Source, Manifest | None], list[_Call]],
        encoded: bytes,
        usual: float,
        allow_time: Callable[[float], None],
    ) -> list[_Call]:
        wanted = [one for one in plugins if not one.standing.loaded or calls_of(one.source, one.standing.manifest)]
        for plugin in wanted:
            if not plugin.standing.off:
                plugin.start()
        allow_time(2 * usual)
        calls, underway = [], []
        for plugin in wanted:
            ready = not plugin.standing.off and plugin.wait_until_loaded(usual)
            for call in calls_of(plugin.source, plugin.standing.manifest):
                calls.append(call)
                if ready:
                    allow_time(call.timeout)
                    underway.append((plugin, call, plugin.begin(call.hook, encoded, call.timeout)))
                else:
                    call.outcome = Outcome(
                        error=Problem("is switched off" if plugin.standing.off else "is still loading")
                    )
        for plugin, call, sent in underway:
            call.outcome = plugin.finish(sent)
        return calls

    def _conclude(self, call: _Call, event_name: str, result: Replies) -> list[Reply]:
        name, outcome = call.source.name, call.outcome
        if outcome is None:
            outcome = Outcome(ms=call.timeout * 1000, error=Problem(f"did not finish in {call.timeout:g} s"))
            logger(self._runtime.home).warning("a hook was late, and is left out", plugin=name, hook=call.hook)
            result.complete = False
        replies = outcome.replies
        summary = outcome.error.cause if outcome.error else _summary(replies)
        if outcome.error and call.options.fail_closed and event_name in BLOCKING_EVENTS:
            replies = [Reply(decision="deny", reason=fail_closed_reason(name, summary))]
            summary += "; denied, being fail-closed"
        result.steps.append(Step(name, "reply", call.hook, summary, outcome.ms, outcome.notes))
        return replies


def _summary(replies: list[Reply]) -> str:
    parts: list[str] = []
    for reply in replies:
        said = {"context": reply.context, "message": reply.message, "keep going": reply.keep_going}
        parts += [reply.decision] if reply.decision else []
        parts += ["rewrite"] if reply.updated_input is not None else []
        parts += [what for what, value in said.items() if value]
    return ", ".join(dict.fromkeys(parts)) or "no opinion"
