"""The mood of one message."""

import re
from typing import Literal

import msgspec

from hookd import Context, strip_injected

# What was pasted is not the user's voice: code, stack traces and log lines.
_PASTED = re.compile(
    r"```(?s:.*?)(?:```|\Z)|https?://\S+"
    r"|^(?:    |\t|\$ |E  |Traceback |[\w.]{0,60}(?:Error|Exception):|FAILED |ERROR|npm ERR|\[?\d{4}-\d\d-\d\d).*",
    re.MULTILINE,
)
_QUOTED = re.compile(r"^> .*", re.MULTILINE)
_INSTRUCTION = (
    "Name the mood of this message to a coding agent. A plain instruction or bug report is calm. Answer with JSON: "
    '{"mood": "happy" | "frustrated" | "curious" | "excited" | "calm"}'
)


class MoodSettings(msgspec.Struct, frozen=True, rename="camel"):
    use_model: bool = False


class _Answer(msgspec.Struct):
    mood: Literal["happy", "frustrated", "curious", "excited", "calm"]


def detect(ctx: Context, text: str) -> str:
    own = _PASTED.sub(" ", strip_injected(text).strip()).strip()
    own = _QUOTED.sub(" ", own).strip() or own  # if a quotation seems to be all, the answer stands on its line
    if own and ctx.settings.read("mood", MoodSettings).use_model and ctx.model:
        from hookd import BudgetSpent

        try:
            return ctx.model.complete_json(own, _Answer, system=_INSTRUCTION).mood
        except BudgetSpent:
            pass
    from hookd_plugins.mood.classifier import shipped_classifier

    return shipped_classifier().detect(own)
