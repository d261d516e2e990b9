import importlib
import os

import pytest

from hookd import HookdError

PLUGIN = """
import os, pathlib, threading
from hookd import Reply, hookimpl
from . import _words

@hookimpl
def reply_prompt_submit(event, ctx):
    if event.prompt == "break":
        raise ValueError("broken on purpose")
    return Reply(context=f"{_words.SEEN} {ctx.state.get('worker')} in {os.getpid()}")

@hookimpl(timeout=0.5)
def reply_pre_tool_use(event):
    os._exit(3) if event.tool_name == "Crash" else threading.Event().wait()

@hookimpl
def reply_session_start():
    return Reply(message=pathlib.Path(__file__).with_name("greeting.txt").read_text())

@hookimpl
def on_turn_end(ctx):
    ctx.state["worker"] = os.getpid()
"""


def test_with_a_daemon_a_plugin_runs_in_processes_of_its_own(hookd, tmp_path):
    (tmp_path / "pids.py").write_text(PLUGIN)
    (tmp_path / "_words.py").write_text("SEEN = 'seen by'")
    (tmp_path / "greeting.txt").write_text("Good morning.")
    hookd.load(tmp_path / "pids.py")
    hookd.start_daemon()

    hookd.send("turn_end")
    hookd.drain()
    worker = hookd.ctx.state["worker"]
    first_daemon = hookd.run("status", "--json").json["pid"]
    hookd.restart()
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Hello.", "cwd": str(hookd.project)}
    context = hookd.send_payload("claude-code", payload)["hookSpecificOutput"]["additionalContext"]

    assert worker != os.getpid() and f"seen by {worker} in " in context and f"in {os.getpid()}" not in context
    assert hookd.run("status", "--json").json["pid"] not in (first_daemon, None)
    with pytest.raises(AssertionError, match="broken on purpose"):
        hookd.send("prompt_submit", prompt="break")
    assert "Good morning." in hookd.send("session_start").message
    for tool, cause in (("Crash", "ended its process"), ("Hang", "did not finish")):
        with pytest.raises(AssertionError, match=f"reply_pre_tool_use of pids {cause}"):
            hookd.send("pre_tool_use", tool_name=tool)
    with pytest.raises(HookdError, match="tool_input"):
        hookd.send("pre_tool_use", tool_input="ls")
    with pytest.raises(HookdError, match="no host named"):
        hookd.send_payload("clawed", {})


def test_with_a_daemon_a_package_that_is_not_installed_has_all_its_hooks(hookd, tmp_path, monkeypatch):
    (tmp_path / "greeter").mkdir()
    code = "from hookd import Reply, hookimpl\n__all__ = []\n@hookimpl\ndef reply_prompt_submit(ctx):\n"
    (tmp_path / "greeter/__init__.py").write_text(f"{code}    return Reply(message=ctx.plugin + ctx.state['mark'])\n")
    monkeypatch.syspath_prepend(tmp_path)
    hookd.load(importlib.import_module("greeter"))
    hookd.ctx.state["mark"] = "?"
    hookd.start_daemon()

    assert "greeter?" in hookd.send("prompt_submit", prompt="Hello.").message
    hookd.ctx.state["mark"] = "!"
    assert "greeter!" in hookd.send("prompt_submit", prompt="Hello.").message


def test_a_plugin_that_a_daemon_would_pass_over_is_refused(hookd, tmp_path):
    (tmp_path / "test_guard.py").write_text("from hookd import hookimpl\n@hookimpl\ndef on_turn_end(): ...\n")
    hookd.load(tmp_path / "test_guard.py")
    with pytest.raises(HookdError, match="a test or a helper"):
        hookd.start_daemon()
