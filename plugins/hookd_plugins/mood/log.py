"""`memory/mood.md`: one line for each session."""

import hashlib
import re
from collections import Counter
from datetime import datetime
from typing import Any

from hookd import Context

FILE = "memory/mood.md"
MOODS = ("happy", "frustrated", "curious", "excited", "calm")
_TITLE = "# Mood\n"
_LINE = re.compile(
    rf"[-*] +(?P<date>\d{{4}}-\d\d-\d\d) +(?P<time>\d\d:\d\d) +(?P<mood>{'|'.join(MOODS)})\b(?P<rest>.*)", re.IGNORECASE
)
_COUNT = re.compile(rf"({'|'.join(MOODS)}) (\d{{1,9}})", re.IGNORECASE)
_SESSION = re.compile(r"<!-- session (\S{1,80}) -->")


def prevailing(moods: list[str]) -> str:
    """The most frequent mood. In a tie any feeling outranks calm, and the later outranks the earlier."""
    counts, last_at = Counter(moods), {mood: number for number, mood in enumerate(moods)}
    return max(counts, key=lambda mood: (counts[mood], mood != "calm", last_at[mood]))


def session_mark(session_id: str) -> str:
    plain = re.fullmatch(r"[\w.:-]{1,80}", session_id, re.ASCII) and "--" not in session_id
    return session_id if plain else hashlib.sha256(session_id.encode(errors="replace")).hexdigest()[:16]


def write_entry(ctx: Context, session_id: str, began: datetime, moods: list[str]) -> None:
    """Add the session's line, or bring it up to date. All other lines stay as they are."""
    counts = ", ".join(f"{mood} {count}" for mood in MOODS if (count := moods.count(mood)))
    mark = f"<!-- session {session_mark(session_id)} -->"
    entry = f"- {began.astimezone():%Y-%m-%d %H:%M} {prevailing(moods)} ({len(moods)} messages: {counts}) {mark}"
    with ctx.files.change("Record a session's mood") as change:
        lines = (change.read(FILE) or _TITLE + "\n").splitlines()
        at = next((number for number, line in enumerate(lines) if mark in line), len(lines))
        lines[at : at + 1] = [entry]
        change.write(FILE, "\n".join([*lines, ""]))


def read_entries(ctx: Context) -> list[dict[str, Any]]:
    entries = []
    for line in (ctx.files.read(FILE) or "").splitlines():
        if found := _LINE.match(line.strip()):
            counts = {mood.lower(): int(count) for mood, count in _COUNT.findall(found["rest"])}
            session = _SESSION.search(found["rest"])
            entries.append(
                {
                    "date": found["date"],
                    "time": found["time"],
                    "mood": found["mood"].lower(),
                    "messages": sum(counts.values()),
                    "counts": {mood: counts.get(mood, 0) for mood in MOODS},
                    "session_id": session[1] if session else "",
                    "project": "" if ctx.project.is_user else ctx.project.name,
                }
            )
    return entries


def read_log(ctx: Context, all_projects: bool = False) -> list[dict[str, Any]]:
    """Oldest first. The user's own store has the sessions that belong to no project, such as the inbox's."""
    projects = {
        project.key: project for project in [ctx.user.project, *(ctx.projects() if all_projects else [ctx.project])]
    }
    entries = [entry for project in projects.values() for entry in read_entries(ctx.for_project(project))]
    return sorted(entries, key=lambda entry: (entry["date"], entry["time"]))
