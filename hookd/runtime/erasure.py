"""Erasing texts, or a whole project, from everything under HOOKD_HOME. There is no undo."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hookd.base.disk import locked, write_atomically
from hookd.base.errors import HookdError, Problem
from hookd.base.home import prepare_home
from hookd.base.projects import Project
from hookd.base.withheld import Withheld
from hookd.forwarder.marks import WITHHELD, mark_session
from hookd.runtime.plugin_erasure import Erasure, failed_plugins, retry_plugins, tell_plugins
from hookd.text.finder import QUOTE_WORDS, TextFinder, finder_of, word_count

if TYPE_CHECKING:
    from hookd.runtime.runtime import Runtime

_TELLING_WORDS = 3  # a shorter prompt, such as "yes", is erased from its own event only
_UNFINISHED = "erasing-*.json"  # holds the texts until they are gone from all else, since nothing else then knows them
_WORKER_SECONDS = 15
_LOCK_SECONDS = 600


def erase(runtime: Runtime, asked: Erasure, spare_memories: bool, wait: bool) -> None:
    """Erase the texts, and the prompts of the events, from databases, files and git history.

    An earlier erasure that was interrupted is finished too.
    """
    from hookd.text.wording import excerpt

    events = [logged.event for id in asked.event_ids if (logged := runtime.events.get(id))]
    prompts = [getattr(event, "prompt", "") for event in events]
    quoted = [*prompts, *map(excerpt, [*asked.texts, *prompts])]
    wanted = [*filter(str.strip, asked.texts), *(text for text in quoted if word_count(text) >= _TELLING_WORDS)]
    if wanted or asked.event_ids:
        spared = list(_memories_saying_more(runtime, TextFinder(wanted))) if spare_memories else []
        erasure = msgspec.structs.replace(asked, texts=list(dict.fromkeys(wanted)), spared=spared)
        (folder := prepare_home(runtime.home) / WITHHELD).mkdir(mode=0o700, exist_ok=True)
        write_atomically(folder / _UNFINISHED.replace("*", os.urandom(6).hex()), msgspec.json.encode(erasure))
    if wait:
        _await_worker(runtime)
    _report(runtime, _finish_erasures(runtime))


def erase_project(runtime: Runtime, project: Project) -> None:
    _await_worker(runtime)
    lost = _finish_erasures(runtime)
    Withheld(runtime.home).add_project(project)
    sessions = runtime.events.session_ids(project.key)
    spooled = dict(_spooled(runtime, project, sessions))
    for session_id in {*sessions, *spooled.values()}:
        mark_session(runtime.home, session_id)
    tell_plugins(runtime, Erasure(project=project))
    for path in spooled:
        path.unlink(missing_ok=True)
    prompts = (
        getattr(logged.event, "prompt", "") for logged in runtime.events.read(None, project.key, ["prompt_submit"])
    )
    _blank_logs(runtime, TextFinder(prompt for prompt in prompts if word_count(prompt) >= _TELLING_WORDS))
    runtime.events.erase_project(project.key)
    runtime.state.erase_project(project.key)
    runtime.settings.forget(project.root)
    runtime.store(project).delete()
    runtime.release_store(project.key)
    _report(runtime, lost)


def unfinished_erasures(home: Path) -> list[Problem]:
    cause, fix = "an erasure was interrupted, and some of its text is still stored", "run that command again"
    return [Problem(cause, fix, str(path)) for path in (home / WITHHELD).glob(_UNFINISHED)] + failed_plugins(home)


def _report(runtime: Runtime, lost: list[Problem]) -> None:
    """This comes last, since an erasure clears the notices that are waiting."""
    for problem in (*lost, *failed_plugins(runtime.home)):
        runtime.report(problem)


def _finish_erasures(runtime: Runtime) -> list[Problem]:
    """Returns a problem for each that cannot be finished, because a power cut damaged its plan."""
    lost = []
    with locked(prepare_home(runtime.home) / "run" / "erase.lock", _LOCK_SECONDS):
        retry_plugins(runtime)
        for plan in (runtime.home / WITHHELD).glob(_UNFINISHED):
            try:
                erasure = msgspec.json.decode(plan.read_bytes(), type=Erasure)
            except ValueError:
                lost.append(Problem("an earlier erasure was interrupted, and its plan is lost", "ask for it again"))
                plan.unlink()
                continue
            for logged in runtime.events.read(names=["session_start"]):
                if getattr(logged.event, "source", "") == "fork":  # its own events do not show what it inherited
                    mark_session(runtime.home, logged.event.session_id)
            (_erase_in_session if erasure.session_id else _erase_everywhere)(runtime, erasure)
            plan.unlink()
    return lost


def _erase_everywhere(runtime: Runtime, erasure: Erasure) -> None:
    from hookd.runtime.blanking import blank, loose_files

    Withheld(runtime.home).add_texts(erasure.texts)
    tell_plugins(runtime, erasure)
    for path in loose_files(runtime.home):
        blank(path, finder_of(*erasure.texts, spared=tuple(erasure.spared)))
    runtime.events.erase(erasure.scrub, erasure.event_ids, partial(mark_session, runtime.home))
    runtime.state.erase(erasure.scrub)
    for project in (runtime.projects.user, *runtime.projects.all()):
        runtime.store(project).erase(erasure.texts, erasure.spared)


def _erase_in_session(runtime: Runtime, erasure: Erasure) -> None:
    """Other sessions may have said the same words, and keep them in the log. So do memories, and other projects."""
    from hookd.runtime.blanking import blank

    mark_session(runtime.home, erasure.session_id)
    Withheld(runtime.home).add_texts(text for text in erasure.texts if word_count(text) >= QUOTE_WORDS)  # for forks
    # The log goes first, since plugins may fill the gap from it.
    runtime.events.erase(erasure.scrub, erasure.event_ids, lambda _: None, erasure.session_id)
    tell_plugins(runtime, erasure)
    _blank_logs(runtime, TextFinder(erasure.texts))
    if project := runtime.projects.get(erasure.session_project):
        for archive in project.store.glob("transcripts/*.gz"):  # a fork or a hand-off may have copied the turn
            blank(archive, finder_of(*erasure.texts))
        runtime.state.erase(erasure.scrub, project.key)
        runtime.store(project).erase(erasure.texts, keep_memories=True)


def _blank_logs(runtime: Runtime, finder: TextFinder) -> None:
    """A plugin's error may quote what it was given."""
    from hookd.runtime.blanking import blank

    for path in runtime.home.glob("logs/*.log*"):
        blank(path, finder)


def _await_worker(runtime: Runtime) -> None:
    """A plugin that has an event in hand would store its text after the erasure."""
    from hookd.protocol import control

    give_up = time.monotonic() + _WORKER_SECONDS
    with contextlib.suppress(OSError):  # there is no daemon
        while control.command(runtime.home, "unfinished") and time.monotonic() < give_up:
            time.sleep(0.05)


def _memories_saying_more(runtime: Runtime, finder: TextFinder) -> Iterator[str]:
    """The text, title and file name of each memory that holds an erased text among other words."""
    for project in (runtime.projects.user, *runtime.projects.all()):
        for memory in runtime.store(project).memory.list(include_global=False, archive=True):
            if finder.scrub(memory.text, quotes=False) != memory.text and not finder.is_all_of(memory.text):
                names = (memory.text, memory.title, os.path.basename(memory.path))
                yield from (name for name in names if not finder.is_all_of(name))


def _spooled(runtime: Runtime, project: Project, sessions: set[str]) -> Iterator[tuple[Path, str]]:
    """The project's events that no daemon has taken yet, each with its session."""
    from hookd.protocol.requests import Request, parse_object, spooled_names

    for path in (runtime.home / "spool" / name for name in spooled_names(runtime.home)):
        try:
            sizes, _, frame = path.read_bytes().partition(b"\n")
            head_size, _ = map(int, sizes.split())
            request = Request.decode(frame[:head_size], frame[head_size:])
            payload = parse_object(request.payload)
        except (OSError, ValueError, HookdError):
            continue  # the daemon has taken it, or will drop it
        folder, session_id = (str(payload.get(key) or "") for key in ("cwd", "session_id"))
        if runtime.projects.find(os.path.join(request.folder, folder)).key == project.key:
            sessions = sessions | {session_id}
            yield path, session_id
        elif session_id and session_id in sessions:  # its shell had moved
            yield path, session_id
