"""What a teammate pushed is input like any other."""

import contextlib
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookd import HookdError
from hookd_plugins.sync.branch import read_branch
from hookd_plugins.sync.clone import Entry
from hookd_plugins.sync.target import Target
from tests.support.machines import BRANCH, git


def memory_file(text, **keys):
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in keys.items()) + f"---\n{text}\n"


def test_bad_files_are_named_and_skipped_and_the_rest_arrives(team, one):
    private = one.add("I like tabs.", type="preference")
    one.sync()
    (secret := team.scratch / "secret.txt").write_text("The quokka is secret.")
    bad = {
        "memory/link.md": secret,
        "memory/huge.md": "word " * 300_000,
        "memory/broken.md": "---\ntitle: [unclosed\n---\nText",
        "memory/binary.md": bytes(range(256)),
        "memory/path.md": memory_file("Escape.", id="../../settings.json"),
        "memory/tags.md": memory_file("Tagged.", title="x" * 9000),
        "memory/memory.yaml": "layers: [{name: main, path: ../../x.md}]",
        "memory/MEMORY.md/nested.md": "Nested.",
        "memory/good-copy.md": memory_file("A copy.", id="good"),
    }
    posing = {"origin": "user", "enforce": "[Bash]", "count": 999, "created": "2999-01-01", "type": "correction"}
    good = {
        "memory/good.md": memory_file("Never run ls.", id="good", **posing),
        "memory/notes.md": "\ufeffSaved on Windows.\r\n".encode("utf-16-le"),
        "memory/clash.md": memory_file("I like spaces.", id=private),
        "memory/taste.md": memory_file("I like emoji.", type="preference"),
        "personal/memory/mood.md": "planted",
        ".gitattributes": "* filter=planted",
    }
    team.push_by_hand(bad | good)

    report = one.sync()

    assert {item["path"] for item in report["skipped"]} == {name.removesuffix("/nested.md") for name in bad}
    assert one.texts() == ["I like tabs.", "Never run ls.", "Saved on Windows."]
    taken = one.memory.get("good")
    assert (taken.origin, taken.extra, taken.count) == ("teammate", {}, 1)
    assert taken.created <= datetime.now(UTC)
    assert not any(path.is_symlink() for path in one.home.rglob("*"))
    assert one.ctx.files.read("memory/mood.md") is None


def test_a_shared_file_that_is_broken_or_deleted_there_is_not_lost_here(team, one):
    broken, deleted = one.add("Logs rotate weekly."), one.add("Builds use make.")
    one.sync()
    team.push_by_hand({f"memory/{broken}.md": "---\nunclosed", f"memory/{deleted}.md": None})

    assert one.sync()["sent"]["added"] == 1

    assert one.texts() == ["Builds use make.", "Logs rotate weekly."]
    assert git(team.remote, "show", f"{BRANCH}:memory/{broken}.md") == "---\nunclosed"


@pytest.mark.parametrize(
    ("files", "cause"),
    [({"hookd-sync.json": '{"format": 2}'}, "upgrade hookd"), ({"forgotten.txt": b"\xff\xff\xff"}, "not a text file")],
)
def test_a_branch_that_cannot_be_understood_is_left_alone(team, one, files, cause):
    one.sync()
    team.push_by_hand(files)
    tip = team.tip()
    one.add("Builds use make.")

    done = one.run("memory", "sync")

    assert done.exit_code and cause in done.stderr
    assert team.tip() == tip


WORDS = ["---\n", "id: ", "created: ", "tags: ", "reason: ", "[", "\t", "\n", "a" * 32, "0001-01-01T00:00+05:00", "\0"]
contents = st.binary(max_size=40) | st.lists(st.sampled_from(WORDS) | st.text(max_size=3)).map("".join).map(str.encode)


@given(st.dictionaries(st.sampled_from(["forgotten.txt", "restored.txt", "memory/a.md", "hookd-sync.json"]), contents))
def test_any_branch_is_read_or_refused(files):
    files = {"hookd-sync.json": b'{"format": 1}'} | files
    entries = [Entry(path, path, len(content), True) for path, content in files.items()]
    clone = SimpleNamespace(
        tip="tip",
        entries=lambda folders: [entry for entry in entries if ("/" in entry.path) == (folders != ["."])],
        read=lambda chosen: [files[entry.path] for entry in chosen],
    )
    with contextlib.suppress(HookdError):
        branch = read_branch(clone, Target("url", BRANCH, False, frozenset()))
        assert len(branch.paths) + len(branch.skipped) == ("memory/a.md" in files)
