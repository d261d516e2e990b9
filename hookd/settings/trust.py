"""What the user has approved of a project's own settings and plugins."""

import ast
import errno
import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from hookd.base.disk import leaves
from hookd.base.errors import Problem
from hookd.formats.syntax import Data
from hookd.settings.records import digest
from hookd.settings.source import SettingsVersion, outside_link

MAX_PLUGIN_ENTRIES = 500
MAX_PLUGIN_BYTES = 4 * 2**20


class Approval(msgspec.Struct, frozen=True):
    digest: str
    guards: dict[str, Data]  # file -> its fail-closed hooks, which refuse once the digest no longer fits


class ProjectPlugins(msgspec.Struct):
    """The code under `.hookd/plugins/`, read but never run."""

    hashes: dict[str, str] = {}  # path -> SHA-256 of the content
    watched: list[str] = []
    problems: list[Problem] = []


def fingerprint(versions: Mapping[Path, SettingsVersion], plugins: ProjectPlugins) -> str:
    files = {str(path): version.digest for path, version in versions.items() if version.digest}
    return digest(sorted((os.fsencode(path), content) for path, content in {**files, **plugins.hashes}.items()))


def scan_plugins(root: Path) -> ProjectPlugins:
    top = root / ".hookd" / "plugins"
    found = ProjectPlugins(watched=[str(top)])
    pending = [top] if os.path.isdir(top) else []
    while pending:
        path = pending.pop()
        try:
            if leaves(path, root):
                found.problems.append(outside_link(path).problem)
                found.hashes[str(path)] = ""
            elif path.is_dir():
                inner = [entry for entry in path.iterdir() if _may_hold_code(entry)]
                found.watched += map(str, inner)
                pending += inner
            elif path.is_file():
                found.hashes[str(path)] = ""  # if it cannot be read, it still counts as a change
                found.hashes[str(path)] = hashlib.sha256(_content(path)).hexdigest()
        except OSError as error:
            found.problems.append(Problem(f"cannot read this: {error.strerror}", "mend or remove it", str(path)))
        if len(found.watched) > MAX_PLUGIN_ENTRIES:
            cause = f"this holds over {MAX_PLUGIN_ENTRIES} files and folders, so none of it is loaded"
            return ProjectPlugins(
                {str(top): ""}, [str(top)], [Problem(cause, "install it as a package instead", str(top))]
            )
    return found


def _may_hold_code(path: Path) -> bool:
    if path.is_dir():
        return path.name != "__pycache__" and not path.name.startswith(".")
    return path.suffix == ".py"


def _content(path: Path) -> bytes:
    if path.stat().st_size > MAX_PLUGIN_BYTES:
        raise OSError(errno.EFBIG, f"it is over {MAX_PLUGIN_BYTES:,} bytes")
    return path.read_bytes()


def plugin_guards(paths: Iterable[Path]) -> dict[str, Data]:
    """Each plugin's `@hookimpl(fail_closed=True)` functions, in the form of settings hooks."""
    found: dict[str, Data] = {}
    for path in paths:
        try:
            tree = ast.parse(path.read_bytes())
        except (OSError, SyntaxError, ValueError, RecursionError):
            continue
        for node in tree.body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and _fails_closed(node.decorator_list):
                event = node.name.removeprefix("reply_")
                group = {"hooks": [{"command": f"{path.name}:{node.name}", "failClosed": True}]}
                for name in ("pre_tool_use", "prompt_submit") if event == "event" else (event,):
                    found.setdefault(str(path), {"hooks": {}})["hooks"][name] = [group]
    return found


def _fails_closed(decorators: list[ast.expr]) -> bool:
    keywords = [keyword for decorator in decorators for keyword in getattr(decorator, "keywords", [])]
    return any(keyword.arg == "fail_closed" and getattr(keyword.value, "value", True) for keyword in keywords)
