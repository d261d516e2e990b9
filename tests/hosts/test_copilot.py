import pytest

from hookd.hosts import HOSTS
from tests.support.recordings import replay


def test_copilots_closing_words_and_compaction_come_from_its_transcript_as_it_was_then():
    events = replay("copilot", "basic")

    assert [event.response for event in events if event.name == "turn_end"] == ["Fixed the cart.", "Went on."]
    assert [event.summary for event in events if event.name == "post_compact"] == ["SUMMARY of it"]
    assert len({event.session_id for event in events}) == 1
    assert [event.from_user for event in events if event.name == "prompt_submit" and event.agent_id] == [False]


@pytest.mark.parametrize(("after", "names"), [("Stop", ["turn_end"]), ("SessionEnd", ["turn_failure", "session_end"])])
def test_a_failed_request_ends_copilots_turn_only_if_nothing_follows_it(after, names):
    memo, failed = {}, {"hook_event_name": "ErrorOccurred", "error": {"message": "boom"}, "recoverable": True}
    assert HOSTS["copilot"].parse(failed, {}, memo) == []
    assert [event.name for event in HOSTS["copilot"].parse({"hook_event_name": after}, {}, memo)] == names
