import gzip
import json

import pytest

from hookd import Draft, read_text
from hookd.memory.store import rewriting
from tests.support.stores import places_holding, put, texts
from tests.support.web import client_of, open_dashboard

RULE = "The walrus cluster is where Zoë keeps “customer” exports"
PROMPT = f'Before the pelican audit starts, one "thing".\nRemember: {RULE}. Now fix the build.'


@pytest.fixture
def learnt(hookd):
    """A memory that came from a logged prompt, beside one that is to stay."""
    hookd.load("memory")
    hookd.send("prompt_submit", id="e1", prompt=PROMPT)
    hookd.send("turn_end", prompt=PROMPT, response=f"Noted: {RULE.lower()}")
    hookd.drain()
    hookd.ctx.memory.add("Use tabs")
    return hookd.ctx.memory.learn([Draft(RULE, event_id="e1", tags=["walrus"])])[0].memory


def purge(hookd, id):
    result = hookd.run("memory", "forget", id, "--purge")
    assert result.exit_code == 0, result.stderr


def test_a_purge_leaves_no_trace_of_the_text_or_its_prompt(hookd, learnt, tmp_path):
    memory, files = hookd.ctx.memory, hookd.ctx.files
    memory.add_many(f"Filler {number}" for number in range(60))  # enough for a cache
    memory.add_many([RULE, "A neighbour"], layer="main")
    memory.add(RULE, is_global=True)
    memory.update(learnt.id, text="The narwhal cluster took over")
    with files.change("Write the journal") as change:
        change.write("memory/journal/2026-05-03.md", f"- Asked: {' '.join(PROMPT.split())[:80]}…\n- Done: all\n")
        change.write("learning/tasks.json", json.dumps([{"objective": PROMPT, "attempts": 2}]))
    files.git("gc", "--quiet")
    line = json.dumps({"text": PROMPT}) + "\n"
    put(files.root, "transcripts/s1.jsonl.gz", gzip.compress(line.encode()))
    put(files.root, "memory/backup.md~", RULE)
    for path in ("logs/old.log", "spool/.waiting", "events.db.damaged-1"):
        put(hookd.home, path, line)
    inbox = put(hookd.home, "inbox/talk.txt", f"hello\n{RULE}\n".encode("utf-16"))
    hookd.ctx.state["last"] = PROMPT

    purge(hookd, learnt.id)

    assert [place for word in ("walrus", "pelican", "narwhal") for place in places_holding(hookd.home, word)] == []
    assert read_text(inbox).startswith("hello\n*** ******")
    assert len(memory.list()) == 62
    assert json.loads(files.read("learning/tasks.json"))[0]["attempts"] == 2
    assert "- Done: all" in files.read("memory/journal/2026-05-03.md")
    assert files.git("status", "--porcelain") + files.git("fsck") == ""


def test_history_still_works_and_the_purged_memory_stays_gone(hookd, learnt):
    memory = hookd.ctx.memory
    memory.forget(memory.add("Use spaces").id)
    purge(hookd, learnt.id)
    assert hookd.run("memory", "restore", learnt.id).exit_code != 0
    memory.undo()
    assert texts(memory.list()) == ["Use spaces", "Use tabs"]
    assert memory.learn([Draft(RULE, origin="import")])[0].action == "forgotten"


def test_a_memory_that_was_forgotten_earlier_can_be_purged(hookd, learnt):
    hookd.ctx.memory.forget(learnt.id)
    purge(hookd, learnt.id)
    assert places_holding(hookd.home, "walrus") == []


def test_each_prompt_that_reinforced_it_is_erased(hookd, learnt):
    hookd.send("prompt_submit", id="e2", prompt=f"As I told the heron team: {RULE}")
    hookd.ctx.memory.learn([Draft(RULE, event_id="e2")])
    purge(hookd, learnt.id)
    assert places_holding(hookd.home, "heron") == []


def test_a_repeat_that_was_merged_into_it_goes_too_and_what_it_superseded_stays(hookd):
    hookd.load("memory")
    said = ("Always use pnpm for the walrus app", "For the walrus app, always use pnpm", "Always use npm")
    kept, *replaced = hookd.ctx.memory.add_many(said)
    with hookd.ctx.memory.change("Dream") as change:
        for old in replaced:
            change.retire(old.id, "replaced", kept.id)
    purge(hookd, kept.id)
    assert places_holding(hookd.home, "walrus") == []
    assert texts(hookd.ctx.memory.list(archive=True)) == ["Always use npm"]


def test_other_memories_from_the_same_prompt_stay_whole(hookd):
    hookd.load("memory")
    keep = "Every migration in this project needs a rollback script and a test"
    hookd.send("prompt_submit", id="e1", prompt=f"{RULE}. {keep}.")
    doomed, _ = hookd.ctx.memory.add_many(Draft(text, event_id="e1") for text in (RULE, keep))
    purge(hookd, doomed.id)
    assert texts(hookd.ctx.memory.list()) == [keep]


def test_erasing_a_common_word_breaks_no_other_file(hookd):
    hookd.ctx.memory.add_many(["Use tabs", "In fact it is slow", "A factory makes them"])
    hookd.ctx.erase(["fact", "title", "memory"])
    assert texts(hookd.ctx.memory.list()) == ["A factory makes them", "In (erased) it is slow", "Use tabs"]
    assert hookd.ctx.memory.problems() == []


def test_plugins_are_told_what_to_erase(hookd, learnt, tmp_path):
    notes = put(tmp_path, "notes.txt", f"keep. {RULE}")
    plugin = f"import pathlib\nfrom hookd import hookimpl\nnotes = pathlib.Path({str(notes)!r})\n"
    plugin += "@hookimpl\ndef on_erase(erasure):\n    notes.write_text(erasure.scrub(notes.read_text()))\n"
    hookd.load(str(put(tmp_path, "notes.py", plugin)))
    purge(hookd, learnt.id)
    assert notes.read_text() == "keep. (erased)"


def test_a_plugin_that_fails_to_erase_is_named_and_told_again_and_holds_up_nothing(hookd, learnt, tmp_path):
    notes = tmp_path / "notes.txt"
    plugin = f"import pathlib\nfrom hookd import hookimpl\nnotes = pathlib.Path({str(notes)!r})\n"
    plugin += "@hookimpl\ndef on_erase(erasure):\n    notes.write_text(erasure.scrub(notes.read_text()))\n"
    hookd.load(str(put(tmp_path, "notes.py", plugin)))
    other = hookd.ctx.memory.add("Feed the heron at noon")

    said = [hookd.run("memory", "forget", id, "--purge") for id in (learnt.id, other.id)]

    assert [done.exit_code for done in said] == [1, 1]
    assert "notes.py:6: the plugin notes may still hold" in said[0].stderr
    assert "FileNotFoundError" in str(hookd.ctx.ask("hookd.problems"))
    held = places_holding(hookd.home, "walrus") + places_holding(hookd.home, "heron")
    assert texts(hookd.ctx.memory.list()) == ["Use tabs"] and all("withheld/owed-" in name for name in held)

    notes.write_text(f"keep. {RULE}")
    purge(hookd, other.id)
    assert notes.read_text() == "keep. (erased)" and hookd.ctx.ask("hookd.problems") == []
    assert places_holding(hookd.home, "walrus") + places_holding(hookd.home, "heron") == []


def test_a_plugin_that_does_not_load_just_now_is_told_once_it_does(live):
    code = "@hookimpl\ndef on_erase(erasure, ctx):\n    (ctx.home.parent / 'told').write_text(erasure.texts[0])\n"
    live.add_plugin("notes", code)
    id = live.json("memory", "add", RULE)["id"]
    live.cli("plugins", "list")
    live.add_plugin("notes", "def (:")

    for _ in range(2):
        done = live.cli("memory", "forget", id, "--purge", check=False)
        assert done.returncode == 1 and "the plugin notes may still hold" in done.stderr

    live.add_plugin("notes", code)
    live.cli("memory", "forget", id, "--purge")
    assert (live.scratch / "told").read_text() == RULE and places_holding(live.home, "walrus") == []


def test_a_failure_outside_a_command_is_told_to_the_user_without_the_plugins_words(hookd, tmp_path):
    plugin = "import asyncio\nfrom hookd import hookimpl\n@hookimpl\ndef on_erase():\n"
    hookd.load(str(put(tmp_path, "notes.py", plugin + "    raise asyncio.CancelledError('a private remark')\n")))

    for text in (RULE, PROMPT):
        hookd.ctx.erase([text])
        assert "the plugin notes may still hold" in hookd.send("prompt_submit", prompt="Go on.").message
    assert places_holding(hookd.home, "a private remark") == []


@pytest.mark.parametrize(("name", "said"), [("owed-1.json", "is damaged"), ("erasing-1.json", "its plan is lost")])
def test_a_damaged_record_of_an_earlier_erasure_is_named_and_holds_up_nothing(hookd, learnt, name, said):
    put(hookd.home, f"withheld/{name}", "")
    assert name in str(hookd.ctx.ask("hookd.problems"))

    assert said in hookd.run("memory", "forget", learnt.id, "--purge").stderr
    assert places_holding(hookd.home, "walrus") == []


def test_a_project_is_forgotten_though_a_plugin_fails(hookd, learnt, tmp_path):
    plugin = "from hookd import hookimpl\n@hookimpl\ndef on_erase(erasure, ctx):\n"
    plugin += "    (ctx.home / 'mended/told').write_text(erasure.project.root.name)\n"
    hookd.load(str(put(tmp_path, "notes.py", plugin)))

    assert "the plugin notes" in hookd.run("project", "forget").stderr
    assert places_holding(hookd.home, "walrus") == []
    (hookd.home / "mended").mkdir()
    hookd.ctx.erase([])
    assert (hookd.home / "mended/told").read_text() == hookd.project.name


@pytest.mark.parametrize("step", ["fast-export", "fast-import", "reset", "reflog", "gc"])
def test_a_purge_that_was_interrupted_finishes_when_run_again(hookd, learnt, monkeypatch, step):
    hookd.ctx.files.git("gc", "--quiet")
    run_git = rewriting.run_git

    def run_then_stop(root, *arguments, **options):
        done = run_git(root, *arguments, **options)
        if arguments[0] == step:
            raise KeyboardInterrupt
        return done

    with monkeypatch.context() as patch:
        patch.setattr(rewriting, "run_git", run_then_stop)
        assert hookd.run("memory", "forget", learnt.id, "--purge").exit_code != 0
    assert "interrupted" in str(hookd.ctx.ask("hookd.problems"))

    purge(hookd, learnt.id[:6])

    assert places_holding(hookd.home, "walrus") + places_holding(hookd.home, "pelican") == []
    assert (texts(hookd.ctx.memory.list()), hookd.ctx.ask("hookd.problems")) == (["Use tabs"], [])


@pytest.mark.parametrize("answer", [None, "n", "y"])
def test_a_memory_that_says_more_is_listed_and_goes_only_if_the_user_agrees(hookd, tmp_path, monkeypatch, answer):
    hookd.load("memory")
    (tmp_path / "blog").mkdir()
    blog = hookd.ctx.for_project(tmp_path / "blog")
    doomed, longer = hookd.ctx.memory.add("Use tabs"), blog.memory.add("Never use tabs in YAML files.")
    entry = blog.memory.add("Makefiles use tabs, of course.", layer="main")
    monkeypatch.setattr("hookd_plugins.memory.editing.is_interactive", lambda: bool(answer))

    said = hookd.run("memory", "forget", doomed.id, "--purge", input=f"y\n{answer}\n{answer}\n").stdout

    assert said.index(longer.text) < said.index("Erased") > said.index(entry.text)
    left = [(memory.text, memory.title, memory.path) for memory in blog.memory.list()]
    assert left == [(memory.text, memory.title, memory.path) for memory in (longer, entry) if answer != "y"]
    assert hookd.ctx.memory.list() == []


def test_forgetting_a_project_names_the_damaged_databases_and_cleans_the_log(hookd, learnt):
    damaged = [put(hookd.home, f"events.db.damaged-20260503-101500{end}", PROMPT) for end in ("", "-wal")]
    hookd.ctx.log.warning(f"could not read {PROMPT}")

    said = hookd.run("project", "forget").stdout

    assert "Erased all" not in said and all(f"{path}\n" in said for path in damaged)
    assert sorted(places_holding(hookd.home, "pelican")) == [path.name for path in damaged]


def test_the_dashboards_erase_reaches_third_party_plugins_and_a_projects_own(live):
    code = "@hookimpl\ndef on_erase(erasure, ctx):\n"
    code += "    (ctx.home.parent / ctx.plugin).write_text(erasure.scrub('keep. Use the walrus'))\n"
    live.add_plugin("mine", code)
    put(live.project, ".hookd/plugins/ours.py", f"from hookd import hookimpl\n{code}")
    live.cli("trust", "--yes")
    id = live.json("memory", "add", "Use the walrus")["id"]

    with client_of(open_dashboard(live)) as port:
        assert port.post("/api/memory/forget", json={"id": id, "purge": True}).status_code == 200

    assert [(live.scratch / name).read_text() for name in ("mine", "ours")] == ["keep. (erased)"] * 2
