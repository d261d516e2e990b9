"""Reads a spoken date, and works out which day it is from the day on which it was said."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from hookd_plugins.profile.grammar.speech import Sentence, cue

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
CALENDAR_WORDS = frozenset(_MONTHS + _WEEKDAYS)
_COUNTS = (  # noqa: SIM905
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
_ORDINALS = (  # noqa: SIM905
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_NUMBERS = {
    **{word: n for words in (_COUNTS, _ORDINALS) for n, word in enumerate(words, start=1)},
    **{word: 10 * n for n, word in enumerate(_TENS, start=2)},
    "twentieth": 20,
    "thirtieth": 30,
    "a": 1,
}
_MONTH = f"(?:{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_NTH = rf"(?:\d\d?(?:st|nd|rd|th)|(?:twenty[ -]|thirty[ -])?(?:{'|'.join(_ORDINALS)})|twentieth|thirtieth)"
COUNT = rf"(?:\d\d?|(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_COUNTS[:9])}))?|{'|'.join(_COUNTS)})"
_YEAR = rf"(?: ,)? (?P<year>(?:19|20)\d\d|(?:nineteen|twenty) (?:oh )?{COUNT}|two thousand(?: and)?(?: {COUNT})?)"
_WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
_DATE = cue(
    rf"(?:(?:{_WEEKDAY} (?:, )?(?:the )?)?(?:(?P<month>{_MONTH}) (?:the )?(?P<day>{_NTH}|{COUNT})"
    rf"|(?P<day_first>{_NTH}|{COUNT}) (?:of )?(?P<month_last>{_MONTH}))"
    rf"|(?:(?<=in )|(?<=next )|(?<=this )|(?<=of )|(?<=until )|(?<=mid ))(?P<month_only>{_MONTH}))(?:{_YEAR})?"
    r"|(?P<iso>\d{4}-\d\d-\d\d)|(?P<figures>\d\d?[/.]\d\d?[/.]\d{4}|\d\d?/\d\d?(?:/\d\d)?)"
    rf"|(?:(?:next|this|last|this coming) )?(?P<weekday>{_WEEKDAY})(?: next week)?"
    r"|(?P<near>(?:the )?day after tomorrow|tomorrow|today|tonight|yesterday|next week|next month)"
    rf"|in (?P<count>{COUNT}|a) (?P<unit>day|week|month)s?"
    rf"|(?:(?<=on )|(?<=is )|(?<=by ))the (?P<day_only>{_NTH})(?= (?:$|[,;]|and |so |but |i |at |of (?:this|next) ))"
    r"|(?P<feast>christmas(?: eve| day)?|halloween|new year 's (?:eve|day)|valentine 's day)"
)
_NEAR = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1, "next week": 7}
_FEASTS = {
    "christmas eve": (12, 24),
    "christmas": (12, 25),
    "halloween": (10, 31),
    "new year 's eve": (12, 31),
    "new": (1, 1),
    "valentine": (2, 14),
}


class SpokenDate(NamedTuple):
    start: int
    end: int
    match: re.Match[str]

    @property
    def is_relative(self) -> bool:
        return any(self.match[name] for name in ("weekday", "near", "unit", "day_only"))

    def resolve(self, today: date, past: bool, yearly: bool) -> str:
        """ISO 8601: a day, a month, or `--MM-DD` for what comes each year. ValueError if there is no such day."""
        match = self.match
        if match["figures"]:
            return ""  # 3/4 is March or April, by country: it is kept as it was said
        if match["iso"]:
            return date.fromisoformat(match["iso"]).isoformat()
        if match["near"] == "next month" or match["unit"] == "month":
            return _months_on(today, _number(match["count"] or "one")).isoformat()[:7]
        if self.is_relative:
            return self._from_today(today, past).isoformat()
        if match["feast"]:
            month, day = next(when for name, when in _FEASTS.items() if match["feast"].startswith(name))
        else:
            name = match["month"] or match["month_last"] or match["month_only"]
            month = next(n for n, full in enumerate(_MONTHS, start=1) if full.startswith(name))
            day = 1 if match["month_only"] else _number(match["day"] or match["day_first"])
        if match["year"]:
            year = str(_year(match["year"]))
        elif yearly:
            year = "-"
        else:
            now, then = (today.month, 1 if match["month_only"] else today.day), (month, day)
            year = str(today.year + (-(then > now) if past else then < now))
        date(2000 if year == "-" else int(year), month, day)  # raises if there is no such day; 2000 was a leap year
        return f"{year}-{month:02}" if match["month_only"] else f"{year}-{month:02}-{day:02}"

    def _from_today(self, today: date, past: bool) -> date:
        match = self.match
        if match["near"]:
            return today + timedelta(_NEAR.get(match["near"], 2))
        if match["unit"]:
            return today + timedelta(_number(match["count"]) * (7 if match["unit"] == "week" else 1))
        if match["day_only"]:
            day = _number(match["day_only"])
            next_month = match.string.startswith("of next", match.end())
            return _months_on(today, -(day > today.day) if past else next_month or day < today.day).replace(day=day)
        ahead = _WEEKDAYS.index(match["weekday"]) - today.weekday()
        if match[0].endswith("next week "):
            return today + timedelta(ahead + 7)
        if past or match[0].startswith("last"):
            return today - timedelta(-ahead % 7 or 7)
        return today + timedelta(ahead % 7 or (0 if match[0].startswith("this") else 7))


def spoken_dates(sentence: Sentence) -> Iterator[SpokenDate]:
    return (SpokenDate(*found) for found in sentence.find(_DATE))


def _months_on(today: date, months: int) -> date:
    year, month = divmod(today.year * 12 + today.month - 1 + months, 12)
    return date(year, month + 1, 1)


def _number(words: str) -> int:
    digits = re.match(r"\d+", words)
    return int(digits[0]) if digits else sum(_NUMBERS.get(word, 0) for word in re.split("[ -]", words))


def _year(words: str) -> int:
    if words.startswith("two thousand"):
        return 2000 + _number(words.removeprefix("two thousand"))
    century, _, rest = words.partition(" ")
    return _number(century) * 100 + _number(rest) if rest else int(words)
