"""The real OpenCode, Copilot CLI, pi and Qwen Code. A run is slow, so each agent has one."""

import gzip
import json
import shlex
import shutil
import sys

import pytest

from hookd import Transcript
from hookd.hosts.install.line import SCRIPT
from tests.real.test_hosts import CLAUDE_SCRIPT
from tests.support.agents import shell
from tests.support.packages import QWEN, install_package
from tests.support.usage import totals

pytestmark = pytest.mark.real_host

HOOK_FILES = {
    "opencode": ".config/opencode/plugins/hookd.js",
    "copilot": ".copilot/hooks/hookd.json",
    "pi": ".pi/agent/extensions/hookd.js",
    "qwen": ".qwen/settings.json",
}
RULE = "Always write prices in cents, never as floats."
PROMPT = 'Make the "marmot" files.'
RECORDER = """
@hookimpl
def reply_event(event, ctx):
    if event.name == "turn_end":
        return None if event.continued else Reply(keep_going="Say goodbye.")
    return Reply(context=f"Context for {event.name}.", message="A line for the user.")
"""


@pytest.fixture(params=HOOK_FILES)
def host(request, agents, tmp_path):
    if request.param == "qwen":
        agents.live.env["PYTHONPATH"] = str(install_package(QWEN, tmp_path / "site"))
    return request.param


def write_secrets(host, path):
    return {
        "opencode": {"tool": "write", "input": {"filePath": path, "content": "A=1"}},
        "copilot": {"tool": "create", "input": {"path": path, "file_text": "A=1"}},
        "pi": {"tool": "write", "input": {"path": f"@{path}", "content": "A=1"}},
        "qwen": {"tool": "write_file", "input": {"file_path": path, "content": "A=1"}},
    }[host]


def prepare_outage(agents, host):
    """The commands by which the model freezes hookd, takes it away and puts it back. Each leaves a file."""
    live = agents.live
    copy = shutil.copytree(SCRIPT.parent, live.project / "forwarder")  # some agents refuse a path outside the project
    agents.install(host)
    hooks = live.user_home / HOOK_FILES[host]
    hooks.write_text(hooks.read_text().replace(str(SCRIPT.parent), str(copy)))
    restart = shlex.join(["env", "-i", *map("=".join, live.env.items()), "hookd", "restart"])
    (live.project / "freeze").write_text(f"kill -STOP $(cat {shlex.quote(str(live.home))}/run/daemon.lock)\n")
    (live.project / "mend").write_text(f"mv gone forwarder && {restart}\n")
    return ["sh freeze && touch frozen.txt", "mv forwarder gone && touch deleted.txt", "touch unheard.txt && sh mend"]


def test_a_whole_session(agents, host, tmp_path):
    live, guard = agents.live, tmp_path / "guard.py"
    guard.write_text(CLAUDE_SCRIPT)
    hook = {"type": "command", "command": shlex.join([sys.executable, str(guard)])}
    live.configure(
        {
            "memory": {"headless": "active"},
            "permissions": {"deny": ["Bash(touch denied*)"], "ask": ["Bash(touch asked*)"]},
            "hooks": {"PreToolUse": [{"matcher": "Bash|Write", "hooks": [hook]}]},
        }
    )
    live.cli("start")
    live.hook({"hook_event_name": "UserPromptSubmit", "prompt": RULE}, host="claude-code")
    live.hook({"hook_event_name": "Stop", "last_assistant_message": "Understood."}, host="claude-code")
    live.wait()
    live.add_plugin("recorder", RECORDER)
    cached = {"cache_write": 300} if host != "qwen" else {}
    script = [shell(host, "touch allowed.txt", usage={"input": 1200, "output": 40, **cached})]
    script += [shell(host, f"true && touch {name}.txt") for name in ("denied", "asked", "draft")]
    script += [write_secrets(host, str(live.project / "secrets.cfg")), shell(host, "echo broken; exit 3")]
    script += [shell(host, command) for command in prepare_outage(agents, host)]
    script += [{"text": "The marmot is done.", "usage": {"input": 60, "output": 25, "cache_read": 3000}}]
    goes_on, rewrites = host != "opencode", host != "qwen"
    script += [{"text": "Goodbye."}] * goes_on

    run = agents.run(host, PROMPT, script)
    live.wait()

    # What the model was told, and what it could do.
    assert run.last_request.count(RULE.rstrip(".")) == 1
    made = {path.stem for path in live.project.glob("*.*")}
    assert made == {"allowed", "frozen", "deleted", "unheard", *["final"] * rewrites}
    told = ["Bash(touch denied*)", "Secrets are edited by hand.", *["Say goodbye."] * goes_on]
    told += [f"Context for {name}." for name in ("session_start", "prompt_submit", "post_tool_use", "tool_failure")]
    told += [] if rewrites else ["Make it again with this input", "touch final.txt"]
    assert [text for text in told if text not in run.last_request] == []
    assert "A line for the user." not in run.model_saw

    # What hookd heard.
    events = agents.events(host)
    names = [event["name"] for event in events if event.get("from_user") is not False]
    assert (names[:2], names.count("turn_end")) == (["session_start", "prompt_submit"], 1 + goes_on)
    calls = [json.dumps(event["tool_input"]) for event in events if event["name"] == "pre_tool_use"]
    assert "freeze" in calls[6] and not any("unheard" in call for call in calls)
    assert len(calls) == 8 or host == "qwen"  # the daemon that a hook starts has no PYTHONPATH, so no Qwen
    assert names[-1] == ("turn_end" if host == "qwen" else "session_end")
    assert all(event["headless"] for event in events)
    turn = next(event for event in events if event["name"] == "turn_end")
    assert (turn["prompt"], turn["response"]) == (PROMPT, "The marmot is done.")
    assert "broken" in [event["error"] for event in events if event["name"] == "tool_failure"][-1]

    # What is kept of it.
    report = live.json("cost", "session", "--host", host)
    plain = len(script) - 2  # replies with the model's usual 100 and 20 tokens
    spent = {"input": 1260 + 100 * plain, "output": 65 + 20 * plain, "cache_read": 3000, "cache_write": 0} | cached
    assert totals(report) == {"requests": len(script), **spent}
    assert [(row["key"], row["project"]) for row in report["rows"]] == [(run.session_id, str(live.project))]
    assert host == "qwen" or report["rows"][0]["costUsd"] > 0  # whose model has no known price
    best = live.json("history", "search", "marmot")[0]
    assert (best["host"], best["prompt"]) == (host, PROMPT)
    (archive,) = live.home.glob(f"projects/*/transcripts/{host}*")
    assert b"The marmot is done." in gzip.decompress(archive.read_bytes())
    if host != "qwen":  # which only the daemon has installed
        messages = list(Transcript(host, turn["transcript_path"]).messages())
        assert [message.text for message in messages if (message.role, message.kind) == ("user", "text")] == [PROMPT]
        tools = [message.tool_name for message in messages if message.kind == "tool_call"]
        assert tools == [*["Bash"] * 4, "Write", *["Bash"] * 4]
        assert RULE.rstrip(".") in Transcript(host, turn["transcript_path"]).injected_text()
    taking_over = {"hook_event_name": "UserPromptSubmit", "session_id": "next", "prompt": "continue"}
    assert PROMPT in live.hook(taking_over, host="codex")["hookSpecificOutput"]["additionalContext"]
