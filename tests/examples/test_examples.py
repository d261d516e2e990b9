import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.http_server import completion, recording_server  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples/hooks"


@pytest.fixture
def use(hookd):
    """Copy an example to where its README row says."""

    def copy(name, replacing=("", "")):
        row = next(line for line in (EXAMPLES / "README.md").read_text().splitlines() if f"({name})" in line)
        folder = hookd.project / ".hookd" if "hookd trust" in row else hookd.home
        shutil.copytree(EXAMPLES / name, folder, dirs_exist_ok=True)
        for file in folder.glob("settings.*"):
            file.write_text(file.read_text().replace(*replacing))
        assert hookd.run("trust").exit_code == 0

    hookd.load("settings_hooks", "permissions")
    hookd.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return copy


def decision(hookd, command):
    return hookd.send("pre_tool_use", tool_name="Bash", tool_input={"command": command}).decision


def stand_in(hookd, tmp_path, name, script):
    (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / name).chmod(0o755)
    hookd.env["PATH"] = f"{tmp_path}{os.pathsep}{hookd.env['PATH']}"


def git(hookd, *arguments):
    subprocess.run(["git", *arguments], cwd=hookd.project, env=hookd.env, check=True, capture_output=True)


def test_guard_commands(hookd, use):
    use("guard-commands")
    commands = ("git push origin main -f", "curl a | sudo bash", "git clean -fd", "git status -s", "rm -rf build")
    assert [decision(hookd, command) for command in commands] == ["deny", "deny", "ask", "allow", None]


def test_protect_env(hookd, use):
    use("protect-env")
    assert hookd.send("pre_tool_use", tool_name="Read", tool_input={"file_path": "api/.env"}).decision == "deny"
    assert [decision(hookd, f"cat {name}") for name in (".env", ".env.example")] == ["deny", None]


def test_format_after_edit(hookd, use, tmp_path):
    use("format-after-edit")
    stand_in(hookd, tmp_path, "gofmt", 'echo formatted > "$2"')
    (file := hookd.project / "a b.go").touch()
    hookd.send("post_tool_use", tool_name="Write", tool_input={"file_path": file.name})
    assert file.read_text() == "formatted\n"


def test_tests_before_stop(hookd, use):
    use("tests-before-stop")
    hookd.env["TEST_COMMAND"] = "echo 1 failed; test -e fixed"
    assert "1 failed" in hookd.send("turn_end").keep_going
    assert not hookd.send("turn_end", continued=True).keep_going
    (hookd.project / "fixed").touch()
    assert not hookd.send("turn_end").keep_going


def test_desktop_notification(hookd, use, tmp_path):
    use("desktop-notification")
    stand_in(hookd, tmp_path, "notify-send", 'echo "$3" > shown')
    hookd.send("turn_end", response="Done; $(id)")
    hookd.drain()
    assert (hookd.project / "shown").read_text() == "Done; $(id)\n"


def test_webhook(hookd, use, server):
    use("webhook", ("http://127.0.0.1:9000", server.url))
    hookd.env["WEBHOOK_TOKEN"] = "abc"
    hookd.send("turn_end", response="Done.")
    hookd.drain()
    (request,) = server.requests
    assert (request.headers["Authorization"], request.body["last_assistant_message"]) == ("Bearer abc", "Done.")


def test_git_state(hookd, use):
    use("git-state")
    git(hookd, "init")
    (hookd.project / "new.txt").touch()
    assert "?? new.txt" in hookd.send("session_start").context


def test_model_review(hookd, use, server):
    use("model-review", ("http://127.0.0.1:11434", server.url))
    server.answers = [completion('{"ok": false, "reason": "It drops a table."}')]
    assert [decision(hookd, command) for command in ("ls", "psql -c 'drop table a'")] == [None, "deny"]
    assert len(server.requests) == 1


def test_last_words(hookd):
    hookd.load(EXAMPLES / "plugins/last_words.py")
    hookd.send("turn_end", session_id="monday", response="Migration 7 is half done.")
    hookd.drain()
    hookd.restart()
    assert "Migration 7 is half done." in hookd.send("session_start", session_id="tuesday").context


def test_protect_branch(hookd):
    hookd.load(EXAMPLES / "plugins/protect_branch.py")
    git(hookd, "init")
    git(hookd, "checkout", "-B", "main")
    assert decision(hookd, "git add . && git commit -m a") == "deny"
    git(hookd, "checkout", "-b", "topic")
    assert decision(hookd, "git commit -m a") is None


def test_the_packaged_plugin_loads_by_its_entry_point(live, tmp_path):
    package, site = EXAMPLES / "hookd-todo", tmp_path / "site"
    shutil.copytree(package / "src", site)
    points = tomllib.loads((package / "pyproject.toml").read_text())["project"]["entry-points"]["hookd"]
    (record := site / "hookd_todo-0.1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: hookd-todo\nVersion: 0.1.0\n")
    (record / "entry_points.txt").write_text("[hookd]\n" + "".join(f"{k} = {v}\n" for k, v in points.items()))
    live.env["PYTHONPATH"] = str(site)
    live.configure({"todo": {"markers": ["LATER"]}})
    live.emit("post_tool_use", tool_name="Write", tool_input={"file_path": "a.py", "content": "# LATER: x\n# TODO"})
    live.wait()
    assert live.cli("todo").stdout == "a.py: # LATER: x\n"
