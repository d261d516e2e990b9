import shutil

import pytest

from tests.support.agents import shell
from tests.support.usage import totals

pytestmark = pytest.mark.real_host
FOLDERS = {"claude-code": ".claude/projects", "codex": ".codex/sessions", "gemini": ".gemini/tmp"}


@pytest.mark.parametrize("host", FOLDERS)
def test_the_ledger_holds_the_scripted_usage(agents, host):
    written = 300 if host == "claude-code" else 0
    script = [
        shell(host, "ls", usage={"input": 1200, "output": 40, "cache_write": written}),
        {"text": "Done.", "usage": {"input": 60, "output": 25, "cache_read": 3000}},
    ]
    run = agents.run(host, "List the files.", script=script)
    agents.run(host, "Again.", script=[{"text": "Same.", "usage": {"input": 7, "output": 3}}], resume=run.session_id)
    agents.live.wait()
    shutil.rmtree(agents.live.user_home / FOLDERS[host])  # so only what the hooks fed can count

    report = agents.live.json("cost", "session", "--json")

    assert totals(report) == {"requests": 3, "input": 1267, "output": 68, "cache_read": 3000, "cache_write": written}
    (row,) = report["rows"]
    assert (row["key"], row["host"], row["project"]) == (run.session_id, host, str(agents.live.project))
    assert row["costUsd"] > 0


def test_a_spent_budget_keeps_the_prompt_from_the_model(agents):
    agents.live.configure({"cost": {"budgets": {"dailyUsd": 0.1, "action": "block"}}})
    agents.run("claude-code", "Hello.", script=[{"text": "Hello.", "usage": {"input": 100_000, "output": 5}}])
    agents.live.wait()

    refused = agents.run("claude-code", "More.")

    assert not refused.requests and "cost.budgets.dailyUsd" in refused.stdout
