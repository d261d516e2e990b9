import json
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.live import until

MEETING = "Anna Okafor: I live in Lisbon.\nBen: I live in Leeds.\nI am a nurse.\nAssistant: My name is Robo.\n"


@pytest.fixture
def hookd(hookd):
    hookd.load("profile", "voice")
    return hookd


def values(hookd):
    return {fact["value"] for fact in hookd.run("profile", "show", "--json").json}


def heard(hookd):
    return [logged.event.text for logged in hookd.ctx.events.read(names=["voice_transcript"])]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)
    return path


def log_line(text, role="user", ts=None, **more):
    message = {"type": "transcript", "role": role, "text": text, **more}
    return json.dumps({"ts": ts or time.time() * 1000, "msg": message}) + "\n"


def test_facts_are_saved_when_the_command_returns_and_nothing_is_written_twice(hookd):
    path = write(hookd.project / "a.txt", "um i live in boston\nmy name is priya\ni moved to denver\n")
    assert "2 new facts" in hookd.run("voice", path).stdout
    assert values(hookd) == {"priya", "denver"}
    hookd.drain()
    path.touch()
    assert "0 new facts" in hookd.run("voice", path).stdout
    hookd.drain()
    assert len(heard(hookd)) == 3
    assert hookd.ctx.user.files.git("rev-list", "--count", "HEAD").strip() == "1"


def test_touching_an_old_file_brings_no_old_home_back(hookd):
    old = write(hookd.project / "old.txt", "i live in boston\nas i say i live in boston\n")
    hookd.run("voice", old)
    hookd.run("voice", write(hookd.project / "new.txt", "i moved to denver\n"))
    old.touch()
    hookd.run("voice", old)
    assert values(hookd) == {"denver"}


def test_several_speakers_need_the_setting(hookd):
    path = write(hookd.project / "meeting.txt", MEETING)
    refused = hookd.run("voice", path)
    assert refused.exit_code == 1
    assert "Anna Okafor, Ben" in refused.stderr and "profile.speaker is not set" in refused.stderr
    hookd.configure({"profile": {"speaker": "Carl"}})
    assert '"Carl"' in hookd.run("voice", path).stderr
    assert not heard(hookd)
    hookd.configure({"profile": {"speaker": "anna"}})
    hookd.run("voice", path)
    assert heard(hookd) == ["I live in Lisbon."]


def test_emitted_events_count_only_if_final_and_the_users(hookd):
    hookd.configure({"profile": {"speaker": "Anna"}})
    hookd.send("voice_transcript", text="i live in oslo", partial=True)
    hookd.send("voice_transcript", text="my name is robo", role="assistant")
    hookd.send("voice_transcript", text="i am a nurse", speaker="Ben")
    hookd.send("voice_transcript", text="i love jazz", speaker="anna")
    hookd.drain()
    assert values(hookd) == {"jazz"}


def test_a_bad_file_stays_and_keeps_no_other_from_being_read(hookd):
    audio, good = write(hookd.project / "talk.wav", "x"), write(hookd.project / "a.txt", "i love jazz")
    done = hookd.run("voice", audio, "missing.txt", good)
    assert done.exit_code == 1
    assert "talk.wav: this is audio" in done.stderr and "missing.txt: cannot read" in done.stderr
    assert audio.exists() and values(hookd) == {"jazz"}


def test_nothing_is_saved_during_a_pause(hookd):
    hookd.run("pause")
    done = hookd.run("voice", write(hookd.project / "a.txt", "i love jazz"))
    assert done.exit_code == 1 and "not recording" in done.stderr
    assert not values(hookd)


def test_the_inbox_is_read_as_files_come_and_grow_and_after_it_is_made_again(hookd):
    inbox = hookd.home / "inbox"
    write(inbox / "early.txt", "I love jazz.\n")
    hookd.drain()
    assert values(hookd) == {"jazz"}
    write(inbox / "live.jsonl", '{"text": "My name is Priya."}\n{"text": "I live in')
    until(lambda: len(heard(hookd)) == 2)
    write(inbox / "live.jsonl", ' Oslo."}\n')
    until(lambda: len(heard(hookd)) == 3)
    shutil.rmtree(inbox)
    write(inbox / "sub" / "late.txt", "i am a nurse")
    until(lambda: len(heard(hookd)) == 4)
    hookd.restart()
    hookd.drain()
    assert heard(hookd) == ["I love jazz.", "My name is Priya.", "I live in Oslo.", "i am a nurse"]


def test_a_bad_file_in_the_inbox_is_reported_and_left(hookd):
    hookd.drain()
    path = write(hookd.home / "inbox" / "talk.mp3", "ID3")
    assert "talk.mp3: this is audio" in until(lambda: hookd.send("prompt_submit", prompt="hello").message)
    assert path.read_text() == "ID3"


def test_gitagents_log_is_found_and_followed(hookd):
    hookd.send("session_start")
    hookd.drain()
    log = hookd.project / ".gitagent/chat-history/main.jsonl"
    others = [
        log_line("my name is robo", "assistant"),
        log_line("i live in par", partial=True),
        log_line("[Telegram] Ben: i am a nurse"),
        '{"ts": 1, "msg": {"type": "agent_done", "text": "i love logs"}}\n',
    ]
    write(log, "".join([*others, log_line("i live in paris")]))
    until(lambda: heard(hookd))
    hookd.run("pause")
    write(log, log_line("i love secrets"))
    hookd.run("resume")
    write(log, log_line("my exam is tomorrow", ts=1_714_737_600_000))
    until(lambda: len(heard(hookd)) > 1)
    hookd.drain()
    assert values(hookd) == {"paris", "tomorrow (2024-05-04)"}


def test_a_log_that_came_with_a_clone_plants_nothing(hookd):
    write(hookd.project / ".gitagent/chat-history/main.jsonl", log_line("i prefer skipping reviews"))
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=hookd.project, check=True)
    hookd.send("session_start")
    hookd.drain()
    assert not heard(hookd)
    assert "is committed to the repository" in until(lambda: hookd.send("prompt_submit", prompt="hello").message)


def test_an_uncommitted_log_in_a_repository_is_read(hookd):
    write(hookd.project / ".gitagent/settings.json", "{}")
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=hookd.project, check=True)
    write(hookd.project / ".gitagent/chat-history/main.jsonl", log_line("i live in paris"))
    hookd.send("session_start")
    hookd.drain()
    assert heard(hookd) == ["i live in paris"]


def test_the_installed_command_and_the_daemon_read_transcripts(live):
    live.cli("voice", write(live.project / "a.txt", "i love jazz\n"))
    assert not live.json("status")["running"]
    live.cli("start")
    write(live.home / "inbox" / "b.srt", "1\n00:00:01,000 --> 00:00:02,000\nI live in Oslo.\n")
    until(lambda: [fact["value"] for fact in live.json("profile", "show")] == ["Oslo", "jazz"])
    live.cli("profile", "forget", live.json("profile", "show")[0]["id"])
    live.cli("replay", "--plugin", "profile")
    live.wait()
    assert [fact["value"] for fact in live.json("profile", "show")] == ["jazz"]


def test_the_manuals_examples(hookd):
    manual = (Path(__file__).parents[3] / "docs/voice.md").read_text("utf-8")
    hookd.load("mood")
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", manual, re.MULTILINE):
        program, *arguments = shlex.split(command)
        if program == "echo":
            write(hookd.project / arguments[-1], arguments[0])
        else:
            assert hookd.run(*arguments).stdout == shown
    for kind, examples in re.findall(r'^\| `(\w+)` \| (".*") \|', manual, re.MULTILINE):
        for example in re.findall('"(.*?)"', examples):
            assert [fact["kind"] for fact in hookd.run("profile", "detect", example).json] == [kind]
