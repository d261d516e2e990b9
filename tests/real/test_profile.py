import pytest


@pytest.mark.real_host
def test_what_was_said_aloud_reaches_the_model(agents):
    transcript = agents.live.scratch / "note.txt"
    transcript.write_text("um so my name is priya and i live in lisbon\n")
    agents.live.cli("voice", transcript, cwd=agents.live.user_home)

    assert "name is priya; lives in lisbon" in agents.run("claude-code", "Tidy up.").model_saw
