"""What was never to be kept, or was erased, does not come back from the agent's transcript."""

import json

import pytest

from tests.support.simulated import ClaudeCode, Gemini
from tests.support.stores import places_holding, texts

RULE = "Remember that the walrus cluster holds our exports."


@pytest.fixture
def agent(hookd):
    hookd.load("archive", "compaction", "cost", "extraction", "history", "journal", "memory")
    return ClaudeCode(hookd, hookd.project, "session-one")


def turn(agent, prompt, answer="Done."):
    agent.ask(prompt)
    agent.answer(answer)
    agent.hookd.drain()


def goes_on_without(word, agent):
    turn(agent, "Now fix the heron build.")
    agent.compact()
    agent.end()
    agent.hookd.tick()
    assert agent.hookd.run("import", "transcripts", "--all").exit_code == 0
    assert places_holding(agent.hookd.home, word) == []
    assert any("transcripts/" in place for place in places_holding(agent.hookd.home, "heron"))


@pytest.mark.parametrize("source", ["fork", "resume", "startup"])
def test_a_disabled_turn_stays_out_of_a_fork_whatever_the_host_calls_its_start(agent, source):
    agent.start("startup", disabled=True)
    turn(agent, RULE)
    fork = agent.fork("session-two")

    fork.start(source)

    goes_on_without("walrus", fork)


@pytest.mark.parametrize("restart", [False, True])
def test_nothing_is_kept_of_an_excluded_session_whose_shell_moves(hookd, agent, restart):
    (private := hookd.project.with_name("private")).mkdir()
    hookd.configure({"projects": {"exclude": [str(private)]}})
    agent.folder = private
    agent.start("startup")
    turn(agent, RULE)
    if restart:
        hookd.restart()
    agent.cwd = hookd.project
    turn(agent, "Look at the walrus next door.")
    usage = {"id": "m1", "model": "claude-sonnet-4-5", "usage": {"input_tokens": 9, "output_tokens": 9}}
    agent.write("assistant", "", message=usage)
    agent.end()
    hookd.tick()
    hookd.run("import", "transcripts", "--all")

    assert hookd.run("cost", "--json").json["totalInputTokens"] == 0
    assert places_holding(hookd.home, "walrus") + places_holding(hookd.home, agent.id) == []


@pytest.mark.parametrize("kind", [ClaudeCode, Gemini])
def test_a_forgotten_project_stays_gone_though_its_session_is_open(hookd, agent, kind):
    agent = kind(hookd, hookd.project, "session-two")
    agent.start("startup")
    agent.ask(RULE)
    hookd.run("project", "forget")
    agent.answer("Done.")
    goes_on_without("walrus", agent)


def test_a_purged_text_is_not_in_a_fork_even_if_a_summary_rewords_it(hookd, agent):
    agent.start("startup")
    turn(agent, RULE)
    hookd.run("memory", "forget", hookd.ctx.memory.list()[0].id, "--purge")
    fork = agent.fork("session-two")
    fork.context = ["Exports: see walrus."]
    fork.start("fork")
    goes_on_without("walrus", fork)


def test_a_purged_text_is_not_imported_from_a_session_that_hookd_never_saw(hookd, agent):
    for said in (RULE, "Always run the pelican checks first."):
        agent.write("user", said)
        agent.write("assistant", "Done.")
    hookd.run("memory", "forget", hookd.ctx.memory.add("The walrus cluster holds our exports").id, "--purge")

    hookd.run("import", "transcripts")

    assert places_holding(hookd.home, "walrus") == []
    assert len(hookd.run("history", "search", "pelican", "--json").json) == 1


def test_a_disabled_turn_is_not_kept_even_if_its_prompt_was_also_a_recorded_one(hookd, agent):
    def steered(text):
        agent.ask("continue")
        agent.write("attachment", "", attachment={"type": "queued_command", "prompt": text})
        agent.answer("Done.")
        hookd.drain()

    agent.start("startup")
    turn(agent, "continue")
    agent.start("resume", disabled=True)
    steered(RULE)
    agent.start("resume")
    steered("Remember that the pelican queue takes the refunds.")

    goes_on_without("walrus", agent)
    assert "pelican" in " ".join(texts(hookd.ctx.memory.list()))


def test_a_disabled_turn_is_not_kept_though_no_daemon_saw_it(live):
    transcript = live.scratch / "session.jsonl"
    transcript.write_text(json.dumps({"type": "user", "message": {"role": "user", "content": RULE}}) + "\n")
    session = {"transcript_path": str(transcript)}
    live.write("run/attempts", "." * 20)  # so that the hook starts none
    live.hook({**session, "hook_event_name": "UserPromptSubmit", "prompt": RULE}, env={"HOOKD_DISABLE": "1"})
    assert not live.json("status")["running"]

    live.cli("start")
    live.hook({**session, "hook_event_name": "Stop", "last_assistant_message": "The heron build works."})
    live.wait()
    live.cli("stop")

    assert places_holding(live.home, "walrus") == []
    assert any("transcripts/" in place for place in places_holding(live.home, "heron"))
