"""Whole sessions in each host's own payloads, through the adapters and the built-in plugins."""

import json
import subprocess

import pytest

from tests.support.recordings import payloads

RULE = "Always write prices in cents, never as floats."


@pytest.fixture
def gemini(hookd):
    def send(name, **fields):
        payload = {"hook_event_name": name, "session_id": "s", "cwd": str(hookd.project), **fields}
        return json.dumps(hookd.send_payload("gemini", payload))

    return send


@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
def test_a_preference_in_either_kind_of_gemini_chat_is_stored(hookd, gemini, tmp_path, suffix):
    hint = f"User steering update:\n<user_input>\n{RULE}\n</user_input>\nInternal instruction: Re-evaluate."
    rows = [{"id": "1", "type": "user", "content": "Fix the cart."}, {"id": "2", "type": "user", "content": hint}]
    chat = tmp_path / f"session{suffix}"
    document = json.dumps({"sessionId": "s", "messages": rows}, indent=2)
    chat.write_text(document if suffix == ".json" else "".join(json.dumps(row) + "\n" for row in rows))
    hookd.load("extraction")

    gemini("BeforeAgent", prompt="Fix the cart.", transcript_path=str(chat))
    gemini("AfterAgent", prompt="Fix the cart.", prompt_response="Done.", transcript_path=str(chat))
    hookd.drain()

    assert ["in cents" in memory.text for memory in hookd.ctx.memory.list()] == [True]


def test_gemini_gets_its_standing_rules_again_after_a_compaction_that_it_never_announced(hookd, gemini, tmp_path):
    hookd.load("injection", "memory")
    hookd.run("memory", "add", RULE, "--type", "preference")
    chat = tmp_path / "session.jsonl"
    chat.write_text('{"sessionId":"s"}\n')
    assert RULE in gemini("SessionStart", transcript_path=str(chat))
    gemini("PreCompress", trigger="auto", transcript_path=str(chat))
    assert RULE not in gemini("BeforeAgent", prompt="Go on.", transcript_path=str(chat))

    summary = {"id": "1", "type": "user", "content": [{"text": "<state_snapshot>Little.</state_snapshot>"}]}
    chat.write_text(chat.read_text() + json.dumps({"$set": {"messages": [summary]}}) + "\n")

    assert RULE in gemini("BeforeAgent", prompt="Go on.", transcript_path=str(chat))


def test_hookd_creates_and_changes_no_file_in_the_repository(live):
    def files():
        return {path: path.lstat().st_mtime_ns for path in live.project.rglob("*")}

    subprocess.run(["git", "init", "-q"], cwd=live.project, env=live.env, check=True)
    (live.project / "cart.py").write_text("total = 0\n")
    before = files()
    live.cli("install", "claude-code")
    live.cli("start")

    for payload in payloads("claude-code", "basic"):
        live.hook({**payload, "cwd": str(live.project)})
    for tool in ("Read", "Edit"):
        call = {"tool_name": tool, "tool_input": {"file_path": str(live.project / ".git/refs/heads/main")}}
        live.hook({"hook_event_name": "PostToolUse", "cwd": str(live.project / ".git/refs"), **call})
    live.wait()

    assert live.json("memory", "list")
    assert files() == before
