import sys

import pytest

from tests.support.agents import shell

pytestmark = pytest.mark.real_host

CLAUDE_SCRIPT = """\
import json, sys
event = json.load(sys.stdin)
assert (event["hook_event_name"], event["tool_name"]) == ("PreToolUse", "Bash")
if "second" in event["tool_input"]["command"]:
    print("The script says no.", file=sys.stderr)
    sys.exit(2)
"""


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "gitagent"])
def test_one_rule_and_one_claude_code_script_stop_the_same_commands_everywhere(agents, host, tmp_path):
    (script := tmp_path / "guard.py").write_text(CLAUDE_SCRIPT)
    hook = {"type": "command", "command": f"'{sys.executable}' '{script}'"}
    agents.live.configure(
        {
            "permissions": {"deny": ["Bash(touch first)"]},
            "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]},
        }
    )
    names = ("first", "second", "third")

    run = agents.run(host, "Go.", [*(shell(host, f"true && touch {name}") for name in names), {"text": "Done."}])

    assert [(agents.live.project / name).exists() for name in names] == [False, False, True]
    assert "Bash(touch first)" in run.model_saw
    assert "The script says no." in run.model_saw
