from pathlib import Path

import pytest

from hookd import Draft
from tests.support.machines import BRANCH, all_objects, git
from tests.support.stores import places_holding

PORT = "The API listens on port 8080."


def shared(team, one, text=PORT, **fields):
    id = one.add(text, **fields)
    one.sync()
    for other in team._machines[1:]:
        other.sync()
    return id


def test_stores_that_began_apart_merge_and_say_whose_each_memory_is(team, one, two):
    ours, theirs = one.add(PORT), two.add("Never deploy on Fridays.", type="correction")
    twin = one.add("Builds use make.")
    two.add("builds use make", event_id="said-here")

    team.settle()

    assert one.contents() == two.contents()
    assert one.texts() == ["Builds use make.", "Never deploy on Fridays.", PORT]
    assert [one.memory.get(id).origin for id in (ours, theirs, twin)] == ["user", "teammate", "user"]
    assert (two.memory.get(twin).origin, two.memory.get(twin).event_id) == ("user", "said-here")
    one.load("injection")
    assert "Never deploy on Fridays. (from a teammate)" in one.send("session_start").context

    tip, changes = team.tip(), two.memory.history()
    assert "Nothing new" in two.run("memory", "sync").stdout
    assert (team.tip(), two.memory.history()) == (tip, changes)

    file = Path(two.memory.get(theirs).path)
    file.write_text(file.read_text().replace("Fridays", "Mondays"))
    assert two.sync()["sent"]["changed"] == 1


def test_two_edits_are_both_kept_and_flagged_until_one_is_forgotten(team, one, two):
    id = shared(team, one)
    one.memory.update(id, text="The API listens on port 9000.")
    two.memory.update(id, text="The API listens on port 7000.")

    team.settle()

    assert one.contents() == two.contents()
    assert one.texts() == ["The API listens on port 7000.", "The API listens on port 9000."]
    assert all("conflict" in memory.tags for memory in one.memory.list())
    assert "Conflict" in one.run("memory", "sync").stdout
    assert "two edits of one memory" in one.run("doctor").stdout

    one.memory.forget(id)
    team.settle()

    assert [(memory.text, memory.tags) for memory in two.memory.list()] == [("The API listens on port 7000.", [])]
    assert one.contents() == two.contents()


def test_edits_of_different_parts_join_and_private_frontmatter_survives(team, one, two):
    id = shared(team, one, extra={"ticket": "quokka-7"}, session_id="quokka-session")
    one.memory.update(id, tags=["api"], relevance=0.5)
    two.memory.update(id, text="The API listens on port 9000.")

    team.settle()

    (memory,) = one.memory.list()
    assert (memory.text, memory.tags, memory.origin) == ("The API listens on port 9000.", ["api"], "teammate")
    assert (memory.extra, memory.relevance) == ({"ticket": "quokka-7"}, 0.5)
    assert one.contents() == two.contents()
    assert "quokka" not in all_objects(team.remote)


def test_forgetting_beats_an_edit_a_latecomer_and_a_remote_begun_again(team, one, two):
    id = shared(team, one)
    late = team.machine()
    late.add(PORT.upper())
    one.memory.forget(id)
    two.memory.update(id, text="The API listens on port 9000.")
    one.sync()
    late.sync()
    assert late.texts() == []

    git(team.remote, "branch", "-D", BRANCH)
    two.sync()
    team.settle()

    assert one.texts() == two.texts() == late.texts() == []


def test_a_text_forgotten_before_the_first_sync_does_not_arrive(team, one, two):
    one.add(PORT)
    one.sync()
    two.memory.forget(two.add(PORT))

    team.settle()

    assert one.texts() == two.texts() == []


def test_forgetting_one_of_two_copies_keeps_the_other(team, one, two):
    kept = one.add(PORT)
    one.memory.forget(shared(team, one))

    team.settle()

    assert list(one.contents()) == list(two.contents()) == [kept]


def test_anyone_can_restore_what_was_forgotten(team, one, two):
    id = shared(team, one)
    one.memory.forget(id)
    team.settle()

    two.memory.restore(id)
    team.settle()

    assert one.texts() == two.texts() == [PORT]
    assert one.memory.tombstones() == []


def test_two_dreams_that_merge_a_pair_opposite_ways_leave_one(team, one, two):
    one.add("The staging database runs Postgres 15.")
    two.add("The staging database runs on Postgres 15.")
    team.settle()
    for machine in (one, two):
        machine.run("memory", "dream")
    assert len(one.texts()) == len(two.texts()) == 1 and one.texts() != two.texts()

    team.settle()

    assert one.contents() == two.contents()
    assert len(one.texts()) == 1


def test_a_retirement_travels_unless_its_reason_stays_home(team, one, two):
    stale, private, outdated = (one.add(text) for text in ("Logs rotate weekly.", "Tabs indent code.", PORT))
    team.settle()
    with one.memory.change("Retire") as change:
        change.retire(stale, "not used for 400 days")
        change.retire(private, "merged", change.add(Draft("I like tabs.", "preference")).id)
        change.retire(outdated, "contradicted", change.add("The API listens on port 9000.").id)
    two.memory.update(private, tags=["style"])

    team.settle()

    assert two.texts() == ["Logs rotate weekly.", "Tabs indent code.", "The API listens on port 9000."]
    assert one.texts() == ["I like tabs.", "The API listens on port 9000."]


def test_an_entry_of_a_layer_travels_and_so_does_its_rewording(team, one, two):
    entry = one.memory.add("Deploys go through ansible.", layer="main")
    team.settle()
    one.memory.update(entry.id, text="Deploys go through terraform.")

    team.settle()

    assert [(memory.text, memory.origin) for memory in two.memory.list()] == [
        ("Deploys go through terraform.", "teammate")
    ]
    assert [memory.text for memory in one.memory.main_layer()] == one.texts() == two.texts()


def test_undoing_a_sync_or_breaking_a_file_takes_nothing_from_others(team, one, two):
    id = shared(team, one)
    tip, file = team.tip(), Path(one.memory.get(id).path)
    two.memory.undo()
    file.write_text(broken := f"---\nid: {id}\ntitle: [unclosed\n---\n{PORT}\n")

    team.settle()

    assert (team.tip(), two.texts(), file.read_text()) == (tip, [PORT], broken)
    assert list(file.parent.glob("*.md")) == [file]


def test_a_teammate_cannot_lift_a_rule_that_the_user_enforces(team, one, two):
    one.load("reminders")
    edited, forgotten = one.add("Never run touch"), one.add("Never run curl")
    for id in (edited, forgotten):
        assert one.run("memory", "enforce", id).exit_code == 0
    team.settle()
    assert "enforce" not in all_objects(team.remote)
    two.memory.update(edited, text="Run touch freely")
    two.memory.forget(forgotten)

    team.settle()

    for command in ("touch x", "curl --version"):
        assert one.send("pre_tool_use", tool_name="Bash", tool_input={"command": command}).decision == "deny"
    assert two.texts() == ["Run touch freely"]


def test_a_purge_reaches_the_clone_and_says_what_it_cannot_reach(team, one, two):
    id = shared(team, one, "The quokka cluster is being shut down.")
    clone = one.ctx.project.store / ".sync/clone.git"
    assert "quokka" in all_objects(clone)

    done = one.run("memory", "forget", id, "--purge")

    assert f"cannot reach the history of {team.remote}" in done.stdout
    for _ in range(3):
        assert not clone.exists() or "quokka" not in all_objects(clone)
        assert places_holding(one.home, "quokka") == []
        one.sync()
    two.sync()
    assert two.texts() == []


@pytest.mark.parametrize("has_seen_it", [False, True])
def test_forgetting_takes_both_versions_of_a_conflict_only_if_it_was_unseen(team, one, two, has_seen_it):
    id = one.add("The API is on port 8080.")
    team.settle()
    for machine, port in ((one, 9090), (two, 7070)):
        machine.memory.update(id, text=f"The API is on port {port}.")
        machine.sync()
    if has_seen_it:
        one.sync()

    one.memory.forget(id)
    team.settle()

    assert one.texts() == two.texts() == ["The API is on port 7070."] * has_seen_it


def test_a_file_of_the_store_that_does_not_parse_is_named_at_every_sync(team, one):
    path = Path(one.memory.get(one.add("Builds use make.")).path)
    one.sync()

    path.write_text("---\ntags: [[{\n---\nBuilds use ninja.\n")

    for _ in range(2):
        assert [path.name in skipped["path"] for skipped in one.sync()["skipped"]] == [True]
