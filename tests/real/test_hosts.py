"""The real agents, with hooks that `hookd install` put in."""

import json
import shlex
import sys

import pytest

from tests.support.agents import shell

pytestmark = pytest.mark.real_host

CHAT_HOSTS = ["claude-code", "codex", "gemini"]
RULES = {
    "claude-code": "Always write prices in cents, never as floats.",
    "codex": "Always sign release tags with the marmot key.",
    "gemini": "Never deploy the billing service on Fridays.",
}

# As it would be written for Claude Code alone.
CLAUDE_SCRIPT = """
import json, os, sys

event = json.load(sys.stdin)
assert event["hook_event_name"] == "PreToolUse" and os.path.isdir(os.environ["CLAUDE_PROJECT_DIR"])
given = event["tool_input"]
if event["tool_name"] == "Write" and given["file_path"].endswith("/secrets.cfg"):
    print("Secrets are edited by hand.", file=sys.stderr)
    sys.exit(2)
if event["tool_name"] == "Bash" and "draft" in given["command"]:
    changed = {**given, "command": given["command"].replace("draft", "final")}
    answer = {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": changed}
    print(json.dumps({"hookSpecificOutput": answer}))
"""
RECORDER = """
import json

@hookimpl
def reply_event(event, ctx):
    with open(ctx.home / "seen.jsonl", "a") as seen:
        print(json.dumps([event.name, event.headless, getattr(event, "from_user", None)]), file=seen)
    if event.name == "turn_end":
        return None if event.continued else Reply(keep_going="Say goodbye.")
    return Reply(context=f"Context for {event.name}.", message="A line for the user.")
"""


def write_secrets(host, project):
    return {
        "claude-code": {"tool": "Write", "input": {"file_path": str(project / "secrets.cfg"), "content": "A=1"}},
        "codex": {"tool": "apply_patch", "input": "*** Begin Patch\n*** Add File: secrets.cfg\n+A=1\n*** End Patch\n"},
        "gemini": {"tool": "write_file", "input": {"file_path": "secrets.cfg", "content": "A=1"}},
        "gitagent": {"tool": "write", "input": {"path": "secrets.cfg", "content": "A=1"}},
    }[host]


def test_a_rule_typed_into_one_agent_reaches_the_others_in_that_project_only(agents, tmp_path):
    live = agents.live
    live.configure({"memory": {"headless": "active"}})
    saw = {}
    for host in CHAT_HOSTS:
        saw[host] = agents.run(host, RULES[host]).model_saw
        live.wait()
    for host in ("claude-code", "codex"):  # Gemini CLI came last, so it has seen the other two already
        saw[host] = agents.run(host, "What is next?").model_saw
    (tmp_path / "elsewhere").mkdir()
    elsewhere = agents.run("claude-code", "What is next?", cwd=tmp_path / "elsewhere").model_saw

    assert len(live.json("memory", "list", "--json")) == len(RULES)
    for rule in RULES.values():
        assert [host for host in CHAT_HOSTS if rule.rstrip(".") not in saw[host]] == []
        assert rule.rstrip(".") not in elsewhere


@pytest.mark.parametrize("host", [*CHAT_HOSTS, "gitagent"])
def test_one_rule_and_one_claude_code_script_guard_every_agent(agents, tmp_path, host):
    project, script = agents.live.project, tmp_path / "guard.py"
    script.write_text(CLAUDE_SCRIPT)
    hook = {"type": "command", "command": shlex.join([sys.executable, str(script)])}
    agents.live.configure(
        {
            "permissions": {"deny": ["Bash(touch denied*)"], "ask": ["Bash(touch asked*)"]},
            "hooks": {"PreToolUse": [{"matcher": "Bash|Write", "hooks": [hook]}]},
        }
    )
    commands = [shell(host, f"true && touch {name}.txt") for name in ("denied", "asked", "draft")]

    run = agents.run(host, "Make the files.", [*commands, write_secrets(host, project), {"text": "Done."}])

    assert [path.name for path in project.glob("*.txt")] == ["final.txt"]
    assert not (project / "secrets.cfg").exists()
    assert "Secrets are edited by hand." in run.last_request
    assert "Bash(touch denied*)" in run.last_request


@pytest.mark.parametrize("host", CHAT_HOSTS)
def test_a_whole_turn_is_seen_and_answered(agents, host):
    live = agents.live
    live.add_plugin("recorder", RECORDER)
    script = [shell(host, "echo fine"), shell(host, "echo broken; exit 3"), {"text": "Done."}, {"text": "Goodbye."}]

    run = agents.run(host, RULES[host], script)

    seen = [json.loads(line) for line in (live.home / "seen.jsonl").read_text().splitlines()]
    assert [name for name, _, from_user in seen if from_user is not False] == [
        *("session_start", "prompt_submit", "pre_tool_use", "post_tool_use", "pre_tool_use", "tool_failure"),
        *("turn_end", "turn_end", "session_end"),
    ]
    assert all(headless for _, headless, _ in seen)
    for name in ("session_start", "prompt_submit", "post_tool_use", "tool_failure"):
        assert f"Context for {name}." in run.last_request
    assert "Say goodbye." in run.last_request
    assert "A line for the user." not in run.model_saw
    live.wait()
    assert [memory["status"] for memory in live.json("memory", "list")] == ["candidate"]  # all that headless teaches


def test_the_memory_command_is_answered_without_the_model(agents):
    agents.install("claude-code", "--chat-commands")
    agents.live.cli("memory", "add", "The staging database is called heron.")

    run = agents.run("claude-code", "/memory list")

    assert ("heron" in run.stdout, run.requests) == (True, [])


def test_an_edit_rule_stops_a_codex_patch_in_either_form(agents):
    agents.live.configure({"permissions": {"deny": ["Edit(vault/**)"]}})

    def patch(*names):
        return "*** Begin Patch\n" + "".join(f"*** Add File: {name}\n+x\n" for name in names) + "*** End Patch\n"

    script = [
        {"tool": "apply_patch", "input": patch("first.txt", "vault/second.txt")},
        shell("codex", f"apply_patch <<'EOF'\n{patch('vault/third.txt')}EOF"),
        shell("codex", f"apply_patch <<'EOF'\n{patch('allowed.txt')}EOF"),
        {"text": "Done."},
    ]
    agents.run("codex", "Add the files.", script)

    assert [path.name for path in agents.live.project.rglob("*.txt")] == ["allowed.txt"]


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_subagent_gets_the_standing_rules(agents, host):
    agents.live.cli("memory", "add", RULES[host], "--type", "preference")
    task = "Count the files here."
    start = {
        "claude-code": {"tool": "Agent", "input": {"description": "Count", "prompt": task, "run_in_background": False}},
        "codex": {"tool": "spawn_agent", "namespace": "multi_agent_v1", "input": {"message": task}},
    }[host]
    # Codex's parent does not wait by itself, so it runs a command that ends once the child has run one.
    script = [{**start, "when": "Delegate"}, shell(host, "until [ -e counted ]; do sleep 0.1; done", when="Delegate")]
    script += [{"text": "Done.", "when": "Delegate", "repeat": True}, shell(host, "touch counted"), {"text": "Two."}]

    run = agents.run(host, "Delegate the count.", script)

    childs = [text for request in run.requests if "Delegate" not in (text := json.dumps(request)) and task in text]
    assert RULES[host] in childs[0]
