import pytest

pytestmark = pytest.mark.real_host


def test_claude_code_searches_and_saves_through_the_server(agents):
    live = agents.live
    live.configure({"plugins": {"disabled": ["injection"]}})  # so that only the tool can bring the memory
    live.cli("memory", "add", "The staging database is Postgres 15 on port 5433.")
    agents.install("claude-code", "--mcp")
    script = [
        {"tool": "mcp__hookd__memory_search", "input": {"query": "staging database"}},
        {"tool": "mcp__hookd__memory_add", "input": {"text": "Invoices are rendered by the worker.", "tags": ["pdf"]}},
        {"text": "Done."},
    ]

    run = agents.run("claude-code", "Look it up.", script=script, args=["--allowedTools=mcp__hookd"])

    assert "port 5433" not in str(run.requests[0])
    assert "port 5433" in run.last_request
    saved = [memory for memory in live.json("memory", "list") if "Invoices" in memory["text"]]
    assert [(memory["origin"], memory["status"]) for memory in saved] == [("agent", "candidate")]
