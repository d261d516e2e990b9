"""The port as other processes see it. This imports no web library."""

import contextlib
import time
from pathlib import Path
from urllib.parse import urlencode

import msgspec

from hookd.base.disk import read_file
from hookd.base.errors import HookdError, Problem
from hookd.base.home import access_token, prepare_home
from hookd.base.processes import lock_holder
from hookd.protocol import control
from hookd.runtime.context import Context

LOOPBACK = "127.0.0.1"
LOCK = "run/web.lock"
RECORD = "run/web.json"
_OPEN_TIMEOUT = 30.0


class PortBinding(msgspec.Struct, frozen=True):
    """What the web process made of `server.port`."""

    pid: int
    wanted: int
    port: int | None  # another than `wanted` if that is taken; None if there is none to be had
    error: str = ""
    format: int = 1


def current_binding(home: Path) -> PortBinding | None:
    """None unless the process that wrote the record is still there."""
    try:
        binding = msgspec.json.decode(read_file(f"{home}/{RECORD}"), type=PortBinding)
    except msgspec.DecodeError:
        return None
    return binding if lock_holder(f"{home}/{LOCK}") == binding.pid else None


def open_port(ctx: Context) -> str:
    """Start the daemon and its port. Returns the URL, with the token and, if hookd knows it, the project."""
    home, give_up = prepare_home(ctx.home), time.monotonic() + _OPEN_TIMEOUT
    while not (binding := current_binding(home)) or binding.wanted != ctx.user.settings.server.port:
        if time.monotonic() > give_up:
            raise HookdError(
                f"the port did not open: {control.last_start_error(home)}", "see `hookd logs`, then run `hookd restart`"
            )
        control.start(home)
        with contextlib.suppress(OSError):  # the daemon may be making way for a newer one
            control.command(home, "web")
        time.sleep(0.1)
    if binding.port is None:
        problem = _problem(ctx, binding)
        raise HookdError(problem.cause, problem.fix)
    known = any(project.key == ctx.project.key for project in ctx.projects())
    query = {"project": ctx.project.key} if known else {}
    return f"http://{LOOPBACK}:{binding.port}/?{urlencode({**query, 'token': access_token(home)})}"


def port_problems(ctx: Context) -> list[Problem]:
    binding = current_binding(ctx.home)
    return [_problem(ctx, binding)] if binding and binding.error else []


def _problem(ctx: Context, binding: PortBinding) -> Problem:
    instead = f"; the dashboard is on port {binding.port} instead" if binding.port else ""
    return Problem(
        f"port {binding.wanted} cannot be opened ({binding.error}){instead}",
        'end the program that has it, or set "server": {"port": N} in hookd\'s settings',
        # Installed HTTP hooks know the configured port alone.
        warning=bool(binding.port) and not ctx.user.settings.server.enabled,
    )


def describe_port(ctx: Context) -> dict[str, object]:
    """The query "hookd.web"."""
    return {"url": open_port(ctx), "problems": msgspec.to_builtins(port_problems(ctx))}
