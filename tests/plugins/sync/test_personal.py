import contextlib
import gzip
import json

from hypothesis import given
from hypothesis import strategies as st

from hookd import HookdError
from hookd_plugins.sync.parts import merge_parts, part_hashes
from tests.support.machines import all_objects, git
from tests.support.stores import put

ENTRY = "\n<!-- entry v1 {0} f -->\n## Session\n\n- Task: {0}\n<!-- end of entry -->\n"
FILES = {
    "memory/mood.md": "# Mood\n\n- 2026-05-03 10:00 happy quokka\n",
    "memory/journal/2026-05-03.md": "# 2026-05-03\n" + ENTRY.format("quokka"),
    "memory/photos/INDEX.md": "- quokka\n",
    "memory/photos/2026-05-03_quokka.png": b"\x89PNG\r\n\0\xffquokka",
    "learning/tasks.json": json.dumps({"version": 1, "tasks": [{"id": "a", "objective": "quokka"}]}),
    "transcripts/quokka.jsonl.gz": gzip.compress(b"quokka", mtime=0),
}


def write(machine, files):
    with machine.ctx.files.change("Write") as change:
        for path, content in files.items():
            change.write(path, content)


def fill(machine):
    write(machine, FILES)
    machine.add("I like quokka tabs.", type="preference")
    machine.add("The quokka may be a cache.", status="candidate")
    machine.add("The quokka key is under the mat.", extra={"share": "no"})
    machine.ctx.user.memory.add("Every quokka project uses git.")


def test_what_stays_home_is_in_no_object_of_the_remote_or_the_clone(team, one):
    own = {"sync": {"ownRemotes": ["*"], "personal": ["preferences", "mood"]}}
    put(one.project, ".hookd/settings.json", json.dumps(own))
    one.run("trust")
    one.configure({"sync": {"ownRemotes": [str(team.scratch / "other.git")]}})
    fill(one)
    put(one.project, ".hookd/memory.md", "- The quokka is in the repository already.\n")
    one.memory.forget(one.add("I liked quokka spaces.", type="preference"))
    with one.memory.change("Retire") as change:
        change.retire(change.add("The quokka was overruled.").id, "contradicted", "other")
    one.memory.update(one.add("A first quokka wording."), text="Builds use make.")

    assert one.sync()["sent"] == {"added": 1, "changed": 0, "forgotten": 0, "files": 0}

    for repository in (team.remote, one.ctx.project.store / ".sync/clone.git"):
        assert "Builds use make." in all_objects(repository)
        assert "quokka" not in all_objects(repository)
        assert "forgotten.txt" not in all_objects(repository)
    assert "sync.ownRemotes" in one.run("memory", "sync", "--global", "--remote", team.remote).stderr


def test_a_second_machine_of_ones_own_gets_the_personal_things_too(team, one, two):
    for machine in (one, two):
        machine.configure({"sync": {"ownRemotes": [f"{team.scratch}/*"]}})
    fill(one)
    one.add("Never run touch", extra={"enforce": ["Bash(touch *)"]})

    team.settle()

    assert two.texts() == ["I like quokka tabs.", "Never run touch", "The quokka may be a cache."]
    assert {memory.origin for memory in two.memory.list()} == {"user"}
    assert [memory.extra for memory in two.memory.list() if memory.extra] == [{"enforce": ["Bash(touch *)"]}]
    assert [path for path in FILES if not (two.ctx.files.root / path).exists()] == ["transcripts/quokka.jsonl.gz"]

    for machine, name in ((one, "first"), (two, "second")):
        machine.configure({"sync": {"ownRemotes": [str(team.remote)], "personal": ["journal", "tasks", "transcripts"]}})
        page = FILES["memory/journal/2026-05-03.md"] + ENTRY.format(name)
        tasks = json.dumps({"version": 1, "tasks": [{"id": "a", "objective": name}, {"id": name}]})
        write(machine, {"memory/journal/2026-05-03.md": page, "learning/tasks.json": tasks})
    team.settle()

    for machine in (one, two):
        files = machine.ctx.files
        entries = "".join(map(ENTRY.format, ("quokka", "first", "second")))
        assert files.read("memory/journal/2026-05-03.md") == f"# 2026-05-03\n{entries}"
        assert sorted(task["id"] for task in json.loads(files.read("learning/tasks.json"))["tasks"]) == [
            "a",
            "first",
            "second",
        ]
        assert (files.root / "transcripts/quokka.jsonl.gz").read_bytes() == FILES["transcripts/quokka.jsonl.gz"]


def test_the_profile_and_global_memories_merge_and_a_forgotten_fact_stays_so(team, one, two):
    def say(machine, text):
        machine.send("voice_transcript", text=text, role="user")
        machine.drain()

    def facts(machine):
        return {fact["value"]: fact["id"] for fact in machine.run("profile", "show", "--json").json}

    for machine in (one, two):
        machine.configure({"sync": {"ownRemotes": [str(team.remote)]}})
        machine.load("voice", "profile")
    say(one, "I live in Lisbon.")
    one.ctx.user.memory.add("Every project uses git.")
    one.sync("--global"), two.sync("--global")
    one.run("profile", "forget", facts(one)["Lisbon"])
    say(two, "My name is Robin.")

    two.sync("--global"), one.sync("--global"), two.sync("--global")

    assert list(facts(one)) == list(facts(two)) == ["Robin"]
    assert [(memory.text, memory.is_global) for memory in two.memory.list()] == [("Every project uses git.", True)]
    assert git(team.remote, "for-each-ref", "--format=%(refname:short)") == "hookd-global"


lines = st.lists(st.sampled_from(["- a\n", "- b\n", "- c\n", ENTRY.format("d"), ENTRY.format("e")]), unique=True)


@given(lines, lines, lines)
def test_a_part_stays_if_both_have_it_or_one_added_it(base, ours, theirs):
    hashes = set(part_hashes("a.md", "".join(base).encode()))

    merged = merge_parts("a.md", "".join(ours).encode(), "".join(theirs).encode(), hashes).decode()

    expected = {*ours} & {*theirs} | {*ours, *theirs} - {*base}
    assert all(part in merged for part in expected) and len(merged) == sum(map(len, expected))


values = st.recursive(st.integers() | st.none(), lambda inner: st.lists(inner) | st.dictionaries(st.just("id"), inner))
contents = st.binary(max_size=20) | values.map(json.dumps).map(str.encode)


@given(st.sampled_from(["a.md", "a.json", "a.jsonl", "a.png"]), contents, contents)
def test_any_two_files_merge_or_are_refused(path, ours, theirs):
    with contextlib.suppress(HookdError):
        assert isinstance(merge_parts(path, ours, theirs, set(part_hashes(path, ours)[::2])), bytes)
