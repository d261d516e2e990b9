"""`hookd memory enforce`."""

import click

from hookd import Context, HookdError, Memory, print_json, printable, with_context


@click.command()
@click.argument("id")
@click.option("--rule", "rules", multiple=True, metavar="PATTERN", help="What to refuse, such as 'Bash(npm *)'.")
@click.option("--off", is_flag=True, help="Go back to only reminding.")
@click.option("--json", "as_json", is_flag=True, help="Print the memory's id and its rules.")
@with_context
def enforce(ctx: Context, id: str, rules: tuple[str, ...], off: bool, as_json: bool) -> None:
    """Refuse the tool calls that a memory rules out, with the memory as the reason."""
    from hookd import Draft, ToolPattern
    from hookd_plugins.reminders.watch import ENFORCE

    memory = ctx.memory.get(id)
    if off and rules:
        raise HookdError("--off takes no --rule", "give one or the other")
    if memory.status == "archived":
        raise HookdError(f"the memory {memory.id} is archived", f"run `hookd memory restore {memory.id}` first")
    denied = [] if off else [ToolPattern(rule).text for rule in rules or _rules_in(memory)]
    if memory.kind != "file":  # an entry has no frontmatter, so a memory file with the same text holds its rules
        twins = (m for m in ctx.memory.list() if m.kind == "file" and m.text == memory.text)
        memory = next(twins, memory)
    if memory.kind == "file":
        adopted = {} if off else {"status": "active", "origin": "hand" if memory.origin == "hand" else "user"}
        memory = ctx.memory.update(memory.id, extra={ENFORCE: denied or None}, **adopted)
    elif denied:
        draft = Draft(memory.text, type="correction", tags=memory.tags, extra={ENFORCE: denied})
        memory = ctx.memory.add(draft, is_global=memory.is_global)

    if as_json:
        print_json({"id": memory.id, "rules": denied})
    elif off:
        click.echo(f"The memory {memory.id} refuses nothing now.")
    else:
        click.echo(printable(f"Refusing {', '.join(denied)}\n  reason: {memory.text}"))
        click.echo(f"To stop: hookd memory enforce {memory.id} --off")


def _rules_in(memory: Memory) -> list[str]:
    from hookd_plugins.reminders.ruled_out import ruled_out

    bans = ruled_out(memory.text)
    if outright := [ban.pattern for ban in bans if ban.outright]:
        return outright
    if bans:
        cause = f"the memory {memory.id} holds only in some cases, and {bans[0].pattern} would refuse them all"
    else:
        cause = f"the memory {memory.id} names no command or file that it rules out"
    raise HookdError(
        cause, f"say what to refuse, as in: hookd memory enforce {memory.id} --rule 'Bash(git push * main)'"
    )
