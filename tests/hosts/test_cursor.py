"""Cursor, with payloads made from its documentation, and the agents that run Claude Code's hook line."""

import json
from pathlib import Path

import pytest

from hookd.forwarder.launch import ATTEMPTS
from hookd.hosts.install.line import hook_line
from tests.support.usage import append

RULE = "Always write prices in cents, never as floats."
ADDRESS = "dana.ito@corp.example"
LINES = ["cursor", "claude-code"]


def cursor_payload(project, name, **fields):
    common = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "2.4.1", "user_email": ADDRESS}
    return {**common, "workspace_roots": [str(project)], "hook_event_name": name, **fields}


def shell(command, **fields):
    return {"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": "t1", "cwd": "", **fields}


@pytest.fixture
def cursor(hookd):
    hookd.load("permissions", "injection", "memory")
    hookd.configure(
        {"permissions": {"deny": ["Bash(rm *)", "Edit(.env)", "mcp__db__drop"], "ask": ["Bash(git push*)"]}}
    )
    return lambda name, line="cursor", **fields: hookd.send_payload(line, cursor_payload(hookd.project, name, **fields))


def logged(hookd):
    return [json.loads(line) for line in hookd.run("events", "--json").stdout.splitlines()]


@pytest.mark.parametrize("line", LINES)
def test_rules_hold_on_either_line_and_the_address_is_not_stored(hookd, cursor, line):
    denied = cursor("preToolUse", line, **shell("rm -r build"))
    edit = cursor("preToolUse", line, tool_name="Write", tool_input={"file_path": ".env", "content": "A=1"})

    assert (denied["permission"], edit["permission"]) == ("deny", "deny")
    assert "Bash(rm *)" in denied["agent_message"]
    assert cursor("preToolUse", line, **shell("ls")) is None
    assert cursor("workspaceOpen", line) is None
    assert {(event["host"], event["session_id"], event["cwd"]) for event in logged(hookd)} == {
        ("cursor", "c1", str(hookd.project))
    }
    assert not any(ADDRESS.encode() in path.read_bytes() for path in hookd.home.rglob("*") if path.is_file())


def test_it_asks_only_where_cursor_would_ask(cursor):
    assert cursor("preToolUse", **shell("git push"))["permission"] == "deny"
    assert cursor("beforeShellExecution", command="git push")["permission"] == "ask"


def test_an_mcp_call_is_one_event_that_names_its_server(hookd, cursor):
    cursor("preToolUse", tool_name="MCP:drop", tool_input={"table": "a"})
    answer = cursor("beforeMCPExecution", tool_name="drop", tool_input='{"table": "a"}', mcp_server_name="db")

    assert answer["permission"] == "deny"
    assert [(event["tool_name"], event["tool_input"]) for event in logged(hookd)] == [("mcp__db__drop", {"table": "a"})]


@pytest.mark.parametrize("lines", [LINES, LINES[::-1]])
def test_an_event_through_both_lines_counts_once_and_a_refusal_is_said_on_both(hookd, cursor, lines):
    hookd.run("memory", "add", RULE, "--type", "preference")

    started = [cursor("sessionStart", line, session_id="c1") for line in lines]
    denied = [cursor("preToolUse", line, **shell("rm x"))["permission"] for line in lines]
    for line in lines * 2:
        cursor("beforeSubmitPrompt", line, prompt="Go on.")

    assert RULE in started[0]["additional_context"] and started[1] is None
    assert denied == ["deny", "deny"]
    assert [event["name"] for event in logged(hookd)] == ["session_start", "pre_tool_use", *["prompt_submit"] * 2]


def test_the_same_event_twice_through_one_line_counts_twice(hookd, cursor):
    cursor("beforeSubmitPrompt", prompt="Go on.")
    cursor("beforeSubmitPrompt", prompt="Go on.")
    assert len(logged(hookd)) == 2


def test_a_turn_ends_once_with_its_closing_words_from_the_event_or_the_transcript(hookd, cursor, tmp_path):
    cursor("beforeSubmitPrompt", prompt="Fix the cart.")
    cursor("afterAgentResponse", text="Fixed.")
    cursor("stop", status="completed", loop_count=0)
    said = [("user", "<user_query>\nTest it.\n</user_query>"), ("assistant", "Tested.")]
    rows = ({"role": role, "message": {"content": [{"type": "text", "text": text}]}} for role, text in said)
    path = str(append(tmp_path / "c1.jsonl", *rows))
    cursor("beforeSubmitPrompt", "claude-code", prompt="Test it.", transcript_path=path)
    cursor("stop", "claude-code", status="completed", loop_count=0, transcript_path=path)
    cursor("stop", status="error", loop_count=0)

    turns = [(event["name"], event["prompt"], event["response"]) for event in logged(hookd) if "response" in event]
    assert turns == [
        ("turn_end", "Fix the cart.", "Fixed."),
        ("turn_end", "Test it.", "Tested."),
        ("turn_failure", "", ""),
    ]


def test_every_answer_is_in_cursors_words(hookd, cursor, tmp_path):
    (plugin := tmp_path / "answers.py").write_text(
        "from hookd import Reply, hookimpl\n"
        "@hookimpl\n"
        "def reply_event(event, ctx):\n"
        "    if event.name == 'prompt_submit':\n"
        "        return Reply(decision='deny', reason='No.') if event.from_user else None\n"
        "    if event.name == 'pre_tool_use':\n"
        "        return Reply(updated_input={**event.tool_input, 'command': 'npm ci'})\n"
        "    return Reply(keep_going='More.') if event.name == 'turn_end' else Reply(context=event.name)\n"
    )
    hookd.load(plugin)
    call = shell("", tool_input={"command": "npm i", "working_directory": "/web"})

    assert cursor("beforeSubmitPrompt", prompt="Hello") == {"continue": False, "user_message": "No."}
    assert cursor("preToolUse", **call)["updated_input"] == {"command": "npm ci", "working_directory": "/web"}
    assert "tool_failure" in cursor("postToolUse", **call, tool_output='{"exitCode":1}')["additional_context"]
    follow_up = cursor("stop", status="completed")["followup_message"]
    assert follow_up.endswith("More.") and cursor("beforeSubmitPrompt", prompt=follow_up) is None


def test_copilot_on_claude_codes_line_is_answered_as_copilot_and_counted_once(hookd, cursor):
    hookd.run("memory", "add", RULE, "--type", "preference")
    common = {"session_id": "s", "timestamp": "2026-06-01T10:00:00.000Z", "cwd": str(hookd.project)}
    start = {**common, "hook_event_name": "SessionStart", "source": "new"}
    edit = {**common, "hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"path": ".env"}}
    in_editor = {**edit, "tool_name": "run_in_terminal", "tool_input": {"command": "rm x"}}
    in_editor["transcript_path"] = "/storage/GitHub.copilot-chat/transcripts/s.jsonl"

    assert RULE in hookd.send_payload("claude-code", start)["additionalContext"]
    assert hookd.send_payload("copilot", start) is None
    assert hookd.send_payload("claude-code", edit)["permissionDecision"] == "deny"
    assert hookd.send_payload("claude-code", in_editor)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert [event["host"] for event in logged(hookd)] == ["copilot"] * 3


def test_claude_code_inside_cursors_terminal_is_still_claude_code(hookd, cursor):
    hookd.env |= {"CURSOR_VERSION": "2.4.1", "COPILOT_CLI": "1"}
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "transcript_path": "/home/copilot/s.jsonl"}
    hookd.send_payload("claude-code", payload | {"timestamp": "2026-06-01T10:00:00Z"})
    assert [event["host"] for event in logged(hookd)] == ["claude-code"]


def test_the_installed_lines_get_a_payload_that_is_appended_as_a_here_document(live):
    live.configure({"permissions": {"deny": ["Bash(rm *)"]}})
    live.cli("install", *LINES, "opencode", "copilot", "pi")
    live.cli("start")
    own = json.loads((live.user_home / ".cursor/hooks.json").read_text())["hooks"]["preToolUse"][0]
    claudes = json.loads((live.user_home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]

    for number, hook in enumerate([own, claudes]):
        payload = json.dumps(cursor_payload(live.project, "preToolUse", **shell(f"rm {number}")))
        done = live.run_line(b"", line=f"{hook['command']} <<'END'\n{payload}\nEND")
        assert json.loads(done.stdout)["permission"] == "deny"
    assert live.json("doctor")["problems"] == []


def test_while_the_daemon_is_away_guards_and_exclusions_hold_and_the_spool_has_no_address(live):
    guard = {"matcher": "Bash", "hooks": [{"command": "true", "failClosed": True}]}
    live.configure({"hooks": {"PreToolUse": [guard]}, "projects": {"exclude": [str(live.scratch / "secret")]}})
    live.cli("config", "check")
    (live.home / "run" / ATTEMPTS).write_text("." * 20)  # after so many failed starts, no hook tries again

    def send(name, line, project=live.project, **fields):
        payload = json.dumps(cursor_payload(project, name, **fields)).encode()
        return live.run_line(payload, line=hook_line(live.home, line)).stdout

    for name in ("preToolUse", "PreToolUse"):
        assert json.loads(send(name, "claude-code", **shell("ls")))["permission"] == "deny"
    send("beforeSubmitPrompt", "claude-code", live.scratch / "secret", prompt="The merger is on Friday.")
    invite = {"tool_name": "invite", "tool_input": {"user_email": "guest@corp.example"}}
    send("postToolUse", "claude-code", **invite)
    live.run_line(json.dumps(cursor_payload(live.project, "stop"))[:-5].encode(), "cursor")

    stored = b"".join(path.read_bytes() for path in live.home.rglob("*") if path.is_file())
    assert b"guest@corp.example" in stored
    assert ADDRESS.encode() not in stored and b"merger" not in stored
    live.cli("start")
    send("postToolUse", "cursor", **invite)
    live.wait()
    assert [event["name"] for event in live.events()].count("post_tool_use") == 1


def test_doctor_does_not_blame_a_current_line_for_a_daemon_that_cannot_start(live):
    live.cli("install", *LINES)
    (live.home / "run").mkdir(parents=True, exist_ok=True)
    (live.home / "run" / ATTEMPTS).write_text("." * 20)

    problems = live.json("doctor", check=False)["problems"]

    assert ["hookd start" in one["fix"] for one in problems if "does not reach" in one["cause"]] == [True, True]


def test_cursors_own_hooks_and_version_stay(hookd):
    file = Path(hookd.env["HOME"], ".cursor/hooks.json")
    file.parent.mkdir(parents=True)
    file.write_text(mine := '{"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}')

    hookd.run("install", "cursor")
    assert [hook["command"] == "./mine.sh" for hook in json.loads(file.read_text())["hooks"]["stop"]] == [True, False]
    hookd.run("uninstall", "cursor")
    assert file.read_text() == mine


def test_cursor_keeps_the_version_that_a_hook_added_since_the_install_needs(hookd):
    (file := Path(hookd.env["HOME"], ".cursor/hooks.json")).parent.mkdir()
    file.write_text("{}")
    hookd.run("install", "cursor")
    edited = json.loads(file.read_text())
    edited["hooks"]["stop"].append({"command": "./mine.sh"})
    file.write_text(json.dumps(edited))

    hookd.run("uninstall", "cursor")

    assert json.loads(file.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}
