import json
import re
import subprocess
from pathlib import Path

import pytest

from hookd_plugins.sync import background
from hookd_plugins.sync.clone import Clone
from tests.support.live import until
from tests.support.machines import BRANCH, git
from tests.support.processes import is_gone
from tests.support.stores import places_holding, put


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_being_offline_or_refused_loses_nothing(team, one, two):
    one.add("Builds use make.")
    away = team.remote.rename(team.scratch / "away.git")
    done = one.run("memory", "sync", "--remote", team.remote)
    assert done.exit_code and "Nothing is lost" in done.stderr and str(team.remote) in done.stderr
    assert "the last sync failed" in one.run("doctor").stdout

    away.rename(team.remote)
    hook = script(team.remote / "hooks/pre-receive", "echo read only; exit 1")
    assert "read only" in one.run("memory", "sync").stderr
    hook.unlink()

    assert one.run("memory", "sync").exit_code == 0
    assert one.run("memory", "sync", "--remote", team.scratch / "typo.git").exit_code
    assert one.ctx.ask("sync.remote") == str(team.remote)
    assert "the last sync failed" not in one.run("doctor").stdout
    two.sync()
    assert two.texts() == ["Builds use make."]


def test_whoever_pushes_second_merges_and_tries_again(team, one, two, monkeypatch):
    one.add("Builds use make.")
    two.add("Logs rotate weekly.")
    push = Clone.push

    def overtaken(clone, changes):
        monkeypatch.setattr(Clone, "push", push)
        two.sync()
        return push(clone, changes)

    monkeypatch.setattr(Clone, "push", overtaken)
    one.sync()
    two.sync()

    assert one.texts() == two.texts() == ["Builds use make.", "Logs rotate weekly."]


@pytest.mark.parametrize("damage", ["HEAD", "shallow.lock", "refs/sync/next.lock", "objects", "../record.json"])
def test_a_damaged_clone_or_record_is_made_again(team, one, damage):
    one.add("Builds use make.")
    one.sync()
    clone = one.ctx.project.store / ".sync/clone.git"
    for path in (clone / damage).glob("*/*") if damage == "objects" else [clone / damage]:
        path.unlink(missing_ok=True)
        path.touch()
    one.add("Logs rotate weekly.")

    assert one.sync()["sent"]["added"] == 1


def test_a_repository_of_code_gains_one_branch_and_nothing_else(team, one):
    git(one.project, "init", "--quiet", "--initial-branch=main")
    put(one.project, "app.py", "print('quokka')\n")
    git(one.project, "add", "app.py")
    git(one.project, "commit", "--quiet", "--message", "Begin")
    git(one.project, "remote", "add", "origin", team.remote)
    git(one.project, "push", "--quiet", "origin", "main")
    before = {path: path.read_bytes() for path in one.project.rglob("*") if path.is_file()}
    main = git(team.remote, "rev-parse", "main")
    one.add("Builds use make.")

    assert one.run("memory", "sync", "--remote", "origin").exit_code == 0
    assert places_holding(one.home, "quokka") == []
    refused = one.run("memory", "sync", "--branch", "main")

    assert refused.exit_code and "not hookd's" in refused.stderr
    assert git(team.remote, "for-each-ref", "--format=%(refname:short)").split() == [BRANCH, "main"]
    assert git(team.remote, "rev-parse", "main") == main
    assert {path: path.read_bytes() for path in one.project.rglob("*") if path.is_file()} == before
    assert one.run("memory", "sync").exit_code == 0


def test_a_remote_is_only_ever_an_address(team, one):
    made = team.scratch / "made"
    for remote in (f"--upload-pack=touch {made}", f"ext::sh -c touch% {made}", f"x; touch {made}", "a\nb", ""):
        done = one.run("memory", "sync", f"--remote={remote}")
        assert done.exit_code and "fix:" in done.stderr
    assert one.run("memory", "sync", "--remote", team.remote, "--branch", "a:refs/heads/main").exit_code
    done = one.run("memory", "sync", "--remote", "file://me:quokka@/nowhere.git")
    assert "credential helper" in done.stderr and "quokka" not in done.stderr
    assert places_holding(one.home, "quokka") == []

    odd = team.remote.rename(team.scratch / "it's $(touch made) 团队.git")
    assert one.run("memory", "sync", "--remote", odd).exit_code == 0
    assert not list(team.scratch.rglob("made"))


def test_the_users_git_configuration_finds_the_remote_and_does_no_more(team, one):
    ran = team.scratch / "ran"
    for hook in ("pre-push", "reference-transaction"):
        script(team.scratch / "hooks" / hook, f'case "$PWD" in *clone.git) touch {ran};; esac')
    settings = f"""
        [url "{team.scratch}/"]\n insteadOf = work:
        [user]\n name = Quokka
        [core]\n hooksPath = {team.scratch}/hooks
        [commit]\n gpgSign = true
        [push]\n gpgSign = true
        [safe]\n bareRepository = explicit
    """
    put(Path(one.env["HOME"]), ".gitconfig", settings)
    one.env["GIT_DIR"] = str(team.scratch / "elsewhere")
    one.add("Builds use make.")

    done = one.run("memory", "sync", "--remote", "work:team.git")

    assert done.exit_code == 0, done.stderr
    assert git(team.remote, "log", "--format=%an %cn", BRANCH) == "hookd hookd"
    assert not ran.exists()


def test_only_a_trusted_project_names_a_remote_and_the_users_own_is_not_inherited(team, one):
    one.add("Builds use make.")
    one.configure({"sync": {"remote": str(team.remote), "interval": 1}})
    assert "has no remote" in one.run("memory", "sync").stderr
    put(one.project, ".hookd/settings.json", json.dumps({"sync": {"remote": str(team.remote), "interval": 1}}))

    one.send("session_start")
    one.drain()
    assert "hookd trust" in one.run("memory", "sync").stderr
    assert git(team.remote, "for-each-ref") == ""

    one.run("trust")
    assert one.run("memory", "sync", "--json").json["sent"]["added"] == 1


def test_the_background_syncs_at_its_interval_and_tells_the_user(team, one, two):
    team.settle()
    one.add("Builds use make.")
    one.sync()
    for quiet in ({}, {"sync": {"interval": 3600}}, {"sync": {"interval": 1e-6}, "memory": {"enabled": False}}):
        two.configure(quiet)
        two.send("session_start")
        two.tick()
        assert two.texts() == []

    two.configure({"sync": {"interval": 1e-6}})
    two.tick()

    assert two.texts() == ["Builds use make."]
    assert "1 added" in two.send("prompt_submit", prompt="Hello").message
    two.run("memory", "sync", "--disconnect")
    two.add("Logs rotate weekly.")
    tip = team.tip()
    two.tick()
    assert team.tip() == tip
    assert two.ctx.ask("sync.remote") == str(team.remote)  # a purge must still warn of it


def test_the_background_never_prompts_and_gives_up_on_a_silent_remote(team, one, monkeypatch):
    monkeypatch.setattr(background, "REMOTE_SECONDS", 1.0)
    seen = team.scratch / "seen"
    ssh = script(team.scratch / "ssh", f'echo "$$ $SSH_ASKPASS_REQUIRE [$GIT_ASKPASS]" > {seen}; exec sleep 600')
    one.env |= {"GIT_SSH": str(ssh), "GIT_SSH_VARIANT": "simple", "GIT_ASKPASS": "ask"}
    put(one.project, ".hookd/settings.json", json.dumps({"sync": {"remote": "stand-in:team.git", "interval": 60}}))
    one.run("trust")

    one.send("session_start")
    one.drain()

    pid, *asking = seen.read_text().split()
    assert asking == ["never", "[]"]
    until(lambda: is_gone(int(pid)))
    assert "could not sync" in one.send("prompt_submit", prompt="Hello").message
    assert "no answer" in one.run("doctor").stdout


def test_the_manuals_examples_work(live, one):
    page = (Path(__file__).parents[3] / "docs/sharing.md").read_text()
    lines = re.findall(r"^```sh\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[0]
    done = subprocess.run(["sh", "-ec", lines], cwd=live.project, env=live.env, capture_output=True, text=True)
    assert done.returncode == 0 and "Sent: 1 added" in done.stdout, done.stderr

    for settings in re.findall(r"^```json\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        one.configure(json.loads(settings))
        assert one.run("config", "check").exit_code == 0


def test_a_remote_that_is_given_again_keeps_its_branch(team, one):
    one.add("Builds use make.")
    one.sync("--branch", "shop")

    assert one.sync()["branch"] == "shop"
    assert git(team.remote, "for-each-ref", "--format=%(refname:short)") == "shop"


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_plain_clone_of_a_repository_made_for_memories_shows_them(team, one, scheme):
    id = one.add("Builds use make.")
    mode = (team.remote / "HEAD").stat().st_mode

    assert one.run("memory", "sync", "--remote", f"{scheme}{team.remote}").exit_code == 0
    one.sync("--branch", "second")

    git(team.scratch, "clone", "--quiet", team.remote, "copy")
    assert "Builds use make." in (team.scratch / f"copy/memory/{id}.md").read_text()
    assert git(team.remote, "symbolic-ref", "--short", "HEAD") == BRANCH
    assert (team.remote / "HEAD").stat().st_mode == mode


def test_a_repository_that_waits_for_the_projects_code_keeps_its_default_branch(team, one):
    git(one.project, "init", "--quiet")
    git(one.project, "remote", "add", "origin", "../../team.git")
    head = git(team.remote, "symbolic-ref", "HEAD")
    one.add("Builds use make.")

    assert one.run("memory", "sync", "--remote", "origin", "--json").json["remote"] == str(team.remote)

    assert git(team.remote, "symbolic-ref", "HEAD") == head
