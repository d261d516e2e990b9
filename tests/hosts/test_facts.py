import re
from pathlib import Path

import pytest

from hookd import HostFacts, VoiceTranscript
from hookd.hosts import HOSTS
from hookd.hosts.install.installer import InstallTarget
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


def documented(heading):
    """The rows of the table that has this column, by host."""
    page = (Path(__file__).parents[2] / "docs" / "hosts.md").read_text()
    table = re.search(rf"^\| host \| {heading}.*?(?=\n\n)", page, re.MULTILINE | re.DOTALL)[0].splitlines()
    assert max(map(len, table)) <= 110
    rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table[2:])
    return {name: cells for name, *cells in rows}


def test_the_docs_say_what_each_host_takes():
    columns = {
        "session_start": ["context"],
        "prompt_submit": ["context", "deny"],
        "pre_tool_use": ["context", "deny", "ask", "allow", "rewrite"],
        "post_tool_use": ["context"],
        "turn_end": ["keep_going"],
    }

    def cell(host, event):
        taken = ", ".join(ability for ability in columns[event] if host.can(event, ability))
        return (taken or "nothing") if host.can(event, "send") else "unsent"

    assert documented("start") == {host.name: [cell(host, event) for event in columns] for host in HostFacts.all()}


def test_the_docs_say_what_each_host_gives_and_which_version_is_tested():
    script = (Path(__file__).parents[1] / "support" / "install_hosts.sh").read_text()
    table = documented("tested")

    assert list(table) == list(HOSTS)
    for name, (version, *cells) in table.items():
        host, facts = HOSTS[name], HostFacts(name)
        has_transcript = host.transcript_reader() or host.transcript_folders({"HOME": "/home/dev"})
        true = [
            facts.can("subagent_start", "send"),
            facts.can("pre_compact", "send"),
            has_transcript,
            host.usage_format(),
        ]
        assert [cell != "no" for cell in cells] == list(map(bool, true)), name
        pinned = re.search(rf"\b{name}[\w-]*@([\d.]+)", script)
        assert version == (pinned[1] if pinned else "**not run**")


def test_the_docs_say_where_hooks_go():
    place = InstallTarget(Path("/hookd"), {"HOME": "/home/dev"}, Path("/shop"))
    for name, (file, variable) in documented("hooks go in").items():
        path = file.replace("~", "/home/dev").replace("the project's `", "/shop/")
        assert str(HOSTS[name].installer(place).file).startswith(path)
        if variable:
            moved = InstallTarget(place.home, {**place.env, variable: "/moved"}, place.root)
            assert HOSTS[name].installer(moved).file.is_relative_to("/moved")


def test_a_resume_command_is_safe_to_paste():
    assert HostFacts("opencode").resume_command("a b;c") == "opencode --session 'a b;c'"
    assert HostFacts("pi").resume_command("--help") == HostFacts("gitagent").resume_command("a") == ""
