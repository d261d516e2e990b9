import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys

import pytest

from hookd.forwarder import spooling, wire
from hookd.hosts.install.line import SCRIPT, hook_line, is_hook_line
from hookd.protocol import control
from tests.support.live import until
from tests.support.payloads import bash, context, decision, prompt


def break_the_daemon(live):
    """A log of a newer format, with which no daemon starts."""
    live.home.mkdir(exist_ok=True)
    with sqlite3.connect(live.home / "events.db") as database:
        database.execute("PRAGMA user_version=99")


def test_the_common_path_imports_built_in_modules_only(live):
    live.cli("start")
    line = hook_line(live.home, "gemini").replace(" -IS ", " -X importtime -IS ").replace("2>/dev/null", "")
    empty = line.replace(str(SCRIPT), "-c pass")

    def imported(command):
        lines = live.run_line(json.dumps(prompt("hello")).encode(), line=command).stderr.decode().splitlines()
        return {entry.rpartition("|")[2].strip() for entry in lines}

    assert imported(line) - imported(empty) <= {"_socket", "__main__.wire"}


def test_bad_input_blocks_nothing(live):
    live.configure({"permissions": {"deny": ["Bash(rm *)"]}})
    live.cli("start")
    for stdin in (b"", b"not json", b"\xff\xfe\x00", b"[1]", b"null", b"[" * 100_000, b'{"hook_event_name": 7}'):
        done = live.run_line(stdin)
        assert (done.returncode, done.stdout) == (0, b""), stdin[:20]

    for odd in (b"\xff", rb"\ud83d"):
        payload = json.dumps(bash("rm -r ODD")).encode().replace(b"ODD", odd)
        assert decision(json.loads(live.run_line(payload).stdout)) == "deny"
    for odd in (b"9" * 5000, b"[" * 5000 + b"]" * 5000, b"NaN"):
        payload = json.dumps(bash("rm -r x")).encode().replace(b'"command"', b'"odd": %b, "command"' % odd)
        assert decision(json.loads(live.run_line(payload).stdout)) == "deny"


def test_a_stdin_that_is_never_closed_is_answered(live):
    live.configure({"permissions": {"deny": ["Bash(rm *)"]}})
    live.cli("start")
    command = ["/bin/sh", "-c", hook_line(live.home, "claude-code")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=live.env) as hook:
        hook.stdin.write(json.dumps(bash("rm -r x")).encode())
        hook.stdin.flush()
        assert decision(json.loads(hook.stdout.read())) == "deny"


def test_a_large_payload_is_shortened_and_one_over_the_limit_is_dropped(live):
    live.cli("start")
    for size in (20 * 2**20, wire.MAX_PAYLOAD + 1):
        assert (
            live.hook({**bash("cat"), "hook_event_name": "PostToolUse", "tool_response": "QUJD" * (size // 4)}) is None
        )
    live.wait()

    [event] = live.events()
    assert "hookd cut" in event["tool_output"]
    assert len(json.dumps(event)) < 100_000
    assert "over the limit of 64 MB" in live.cli("logs").stdout


def test_with_no_daemon_possible_hooks_go_on_starts_back_off_and_nothing_is_lost(live):
    break_the_daemon(live)

    assert [live.hook(prompt(f"number {n}")) for n in range(300)] == [None] * 300
    assert live.hook({"hook_event_name": "Stop"}) is None

    assert len((live.home / "run/attempts").read_bytes()) < 10
    assert "upgrade hookd" in live.cli("doctor", check=False).stdout
    assert {path.stat().st_mode & 0o777 for path in (live.home / "spool").iterdir()} == {0o600}
    (live.home / "events.db").unlink()
    live.wait()
    assert [event["prompt"] for event in live.events()][:300] == [f"number {n}" for n in range(300)]
    assert not list((live.home / "spool").iterdir())


@pytest.mark.parametrize("missing", ["interpreter", "script", "modules"])
@pytest.mark.parametrize("host", ["claude-code", "gemini"])
def test_a_line_left_behind_exits_zero(live, tmp_path, missing, host):
    line = hook_line(live.home, host)
    left = {
        "interpreter": line.replace(sys.executable, str(tmp_path / "gone")),
        "script": line.replace(str(SCRIPT), str(tmp_path / "gone.py")),
        "modules": line.replace(str(SCRIPT), shutil.copy(SCRIPT, tmp_path)),
    }[missing]

    done = live.run_line(b"{}", line=left)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert is_hook_line(line)


def test_a_home_that_cannot_be_made_blocks_nothing(live):
    live.home.touch()

    assert live.hook(bash("ls")) is None


def test_guards_hold_and_the_event_is_kept_while_the_log_cannot_be_written(live):
    live.configure({"permissions": {"deny": ["Bash(rm *)"]}})
    live.emit("session_start")
    with sqlite3.connect(live.home / "events.db", isolation_level=None) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        assert decision(live.hook(bash("rm -r x"))) == "deny"
        live.hook({"hook_event_name": "SessionEnd"})
        other_writer.execute("ROLLBACK")
    live.wait()

    assert [event["name"] for event in live.events()] == ["session_start", "pre_tool_use", "session_end"]


def test_a_full_disk_blocks_nothing(live):
    no_room = "trap '' XFSZ; ulimit -f 0; " + hook_line(live.home, "claude-code")

    answers = [live.hook(payload, line=no_room) for payload in (prompt("hello"), bash("ls"))]

    assert {key for answer in answers for key in answer or {}} <= {"systemMessage"}
    until(lambda: control.ping(live.home))
    assert "has stopped" in live.cli("stop").stdout and not control.is_running(live.home)


def test_a_session_start_that_was_only_spooled_still_gets_its_memories(live):
    live.cli("memory", "add", "Never add comments.", "--type", "preference")
    live.cli("start")
    os.kill(live.json("status")["pid"], signal.SIGSTOP)
    assert live.hook({"hook_event_name": "SessionStart", "source": "startup"}) is None
    live.wait()

    assert "Never add comments." in context(live.hook(prompt("Tidy up.")))


def test_a_fail_closed_guard_refuses_with_no_daemon_and_others_let_go(live):
    live.configure({"permissions": {"deny": ["Bash(rm *)"], "failClosed": True}})
    live.wait()
    live.cli("stop")
    break_the_daemon(live)

    assert decision(live.hook(bash("rm -r x"))) == "deny"
    gemini = {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": {"command": "rm x"}}
    assert live.hook(gemini, host="gemini")["decision"] == "deny"
    cursor = {"hook_event_name": "preToolUse", "cursor_version": "2.4.1", "tool_name": "Shell"}
    assert [live.hook(cursor, host=line)["permission"] for line in ("cursor", "claude-code")] == ["deny", "deny"]
    assert live.hook({**bash("rm x"), "tool_name": "bash"}, host="pi")["deny"]
    assert live.emit("pre_tool_use", tool_name="Bash", tool_input={"command": "rm x"})["decision"] == "deny"
    assert live.hook(prompt("hello")) is None


def test_nothing_is_spooled_while_recording_is_off(live):
    live.configure({"projects": {"exclude": [f"{live.scratch}/clients/**"]}})
    live.wait()
    live.cli("stop")
    break_the_daemon(live)

    live.hook({**prompt("hello"), "cwd": f"{live.scratch}/clients/acme"})
    live.hook(prompt("hello"), env={"HOOKD_DISABLE": "1"})
    live.cli("pause")
    live.hook(prompt("hello"))

    assert not list((live.home / "spool").iterdir())


def test_work_begun_by_a_hook_outlives_its_process_group(live):
    waits = "while not (ctx.home / 'go').exists(): time.sleep(0.01)"
    live.add_plugin("late", f"import time\n@hookimpl\ndef on_session_end(ctx):\n {waits}\n (ctx.home / 'done').touch()")
    command = ["/bin/sh", "-c", f"({hook_line(live.home, 'claude-code')}); echo answered; sleep 600"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, env=live.env, cwd=live.project, start_new_session=True) as hook:
        hook.stdin.write(b'{"hook_event_name": "SessionEnd", "session_id": "s"}')
        hook.stdin.close()
        hook.stdout.readline()
        os.killpg(hook.pid, signal.SIGKILL)
    (live.home / "go").touch()

    until((live.home / "done").exists)


def test_the_spool_is_bounded_and_holds_no_environment(tmp_path, monkeypatch):
    for name in ("spool", "logs"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(spooling, "MAX_FILES", 2)
    head = [b"hook", b"codex", b"id", b"/", b"install", b"API_KEY=made-up"]

    kept = [spooling.spool(str(tmp_path), head, b"{}") for _ in range(3)]

    assert [os.close(one[1]) is None if one else False for one in kept] == [True, True, False]
    assert not any(b"made-up" in path.read_bytes() for path in (tmp_path / "spool").iterdir())
    assert "spool is full" in (tmp_path / "logs/hookd.log").read_text()
