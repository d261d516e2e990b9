import json
import os
import shutil
import subprocess

from hookd.forwarder.spooling import spool
from tests.support.stores import places_holding, texts


def git(folder, *args):
    folder.mkdir(parents=True, exist_ok=True)
    command = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *args]
    subprocess.run(command, cwd=folder, env={"PATH": "/usr/bin:/bin:/usr/local/bin"}, check=True, capture_output=True)
    return folder


def known_in(hookd, folder):
    return texts(hookd.ctx.for_project(folder).memory.list())


def test_namesakes_share_nothing_and_a_sub_folder_shares_its_repositorys_store(hookd, tmp_path):
    folders = [git(tmp_path / name, "init") for name in ("a/shop/api", "a/blog/api", "地图", "商店")]
    (folders[0] / "src").mkdir()
    for folder in folders:
        hookd.ctx.for_project(folder).memory.add(str(folder))
    assert [known_in(hookd, folder) for folder in folders] == [[str(folder)] for folder in folders]
    assert known_in(hookd, folders[0] / "src") == [str(folders[0])]
    assert [path.name for path in folders[1].iterdir()] == [".git"]
    assert "2 projects are named 'api'" in hookd.run("project", "forget", "api").stderr


def test_a_fact_outlives_the_worktree_that_learnt_it(hookd, tmp_path):
    main = git(tmp_path / "main", "init")
    git(main, "commit", "--allow-empty", "-m", "Begin")
    git(main, "worktree", "add", "../side")
    hookd.ctx.for_project(main).memory.add("From main")
    hookd.ctx.for_project(tmp_path / "side").memory.add("From the side")
    assert known_in(hookd, tmp_path / "side") == ["From main", "From the side"]
    git(main, "worktree", "remove", "../side")
    assert known_in(hookd, main) == ["From main", "From the side"]


def test_a_moved_folder_is_listed_as_missing_and_can_be_linked(hookd, tmp_path):
    old, new = tmp_path / "old/notes", tmp_path / "new/notes"
    old.mkdir(parents=True)
    hookd.ctx.for_project(old).memory.add("Use tabs")
    shutil.move(old.parent, new.parent)
    (row,) = (row for row in hookd.run("project", "list", "--json").json if row["name"] == "notes")
    assert (row["root"], row["exists"], row["memories"]) == (str(old), False, 1)
    assert hookd.run("project", "link", "--project", str(new)).exit_code == 0
    assert known_in(hookd, new) == ["Use tabs"]
    assert "missing" not in hookd.run("project", "list").stdout


def test_forget_erases_one_project_and_no_other(hookd, tmp_path):
    other = git(tmp_path / "other", "init")
    hookd.ctx.for_project(other).memory.add("Use tabs")
    hookd.send("prompt_submit", prompt="Look at the walrus")
    hookd.ctx.memory.add("The walrus is asleep")
    hookd.ctx.state.project["note"] = "walrus"
    (hookd.home / "spool").mkdir(exist_ok=True)
    for folder, prompt in ((hookd.project, "Feed the walrus"), (other, "Feed the heron")):
        payload = json.dumps({"cwd": str(folder), "prompt": prompt}).encode()
        os.close(spool(str(hookd.home), [b"hook", b"claude-code", b"id", b"/", b""], payload)[1])
    assert hookd.run("project", "forget").exit_code == 0
    assert len(places_holding(hookd.home, "heron")) == 1
    assert places_holding(hookd.home, "walrus") == []
    assert [row["name"] for row in hookd.run("project", "list", "--json").json] == ["other"]
    assert (known_in(hookd, hookd.project), known_in(hookd, other)) == ([], ["Use tabs"])
