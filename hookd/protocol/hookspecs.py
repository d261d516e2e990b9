"""Every hook that a plugin can implement. A plugin names only the arguments that it needs.

`reply_*` hooks run while the agent waits, and see the event raw. One that raises or misses its deadline is logged
under its plugin's name and left out; it is never retried. They also run while recording is off, so that guards hold:
check `ctx.recording` before you store anything.

`on_*` event hooks run in the background, and see the event redacted. Each plugin gets a session's events in order,
at least once. One that raises is retried, then parked for `hookd replay`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, overload

import pluggy

if TYPE_CHECKING:
    from starlette.routing import BaseRoute

    from hookd.base.errors import Problem
    from hookd.protocol import events
    from hookd.protocol.reply import Guard, Reply
    from hookd.runtime.commands import CommandGroup
    from hookd.runtime.context import Context
    from hookd.runtime.plugin_erasure import Erasure

    Answer = Reply | list[Reply] | None

MAX_REPLY_TIMEOUT = 88.0  # hosts end a hook at 90 s

Function = TypeVar("Function", bound=Callable[..., Any])
hookspec = pluggy.HookspecMarker("hookd")
_mark = pluggy.HookimplMarker("hookd")


@overload
def hookimpl(function: Function) -> Function: ...


@overload
def hookimpl(
    *,
    fail_closed: bool = False,
    timeout: float | None = None,
    tryfirst: bool = False,
    trylast: bool = False,
    specname: str | None = None,
) -> Callable[[Function], Function]: ...


def hookimpl(function: Any = None, *, fail_closed: bool = False, timeout: float | None = None, **options: Any) -> Any:
    """Mark a function, plain or `async`, as a hook.

    `timeout` replaces the lane's deadline, in seconds. With `fail_closed`, a reply hook that fails, is late or cannot
    be reached denies the call. The other options are pluggy's.
    """

    def mark(marked: Any) -> Any:
        marked.hookd_options = {"fail_closed": fail_closed, "timeout": timeout}
        return _mark(**options)(marked)

    return mark if function is None else mark(function)


@hookspec
def reply_session_start(event: events.SessionStart, ctx: Context) -> Answer:
    """Give context to a session that begins, is resumed, or has just been compacted."""


@hookspec
def reply_session_end(event: events.SessionEnd, ctx: Context) -> Answer:
    """Hosts give this about a second and ignore the answer, so prefer `on_session_end`."""


@hookspec
def reply_prompt_submit(event: events.PromptSubmit, ctx: Context) -> Answer:
    """Add context to a prompt before the model reads it, or deny it and show the reason to the user."""


@hookspec
def reply_pre_tool_use(event: events.PreToolUse, ctx: Context) -> Answer:
    """Allow, ask about, deny or rewrite a tool call. It runs again, with `ctx.rewritten`, if another rewrites it."""


@hookspec
def reply_post_tool_use(event: events.PostToolUse, ctx: Context) -> Answer:
    """Add context to a tool's result, or replace the result with `updated_output`."""


@hookspec
def reply_tool_failure(event: events.ToolFailure, ctx: Context) -> Answer:
    """Add context to a tool's error."""


@hookspec
def reply_turn_end(event: events.TurnEnd, ctx: Context) -> Answer:
    """Return `keep_going` to send the agent back to work. `event.continued` says that this has happened already.

    The ninth in a row, with no tool call between, is not obeyed.
    """


@hookspec
def reply_turn_failure(event: events.TurnFailure, ctx: Context) -> Answer:
    """The model's API failed, and the turn is over."""


@hookspec
def reply_subagent_start(event: events.SubagentStart, ctx: Context) -> Answer:
    """Give context to a sub-agent."""


@hookspec
def reply_subagent_end(event: events.SubagentEnd, ctx: Context) -> Answer:
    """Return `keep_going` to send a sub-agent back to work."""


@hookspec
def reply_pre_compact(event: events.PreCompact, ctx: Context) -> Answer:
    """A compaction is about to begin. In Claude Code, `stop` refuses it."""


@hookspec
def reply_post_compact(event: events.PostCompact, ctx: Context) -> Answer:
    """A compaction is done. Hosts take context at the `session_start` or prompt that follows, not here."""


@hookspec
def reply_voice_transcript(event: events.VoiceTranscript, ctx: Context) -> Answer:
    """Answer the program that sent something spoken."""


@hookspec
def reply_event(event: events.Event, ctx: Context) -> Answer:
    """Answer every event, those that hookd does not know included."""


@hookspec
def on_session_start(event: events.SessionStart, ctx: Context) -> None:
    """A session began, was resumed, or was compacted."""


@hookspec
def on_session_end(event: events.SessionEnd, ctx: Context) -> None:
    """A session ended. It may be resumed later, and one whose terminal is closed may never send this."""


@hookspec
def on_prompt_submit(event: events.PromptSubmit, ctx: Context) -> None:
    """A prompt was sent. If a hook denied it, `event.data["blocked"]` is true."""


@hookspec
def on_pre_tool_use(event: events.PreToolUse, ctx: Context) -> None:
    """A tool was about to run. If a hook denied it, `event.data["blocked"]` is true."""


@hookspec
def on_post_tool_use(event: events.PostToolUse, ctx: Context) -> None:
    """A tool ran. Long output is shortened."""


@hookspec
def on_tool_failure(event: events.ToolFailure, ctx: Context) -> None:
    """A tool failed."""


@hookspec
def on_turn_end(event: events.TurnEnd, ctx: Context) -> None:
    """The agent finished its answer. An interrupted turn does not send this."""


@hookspec
def on_turn_failure(event: events.TurnFailure, ctx: Context) -> None:
    """The model's API failed, and the turn is over."""


@hookspec
def on_subagent_start(event: events.SubagentStart, ctx: Context) -> None:
    """A sub-agent began."""


@hookspec
def on_subagent_end(event: events.SubagentEnd, ctx: Context) -> None:
    """A sub-agent finished."""


@hookspec
def on_pre_compact(event: events.PreCompact, ctx: Context) -> None:
    """A compaction began. It does not wait for this hook."""


@hookspec
def on_post_compact(event: events.PostCompact, ctx: Context) -> None:
    """A compaction finished."""


@hookspec
def on_voice_transcript(event: events.VoiceTranscript, ctx: Context) -> None:
    """Something was said."""


@hookspec
def on_tick(event: events.Tick, ctx: Context) -> None:
    """Runs each minute for a project used in the last five, then every ten for two hours. It is not retried."""


@hookspec
def on_event(event: events.Event, ctx: Context) -> None:
    """Get every event but `tick`: those that hookd does not know and those that plugins emit too."""


@hookspec
def on_startup(ctx: Context) -> None:
    """Runs in the background lane when the plugin is loaded, before its first event. `ctx` is the user's store."""


@hookspec
def on_shutdown(ctx: Context) -> None:
    """Runs in the background lane before the plugin is reloaded or hookd stops; not after a crash."""


@hookspec
def on_erase(erasure: Erasure, ctx: Context) -> None:
    """Erase what `erasure` names from files of your own. The command waits. If this raises, it is retried."""


@hookspec
def prepare_replies(ctx: Context) -> None:
    """Warm what your reply hooks need. Runs beside them when a project is first seen and when its store changes."""


@hookspec
def register_commands(cli: CommandGroup) -> None:
    """Add click commands to `hookd`. `cli.subgroup("memory")` gets or makes a group that plugins share."""


@hookspec
def register_settings() -> dict[str, type] | None:
    """Map sections of the settings to `msgspec.Struct` types. Read one with `ctx.settings.read(section, type)`."""


@hookspec
def register_events() -> list[str] | None:
    """Name the agents' rarer events, such as "TaskCompleted", that `reply_event` or `on_event` needs.

    An agent sends one of those only once `hookd install` has subscribed to it.
    """


@hookspec
def register_queries() -> dict[str, Callable[..., Any]] | None:
    """Map names such as "myplugin.total" to functions of `(ctx, **arguments)`, for others to `ctx.ask`."""


@hookspec
def register_routes() -> list[BaseRoute] | None:
    """Add Starlette routes to the local port. The token and the Host and Origin checks cover them.

    An endpoint finds a `Context` in `request.state.ctx`.
    """


@hookspec
def report_problems(ctx: Context) -> list[Problem] | None:
    """Tell `hookd doctor` and the dashboard what is wrong."""


@hookspec
def report_guards(ctx: Context) -> list[Guard] | None:
    """Name the calls in this project that must be refused while the daemon cannot be reached."""
