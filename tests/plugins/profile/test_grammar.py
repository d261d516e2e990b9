from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookd_plugins.profile.detection import by_grammar
from hookd_plugins.profile.facts import KINDS, words_of
from training.profile.examples import examples

WEDNESDAY = date(2025, 12, 17)


@pytest.mark.parametrize(("text", "facts"), examples(), ids=lambda value: value if isinstance(value, str) else "")
def test_examples(text, facts):
    found = sorted((one.kind, one.value.partition(" (")[0]) for one in by_grammar(text, WEDNESDAY) if not one.ended)
    assert found == sorted(facts)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("my exam is tomorrow", "2025-12-18"),
        ("my exam is the day after tomorrow", "2025-12-19"),
        ("my exam is on monday", "2025-12-22"),
        ("my exam is next wednesday", "2025-12-24"),
        ("my exam is friday next week", "2025-12-26"),
        ("my exam is in three weeks", "2026-01-07"),
        ("my exam is next month", "2026-01"),
        ("my exam is on the fifth", "2026-01-05"),
        ("my exam is march twenty-first", "2026-03-21"),
        ("my exam was on march 21", "2025-03-21"),
        ("my birthday is the twenty ninth of february", "--02-29"),
        ("my birthday is tomorrow", "--12-18"),
        ("i was born on june fourth nineteen eighty five", "1985-06-04"),
        ("our launch moved from may 3 to may 10", "2026-05-10"),
        ("my exam is on 3/4", ""),
    ],
)
def test_a_date_is_worked_out_from_the_day_it_was_said(text, day):
    assert [found.date for found in by_grammar(text, WEDNESDAY)] == [day]


@pytest.mark.parametrize(
    "text",
    [
        "my exam is on february thirtieth",
        "my exam is on february 29",
        'the fixture has "hello my name is alice" in it',
        "```\n# my name is alice\n```",
        "[hookd context] i live in oslo [end of hookd context]",
        "i live in oslo just kidding",
    ],
)
def test_what_is_impossible_or_not_the_speakers_own_gives_nothing(text):
    assert by_grammar(text, WEDNESDAY) == []


VOCABULARY = sorted({word for text, _ in examples() for word in text.split()})
PHRASES = [" ".join(text.split()[:length]) for text, _ in examples() for length in (2, 3, 4)]


@given(st.lists(st.sampled_from(PHRASES) | st.sampled_from(VOCABULARY) | st.text(max_size=4), max_size=12))
def test_any_words_give_well_formed_facts(words):
    for found in by_grammar(" ".join(words), WEDNESDAY):
        assert found.kind in KINDS and words_of(found.value) and "\n" not in found.value
