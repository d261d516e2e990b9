import json
import os
from pathlib import Path

from hookd.forwarder.offline import OfflinePolicy, matches_folder
from hookd.forwarder.spooling import spool
from hookd.hosts import HOSTS


def test_an_exclusion_ignores_case_only_where_the_file_system_does(tmp_path):
    (tmp_path / "Café").mkdir()
    globs, folder = [f"{tmp_path}/cafe\u0301"], f"{tmp_path}/Café/since-removed"
    if not (tmp_path / "cAFÉ").exists():
        assert not matches_folder(globs, folder)
        (tmp_path / "cAFÉ").symlink_to("Café")  # now it answers as such a one does
    assert matches_folder(globs, folder)


def test_a_fail_closed_guard_covers_an_mcp_tool_in_each_hosts_spelling_with_no_daemon(hookd):
    hookd.load("settings_hooks")
    guard = {"matcher": "mcp__my-db__drop_table", "hooks": [{"command": "true", "failClosed": True}]}
    hookd.configure({"hooks": {"PreToolUse": [guard]}})
    hookd.run("config", "check")
    calls = {
        "opencode": {"tool_name": "my-db_drop_table"},
        "copilot": {"tool_name": "my-db-drop_table"},
        "pi": {"tool_name": "mcp__my_db__drop_table"},
        "gemini": {"tool_name": "mcp_my-db_drop_table", "hook_event_name": "BeforeTool"},
        "cursor": {"tool_name": "drop_table", "mcp_server_name": "my-db", "hook_event_name": "beforeMCPExecution"},
    }

    def refusal(host, payload):
        return OfflinePolicy(str(hookd.home), [b"hook", host.encode(), b"", b"/", b""], payload.encode()).refusal()

    for host, call in calls.items():
        payload = json.dumps({"hook_event_name": "PreToolUse", **call})
        assert b"deny" in refusal(host, payload), host
        assert not refusal(host, payload.replace("drop", "list")), host


def test_the_spool_keeps_the_variable_that_says_where_each_hosts_session_began(tmp_path):
    (tmp_path / "spool").mkdir()
    wanted = {f"{host.start_folder_variable}=/shop".encode() for host in HOSTS.values() if host.start_folder_variable}

    path, descriptor = spool(str(tmp_path), [b"hook", b"any", b"id", b"/", b"", *wanted, b"TOKEN=secret"], b"{}")
    os.close(descriptor)

    kept = Path(path).read_bytes()
    assert wanted and all(entry in kept for entry in wanted) and b"secret" not in kept
