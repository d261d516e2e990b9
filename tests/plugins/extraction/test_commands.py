import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.chat import Chat, stored
from tests.support.sessions import commits

RULE = "Always deploy with the canary script."
FACT = "The supplier feed has no prices for bundles."


@pytest.fixture(autouse=True)
def loaded(hookd):
    hookd.load("extraction")


def on_disk(hookd, session_id, *prompts, **row):
    chat = Chat(hookd, session_id, **row)
    for prompt in prompts:
        chat.write("user", prompt)
        chat.write("assistant", [{"type": "text", "text": "Done."}])
    return chat


def test_extract_answers_each_line_and_stores_nothing(hookd):
    lines = "".join(
        json.dumps({"text": text}) + "\n" for text in (RULE, "", "Fix it.", "Запомни: база называется «орка»")
    )
    answers = [json.loads(line) for line in hookd.run("memory", "extract", "-", input=lines).stdout.splitlines()]
    assert answers[:3] == [[{"type": "preference", "text": RULE, "tags": ["deployment"], "status": "active"}], [], []]
    assert answers[3][0]["text"] == "база называется «орка»"
    assert stored(hookd) == []


def test_extract_names_a_bad_line(hookd):
    result = hookd.run("memory", "extract", "-", input='{"text": "a"}\nnot json\n')
    assert result.exit_code and "line 2" in result.stderr and not result.stdout


def test_the_documented_examples_hold(hookd):
    page = (Path(__file__).parents[3] / "docs/extraction.md").read_text()
    rows = re.findall(r"^\| `(.+)` \| (?:`(.+)`|nothing) \| ?(\w*) ?\| ?(\w*) ?\|$", page, re.MULTILINE)
    assert len(rows) > 5
    for typed, *expected in rows:
        found = [[each["text"], each["type"], each["status"]] for each in hookd.run("memory", "extract", typed).json]
        assert found == ([expected] if expected[0] else [])
    command, output = re.findall(r"^\$ hookd (.+)\n(.+)$", page, re.MULTILINE)[0]
    assert hookd.run(*shlex.split(command)).json == json.loads(output)


def test_import_stores_candidates_in_one_commit_and_is_safe_to_repeat(hookd):
    on_disk(hookd, "old", RULE, "Fix the footer.", FACT)
    on_disk(hookd, "older", FACT)

    dry = hookd.run("import", "transcripts", "--dry-run")
    assert RULE in dry.stdout and "Would store: 2 new" in dry.stdout
    assert stored(hookd) == []

    assert "Stored: 2 new" in hookd.run("import", "transcripts").stdout
    history = commits(hookd)
    assert "Stored: 0 new" in hookd.run("import", "transcripts").stdout
    assert "Would store: 0 new" in hookd.run("import", "transcripts", "--dry-run").stdout
    assert stored(hookd, "status", "origin") == [(RULE, "candidate", "import"), (FACT, "candidate", "import")]
    assert commits(hookd) == history
    assert history.count("Import 2 memories") == 1


def test_import_does_not_bring_back_or_confirm_anything(hookd):
    Chat(hookd).turn(f"{RULE} {FACT}")
    hookd.ctx.memory.forget(next(memory.id for memory in hookd.ctx.memory.list() if memory.text == RULE))
    hookd.run("import", "transcripts", "--active")
    assert stored(hookd, "status", "count") == [(FACT, "candidate", 1)]


def test_an_active_import_lets_the_later_rule_win(hookd):
    on_disk(hookd, "a", "use pnpm, not npm", timestamp="2026-03-02T10:00:00Z")
    on_disk(hookd, "b", "always use npm", timestamp="2026-03-01T10:00:00Z")
    hookd.run("import", "transcripts", "--active")
    assert stored(hookd, "status") == [("use pnpm, not npm", "active")]


def test_import_keeps_projects_apart_and_skips_excluded_ones(hookd, tmp_path):
    for name in ("blog", "client"):
        (tmp_path / name).mkdir()
        on_disk(hookd, name, f"Never deploy the {name} on Fridays.", cwd=tmp_path / name)
    hookd.configure({"projects": {"exclude": [str(tmp_path / "client")]}})

    assert "other projects: 1" in hookd.run("import", "transcripts").stdout
    result = hookd.run("import", "transcripts", "--all", "--json").json

    assert [memory["text"] for memory in result["memories"]] == ["Never deploy the blog on Fridays."]
    assert len(hookd.ctx.for_project(tmp_path / "blog").memory.list()) == 1
    assert stored(hookd) == []
    assert "projects.exclude" in hookd.run("import", "transcripts", "--project", tmp_path / "client").stderr


def test_import_names_a_transcript_that_it_cannot_read_and_goes_on(hookd):
    strange = on_disk(hookd, "good", RULE).path.with_name("strange.jsonl")
    strange.write_text('{"who": "knows"}\n')
    result = hookd.run("import", "transcripts")
    assert str(strange) in result.stderr and "unknown shape" in result.stderr
    assert stored(hookd) == [RULE]
