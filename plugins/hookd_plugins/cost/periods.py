"""Days, weeks and months in a time zone. A zone of None is the system's."""

import re
from datetime import date, datetime, time, timedelta, tzinfo

from hookd import HookdError

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{8}")


def parse_day(given: str | date | None, option: str) -> date | None:
    if given is None or isinstance(given, date):
        return given
    try:
        day = date.fromisoformat(given.strip()) if _DATE.fullmatch(given.strip()) else None
    except ValueError:
        day = None
    if day is None:
        raise HookdError(f"{given[:40]!r} is not a date", "write it as YYYY-MM-DD or YYYYMMDD", option)
    return day


def parse_zone(name: str | None) -> tzinfo | None:
    if not name:
        return None
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        for known in zoneinfo.available_timezones():
            if known.lower() == name.lower():
                return zoneinfo.ZoneInfo(known)
    raise HookdError(f"{name[:40]!r} is not a time zone", "use an IANA name, such as UTC or Asia/Tokyo", "--timezone")


def midnight(day: date, zone: tzinfo | None = None, days_later: int = 0) -> datetime:
    day = min(max(day, date(1970, 1, 2)), date(3000, 1, 1)) + timedelta(days=days_later)
    return datetime.combine(day, time(), zone) if zone else datetime.combine(day, time()).astimezone()


def period_of(moment: float, group: str, zone: tzinfo | None) -> str:
    day = datetime.fromtimestamp(moment, zone).date()
    if group == "weekly":
        return (day - timedelta(days=day.weekday())).isoformat()
    return day.isoformat()[: 7 if group == "monthly" else 10]
