"""Search and show as plain data, which the command line, the chat, MCP and the dashboard all give."""

import contextlib
import datetime as dt
import os
import re
import shlex

import msgspec

from hookd import Context, HookdError, HostFacts, outcome_of
from hookd_plugins.history.excerpts import excerpt_of, one_line
from hookd_plugins.history.search import Filters, Hit, may_be_shown, search
from hookd_plugins.history.settings import settings_of
from hookd_plugins.history.store import TurnStore
from hookd_plugins.history.turns import Turn, project_path
from hookd_plugins.history.wording import Json, agent_of

_AGO = re.compile(r"(\d{1,4})([dw])")
_SHORTEST_PREFIX = 4


def searchable(ctx: Context, everywhere: bool) -> list[Context]:
    if not everywhere:
        if not settings_of(ctx).enabled:
            raise HookdError("the history is switched off here", "set history.enabled to true")
        return [ctx]
    projects = map(ctx.for_project, ctx.projects())
    return [other for other in projects if settings_of(other).enabled and not other.is_excluded(other.project.root)]


def filters_of(ctx: Context, file: str = "", host: str = "", since: str = "", until: str = "") -> Filters:
    if file:
        file = project_path(ctx, os.path.realpath(file), str(ctx.project.checkout)) if os.path.isabs(file) else file
        file = "" if (file := os.path.normpath(file)) in (".", str(ctx.project.checkout)) else file
    if host:
        host = next((facts.name for facts in HostFacts.all() if host.lower() in (facts.name, *facts.aliases)), host)
    return Filters(file, host, _moment(since, days_on=0), _moment(until, days_on=1))


def _moment(text: str, days_on: int) -> float | None:
    """The local midnight at which that day begins, or a later one."""
    if not (word := text.strip().lower()):
        return None
    ago = _AGO.fullmatch({"today": "0d", "yesterday": "1d"}.get(word, word))
    with contextlib.suppress(ValueError, OverflowError):
        back = dt.timedelta(int(ago[1]) * (7 if ago[2] == "w" else 1)) if ago else None
        day = dt.date.fromisoformat(word) if back is None else dt.date.today() - back
        return dt.datetime.combine(day + dt.timedelta(days_on), dt.time()).timestamp()
    raise HookdError(f"{text!r} is not a date", "write YYYY-MM-DD, today, yesterday, or an age such as 3d or 2w")


def find(projects: list[Context], query: str, filters: Filters, limit: int) -> list[Json]:
    hits = [(hit, ctx) for ctx in projects for hit in search(ctx, query, filters, limit)]
    if len(projects) > 1:
        hits.sort(key=lambda found: (-found[0].score, -found[0].turn.started))
    return [_found(ctx, hit) for hit, ctx in hits[:limit]]


def _found(ctx: Context, hit: Hit) -> Json:
    turn = hit.turn
    shown = {"prompt": one_line(turn.prompt, 300), "excerpt": excerpt_of(hit), "score": round(hit.score, 3)}
    shown["outcome"] = outcome_of(turn.response)
    return _place(turn) | shown | {"files": turn.changed[:20], "project": str(ctx.project.root)}


def _place(turn: Turn) -> Json:
    began = dt.datetime.fromtimestamp(turn.started, dt.UTC).isoformat(timespec="seconds")
    place = {"id": turn.id, "session_id": turn.session_id, "turn": turn.number}
    return place | {"host": turn.host, "agent": agent_of(turn), "time": began}


def named(projects: list[Context], id: str) -> tuple[Context, list[Turn], bool]:
    """The project and the turns that an id, or its start, names; and whether it is a session's."""
    id = id.strip().encode(errors="replace").decode()
    for last in (id, f"{id}\U0010ffff") if len(id) >= _SHORTEST_PREFIX else (id,):
        found = [
            (ctx, column, name)
            for ctx in projects
            if TurnStore(ctx)
            for column in ("id", "session")
            for (name,) in TurnStore(ctx).query(
                f"SELECT DISTINCT {column} FROM turns WHERE {column} BETWEEN ? AND ? AND NOT erased LIMIT 2", (id, last)
            )
        ]
        if len(found) > 1:
            raise HookdError(f"several turns or sessions begin with {id!r}", "give more of the id")
        for ctx, column, name in found:
            turns = TurnStore(ctx).select(f"{column} = ? AND NOT erased ORDER BY number", (name,))
            return ctx, list(turns.values()), column == "session"
    where = "in any project" if len(projects) != 1 else "in this project"
    raise HookdError(f"no turn or session {where} has the id {id!r}", "take one from `hookd history search`")


def show(projects: list[Context], id: str, around: int = 1) -> Json:
    """A session, or a turn with `around` others on each side."""
    ctx, turns, is_session = named(projects, id)
    if not (first := next((turn for turn in turns if may_be_shown(ctx, turn)), None)):
        raise HookdError(
            f"{id!r} is too old, or its folder is excluded", "see history.retentionDays and projects.exclude"
        )
    if not is_session:
        turns = TurnStore(ctx).session(first.session_id, first.number - around, first.number + around)
    resume = HostFacts(first.host).resume_command(first.session_id)
    return {
        "id": first.session_id if is_session else first.id,
        "session_id": first.session_id,
        "host": first.host,
        "agent": agent_of(first),
        "project": str(ctx.project.root),
        "resume": resume and f"cd {shlex.quote(_start_folder(ctx, first))} && {resume}",
        "turns": [_in_full(turn) for turn in turns if may_be_shown(ctx, turn)],
    }


def _start_folder(ctx: Context, turn: Turn) -> str:
    """Agents file a session under the folder in which it began."""
    first = TurnStore(ctx).select("session = ? ORDER BY number LIMIT 1", (turn.session_id,))
    return next((first.cwd for first in first.values() if os.path.isdir(first.cwd)), str(ctx.project.root))


def _in_full(turn: Turn) -> Json:
    commands = [msgspec.structs.asdict(command) for command in turn.commands]
    said = {"prompt": turn.prompt, "response": turn.response}
    return _place(turn) | said | {"files": turn.changed, "files_read": turn.read, "commands": commands}
