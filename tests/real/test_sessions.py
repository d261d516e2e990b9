import gzip
import sys

import pytest

from tests.support.agents import shell, strings

pytestmark = pytest.mark.real_host

TASK = "Add coupons to the cart."


def start_task(agents, last_reply, check=True):
    write = {"tool": "Write", "input": {"file_path": str(agents.live.project / "coupons.py"), "content": "1 / 0\n"}}
    script = [write, shell("claude-code", f"{sys.executable} coupons.py"), last_reply]
    return agents.run("claude-code", TASK, script, check=check)


def assert_briefed(request):
    brief = request[request.index(f"Task: {TASK}") :]
    assert "Files changed: coupons.py" in brief
    assert "coupons.py` (not seen passing since): ZeroDivisionError" in brief


def test_a_compacted_claude_code_gets_its_brief_and_memories(agents):
    agents.live.cli("memory", "add", "Never log card numbers.", "--type", "preference")
    first = start_task(agents, {"text": "It divides by zero."})
    summary = {"text": "<summary>Some work was done.</summary>", "repeat": True}
    agents.run("claude-code", "/compact", [summary], resume=first.session_id)

    request = agents.run("claude-code", "Go on.", resume=first.session_id).last_request

    assert "Some work was done." in request
    assert_briefed(request)
    assert "Never log card numbers." in request
    agents.live.wait()
    [archive] = agents.live.home.glob("projects/*/transcripts/*")
    assert b"It divides by zero." in gzip.decompress(archive.read_bytes())
    assert TASK in agents.live.cli("journal").stdout


def test_a_codex_that_compacts_in_mid_turn_gets_its_brief_and_memories(agents):
    agents.live.cli("memory", "add", "Never log card numbers.", "--type", "preference")
    (agents.live.project / "coupons.py").write_text("1 / 0\n")
    script = [
        shell("codex", f"{sys.executable} coupons.py", usage={"input": 265_000, "output": 30}),
        {"when": "CONTEXT CHECKPOINT", "text": "Some work was done."},
        {"text": "It divides by zero."},
    ]

    request = agents.run("codex", TASK, script).last_request

    assert "Some work was done." in request and request.count("Never log card numbers.") == 1
    assert request.count(f"Task: {TASK}") == 1
    assert "coupons.py` (not seen passing since): ZeroDivisionError" in request


def test_codex_takes_over_from_a_claude_code_that_hit_its_limit(agents):
    start_task(agents, {"error": {"status": 400, "message": "Usage limit reached."}, "repeat": True}, check=False)

    assert_briefed(agents.run("codex", "continue").last_request)
    assert TASK not in agents.run("codex", "Write a haiku about autumn.").model_saw


def test_the_next_session_is_told_the_fix_before_it_runs_anything(agents):
    project = agents.live.project
    (project / "src").mkdir()
    (project / "src/cart.py").write_text("TOTAL = 3\n")
    (project / "test_cart.py").write_text("import cart\n\ndef test_total():\n    assert cart.TOTAL == 3\n")
    (project / "bin").mkdir()
    (project / "bin/pytest").write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m pytest "$@"\n')
    (project / "bin/pytest").chmod(0o755)
    script = [shell("claude-code", "bin/pytest"), shell("claude-code", "PYTHONPATH=src bin/pytest"), {"text": "Green."}]
    agents.run("claude-code", "Run the tests.", script, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    agents.live.wait()

    like, unlike = agents.run("codex", "Do the tests still pass?"), agents.run("claude-code", "Rename TOTAL.")

    assert "`PYTHONPATH=src bin/pytest` worked" in "\n".join(strings(like.requests[0]))
    assert "Run `PYTHONPATH=src bin/pytest`" in "\n".join(strings(unlike.requests[0]))
