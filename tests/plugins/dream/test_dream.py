from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from hookd import Draft, Memory
from hookd_plugins.dream import dreaming
from hookd_plugins.dream.plan import Planner, Use

NOW = datetime.now(UTC).replace(microsecond=0)
LONG_AGO = NOW - timedelta(days=900)
TWINS = ["Always run the tests before committing.", "run tests before you commit"]


@pytest.fixture(autouse=True)
def plugin(hookd):
    hookd.load("dream")


def dream(hookd, *options):
    result = hookd.run("memory", "dream", "--json", *options)
    assert result.exit_code == 0, result.stderr
    return result.json


def files(ctx):
    return {path: path.read_bytes() for path in (ctx.project.store / "memory").rglob("*") if path.is_file()}


def texts(hookd):
    return sorted(memory.text for memory in hookd.ctx.memory.list())


def write_by_hand(ctx, name, content):
    path = ctx.project.store / "memory" / name
    ctx.project.register()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def test_repeats_merge_in_one_commit_with_a_reason_and_a_dry_run_only_tells(hookd):
    memory = hookd.ctx.memory
    kept = memory.add(Draft(TWINS[0], type="preference", tags=["tests"]))
    merged = memory.add(Draft(TWINS[1], tags=["git"]))
    before = files(hookd.ctx)

    foretold = dream(hookd, "--dry-run")
    assert files(hookd.ctx) == before
    assert dream(hookd) == foretold

    assert {change["id"]: change["action"] for change in foretold} == {kept.id: "update", merged.id: "merge"}
    assert [(m.id, m.tags, m.count) for m in memory.list()] == [(kept.id, ["tests", "git"], 2)]
    assert memory.get(merged.id).extra["reason"] == f"says the same as {kept.id}"
    assert len(memory.history()) == 3
    assert "tests" not in hookd.ctx.files.git("log", "--format=%B")
    assert dream(hookd) == []


def test_thirty_distinct_memories_all_stay_however_old_or_many(hookd):
    hookd.configure({"memory": {"maxMemories": 5}})
    forms = ["{} owns queue 1", "{} owns queue 2", "{} does not own queue 1", "Ask {} about mail", "{} is away"]
    distinct = [form.format(name) for form in forms for name in ("Dana", "Omar", "Li", "Eve", "Bo", "Kim")]
    hookd.ctx.memory.add_many(Draft(text, created=LONG_AGO) for text in distinct[:25])
    for number, text in enumerate(distinct[25:]):
        write_by_hand(hookd.ctx, f"{number}.md", f"---\r\ncreated: 2019-01-01\r\n---\r\n{text}\r\n".encode("utf-16"))
    before = files(hookd.ctx)

    changes = dream(hookd)

    assert texts(hookd) == sorted(distinct)
    assert len(changes) == 30
    assert all("relevance 1 -> 0.5" in change["reason"] for change in changes)
    hookd.ctx.memory.undo()
    assert files(hookd.ctx) == before


def test_own_frontmatter_survives_and_a_broken_file_is_left_and_named(hookd):
    own = write_by_hand(hookd.ctx, "own.md", b"---\nticket: OPS-7\ncreated: 2019-01-01\n---\nMail goes by Postmark.\n")
    broken = write_by_hand(hookd.ctx, "broken.md", b"---\ncreated: 2019-01-01\ntags: [a\n---\nMail goes by Postmark.\n")
    before = broken.read_bytes()

    result = hookd.run("memory", "dream")

    assert own.read_text().count("---") == 2
    assert all(line in own.read_text() for line in ("ticket: OPS-7", "created: 2019-01-01", "relevance: 0.5"))
    assert broken.read_bytes() == before
    assert "broken.md" in result.stderr


@pytest.mark.parametrize(
    ("fields", "busy", "retired"),
    [
        ({"status": "candidate"}, False, True),
        ({}, True, True),
        ({}, False, False),
        ({"count": 2}, True, False),
        ({"event_id": ""}, True, False),
        ({"origin": "hand"}, True, False),
        ({"type": "decision"}, True, False),
        ({"type": "preference", "status": "candidate"}, True, False),
        ({"type": "correction"}, True, False),
    ],
)
def test_what_age_retires(fields, busy, retired):
    memory = Memory(**{"id": "a", "text": "x", "event_id": "e", "created": LONG_AGO, "updated": LONG_AGO, **fields})
    busy_since = NOW - timedelta(days=60) if busy else None
    assert [c.action for c in Planner([memory], {}, NOW, busy_since).plan([])] == ["retire" if retired else "update"]
    assert Planner([memory], {"a": Use(1, NOW)}, NOW, busy_since).plan([]) == []


def test_one_dream_rewrites_a_bounded_number_of_files_for_their_relevance():
    memories = [Memory(id=str(n), text="x", updated=LONG_AGO, relevance=0.6 if n < 5 else 1) for n in range(1005)]
    assert [change.memory for change in Planner(memories, {}, NOW, None).plan([])] == memories[5:]


def test_being_injected_keeps_a_memory_relevant(hookd):
    hookd.load("injection")
    used, idle = hookd.ctx.memory.add_many(
        Draft(text, created=LONG_AGO) for text in ("Mail goes by Postmark", "Zig 0.11")
    )
    hookd.send("prompt_submit", prompt="send mail by Postmark")
    dream(hookd)
    assert [hookd.ctx.memory.get(memory.id).relevance for memory in (used, idle)] == [1, 0.5]


def test_a_guess_never_replaces_or_rewrites_the_users_words(hookd):
    guess = {"status": "candidate", "origin": "assistant", "created": LONG_AGO + timedelta(days=890)}
    longer = "Mail goes by Postmark because it is cheap"
    hookd.ctx.memory.add_many([Draft(longer, **guess), Draft("mail goes by Postmark.", **guess)])
    own = hookd.ctx.memory.add("Mail goes by Postmark")
    dream(hookd)
    assert hookd.ctx.memory.get(own.id) == own
    assert texts(hookd) == [own.text, longer]


def test_a_memory_that_is_edited_during_a_dream_is_not_merged_away(hookd, monkeypatch):
    edited = hookd.ctx.memory.add_many([Draft(TWINS[0], type="preference"), TWINS[1]])[1]
    apply = dreaming._apply

    def edit_first(*arguments):
        hookd.ctx.memory.update(edited.id, text="Something else entirely")
        apply(*arguments)

    monkeypatch.setattr(dreaming, "_apply", edit_first)
    assert dream(hookd) == []
    assert texts(hookd) == [TWINS[0], "Something else entirely"]


@pytest.mark.parametrize(
    ("memory", "dreams"),
    [
        ({}, False),
        ({"dreamConsolidationInterval": 1e-9}, True),
        ({"dreamConsolidationInterval": 0}, False),
        ({"maxMemories": 1}, True),
        ({"maxMemories": 1, "enabled": False}, False),
    ],
)
def test_when_it_dreams_by_itself(hookd, memory, dreams):
    hookd.configure({"memory": memory})
    hookd.ctx.memory.add_many(TWINS)
    hookd.tick()
    assert len(texts(hookd)) == (1 if dreams else 2)


def test_what_the_user_undid_is_not_done_again_unasked(hookd):
    hookd.configure({"memory": {"dreamConsolidationInterval": 1e-9}})
    hookd.ctx.memory.add_many(TWINS)
    hookd.tick()
    hookd.ctx.memory.undo()
    hookd.ctx.memory.add("Something new")
    hookd.tick()
    assert len(texts(hookd)) == 3
    assert dream(hookd)


SENTENCES = [
    "Use port 80.",
    "Use port 81.",
    "Never use port 80.",
    "Dana holds the key.",
    "Omar holds the key.",
    "Be brief.",
]
DRAFTS = st.builds(
    Draft,
    text=st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=2, unique=True).map(" ".join),
    type=st.sampled_from(["fact", "preference"]),
    status=st.sampled_from(["active", "active", "candidate"]),
    origin=st.sampled_from(["user", "user", "assistant"]),
    created=st.sampled_from([NOW, LONG_AGO]),
)


@seed(1)
@settings(max_examples=15, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(drafts=st.lists(DRAFTS, min_size=4, max_size=20), by_hand=st.sampled_from(SENTENCES))
def test_dreaming_loses_no_entry_and_undo_restores_every_byte(hookd, tmp_path_factory, drafts, by_hand):
    ctx = hookd.ctx.for_project(tmp_path_factory.mktemp("project"))
    write_by_hand(ctx, "hand.md", f"\ufeff{by_hand}\r\n".encode())
    ctx.memory.add_many(drafts)
    memories, before = ctx.memory.list(), files(ctx)

    changes = dreaming.dream(ctx)

    assert {memory.id for memory in ctx.memory.list(archive=True)} == {memory.id for memory in memories}
    assert all(memory.text in ctx.memory.get(memory.id).text for memory in memories)
    said, kept = (
        {sentence for sentence in SENTENCES for m in each if sentence in m.text and m.status == "active"}
        for each in (memories, ctx.memory.list())
    )
    assert kept == said
    if changes:
        ctx.memory.undo()
    assert files(ctx) == before
