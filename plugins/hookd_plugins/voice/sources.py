"""The files that are read by themselves: those in the inbox, and gitagent's logs."""

import os
import threading
import time
from pathlib import Path

import msgspec

from hookd import Context, HookdError, Problem, Project
from hookd_plugins.voice.intake import take_in
from hookd_plugins.voice.speakers import wanted_speaker

SETTLE_SECONDS = 1.0  # a file that changed more recently may be half written
CHAT_HISTORY = Path(".gitagent", "chat-history")
_UNFINISHED = (".tmp", ".part", ".partial", ".crdownload", ".swp", "~")


def inbox_files(home: Path) -> list[Path]:
    found = []
    for folder, folders, names in os.walk(home / "inbox"):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(folder, name) for name in names if not name.startswith(".") and not name.endswith(_UNFINISHED)]
    return sorted(found)


def file_problems(ctx: Context) -> list[Problem]:
    kept = ctx.state.get("problems", {})
    return [msgspec.convert(problem, Problem) for path, problem in kept.items() if os.path.exists(path)]


class VoiceScanner:
    """Reads what has changed since it last looked. Each `read_` method says whether to look again soon."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[int, int, int, str]] = {}
        self._lock = threading.Lock()

    def read_inbox(self, ctx: Context) -> bool:
        return any([self._read_file(ctx.user, path, is_log=False) for path in inbox_files(ctx.home)])  # noqa: C419

    def read_logs(self, ctx: Context, project: Project) -> bool:
        folder = project.checkout.resolve() / CHAT_HISTORY
        logs = [path for path in sorted(folder.glob("*.jsonl")) if path.resolve() == path]  # never through a symlink
        return any([self._read_file(ctx.for_project(project), path, is_log=True) for path in logs])  # noqa: C419

    def _read_file(self, ctx: Context, path: Path, is_log: bool) -> bool:
        with self._lock:
            try:
                status = path.stat()
            except OSError:
                return False
            stamp = (status.st_mtime_ns, status.st_size, status.st_ino, wanted_speaker(ctx))
            if self._read.get(path) == stamp:
                return False
            growing = abs(time.time() - status.st_mtime) < SETTLE_SECONDS
            try:
                if is_log:
                    _refuse_if_committed(ctx, path)
                done = take_in(ctx, path, watched=True, growing=growing).recorded
                _note_problem(ctx, path, None)
            except HookdError as error:
                done = True
                if not growing:
                    _note_problem(ctx, path, error.problem)
            if done and not growing:
                self._read[path] = stamp
            return growing


def _refuse_if_committed(ctx: Context, path: Path) -> None:
    """A log that came with a clone holds someone else's words, and would plant them in every project's context."""
    root = ctx.project.checkout.resolve()
    if not ((root / ".git").is_file() or (root / ".git" / "HEAD").exists()):
        return
    tracked = ctx.files.git("ls-files", "-z", "--", CHAT_HISTORY.parts[0], cwd=root).split("\0")
    if any(name and path.is_relative_to(root / name) for name in tracked):  # a folder in the list is a submodule
        fix = "if the words are yours, read it with `hookd voice FILE`"
        raise HookdError("this log is committed to the repository, so it is not read by itself", fix, str(path))


def _note_problem(ctx: Context, path: Path, problem: Problem | None) -> None:
    kept = ctx.state.get("problems", {})
    others = {name: other for name, other in kept.items() if name != str(path) and os.path.exists(name)}
    if problem:
        others[str(path)] = msgspec.to_builtins(problem) | {"warning": True}
        ctx.log.warning("a voice file was left unread", file=str(path), cause=problem.cause)
        ctx.notify(f"hookd: {problem}", key=str(problem))
    if others != kept:
        ctx.state["problems"] = others
