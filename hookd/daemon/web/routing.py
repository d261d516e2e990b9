"""Handing each request to the plugin whose route it is, with a `Context` in `request.state.ctx`."""

import threading
import time
from concurrent.futures import Future

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Match, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hookd.base.errors import EnvironmentUnavailable, HookdError, Problem
from hookd.base.logs import logger
from hookd.base.projects import USER_KEY
from hookd.daemon.web.guard import AccessCheck, refusal
from hookd.daemon.web.http_hooks import PREFIX, hook_routes
from hookd.eventlog.records import CORE
from hookd.forwarder.wire import MAX_PAYLOAD
from hookd.runtime.plugins.loading import Plugin, describe
from hookd.runtime.plugins.sources import PluginSource
from hookd.runtime.runtime import Runtime

MAX_BODY = 4 * 2**20
_HOOK = "register_routes"
_REGISTER_TIMEOUT = 10.0
_IDLE_SECONDS = 600


class Site:
    """All that the port serves. Plugins are checked at each request, so a save applies to the very next one."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._lock = runtime, threading.Lock()
        self._core = Router(hook_routes(runtime))
        self._mounted: dict[PluginSource, Router] = {}
        self._release_at = float("inf")

    def guarded(self, token: str) -> ASGIApp:
        return AccessCheck(self._serve, token, lambda path: MAX_PAYLOAD if path.startswith(PREFIX) else MAX_BODY)

    def release_if_idle(self) -> None:
        """Free the search indexes once nobody is looking."""
        if time.monotonic() > self._release_at:
            self._release_at = float("inf")
            for project in self._runtime.projects.all():
                self._runtime.release_store(project.key)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, owner, app, begun = Request(scope), CORE, self._core, False

        async def send_noted(message: Message) -> None:
            nonlocal begun
            begun = True
            await send(message)

        try:
            if not scope["path"].startswith(PREFIX):  # an agent is waiting for those, and no plugin may delay it
                owner, app = await run_in_threadpool(self._choose, request)
            await app(scope, receive, send_noted)
        except (Exception, SystemExit, EnvironmentUnavailable) as error:
            if not isinstance(error, HookdError | HTTPException):
                logger(self._runtime.home).error("a route failed", plugin=owner, path=scope["path"], exc_info=error)
            if not begun:
                await _failure(request, error)(scope, receive, send)

    def _choose(self, request: Request) -> tuple[str, Router]:
        self._release_at = time.monotonic() + _IDLE_SECONDS
        key = request.query_params.get("project") or USER_KEY
        if not (key.isprintable() and (project := self._runtime.projects.get(key))):
            raise HTTPException(404, "there is no such project; `hookd project list` shows them")
        apps = self._routers()
        for quality in (Match.FULL, Match.PARTIAL):
            for source, app in apps.items():
                if any(route.matches(request.scope)[0] == quality for route in app.routes):
                    request.state.ctx = self._runtime.context(project, source.key)
                    return source.name, app
        raise HTTPException(404, "nothing is served at this address")

    def _routers(self) -> dict[PluginSource, Router]:
        """Built-in plugins come first, so no other can take their addresses."""
        registry = self._runtime.plugins
        with self._lock:
            enabled = registry.enabled(self._runtime.projects.user)
            plugins = [plugin for plugin in registry.having(_HOOK, None, third_party=True) if plugin.source in enabled]
            self._mounted = {
                plugin.source: self._mounted.get(plugin.source) or Router(self._routes_of(plugin)) for plugin in plugins
            }
            return self._mounted

    def _routes_of(self, plugin: Plugin) -> list[BaseRoute]:
        source, health = plugin.source, self._runtime.plugins.health
        if source.kind == "built-in":
            return _register(plugin)
        if _HOOK in health.of(source).faults:
            return []
        # Noted beforehand, so that one that hangs or ends this process is not called by the next.
        health.fault(source, _HOOK, Problem("did not return"))
        result: Future[list[BaseRoute]] = Future()

        def register() -> None:
            try:
                routes = _register(plugin)
                health.recovered(source, _HOOK)
            except BaseException as error:
                problem, routes = describe(error, source), []
                health.fault(source, _HOOK, Problem(f"failed: {problem.cause}", problem.fix, problem.where))
            result.set_result(routes)

        threading.Thread(target=register, daemon=True).start()
        try:
            return result.result(_REGISTER_TIMEOUT)
        except TimeoutError:
            return []


def _register(plugin: Plugin) -> list[BaseRoute]:
    routes = [route for some in plugin.call(_HOOK) for route in some]
    if not all(isinstance(route, BaseRoute) for route in routes):
        raise TypeError("it must return a list of Starlette routes")
    return routes


def _failure(request: Request, error: BaseException) -> Response:
    if isinstance(error, HookdError):
        return refusal(request, 400, error.problem)
    if isinstance(error, HTTPException):
        return refusal(request, error.status_code, Problem(error.detail))
    return refusal(request, 500, Problem(f"the request failed with {type(error).__name__}", "see `hookd logs`"))
