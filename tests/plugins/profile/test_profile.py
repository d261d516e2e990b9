import json
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from hookd_plugins.profile.detection import by_grammar
from hookd_plugins.profile.facts import Profile, new_fact


@pytest.fixture
def hookd(hookd):
    hookd.load("voice", "profile")
    return hookd


def say(hookd, *texts):
    for text in texts:
        hookd.send("voice_transcript", text=text)
    hookd.drain()


def facts(hookd, *options):
    return {fact["value"]: fact for fact in hookd.run("profile", "show", "--json", *options).json}


def everything_kept(home):
    """All bytes under the home, git's objects too. Another process reads, so that our database locks hold."""
    kept = subprocess.run(["find", home, "-type", "f", "-exec", "cat", "{}", "+"], capture_output=True).stdout
    for repository in home.glob("**/.git"):
        listing = ["git", "--git-dir", repository, "cat-file", "--batch-all-objects", "--batch"]
        kept += subprocess.run(listing, capture_output=True, check=True).stdout
    return kept.lower().replace(b"\0", b"")


def after(*texts, order=None):
    profile, start = Profile(), datetime(2025, 1, 1, tzinfo=UTC)
    for number in order or range(len(texts)):
        for found in by_grammar(texts[number], start.date()):
            fact = new_fact(found, start + timedelta(number), "voice", str(number))
            (profile.end if found.ended else profile.learn)(fact)
    return sorted(fact.value for fact in profile.facts)


@pytest.mark.parametrize(
    ("texts", "left"),
    [
        (["i live in boston", "i am from ohio", "i moved to denver"], ["denver", "ohio"]),
        (["i live in boston", "i moved to denver", "i moved back to boston"], ["boston"]),
        (["i live in portland oregon", "i don't live in portland anymore"], []),
        (["i am a nurse and a tutor"], ["nurse", "tutor"]),
        (["i am a nurse", "i work as a pilot"], ["pilot"]),
        (["i am a senior engineer", "i got promoted to staff engineer"], ["staff engineer"]),
        (["i am an engineering manager", "i work as a manager now"], ["engineering manager"]),
        (["i am an assistant manager", "i got promoted to manager"], ["manager"]),
        (["i live in new mexico", "i moved to mexico"], ["mexico"]),
        (["i am an analyst", "i work in finance"], ["analyst", "finance"]),
        (["i am a staff engineer", "i used to be an engineer"], ["staff engineer"]),
        (["my wife is here", "my wife anna is here", "ask my wife"], ["wife anna"]),
        (["my sister anna is here", "my sister maria is here"], ["sister anna", "sister maria"]),
        (["my manager tom agrees", "my new manager sara agrees"], ["manager sara"]),
        (["i love coffee", "i love tea", "i hate coffee"], ["hate coffee", "tea"]),
        (["i prefer tabs over spaces", "i prefer spaces over tabs"], ["spaces over tabs"]),
        (["my exam is may 3", "my birthday is may 3", "my exam is june 4"], ["june 4", "may 3"]),
        (["i lead the platform team", "i no longer lead the platform team"], []),
    ],
)
def test_how_a_later_statement_changes_the_profile(texts, left):
    assert after(*texts) == left
    assert after(*texts, order=[*range(len(texts))] * 2) == left


def test_the_newest_home_wins_in_any_order_of_delivery():
    for order in permutations(range(3)):
        assert after("i live in rome", "i live in oslo", "i live in lima", order=order) == ["lima"]


def test_facts_go_to_the_users_store_and_reach_every_project(hookd, tmp_path):
    say(hookd, "uh my name is priya and i live in oslo", "i love jazz", "my exam was on march 3 2020")
    assert facts(hookd)["oslo"]["source"] == "voice"
    assert not any(b"oslo" in path.read_bytes() for path in (hookd.home / "projects").rglob("*") if path.is_file())
    context = hookd.send("session_start", session_id="other", cwd=tmp_path).context
    assert "- name is priya; lives in oslo\n- likes jazz" in context and "exam" not in context
    assert not hookd.send("prompt_submit", session_id="other", cwd=tmp_path, prompt="hello").context
    hookd.configure({"profile": {"inject": False}})
    assert not hookd.send("session_start", session_id="third").context


def test_many_facts_stay_a_few_lines(hookd):
    say(hookd, ". ".join(f"i love pastime{number}" for number in range(80)))
    assert len(facts(hookd)) == 80
    assert len(hookd.send("session_start").context) < 400


def test_typed_prompts_are_read_only_by_setting(hookd):
    hookd.send("prompt_submit", prompt="I live in Oslo")
    hookd.drain()
    hookd.configure({"profile": {"typedPrompts": True}})
    hookd.send("prompt_submit", prompt="I love jazz")
    hookd.send("prompt_submit", prompt="I am a reviewer", from_user=False)
    hookd.drain()
    assert list(facts(hookd)) == ["jazz"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_forgotten_fact_leaves_no_trace_and_never_comes_back(hookd, encoding):
    srt = hookd.home / "inbox" / "talk.srt"
    cues = ["I love underwater", "basketweaving.", "I live in Oslo."]
    srt.write_text("".join(f"00:00:0{n},000 --> 00:00:0{n + 1},000\n{cue}\n\n" for n, cue in enumerate(cues)), encoding)
    say(hookd, "my name is zebulon and i am a nurse", "my name is zebulon quist", "i love underwater basketweaving")
    hookd.send("turn_end", response="Hello, Zebulon!")
    hookd.send("session_start")
    assert b"zebulon" in everything_kept(hookd.home)

    known = facts(hookd)
    done = hookd.run("profile", "forget", known["zebulon quist"]["id"], known["underwater basketweaving"]["id"])
    assert done.exit_code == 0
    kept = everything_kept(hookd.home)
    assert not [word for word in (b"zebulon", b"quist", b"underwater", b"basketweaving") if word in kept]
    assert "I live in Oslo." in srt.read_text(encoding)

    hookd.restart()
    say(hookd, "my name is Zebulon", "i love underwater basketweaving")
    assert set(facts(hookd)) == {"nurse", "Oslo"}
    hookd.run("profile", "add", "name", "Zebulon")
    assert "Zebulon" in facts(hookd)


def test_a_replaced_fact_can_be_forgotten_from_history(hookd):
    say(hookd, "i live in boston", "i moved to denver")
    hookd.run("profile", "forget", facts(hookd, "--former")["boston"]["id"])
    assert b"boston" not in everything_kept(hookd.home)
    assert list(facts(hookd)) == ["denver"]
    hookd.run("profile", "forget", "--all")
    assert b"denver" not in everything_kept(hookd.home)


def test_forgetting_spares_a_memory_that_has_the_same_word(hookd):
    memory = hookd.ctx.memory.add("Cron runs on Berlin time")
    say(hookd, "i live in berlin")
    assert "same words" in hookd.run("profile", "forget", facts(hookd)["berlin"]["id"]).stdout
    assert hookd.ctx.memory.get(memory.id).text == memory.text
    assert everything_kept(hookd.home / "user").count(b"berlin") == 0


def test_mistakes_get_a_message_and_change_nothing(hookd):
    say(hookd, "i love jazz")
    assert "no fact has the id" in hookd.run("profile", "forget", "nothing").stderr
    path = hookd.home / "user" / "profile.jsonl"
    for content, cause in ((path.read_text() + "{oops\n", "profile.jsonl:3"), ('{"format": 2}\n', "format 2")):
        path.write_text(content)
        assert cause in hookd.run("profile", "add", "name", "Ann").stderr
        assert path.read_text() == content


def test_detect_answers_each_line_and_stores_nothing(hookd):
    done = hookd.run(
        "profile", "detect", "-", input='{"text": "i am a nurse"}\n{"text": "i am in the settings file"}\n'
    )
    assert [[fact["value"] for fact in json.loads(line)] for line in done.stdout.splitlines()] == [["nurse"], []]
    assert not facts(hookd)


def test_a_model_adds_only_facts_that_are_in_the_text_and_only_by_setting(hookd):
    guesses = [{"kind": "job_title", "value": "shoeing horses"}, {"kind": "name", "value": "Invented"}]
    model = {"command": f"echo '{json.dumps({'facts': guesses})}'"}
    for use, found in ((False, []), (True, ["shoeing horses"])):
        hookd.configure({"model": model, "profile": {"useModel": use}})
        assert [fact["value"] for fact in hookd.run("profile", "detect", "shoeing horses pays my bills").json] == found
