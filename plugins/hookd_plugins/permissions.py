"""Allow, ask and deny rules for tool calls, from `permissions` in settings."""

import weakref

from hookd import Context, Guard, PreToolUse, Reply, Settings, ToolPattern, hookimpl, printable, redact

_compiled: weakref.WeakKeyDictionary[Settings, dict[str, list[ToolPattern]]] = weakref.WeakKeyDictionary()


# A busy machine must not make a deny rule late, and so left out.
@hookimpl(timeout=20)
def reply_pre_tool_use(event: PreToolUse, ctx: Context) -> Reply | None:
    rules = ctx.settings.permissions
    if not (rules.deny or rules.ask or rules.allow):
        return None
    try:
        return _judge(event, ctx)
    except Exception:
        if not rules.fail_closed:
            raise
        ctx.log.exception("the rules could not be checked")
        return Reply(decision="deny", reason="hookd could not check this call, and permissions.failClosed is set.")


@hookimpl
def prepare_replies(ctx: Context) -> None:
    _patterns(ctx.settings)


@hookimpl
def report_guards(ctx: Context) -> list[Guard]:
    reason = "hookd is not answering, and permissions.failClosed is set. Run `hookd doctor`."
    return [Guard("pre_tool_use", reason)] if ctx.settings.permissions.fail_closed else []


def _patterns(settings: Settings) -> dict[str, list[ToolPattern]]:
    if settings not in _compiled:
        rules = settings.permissions
        _compiled[settings] = {
            "stopping": [ToolPattern(rule) for rule in (*rules.deny, *rules.ask)],
            "allowing": [ToolPattern(rule) for rule in rules.allow],
        }
    return _compiled[settings]


def _judge(event: PreToolUse, ctx: Context) -> Reply | None:
    settings, root, env = ctx.settings, ctx.project.root, ctx.known_env
    patterns = _patterns(settings)
    if found := ToolPattern.first_match(patterns["stopping"], event, root, env):
        rule, part = found[0].text, printable(redact(found[1]))[:200]
        denied = rule in settings.permissions.deny
        kind = "deny" if denied else "ask"
        file = settings.origin("permissions", kind, item=rule)
        ctx.explain(f"the {kind} rule {rule} matched", part=part, file=file)
        if denied:
            return Reply(decision="deny", reason=f"Denied by the hookd rule {rule}, which matches: {part}")
        return Reply(decision="ask", reason=f"The hookd rule {rule} needs the user's approval for: {part}")
    if covering := ToolPattern.covering(patterns["allowing"], event, root, env):
        names = ", ".join(pattern.text for pattern in covering)
        ctx.explain(f"every part is allowed, by {names}")
        return Reply(decision="allow", reason=f"Allowed by the hookd rule {names}.")
    ctx.explain(
        f"no opinion: none of {len(patterns['stopping'])} deny and ask rules matches, "
        f"and {len(patterns['allowing'])} allow rules do not cover every part"
    )
    return None
