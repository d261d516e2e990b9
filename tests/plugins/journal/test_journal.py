import datetime as dt
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from hookd import Draft, HookdError, Model, ModelError
from hookd_plugins.journal.pages import find_entry, put_entry
from tests.support.sessions import Session, commits

NOON = dt.datetime.now().astimezone().replace(hour=12, minute=0) - dt.timedelta(days=2)
PAGE = (Path(__file__).parents[3] / "docs/journal.md").read_text()
ENTRY = PAGE.split("```markdown\n")[1].split("```")[0]


def pages(hookd):
    return {page.stem: page.read_text() for page in sorted(hookd.ctx.project.store.glob("memory/journal/*.md"))}


@pytest.fixture
def session(hookd):
    hookd.load("journal")
    session = Session(hookd, host="claude-code", time=NOON)
    session.ask("Fix the cart total.")
    session.edits("src/cart.py")
    session.fails("pytest", "Exit code 2\nModuleNotFoundError: No module named 'cart'")
    session.passes("PYTHONPATH=src pytest")
    session.fails("ruff check .", "Exit code 1\nE501 Line too long")
    session.answers("The total was off by one.")
    session.ask("thanks")
    session.answers("You're welcome.")
    return session


def test_an_entry_tells_what_happened(hookd, session):
    hookd.ctx.memory.add_many([Draft(text="Prices are in cents.", session_id="one"), Draft(text="From elsewhere.")])
    session.ends()
    assert hookd.run("journal").stdout == f"# {NOON:%Y-%m-%d, %A}\n\n{ENTRY}"
    assert commits(hookd)[0].startswith("Journal")


def test_the_same_end_twice_writes_once(hookd, session):
    session.ends()
    written = pages(hookd), commits(hookd)
    session.ends()
    hookd.restart()
    hookd.tick()
    assert (pages(hookd), commits(hookd)) == written


def test_a_resumed_session_updates_its_entry_and_the_users_notes_stay(hookd, session):
    session.ends()
    [page] = hookd.ctx.project.store.glob("memory/journal/*.md")
    page.write_text(f"{page.read_text()}\nAsk about VAT.\n", encoding="utf-8-sig", newline="\r\n")
    session.ask("Add coupons.")
    session.ends()

    [text] = pages(hookd).values()
    assert (text.count("## "), text.count("Fix the cart"), text.count("Add coupons")) == (1, 1, 1)
    assert text.endswith("\nAsk about VAT.\n")


def test_work_on_a_later_day_goes_on_that_days_page(hookd, session):
    session.ends()
    session.fields["time"] += dt.timedelta(days=1)
    session.ask("Add coupons.")
    session.ends()
    assert [("cart total" in text, "coupons" in text) for text in pages(hookd).values()] == [
        (True, False),
        (False, True),
    ]


def test_a_session_with_no_end_is_closed_once_it_is_quiet(hookd, session):
    Session(hookd, "active").ask("Add coupons.")
    hookd.tick()
    [text] = pages(hookd).values()
    assert "cart total" in text
    assert "Add coupons." in hookd.run("journal", "today").stdout


def test_a_memory_that_lands_after_the_end_is_added(hookd, session):
    session.ends()
    hookd.ctx.memory.add(Draft(text="Prices are in cents.", session_id="one"))
    hookd.tick()
    assert ENTRY in pages(hookd)[f"{NOON:%Y-%m-%d}"]


def test_an_empty_session_writes_nothing(hookd):
    hookd.load("journal")
    session = Session(hookd)
    session.send("session_start")
    session.ask("hello")
    session.ask("/mem list")
    session.send("prompt_submit", prompt="Task finished: build", from_user=False)
    session.ends()
    assert commits(hookd) == []
    assert "No journal entry" in hookd.run("journal").stdout


def test_mood_and_cost_come_from_their_plugins(hookd):
    hookd.load("journal", "mood", "cost")
    session = Session(hookd)
    for name in ("cart", "total", "coupon"):
        session.ask(f"Rename the {name} module.")
        usage = {"model": "claude-sonnet-4-6", "input_tokens": 100_000, "output_tokens": 0}
        session.send("turn_end", response="Renamed.", usage=usage)
    hookd.drain()
    session.ends()
    assert "- **Mood:** calm\n- **Cost:** $0.90 (300,000 tokens)" in hookd.run("journal").stdout


def test_the_week_joins_projects(hookd, session, tmp_path_factory):
    blog = tmp_path_factory.mktemp("blog")
    Session(hookd, "old", cwd=str(blog), time=NOON - dt.timedelta(days=5)).ask("Write about coffee.")
    Session(hookd, "new", cwd=str(blog)).ask("Write about \x1b[31mtea.")
    week = hookd.run("journal", "--week").stdout
    assert week.index(f"## {hookd.project.name}") < week.index("cart total") < week.index(f"## {blog.name}")
    assert "tea." in week and "\x1b" not in week and "coffee" not in week


def test_a_wrong_date_is_explained(hookd, session):
    result = hookd.run("journal", "01/02/2026")
    assert result.exit_code != 0 and "YYYY-MM-DD" in result.stderr


def test_a_purge_takes_the_quoted_start_of_a_long_prompt(hookd):
    hookd.load("journal")
    prompt = "The vault is in Zanzibar,\n" + "and it is a very long way to there " * 20
    session = Session(hookd)
    session.ask(prompt)
    session.ends()
    hookd.ctx.erase([prompt])
    assert "Zanzibar" not in hookd.run("journal").stdout + hookd.ctx.files.git("log", "-p")


def test_the_entry_comes_before_the_model_which_is_retried_and_then_left_alone(hookd, session, monkeypatch):
    answers = [ModelError("429"), '{"summary": "Fixed the total."}']

    def complete_json(self, prompt, kind, system=""):
        assert "Fix the cart total." in prompt and pages(hookd)
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return msgspec.json.decode(answer, type=kind)

    monkeypatch.setattr(Model, "complete_json", complete_json)
    hookd.configure({"model": {"url": "http://127.0.0.1:9/v1", "name": "m"}, "journal": {"useModel": True}})
    session.ends()
    session.ends()
    assert "*Model-written summary:* Fixed the total." in hookd.run("journal").stdout


def test_a_newer_entry_is_refused():
    with pytest.raises(HookdError, match="newer"):
        find_entry("<!-- entry v2 key f -->\n", "key")


@seed(1)
@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(["note", "", "## mine", "<!-- end of entry -->", "<!-- entry v1 other f -->"])))
def test_putting_an_entry_keeps_every_other_line(lines):
    once = put_entry("\n".join(lines), NOON.date(), "key", "a", ["old"])
    twice = put_entry(once, NOON.date(), "key", "b", ["new"])
    assert twice == once.replace("key a -->\nold", "key b -->\nnew")
    assert twice.startswith("\n".join(lines).rstrip())


def test_a_page_that_cannot_be_read_holds_up_no_other(hookd, session):
    page = hookd.ctx.project.store / f"memory/journal/{NOON:%Y-%m-%d}.md"
    page.parent.mkdir(parents=True)
    page.write_bytes(b"caf\xe9 notes")
    Session(hookd, "today").ask("Add coupons.")
    result = hookd.run("journal")
    assert "Add coupons." in result.stdout and page.name in result.stderr
    assert page.read_bytes() == b"caf\xe9 notes"


def test_entries_stand_in_the_order_in_which_their_sessions_began(hookd):
    hookd.load("journal")
    for hour in (14, 9, 16, 11):
        session = Session(hookd, f"s{hour}", time=NOON.replace(hour=hour))
        session.ask(f"Mend bug {hour}.")
        session.ends()
    headings = [line for line in hookd.run("journal").stdout.split("\n\n") if line.startswith("## ")]
    assert [heading[3:8] for heading in headings] == ["09:00", "11:00", "14:00", "16:00"]


def test_the_journal_is_kept_with_memory_off(hookd, session):
    hookd.configure({"memory": {"enabled": False}})
    session.ends()
    assert "Fix the cart total." in "".join(pages(hookd).values())


def test_failures_that_are_left_out_are_counted(hookd, session):
    for number in range(9):
        session.fails(f"./step{number}.sh")
    session.ends()
    assert "(3 more failed before these)" in hookd.run("journal").stdout


def test_a_summary_outlives_a_change_of_cost(hookd, session, monkeypatch):
    answers = ["Fixed the total."]
    monkeypatch.setattr(Model, "__bool__", lambda _: True)
    monkeypatch.setattr(Model, "complete_json", lambda _, prompt, kind, system: kind(answers.pop()))
    hookd.load("cost")
    hookd.configure({"journal": {"useModel": True}})
    session.ends()
    hookd.ctx.emit("model_call", session_id="one", usage={"model": "claude-haiku-4-5", "input_tokens": 10**6})
    hookd.drain()
    hookd.tick()
    assert "Fixed the total." in (text := hookd.run("journal").stdout) and "$1.00" in text
