import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookd_plugins.mood.classifier import shipped_classifier
from hookd_plugins.mood.log import MOODS, prevailing

ANGRY = ["ugh, the export is broken again", "this is so annoying, it never works", "damn it, you ruined the page"]
PLAIN = ["rename the module", "add an index to the table", "now update the readme", "push it to the branch"]


@pytest.fixture
def hookd(hookd):
    hookd.load("voice", "mood")
    return hookd


def prompt(hookd, texts, **fields):
    for text in texts:
        hookd.send("prompt_submit", prompt=text, **fields)
    hookd.drain()


def lines(hookd):
    return [line for line in (hookd.ctx.files.read("memory/mood.md") or "").splitlines() if line.startswith("- ")]


@pytest.mark.parametrize(
    ("text", "mood"),
    [
        ("The test fails with an error", "calm"),
        ("the job crashed with a timeout, look at the log", "calm"),
        ("the sidebar is broken, please fix it", "calm"),
        ("can you add an index on that column?", "calm"),
        ("fix bug 3", "calm"),
        ("why is the export STILL broken??", "frustrated"),
        ("> this is stupid garbage, I hate it\nanswer this review", "calm"),
        ("> all done. thanks, I love it", "happy"),
        ("", "calm"),
        ("部署之前先备份", "calm"),
        ("summarise this review\n```\nWHAT THE HELL!!! stupid garbage\n```", "calm"),
        ("thanks, the chart looks great", "happy"),
        ("I am so sick of this stupid linter", "frustrated"),
        ("how does the router pick a handler", "curious"),
        ("wow, I can't wait to launch this!", "excited"),
    ],
)
def test_detect(hookd, text, mood):
    assert hookd.run("mood", "detect", "-", input=json.dumps({"text": text})).json == {"mood": mood}


@given(st.text())
def test_any_text_has_a_mood(text):
    assert shipped_classifier().detect(text) in MOODS


def test_in_a_tie_a_feeling_outranks_calm_and_the_later_the_earlier():
    assert prevailing(["frustrated", "happy", "calm"]) == "happy"
    assert prevailing(["calm", "calm", "happy"]) == "calm"


def test_a_session_has_one_line_however_it_ends_or_resumes(hookd):
    prompt(hookd, ANGRY)
    assert re.match(r"- \d{4}-\d\d-\d\d \d\d:\d\d frustrated \(3 messages: frustrated 3\)", *lines(hookd))
    prompt(hookd, PLAIN[:1])
    hookd.send("session_end")
    hookd.drain()
    assert "(4 messages: frustrated 3, calm 1)" in lines(hookd)[0]
    hookd.restart()
    prompt(hookd, [*PLAIN[1:], "commit the change"])
    hookd.tick()
    assert ["calm (8 messages" in line for line in lines(hookd)] == [True]
    assert not hookd.ctx.files.git("status", "--porcelain")


def test_an_event_that_comes_twice_counts_once(hookd):
    from hookd_plugins.mood import on_prompt_submit, on_tick

    prompt(hookd, ANGRY)
    head = hookd.ctx.files.git("rev-parse", "HEAD")
    for logged in hookd.ctx.events.read(names=["prompt_submit"]):
        on_prompt_submit(logged.event, hookd.ctx)
    on_tick(hookd.ctx)
    assert hookd.ctx.files.git("rev-parse", "HEAD") == head


def test_only_the_users_messages_count_and_two_are_too_few(hookd):
    prompt(hookd, [*ANGRY[:2], "/compact", " "])
    prompt(hookd, ANGRY, from_user=False)
    hookd.send("voice_transcript", text=ANGRY[2], role="assistant")
    hookd.send("turn_end", response=ANGRY[2])
    hookd.send("session_end")
    hookd.tick()
    assert not lines(hookd) and hookd.ctx.ask("mood.session", session_id="test-session") is None
    hookd.send("voice_transcript", text=ANGRY[2])
    hookd.drain()
    assert "frustrated 3" in lines(hookd)[0]


def test_the_query_does_not_wait_for_the_plugins_turn(hookd):
    for text in ANGRY:
        hookd.send("prompt_submit", prompt=text)
    assert hookd.ctx.ask("mood.session", session_id="test-session") == "frustrated"


def test_a_transcript_is_one_session_and_hand_written_lines_stay(hookd):
    with hookd.ctx.files.change("By hand") as change:
        change.write("memory/mood.md", "My notes\r\n* 2020-01-02 10:00 Happy\r\n".encode("utf-8-sig"))
    (hookd.project / "talk.txt").write_text("\n".join([*ANGRY, PLAIN[0]]))
    hookd.run("voice", "talk.txt")
    hookd.drain()
    assert hookd.ctx.files.read("memory/mood.md").startswith("My notes\n")
    log = hookd.run("mood", "--json").json
    assert [(entry["mood"], entry["messages"]) for entry in log] == [("happy", 0), ("frustrated", 4)]
    assert re.search(r" x .* 1 frustrated\n", hookd.run("mood").stdout)


def test_a_model_is_used_only_by_setting(hookd):
    model = {"command": """echo '{"mood": "excited"}'"""}
    for use, mood in ((False, "calm"), (True, "excited")):
        hookd.configure({"model": model, "mood": {"useModel": use}})
        assert hookd.run("mood", "detect", PLAIN[0]).json == {"mood": mood}
