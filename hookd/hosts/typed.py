"""Telling what the user typed from what a host put in the user's turn.

The agents' tags are pooled, since they copy them from one another and a program may pass on any agent's prompt.
"""

import re

HOOK_FEEDBACK = "Stop hook feedback:\n"

_GENERATED_TAGS = (
    "task-notification|system-reminder|command-(?:name|message|args)|local-command-[a-z]+|bash-(?:input|stdout|stderr)"
    "|teammate-message|agent-message|cross-session-message|channel|tick|ide_(?:opened_file|selection)"
    "|user-prompt-submit-hook|hook_prompt|subagent_notification|turn_aborted|user_shell_command|environment_context"
    "|session_context|state_snapshot"
)
_GENERATED = re.compile(
    rf"<(?:{_GENERATED_TAGS})[ >]|{HOOK_FEEDBACK}|\[Request interrupted by user|Background execution update:\n"
    r"|System: Please continue\.|I ran the following shell command:\n```"
)
_WRAPPED = re.compile(r"<(hook_context|system-reminder|ide_opened_file|ide_selection)>(.*?)(?:</\1>|\Z)", re.DOTALL)


def is_generated(text: str) -> bool:
    """Whether a host wrote this whole prompt: a notification, a command's echo, a hook's feedback."""
    typed = without_wrapped(text)
    return bool(_GENERATED.match(typed)) or (not typed and bool(text.strip()))


def without_wrapped(text: str) -> str:
    """Drop the blocks that a host puts before or after the user's words. A tag named inside a sentence stays."""
    if "<" not in text:
        return text.strip()
    return _WRAPPED.sub(lambda block: "" if _starts_line(text, block.start()) else block[0], text).strip()


def _starts_line(text: str, position: int) -> bool:
    return position == 0 or text[position - 1] in "\n>"
