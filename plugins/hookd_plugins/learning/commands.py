"""`hookd learning`."""

from typing import Any

import click
import msgspec

from hookd import Context, HookdError, print_json, printable, with_context
from hookd_plugins.learning.records import SKILLS, TASKS, Skill, Task, read_skills, read_tasks, render_skills


@click.command()
@click.option("--limit", type=click.IntRange(min=0), help="Show this many of the latest tasks (10; with --json, all).")
@click.option("--forget", metavar="ID", help="Remove this skill.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_context
def learning(ctx: Context, limit: int | None, forget: str | None, as_json: bool) -> None:
    """Show the skills learnt in this project and its task history."""
    if forget is not None:
        _forget(ctx, forget)
    skills, tasks = read_skills(ctx.files.read(SKILLS), ctx), read_tasks(ctx.files.read(TASKS), ctx)[::-1]
    if as_json:
        listed: list[dict[str, Any]] = [{**msgspec.to_builtins(skill), "offered": skill.is_offered} for skill in skills]
        print_json({"skills": listed, "tasks": msgspec.to_builtins(tasks[:limit])})
    elif forget is not None:
        click.echo(f"Removed skill {printable(forget)}.")
    else:
        lines = [f"Skills ({len(skills)})", *(line for skill in skills for line in _skill_lines(skill))]
        if not skills:
            lines.append("  None yet. One is kept when a variant of a failed command works, or a task's steps repeat.")
        shown = tasks[: 10 if limit is None else limit]
        lines += ["", f"Tasks ({len(shown)} of {len(tasks)})", *(line for task in shown for line in _task_lines(task))]
        click.echo(printable("\n".join(lines)))


def _forget(ctx: Context, skill_id: str) -> None:
    with ctx.files.change("Learning: forget a skill") as change:
        skills = read_skills(change.read(SKILLS), ctx)
        kept = [skill for skill in skills if skill.id != skill_id]
        if kept == skills:
            raise HookdError(f"this project has no skill {skill_id!r}", "`hookd learning` lists the ids")
        change.write(SKILLS, render_skills(kept))


def _skill_lines(skill: Skill) -> list[str]:
    head = f"  {skill.id}  confidence {skill.confidence:.2f}  worked {skill.successes}, failed {skill.failures}"
    return [
        head if skill.is_offered else f"{head}  (no longer offered)",
        f"      instead of: {skill.instead_of}" if skill.kind == "fix" else f"      for: {skill.objective}",
        *(f"      run: {step}" for step in skill.steps),
    ]


def _task_lines(task: Task) -> list[str]:
    counts = [(len(task.steps), "step"), (task.attempts, "attempt")]
    size = ", ".join(f"{count} {noun}{'' if count == 1 else 's'}" for count, noun in counts)
    return [
        f"  {task.started.astimezone():%Y-%m-%d %H:%M}  {task.outcome}  ({size})",
        *(f"      {line}" for line in (task.objective, task.failure_reason) if line),
    ]
