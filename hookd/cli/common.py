"""What commands share, those of plugins included."""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from hookd.base.disk import decode_text
from hookd.base.errors import HookdError
from hookd.base.home import find_home

if TYPE_CHECKING:
    from hookd.base.projects import Project
    from hookd.runtime.runtime import Runtime

PROBLEMS = "hookd.problems"
PROJECT = "hookd.project"
_MAX_BATCH_BYTES = 256 * 2**20
_CONTROL_CHARACTERS = re.compile(
    r"\x1b\[[0-9;?]{0,32}[ -/]?[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)


def current_runtime(ctx: click.Context) -> Runtime:
    from hookd.protocol.control import wake
    from hookd.runtime.runtime import Runtime

    root = ctx.find_root()
    if not isinstance(root.obj, Runtime):
        root.obj = runtime = Runtime(find_home(), os.environ)
        emitted: list[bool] = []
        runtime.wake_worker = lambda: emitted.append(True)
        root.call_on_close(lambda: wake(runtime.home) if emitted else None)
    found: Runtime = root.obj
    found.report = root.meta.setdefault(PROBLEMS, []).append
    return found


def current_project(ctx: click.Context) -> Project:
    try:
        folder = ctx.params.get("project") or ctx.meta.get(PROJECT) or os.getcwd()
    except FileNotFoundError:
        raise HookdError("the current folder no longer exists", "change to another, or give --project DIR") from None
    project = current_runtime(ctx).projects.find(os.path.abspath(folder))
    if not (os.path.isdir(folder) or project.store.is_dir()):  # a project that was moved or deleted can be named
        raise HookdError("there is no such folder", "check its spelling, or see `hookd project list`", str(folder))
    return project


def with_context(function: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the option `--project DIR`, and a `Context` as its first argument."""

    @functools.wraps(function)
    def command(*args: Any, project: Path | None, **kwargs: Any) -> Any:
        ctx = click.get_current_context()
        ctx.params["project"] = project or ctx.meta.get(PROJECT)
        runtime = current_runtime(ctx)
        owner = runtime.plugins.owner_of(function.__module__)
        return function(runtime.context(current_project(ctx), owner), *args, **kwargs)

    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--project", type=folder, metavar="DIR", help="Act on the project of this folder.")(command)


def read_stdin() -> str:
    data = sys.stdin.buffer.read(_MAX_BATCH_BYTES + 1)
    if len(data) > _MAX_BATCH_BYTES:
        raise HookdError(f"the input is over the limit of {_MAX_BATCH_BYTES // 2**20} MB", "send it in parts", "stdin")
    return decode_text(data, "stdin")


def read_batch() -> list[dict[str, Any]]:
    """Read the batch form, JSON Lines of `{"text": ...}`, whole, so that a bad line is found before any is used."""
    rows, fix = [], 'give one JSON object on each line, such as {"text": "Use pnpm."}'
    for number, line in enumerate(read_stdin().split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise HookdError(f"not JSON: {error}", fix, f"stdin, line {number}") from None
        if not isinstance(row, dict) or not isinstance(row.get("text"), str):
            raise HookdError('there is no "text" that is a string', fix, f"stdin, line {number}")
        rows.append(row)
    return rows


def print_json(value: Any) -> None:
    """Print one line of JSON. It is ASCII, so that no locale can change it and no reader can split it."""
    import json

    click.echo(json.dumps(msgspec.to_builtins(value, enc_hook=str, str_keys=True)))


def printable(text: str) -> str:
    """Take out what a terminal would obey instead of showing."""
    return _CONTROL_CHARACTERS.sub("", text)


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
