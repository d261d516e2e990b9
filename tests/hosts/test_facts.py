import re
from pathlib import Path

import pytest

from hookd import HostFacts, VoiceTranscript
from tests.support.recordings import replay


@pytest.fixture
def place(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def loaded(host):
        return HostFacts(host).instructions(tmp_path / "shop", {"HOME": str(tmp_path / "home")})

    return write, loaded


def test_each_host_has_its_own_instructions(place):
    write, loaded = place
    for name in ("shop/CLAUDE.md", "shop/AGENTS.md", "shop/GEMINI.md", "home/.codex/AGENTS.md"):
        write(name, name)

    assert loaded("codex").split() == ["home/.codex/AGENTS.md", "shop/AGENTS.md"]
    write("shop/AGENTS.override.md", "override")
    assert loaded("codex").split() == ["home/.codex/AGENTS.md", "override"]
    assert loaded("gemini") == "shop/GEMINI.md"
    assert loaded("my-agent") == ""


def test_imports_and_rules_are_followed_and_changes_are_seen(place):
    write, loaded = place
    write("shop/CLAUDE.md", "See @docs/style.md.")
    write("shop/docs/style.md", "Use tabs. @../CLAUDE.md")
    write("shop/.claude/rules/sql.md", "---\npaths: ['*.sql']\n---\nOnly beside SQL.")
    assert "Use tabs." in loaded("claude-code")

    write("shop/docs/style.md", "Use four spaces.")
    write("shop/.claude/rules/all.md", "Everywhere.")

    text = loaded("claude-code")
    assert "four spaces" in text and "Everywhere." in text and "SQL" not in text


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_any_hosts_event_has_the_keys_that_claude_code_sends(host):
    def first_payloads(name):
        return {event.name: HostFacts(name).claude_payload(event) for event in reversed(replay(name, "basic"))}

    theirs, claudes = first_payloads(host), first_payloads("claude-code")
    optional = {"prompt_id", "duration_ms", "background_tasks", "session_crons"}
    for name, payload in theirs.items():
        assert payload["hook_event_name"] == claudes[name]["hook_event_name"]
        assert set(claudes[name]) - set(payload) <= optional
    assert "cart.py" in theirs["post_tool_use"]["tool_response"]["stdout"]


def test_an_event_that_claude_code_lacks_keeps_its_fields():
    payload = HostFacts("client").claude_payload(VoiceTranscript(text="Hello"))
    assert (payload["hook_event_name"], payload["text"]) == ("voice_transcript", "Hello")


def test_the_table_in_the_docs_is_true():
    page = (Path(__file__).parents[2] / "docs" / "hosts.md").read_text()
    rows = re.findall(r"^\| [^|]*\(`(\w+)` on `(\w+)`\) \|(.*)\|$", page, re.MULTILINE)
    rows += [("send", *row) for row in re.findall(r"^\| Sends `(\w+)`[^|]* \|(.*)\|$", page, re.MULTILINE)]

    assert len(rows) > 12
    for ability, event, cells in rows:
        documented = [not cell.strip().startswith(("no", "terminal")) for cell in cells.split("|")]
        assert documented == [host.can(event, ability) for host in HostFacts.all()], (ability, event)
