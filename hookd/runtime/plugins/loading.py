"""Importing a plugin and checking its hooks. This is the one module that talks to pluggy's manager."""

import difflib
import inspect
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
import pluggy

from hookd.base.errors import HookdError, Problem
from hookd.protocol import hookspecs
from hookd.protocol.events import EVENT_TYPES
from hookd.runtime.plugins.sources import PluginSource
from hookd.settings.event_names import known_event

HOOK_NAMES = frozenset(name for name, value in vars(hookspecs).items() if hasattr(value, "hookd_spec"))
REPLY_HOOKS = frozenset(name for name in HOOK_NAMES if name.startswith("reply_"))
_DAEMON_HOOKS = ("prepare_replies", "report_guards")


class HookOptions(msgspec.Struct, frozen=True):
    fail_closed: bool = False
    timeout: float | None = None
    order: int = 0  # -1 for tryfirst, 1 for trylast


class Manifest(msgspec.Struct, frozen=True):
    """What can be known of a plugin without importing it again."""

    hooks: dict[str, HookOptions] = {}
    sections: list[str] = []
    summary: str = ""
    warnings: list[Problem] = []
    events: list[str] = []  # from `register_events`

    def hooks_for(self, prefix: str, event_name: str) -> list[str]:
        """The hooks of one lane, "reply" or "on", that take an event."""
        return [hook for hook in _hook_names(prefix, event_name) if hook in self.hooks]


@lru_cache(maxsize=256)
def _hook_names(prefix: str, event_name: str) -> list[str]:
    own = [f"{prefix}_{event_name}"] if event_name in EVENT_TYPES else []
    return own if event_name == "tick" else [*own, f"{prefix}_event"]


class Plugin:
    """A plugin that this process has imported."""

    def __init__(self, source: PluginSource, module: object, hooks: dict[str, list[pluggy.HookImpl]]) -> None:
        self.source, self._hooks = source, hooks
        name = getattr(module, "__name__", "") if inspect.ismodule(module) else type(module).__module__
        self.package: str = name if source.kind == "built-in" else name.partition(".")[0]
        sections = [name for found in self.call("register_settings") for name in found]
        self.manifest = Manifest(
            {name: _options(implementations) for name, implementations in hooks.items()},
            sections,
            (inspect.getdoc(module) or "").partition("\n")[0],
            _idle_hooks(source, module, hooks),
            [str(name) for found in self.call("register_events") for name in found],
        )

    def call(self, hook: str, **arguments: Any) -> list[Any]:
        """Call this plugin's implementations of a hook, and return the results that are not None."""
        results = []
        for implementation in self._hooks.get(hook, ()):
            optional = {name: arguments[name] for name in implementation.kwargnames if name in arguments}
            result = implementation.function(*[arguments[name] for name in implementation.argnames], **optional)
            if result is not None and inspect.iscoroutine(result):
                import asyncio

                result = asyncio.run(result)
            if result is not None:
                results.append(result)
        return results


class Loader:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("hookd")
        self._manager.add_hookspecs(hookspecs)

    def load(self, source: PluginSource) -> Plugin:
        """Raises `HookdError`, naming file, line, cause and fix, for anything that is wrong with the plugin."""
        try:
            module = import_plugin(source)
            return Plugin(source, module, self._register(source, module))
        except (HookdError, KeyboardInterrupt):
            raise
        except BaseException as error:
            problem = describe(error, source)
            raise HookdError(
                f"the plugin {source.name} cannot be loaded: {problem.cause}", MEND, problem.where
            ) from None

    def _register(self, source: PluginSource, module: object) -> dict[str, list[pluggy.HookImpl]]:
        try:
            self._manager.register(module, source.key)
            hooks = {
                caller.name: [found for found in caller.get_hookimpls() if found.plugin is module]
                for caller in self._manager.get_hookcallers(module) or []
            }
        except pluggy.PluginValidationError as error:
            lines = str(error).splitlines()
            raise HookdError(f"{lines[0]}: {lines[-1]}", "take only the hook's own arguments", source.target) from None
        finally:
            self._manager.unregister(name=source.key)
        for name, implementations in hooks.items():
            for implementation in implementations:
                _check(source, name, implementation)
        return hooks


MEND = "mend the plugin and save it; hookd will load it again"


def _check(source: PluginSource, name: str, implementation: pluggy.HookImpl) -> None:
    where = _place(implementation.function)
    if name not in HOOK_NAMES:
        fix = f"{_advice_on(name)} and save; hookd will reload the file"
        raise HookdError(f'there is no hook named "{name}"', fix, where)
    if implementation.wrapper or implementation.hookwrapper:
        raise HookdError("hooks cannot be wrappers, since each plugin runs alone", "make it a plain function", where)
    timeout = getattr(implementation.function, "hookd_options", {}).get("timeout")
    if not (timeout is None or (isinstance(timeout, int | float) and 0 < timeout < 10**6)):
        raise HookdError(f"{timeout!r} is not a timeout", "give a number of seconds above 0", where)
    if name in REPLY_HOOKS and source.kind != "built-in" and (timeout or 0) > hookspecs.MAX_REPLY_TIMEOUT:
        fix = f"give it a timeout of {hookspecs.MAX_REPLY_TIMEOUT:g} or less"
        raise HookdError("agents end a hook after 90 s", fix, where)


def _advice_on(name: str) -> str:
    """An agent's own name for an event says more than a likeness of letters: "stop" is not "startup"."""
    lane, _, event = name.partition("_")
    known = known_event(event) or known_event(name)
    if lane in ("on", "reply") and known and known not in EVENT_TYPES:
        return f'use "{lane}_event", test for `event.name == "{known}"`, name that event in `register_events`,'
    meant = [f"{lane}_{known}"] if f"{lane}_{known}" in HOOK_NAMES else []
    near = meant or difflib.get_close_matches(name, HOOK_NAMES, 1, 0.7)
    return f'rename the function to "{near[0]}"' if near else 'use "on_event" or "reply_event" for other events'


def _options(implementations: list[pluggy.HookImpl]) -> HookOptions:
    given = [getattr(implementation.function, "hookd_options", {}) for implementation in implementations]
    return HookOptions(
        any(options.get("fail_closed") for options in given),
        max((options["timeout"] for options in given if options.get("timeout")), default=None),
        implementations[0].trylast - implementations[0].tryfirst,
    )


def _idle_hooks(source: PluginSource, module: object, hooks: Mapping[str, object]) -> list[Problem]:
    fixes = dict.fromkeys(HOOK_NAMES - hooks.keys(), "put @hookimpl above it")
    if source.kind != "built-in":
        fixes |= dict.fromkeys(_DAEMON_HOOKS, "remove it: it runs inside the daemon, so for built-in plugins only")
    return [
        Problem(f'"{name}" in {source.name} is never called', fix, _place(function), warning=True)
        for name, fix in sorted(fixes.items())
        if inspect.isfunction(function := getattr(module, name, None))
    ]


def _place(function: Callable[..., Any]) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else ""


def import_plugin(source: PluginSource) -> object:
    return _import_file(source) if source.is_file else _import_entry_point(source)


def _import_entry_point(source: PluginSource) -> object:
    module, _, attribute = source.target.partition("[")[0].partition(":")
    found = pkgutil.resolve_name(f"{module.strip()}:{attribute.strip()}")
    return found() if isinstance(found, type) else found


def _import_file(source: PluginSource) -> ModuleType:
    """Each file gets a package of its own, so that `from . import _helper` works and no name can clash."""
    package = ModuleType("hookd_dropin_" + re.sub(r"\W", "_", source.key))
    package.__path__ = [os.path.dirname(source.target)]
    module = ModuleType(f"{package.__name__}.{source.name}")
    module.__file__, module.__package__ = source.target, package.__name__
    for name in [name for name in sys.modules if name.startswith(f"{package.__name__}.")]:
        del sys.modules[name]
    sys.modules.update({package.__name__: package, module.__name__: module})
    # Compiled afresh: a cached copy would miss two saves in one second, and would litter a user's repository.
    sys.dont_write_bytecode = True
    exec(compile(Path(source.target).read_bytes(), source.target, "exec", dont_inherit=True), vars(module))
    return module


def describe(error: BaseException, source: PluginSource) -> Problem:
    """Name an exception and the plugin's own line that it came from."""
    if isinstance(error, HookdError):
        return error.problem
    if isinstance(error, SyntaxError) and error.filename:
        return Problem(f"{type(error).__name__}: {error.msg}", where=f"{error.filename}:{error.lineno or 1}")
    frames = traceback.extract_tb(error.__traceback__)
    own = source.target if source.is_file else source.target.partition(":")[0].replace(".", "/")
    line = next((frame for frame in reversed(frames) if own in frame.filename), None)
    cause = traceback.format_exception_only(error)[0].strip()[:1000]
    return Problem(cause, where=f"{line.filename}:{line.lineno}" if line else source.target)
