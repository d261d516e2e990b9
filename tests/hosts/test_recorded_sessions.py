"""OpenCode, Copilot CLI and pi, with what was recorded of each: three turns, with a compaction and a failure."""

import json
import shutil

import pytest

from tests.support.host_homes import change_opencode, session
from tests.support.recordings import replay, transcript_files
from tests.support.usage import totals

NAMES = ["opencode", "copilot", "pi"]
RULE = "Always use tabs in this repository."
# The requests that the model answered, at 100 tokens in and 20 out; one for OpenCode and pi had 995,000 and 5.
# pi records the two requests for its summary as one.
SPENT = {"opencode": (14, 996_300, 265), "copilot": (12, 1200, 240), "pi": (10, 996_000, 205)}


@pytest.mark.parametrize("host", NAMES)
def test_a_transcript_has_the_users_words_the_calls_and_the_summary(user, host):
    transcript = session(user, host)
    messages = list(transcript.messages())

    typed = [message.text for message in messages if (message.role, message.kind) == ("user", "text")]
    assert (typed[0], len(typed), transcript.cwd) == (RULE, 3, "/home/dev/shop")
    assert transcript.session_id == replay(host, "basic")[0].session_id
    (edit,) = [message.tool_input for message in messages if message.tool_name == "Edit" and message.tool_input]
    assert edit == {"file_path": "/home/dev/shop/a.py", "old_string": "1", "new_string": "2"}
    assert [message.failed for message in messages if message.text.startswith("broken")] == [True]
    assert [message.kind for message in messages].count("summary") == 1
    assert len({message.id for message in messages}) == len(messages)


@pytest.mark.parametrize("host", NAMES)
def test_cost_is_exact_and_a_forks_copy_is_not_counted_again(hookd, user, host):
    hookd.load("cost")
    copy = {"copilot": ".copilot/session-state/fork/events.jsonl", "pi": ".pi/agent/sessions/--x--/1_fork.jsonl"}
    if host in copy:
        (user / copy[host]).parent.mkdir()
        shutil.copy(transcript_files(host)[0], user / copy[host])
    else:
        fork = "INSERT INTO session VALUES ('ses_fork', NULL, '/home/dev/shop', NULL, 1)"
        change_opencode(
            user, f"{fork}; INSERT INTO message SELECT id || 'f', 'ses_fork', time_created, 1, data FROM message"
        )

    spent = totals(json.loads(hookd.run("cost", "--host", host, "--json").stdout))

    assert (spent["requests"], spent["input"], spent["output"]) == SPENT[host]


def test_past_sessions_are_imported_from_each(hookd, user):
    hookd.load("extraction")
    for host in NAMES:
        assert "tabs" in hookd.run("import", "transcripts", "--all", "--dry-run", "--host", host).stdout
