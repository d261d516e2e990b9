import pytest

from tests.support.http_server import recording_server  # noqa: F401


@pytest.fixture
def hooked(hookd):
    """Configure hooks on one event. A plain string is a command."""
    hookd.load("settings_hooks", "permissions")

    def configure(event, *hooks, matcher="", **others):
        entries = [{"command": hook} if isinstance(hook, str) else hook for hook in hooks]
        hookd.configure({"hooks": {event: [{"matcher": matcher, "hooks": entries}]}, **others})

    return configure


@pytest.fixture
def bash(hookd):
    return lambda command="ls", **more: hookd.send(
        "pre_tool_use", tool_name="Bash", tool_input={"command": command}, **more
    )
