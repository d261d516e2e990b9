import pytest

from tests.support.agents import shell

pytestmark = pytest.mark.real_host


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_a_match_a_reminder_and_a_refusal_reach_the_model(agents, host):
    live = agents.live
    live.cli("memory", "add", "The staging database is Postgres 15 on port 5433.")
    live.cli("memory", "add", "Use printf, not echo.", "--type", "correction")
    enforced = live.cli("memory", "add", "-", input='{"text": "Never run touch"}\n').stdout.split('"')[3]
    live.cli("memory", "enforce", enforced)
    script = [shell(host, "echo hello"), shell(host, "touch made"), {"text": "Done."}]

    run = agents.run(host, "Why is the staging database down?", script=script)

    assert "Relevant Project Memories" in run.last_request
    assert "port 5433" in run.last_request
    assert "Use printf, not echo." in run.last_request.partition("Reminder: this call")[2]
    assert f"Never run touch (hookd memory {enforced})" in run.last_request
    assert not (live.project / "made").exists()
