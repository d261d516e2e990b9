"""Faults that lie between the parts: each goes through the hook line, the daemon, the worker and every plugin."""

import gzip
import json
import subprocess

from tests.support.http_server import completion, recording_server  # noqa: F401
from tests.support.payloads import bash, context, prompt
from tests.support.usage import append, claude_reply, now

RULE = "Remember that prices are stored in cents."
START = {"hook_event_name": "SessionStart", "source": "startup"}
STOP = {"hook_event_name": "Stop", "last_assistant_message": "Done."}
END = {"hook_event_name": "SessionEnd", "reason": "other"}


class ClaudeSession:
    """Sends hooks and writes the transcript, as Claude Code does."""

    def __init__(self, live, name="one", cwd=None, env=None):
        self._live = live
        self._env = env
        self._name = name
        self._cwd = str(cwd or live.project)
        self.transcript = live.user_home / f".claude/projects/-all/{name}.jsonl"

    def send(self, payload):
        place = {"session_id": self._name, "cwd": self._cwd, "transcript_path": str(self.transcript)}
        return self._live.hook(payload | place, env=self._env)

    def write_user(self, content):
        row = {"type": "user", "sessionId": self._name, "cwd": self._cwd, "timestamp": now()}
        append(self.transcript, row | {"message": {"role": "user", "content": content}})

    def write_reply(self, text="Done."):
        append(self.transcript, claude_reply(text=text, sessionId=self._name, cwd=self._cwd))

    def turn(self, text):
        self.send(prompt(text))
        self.write_user(text)
        self.write_reply()
        self.send(STOP)


def memories(live, **options):
    return [memory["text"] for memory in live.json("memory", "list", **options)]


def archives(live):
    return [gzip.decompress(path.read_bytes()).decode() for path in live.home.glob("projects/*/transcripts/*.gz")]


def charges_without_transcript(live, session):
    """`cost` catches up by itself, so only with the transcript gone does it show what the hooks booked."""
    session.transcript.unlink()
    return live.json("cost")["totalRequests"]


def test_a_session_that_never_ends_leaves_its_memory_archive_and_cost(live):
    session = ClaudeSession(live)
    session.send(START)
    session.turn(RULE)
    live.wait()
    assert ["in cents" in text for text in memories(live)] == [True]
    assert archives(live) == [session.transcript.read_text()]
    assert charges_without_transcript(live, session) == 1


def test_a_late_reply_and_a_repeated_end_are_each_recorded_once(live):
    session = ClaudeSession(live)
    session.turn("Add a cart page.")
    session.send(prompt("Now add a checkout page."))
    session.write_user("Now add a checkout page.")
    session.send(STOP | {"last_assistant_message": "The checkout is there."})
    live.wait()
    session.write_reply("The checkout is there.")
    for _ in range(2):
        session.send(END)
        live.wait()

    replies = [event["response"] for event in live.events() if event["name"] == "turn_end"]
    assert replies == ["Done.", "The checkout is there."]
    assert [archive.count("The checkout is there.") for archive in archives(live)] == [1]
    assert [line[:3] for line in live.cli("journal").stdout.splitlines()].count("## ") == 1
    assert charges_without_transcript(live, session) == 2


def test_neither_keys_nor_a_blob_reach_the_home_its_history_or_a_model(live, server):
    keys = ["sk-ant-api03-" + "Zq7" * 20, "hunter2hunter2", "AKIA" + "Q7" * 8]
    dotenv = "DEBUG=1\nANTHROPIC_API_KEY={}\nDB_PASSWORD={}\nAWS_ACCESS_KEY_ID={}\n".format(*keys)
    server.answers = [completion('{"ok": true}')]
    judge = {"type": "prompt", "prompt": "Fine? $ARGUMENTS", "async": True}
    off = {"disabled": ["extraction"]}  # it would ask the model too, and wants another answer
    live.configure({"model": {"url": server.url}, "hooks": {"PostToolUse": [{"hooks": [judge]}]}, "plugins": off})
    session = ClaudeSession(live)
    session.turn("Why does the build fail?")
    for output in (dotenv, "QUJD" * (10 * 2**20 // 4)):
        session.write_user([{"type": "tool_result", "tool_use_id": "call", "content": output}])
        session.send(bash("cat .env logo.b64") | {"hook_event_name": "PostToolUse", "tool_response": output})
    session.send(END)
    live.wait()

    [archive] = archives(live)
    [repository] = live.home.glob("projects/*/.git")
    history = subprocess.check_output(["git", "-C", repository, "cat-file", "--batch-all-objects", "--batch"])
    sent = json.dumps([request.body for request in server.requests])
    files = b"".join(path.read_bytes() for path in live.home.rglob("*") if path.is_file())
    assert [key for key in keys if key.encode() in files + history + (archive + sent).encode()] == []
    assert "DEBUG=1" in archive
    assert "DEBUG=1" in sent
    assert "QUJD" * 250 not in sent


def test_siblings_in_one_transcript_folder_keep_their_own_words_whatever_the_agents_locale(live):
    said = {live.scratch / "地图": "Luôn chạy kiểm thử trước", live.scratch / "商店": "Всегда запускай тесты"}
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for number, (folder, words) in enumerate(said.items()):
        folder.mkdir()
        ClaudeSession(live, f"session-{number}", folder, legacy).turn(f"Remember this: {words}")
    live.wait()

    assert [memories(live, cwd=folder) for folder in said] == [[words] for words in said.values()]
    assert [row["requests"] for row in live.json("cost", "project")["rows"]] == [1, 1]


def test_the_next_session_gets_the_newer_rule_and_the_older_once_it_is_restored(live):
    ClaudeSession(live, "monday").turn("always use npm")
    live.wait()
    [older] = live.json("memory", "list")
    ClaudeSession(live, "tuesday").turn("use pnpm, not npm")
    live.wait()

    told = context(ClaudeSession(live, "wednesday").send(START))
    assert ("use pnpm" in told, older["text"] in told) == (True, False)
    live.cli("memory", "restore", older["id"])
    assert older["text"] in context(ClaudeSession(live, "thursday").send(START))


def test_a_turn_ends_although_a_plugin_raises_and_the_next_session_is_still_told(live):
    live.add_plugin("bad", "@hookimpl\ndef reply_turn_end():\n    raise RuntimeError('out of order')")
    live.cli("start")
    live.hook(prompt("Always use tabs in this repository."))
    assert "decision" not in (live.hook(STOP) or {})
    live.wait()
    assert "out of order" in live.cli("why", live.events()[-1]["id"]).stdout
    assert "use tabs" in context(ClaudeSession(live, "two").send(START))


def test_a_gemini_chat_of_unknown_shape_is_named_by_doctor(live):
    chat = live.scratch / "chat.json"
    chat.write_text(json.dumps({"turns": [{"speaker": "person", "words": RULE}]}))
    turn = {"prompt": RULE, "transcript_path": str(chat)}
    live.hook(turn | {"hook_event_name": "BeforeAgent"}, "gemini")
    live.hook(turn | {"hook_event_name": "AfterAgent", "prompt_response": "Done."}, "gemini")
    live.wait()
    assert ["in cents" in text for text in memories(live)] == [True]
    assert "unknown shape" in live.cli("doctor", check=False).stdout
