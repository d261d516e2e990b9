"""Tool calls that each host spells in its own way."""

import json

import pytest

from hookd import Reply
from hookd.hosts import HOSTS

PATCH = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** Delete File: .env\n*** End Patch\n"


def call(host, tool, given, **more):
    payload = {"hook_event_name": "PreToolUse", "cwd": "/shop", "tool_name": tool, "tool_input": given, **more}
    return HOSTS[host].parse(payload, {}, {})[-1]


@pytest.mark.parametrize(
    ("host", "tool", "given"),
    [
        ("opencode", "apply_patch", {"patchText": PATCH}),
        ("copilot", "Edit", PATCH),
        ("copilot", "Grep", {"pattern": "A", "paths": ["src", ".env"]}),
        ("pi", "edit", {"path": "@.env", "edits": [{"oldText": "a", "newText": "b"}] * 2}),
    ],
)
def test_a_call_of_several_parts_names_each_file_and_is_not_rewritten(host, tool, given):
    event = call(host, tool, given)
    assert "/shop/.env" in event.paths and not HOSTS[host].abilities(event).rewrite


@pytest.mark.parametrize(
    ("host", "tool", "given"),
    [
        ("opencode", "edit", {"filePath": "/a", "oldString": "x", "newString": "OLD"}),
        ("copilot", "Edit", {"path": "/a", "old_str": "x", "new_str": "OLD"}),
        ("pi", "edit", {"path": "/a", "edits": [{"oldText": "x", "newText": "OLD"}]}),
    ],
)
def test_a_rewritten_edit_has_the_hosts_own_keys(host, tool, given):
    event = call(host, tool, given)
    answer = HOSTS[host].render(event, Reply(updated_input={**event.tool_input, "new_string": "NEW"}))
    assert answer.get("input", answer.get("modifiedArgs")) == json.loads(json.dumps(given).replace("OLD", "NEW"))


def test_an_mcp_tool_has_claude_codes_name(tmp_path):
    for name in (".mcp.json", ".pi/mcp.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text('{"mcpServers": {"issue": {}, "issue-db": {}}}')
    theirs = {"opencode": "issue-db_close", "copilot": "issue-db-close", "pi": "mcp__issue_db__close"}
    calls = [
        call(host, tool, {}, cwd=str(tmp_path), mcp_servers=["issue", "issue-db"]) for host, tool in theirs.items()
    ]
    assert {event.tool_name for event in calls} == {"mcp__issue-db__close"}
