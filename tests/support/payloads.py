"""Claude Code's payloads, and plugins that several tests use."""

RECORDER = """
import os

@hookimpl
def on_event(event, ctx):
    with open(ctx.home / f"{ctx.plugin}.seen", "a") as file:
        file.write(f"{event.session_id} {getattr(event, 'prompt', '') or event.name}\\n")
"""


def prompt(text, session="live-session"):
    return {"hook_event_name": "UserPromptSubmit", "prompt": text, "session_id": session}


def bash(command, session="live-session"):
    return {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "session_id": session,
    }


def decision(answer):
    return (answer or {}).get("hookSpecificOutput", {}).get("permissionDecision")


def context(answer):
    return (answer or {}).get("hookSpecificOutput", {}).get("additionalContext", "")


def seen_by(live, plugin="recorder"):
    path = live.home / f"{plugin}.seen"
    return path.read_text().splitlines() if path.exists() else []
