import json
import tempfile
from pathlib import Path

import pytest

from tests.support.stores import places_holding, put, subjects


@pytest.fixture
def editor(hookd, tmp_path, monkeypatch):
    def use(script):
        path = put(tmp_path, "editor", f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        hookd.env["VISUAL"] = str(path)
        monkeypatch.setenv("VISUAL", str(path))
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    return use


def test_a_batch_is_one_commit_with_an_id_for_each_line(hookd, run):
    lines = [
        {"text": "Same", "type": "decision", "tags": ["a"], "created": "2023-05-08T13:56:00Z"},
        {"text": "Same", "tags": "a, b", "created": None},
        {"text": "---\nid: x\n---\n  and more"},
    ]
    answers = run("add", "-", input="".join(json.dumps(line) + "\n" for line in lines)).stdout.splitlines()
    stored = [run("show", json.loads(answer)["id"], "--json").json for answer in answers]
    assert [memory["text"] for memory in stored] == [line["text"] for line in lines]
    assert (stored[0]["type"], stored[0]["created"], stored[1]["tags"]) == ("decision", lines[0]["created"], ["a", "b"])
    assert subjects(hookd.ctx.files) == ["Add 3 memories"]


@pytest.mark.parametrize("bad", [{"type": "musing"}, {"created": "soon"}, {"tags": 3}, {"text": " "}, {"title": []}])
def test_a_bad_line_is_named_and_nothing_is_stored(hookd, listed, bad):
    result = hookd.run("memory", "add", "-", input=f'{{"text": "Fine"}}\n{json.dumps({"text": "x"} | bad)}\n')
    assert result.exit_code != 0
    assert "item 2 of 2" in result.stderr
    assert listed() == []


def test_a_secret_reaches_no_file_name_or_commit(hookd, run, add):
    key = "sk-ant-api03-" + "zq7Xk2Lm9" * 10
    id = add(f"{key} is the key", "--tag", key)
    run("edit", id, "--text", f"Now it is {key}", "--title", key)
    add(f"The key is {key}", "--layer", "main")
    assert places_holding(hookd.home, "zq7Xk2Lm9") == []


def test_edit_opens_the_editor_and_can_be_undone(run, add, editor, listed):
    id = add("Use tabs")
    editor('sed "s/^Use tabs/Use spaces/; s/fact/preference/" "$1" > "$1.new"; mv "$1.new" "$1"')
    run("edit", id)
    edited = run("show", id, "--json").json
    assert (edited["text"], edited["title"], edited["type"]) == ("Use spaces", "Use spaces", "preference")
    assert f"Edit memory {id}" in run("log", id).stdout
    run("undo")
    assert listed() == ["Use tabs"]


def test_a_broken_edit_is_kept_and_changes_nothing(hookd, add, editor, listed):
    id = add("Use tabs")
    editor("printf -- '---\\ntype: musing\\n---\\nA long text' > \"$1\"")
    result = hookd.run("memory", "edit", id)
    kept = next(word for word in result.stderr.split() if ".md:2" in word).partition(":")[0]
    assert Path(kept).read_text().endswith("A long text")
    assert listed() == ["Use tabs"]


def test_restore_says_what_replaced_the_memory(hookd, run, add, listed):
    old = add("Always use npm")
    new = add("Use pnpm")
    with hookd.ctx.memory.change("Supersede") as change:
        change.retire(old, "contradicted", new)
    assert f"hookd memory forget {new}" in run("restore", old).stdout
    assert listed() == ["Always use npm", "Use pnpm"]


def test_a_purge_names_the_remote_that_it_cannot_reach(hookd, run, add, tmp_path):
    plugin = "from hookd import hookimpl\n@hookimpl\ndef register_queries():\n"
    plugin += "    return {'sync.remote': lambda ctx: '/team.git'}"
    hookd.load(str(put(tmp_path, "sync.py", plugin)))
    assert "cannot reach the history of /team.git" in run("forget", add("Use tabs"), "--purge").stdout
