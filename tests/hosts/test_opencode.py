import pytest

from hookd import HookdError, Transcript, UsageReader
from hookd.hosts.transcript import find_transcripts
from tests.support.host_homes import change_opencode, session


def test_opencodes_unfinished_reply_waits_and_nothing_is_read_twice(user):
    transcript, state = session(user, "opencode"), {}

    def unread():
        with Transcript("opencode", transcript.path, state).unread() as messages:
            return [message.text for message in messages]

    assert "Always use tabs in this repository." in unread()
    version, reply = transcript.version, '{"role":"assistant","time":{"created":1}}'
    change_opencode(user, f"INSERT INTO message VALUES ('msg_z', '{transcript.session_id}', 4e12, 4e12, '{reply}')")
    change_opencode(user, """INSERT INTO part VALUES ('prt_z', 'msg_z', '{"type":"text","text":"Half"}')""")
    change_opencode(
        user, "UPDATE part SET data = json_set(data, '$.state.time.compacted', 5) WHERE data LIKE '%callID%'"
    )
    assert unread() == []

    change_opencode(user, "UPDATE part SET data = json_set(data, '$.text', 'Whole.') WHERE id = 'prt_z'")
    change_opencode(user, "UPDATE message SET data = json_set(data, '$.time.completed', 2) WHERE id = 'msg_z'")
    assert (unread(), unread()) == (["Whole."], [])
    assert transcript.version != version


def test_a_damaged_opencode_database_is_named_and_hides_no_other_host(user):
    (user / ".local/share/opencode/opencode.db").write_bytes(b"not a database" * 100)
    reader = UsageReader()

    assert {source.host for source in reader.find({"HOME": str(user)})} == {"copilot", "pi"}
    assert ["opencode.db" in path for path in reader.problems] == [True]
    with pytest.raises(HookdError), next(find_transcripts({"HOME": str(user)}, "opencode")).open():
        pass
