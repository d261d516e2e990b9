import json
import subprocess
import sys

import pytest

from hookd import Client, HookdError
from tests.support.processes import running


def test_the_demo_shows_the_loop_and_leaves_nothing(live):
    (scratch := live.scratch / "tmp").mkdir()

    shown = live.cli("demo", env={"TMPDIR": str(scratch)}).stdout

    assert "Always use pnpm" in shown.partition("Tuesday")[2]
    assert (list(scratch.iterdir()), list(live.user_home.iterdir()), live.home.exists()) == ([], [], False)


def test_looking_starts_no_daemon(live):
    assert live.json("status").items() >= {"running": False, "pid": None, "events": 0, "pending": 0}.items()
    for command in ("events", "logs", "stop", "doctor"):
        live.cli(command)

    assert not running(live, "hookd.daemon")


def test_doctor_sends_an_event_through_each_installed_line(live):
    live.cli("install", "claude-code", "gemini")
    assert sum("reached the daemon" in line for line in live.json("doctor")["passed"]) == 2
    assert (live.events(), live.json("status")["running"]) == ([], False)

    launcher = live.user_home / ".claude/hookd_hook.sh"
    launcher.write_text(launcher.read_text().replace("/forwarder/", "/gone/"))
    report = live.cli("doctor", check=False)

    assert report.returncode == 1
    assert "hookd install claude-code" in report.stdout


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["emit", "prompt_submit"], "{", "not JSON"),
        (["why", "nothing"], "", "hookd events"),
        (["replay", "--plugin", "x", "--since", "soon"], "", "2026-05-03"),
        (["memory", "add", "Hello.", "--project", "nowhere"], "", "no such folder"),
        (["statsu"], "", "Did you mean 'status'"),
        (["plugins", "new", "../x"], "", "cannot name"),
        (["memory", "add", "-"], '{"text": "a"}\n{"txt": 1}', "line 2"),
    ],
)
def test_a_mistake_gets_one_message(hookd, arguments, stdin, message):
    hookd.load("memory")

    done = hookd.run(*arguments, input=stdin)

    assert done.exit_code
    assert message in done.stderr
    assert done.stdout == ""


def test_events_are_listed_whole_or_narrowed(hookd):
    for number in range(5):
        hookd.send("prompt_submit", session_id=f"s{number % 2}", prompt=f"\x1b[2J{number}")

    def listed(*options):
        return [json.loads(line)["prompt"][-1] for line in hookd.run("events", "--json", *options).stdout.splitlines()]

    assert (listed(), listed("--limit", "2"), listed("--session", "s1")) == (list("01234"), list("34"), list("13"))
    assert "\x1b" not in hookd.run("events").stdout


def test_why_shows_the_memories_and_their_scores(hookd):
    hookd.load("injection")
    hookd.ctx.memory.add("Deploys go through the zebra pipeline.")
    hookd.send("prompt_submit", prompt="How do deploys use the zebra pipeline?")

    shown = hookd.run("why").stdout

    assert all(part in shown for part in ("injection", " ms", "score=", "Deploys go through"))


def test_a_new_plugin_passes_its_own_test(hookd, tmp_path):
    hookd.run("plugins", "new", "my-notes")

    command = [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path}"]
    done = subprocess.run(command, cwd=hookd.home / "plugins", capture_output=True)

    assert b"1 passed" in done.stdout
    assert hookd.run("plugins", "new", "my_notes").exit_code == 1


def test_the_shell_completes_commands(live):
    assert "_HOOKD_COMPLETE" in live.cli("completion", "bash").stdout
    asking = {"_HOOKD_COMPLETE": "bash_complete", "COMP_WORDS": "hookd memory se", "COMP_CWORD": "2"}

    assert "search" in live.cli(env=asking).stdout


def test_a_client_is_answered_and_told_of_its_mistakes(live):
    live.configure({"permissions": {"deny": ["Bash(rm *)"]}})
    live.cli("start")
    client = Client(host="my-agent", cwd=live.project, home=live.home)

    assert client.emit("pre_tool_use", tool_name="Bash", tool_input={"command": "rm x"}).decision == "deny"
    with pytest.raises(HookdError, match="tool_input"):
        client.emit("pre_tool_use", tool_input="rm x")

    assert [(event["host"], event["session_id"]) for event in live.events()] == [("my-agent", client.session_id)]


def test_a_project_with_a_non_ascii_path_is_the_same_under_any_locale(live):
    (folder := live.scratch / "地图").mkdir()
    live.cli("memory", "add", "Карты лежат в tiles/.", cwd=folder)

    listed = live.cli("memory", "list", cwd=folder, env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})

    assert "Карты лежат" in listed.stdout
