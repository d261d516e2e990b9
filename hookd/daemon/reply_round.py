"""One round of the reply lane: every hook that takes an event, side by side, each under its own deadline."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from operator import attrgetter
from typing import NamedTuple

import msgspec

from hookd.base.errors import Problem
from hookd.base.projects import Project
from hookd.runtime.context import CallScope
from hookd.runtime.plugins.calls import Outcome, invoke
from hookd.runtime.plugins.isolated import IsolatedPlugin, encode_call
from hookd.runtime.plugins.loading import HookOptions, Manifest, Plugin
from hookd.runtime.plugins.sources import PluginSource
from hookd.runtime.runtime import Runtime

_HEAD_START = 0.02  # built-in hooks share one thread for this long, since most take microseconds
_WORTH_ANOTHER_TRY = 0.1
_ORDER = attrgetter("options.order")


class LocalHook(NamedTuple):
    plugin: Plugin
    name: str
    options: HookOptions


class HookCall(msgspec.Struct):
    source: PluginSource
    hook: str
    options: HookOptions
    timeout: float
    outcome: Outcome | None = None  # stays None if it is late


class Round:
    def __init__(
        self, runtime: Runtime, project: Project, scope: CallScope, cutoff: float, allow_time: Callable[[float], None]
    ) -> None:
        assert scope.event and scope.settings
        self._runtime, self._project, self._scope, self._allow_time = runtime, project, scope, allow_time
        self._event_name = scope.event.name
        self._usual_timeout = scope.settings[1].plugins.reply_timeout
        self._began = time.monotonic()
        self._longest_timeout = max(cutoff - self._began, 0.1)
        self._queue: deque[tuple[Plugin, HookCall]] = deque()
        self._unfinished = 0
        self._progress = threading.Condition()

    def run(self, here: Sequence[LocalHook], elsewhere: list[IsolatedPlugin], threads: Executor) -> list[HookCall]:
        """No hook runs in the caller's thread, so one that is stuck can be left behind."""
        own = [self._call_of(hook.plugin.source, hook.name, hook.options) for hook in here]
        self._queue += zip((hook.plugin for hook in here), own, strict=True)
        self._unfinished = len(own)
        if own:
            threads.submit(self._work)
        others = self._run_elsewhere(elsewhere, threads) if elsewhere else []
        self._spread_if_slow(threads)
        self._wait_for(own)
        return sorted(own + others, key=_ORDER)

    def _call_of(self, source: PluginSource, hook: str, options: HookOptions) -> HookCall:
        return HookCall(source, hook, options, min(options.timeout or self._usual_timeout, self._longest_timeout))

    def _calls_of(self, source: PluginSource, manifest: Manifest | None) -> list[HookCall]:
        if not manifest:
            return []
        return [
            self._call_of(source, hook, manifest.hooks[hook]) for hook in manifest.hooks_for("reply", self._event_name)
        ]

    def _work(self) -> None:
        while True:
            try:
                plugin, call = self._queue.popleft()
            except IndexError:
                return
            deadline = self._began + call.timeout
            outcome = invoke(self._runtime, plugin, call.hook, self._project, self._scope, deadline)
            with self._progress:
                if (now := time.monotonic()) < deadline:
                    call.outcome = outcome
                self._unfinished -= 1
                if not self._unfinished or now > self._began + _HEAD_START:
                    self._progress.notify_all()

    def _spread_if_slow(self, threads: Executor) -> None:
        """Give each hook that is still queued a thread of its own."""
        with self._progress:
            self._progress.wait_for(lambda: not self._unfinished, self._began + _HEAD_START - time.monotonic())
            for _ in range(len(self._queue)):
                threads.submit(self._work)

    def _wait_for(self, calls: list[HookCall]) -> None:
        with self._progress:
            while self._unfinished:
                left = self._began + max(call.timeout for call in calls if not call.outcome) - time.monotonic()
                if left <= 0:
                    return
                self._allow_time(left)
                self._progress.wait(left)

    def _run_elsewhere(self, plugins: list[IsolatedPlugin], threads: Executor) -> list[HookCall]:
        wanted = [
            (plugin, status)
            for plugin in plugins
            for status in [plugin.status]
            if not status.loaded or (status.manifest and status.manifest.hooks_for("reply", self._event_name))
        ]
        if not wanted:
            return []
        if self._unfinished > 1:
            threads.submit(self._spread_if_slow, threads)  # this thread may now wait for seconds
        for plugin, status in wanted:
            if not status.off_in("reply"):
                plugin.start()
        self._allow_time(2 * self._usual_timeout)
        calls, running = [], []
        encoded = encode_call(self._project, self._scope)
        for plugin, status in wanted:
            off = status.off_in("reply")
            ready = not off and plugin.wait_until_loaded(self._usual_timeout)
            for call in self._calls_of(plugin.source, plugin.status.manifest):
                calls.append(call)
                if ready:
                    running.append((plugin, call, plugin.begin(call.hook, encoded, call.timeout)))
                else:
                    call.outcome = Outcome(error=Problem("is switched off" if off else "has not loaded"))
        self._allow_time(max((call.timeout for call in calls), default=0))
        for plugin, call, sent in running:
            call.outcome = plugin.finish(sent)
            if call.outcome.cut_off and (left := sent.deadline - time.monotonic()) > _WORTH_ANOTHER_TRY:
                plugin.start()
                if plugin.wait_until_loaded(left):
                    again = plugin.begin(call.hook, encoded, sent.deadline - time.monotonic())
                    call.outcome = plugin.finish(again, strikes_if_late=0)
        return calls
