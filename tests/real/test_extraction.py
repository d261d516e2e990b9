import pytest

pytestmark = pytest.mark.real_host


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_an_answer_is_stored_once_with_its_question(agents, host):
    question = "Which queue should the mailer use, SQS or NATS?"
    first = agents.run(host, "Plan the mailer.", script=[{"text": question}])
    agents.run(host, "let's go with NATS", script=[{"text": "Noted."}], resume=first.session_id)
    agents.live.wait()
    agents.live.cli("import", "transcripts")

    memories = agents.live.json("memory", "list", "--json")

    assert [(memory["text"], memory["status"], memory["count"]) for memory in memories] == [
        (f'let\'s go with NATS (in answer to "{question}")', "candidate", 1)
    ]
