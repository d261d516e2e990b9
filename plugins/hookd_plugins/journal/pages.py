"""A day's page: entries between marks, and whatever the user wrote around them."""

import contextlib
import datetime as dt
import re

from hookd import Context, HookdError

FOLDER = "memory/journal"
_VERSION = 1
_CLOSE = "<!-- end of entry -->"
_MARK = re.compile(r"^<!-- (?:entry v(\d{1,6}) (\w+) (\w+)|end of entry) -->[ \t]*$\n?", re.MULTILINE)
_BEGAN = re.compile(r"## \d\d:\d\d")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def page_path(day: dt.date) -> str:
    return f"{FOLDER}/{day.isoformat()}.md"


def find_entry(page: str, key: str) -> tuple[int, int, str] | None:
    """Where a session's entry starts and ends, and the fingerprint of what it tells."""
    marks = list(_MARK.finditer(page))
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if mark[2] == key:
            if int(mark[1]) > _VERSION:
                raise HookdError("a newer hookd wrote this journal entry", "upgrade hookd", FOLDER)
            # Without its closing mark, nothing tells the entry from the user's own text, so the text stays.
            return mark.start(), following.end() if following and not following[1] else mark.end(), mark[3]
    return None


def put_entry(page: str, day: dt.date, key: str, fingerprint: str, lines: list[str]) -> str:
    entry = "\n".join([f"<!-- entry v{_VERSION} {key} {fingerprint} -->", *lines, _CLOSE, ""])
    if found := find_entry(page, key):
        return page[: found[0]] + entry + page[found[1] :]
    # Sessions are written up as they end, and read in the order in which they began.
    for mark in _MARK.finditer(page):
        if mark[1] and (began := _BEGAN.match(page, mark.end())) and began[0] > lines[0][: len(began[0])]:
            return f"{page[: mark.start()]}{entry}\n{page[mark.start() :]}"
    return f"{page.rstrip() or f'# {_title(day)}'}\n\n{entry}"


def list_dates(ctx: Context) -> list[str]:
    """The days that have a page in this project, newest first."""
    pages = (ctx.files.root / FOLDER).glob("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].md")
    return sorted((page.stem for page in pages), reverse=True)


def read_journal(ctx: Context, date: str | None = None, week: bool = False) -> str:
    """One day of this project, or the seven days up to it in every project. Empty if nothing was written."""
    last = parse_day(date or "today")
    if not week:
        return _MARK.sub("", ctx.files.read(page_path(last)) or "")
    projects = [ctx.for_project(project) for project in sorted(ctx.projects(), key=lambda project: project.name)]
    names = [other.project.name for other in projects]
    parts = []
    for day in (last - dt.timedelta(days=back) for back in range(6, -1, -1)):
        pages = [(other.project, page) for other in projects if (page := other.files.read(page_path(day)))]
        parts += [f"# {_title(day)}"] if pages else []
        for project, page in pages:
            body = _MARK.sub("", page).removeprefix(f"# {_title(day)}").strip()
            parts.append(f"## {project.name if names.count(project.name) == 1 else project.root}")
            parts.append(re.sub(r"(?m)^(?=#{2,5} )", "#", body))
    return "\n\n".join(parts) + "\n" if parts else ""


def parse_day(text: str) -> dt.date:
    today, word = dt.date.today(), text.strip().lower()
    days_ago = {"today": 0, "yesterday": 1}
    for number, name in enumerate(_WEEKDAYS):
        days_ago[name] = days_ago[name[:3]] = (today.weekday() - number) % 7
    if word in days_ago:
        return today - dt.timedelta(days=days_ago[word])
    with contextlib.suppress(ValueError):
        if (day := dt.date.fromisoformat(word)).year > 1:
            return day
    raise HookdError(f"{text!r} is not a date", "write YYYY-MM-DD, today, yesterday or a weekday")


def _title(day: dt.date) -> str:
    return f"{day.isoformat()}, {_WEEKDAYS[day.weekday()].title()}"
