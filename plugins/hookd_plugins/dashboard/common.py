"""What the pages' answers share."""

from typing import Annotated, Any

import msgspec

from hookd import Context, HookdError, redact

Json = dict[str, Any]
Position = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
PageSize = Annotated[int, msgspec.Meta(ge=1, le=500)]


def ask(ctx: Context, query: str, /, **arguments: Any) -> Any:
    answer = ctx.ask(query, **arguments)
    if answer is None:
        plugin = query.partition(".")[0]
        raise HookdError(f"the {plugin} plugin is off", "take it out of plugins.disabled, or see the Health page")
    return answer


def project_filter(ctx: Context) -> str | None:
    """The page asks in the name of the user's own store when it shows all projects."""
    return None if ctx.project.is_user else ctx.project.key


def shortened(text: str, length: int = 240) -> str:
    """One line. It is redacted before it is cut, since half a key would not be recognised."""
    line = " ".join(redact(text[: length + 4000]).split())
    return line if len(line) <= length else f"{line[:length].rstrip()}…"
