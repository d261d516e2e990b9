"""Draw skills from a task, and move their confidence by how they fared in it."""

import hashlib
import re
from difflib import SequenceMatcher

from hookd import CommandLine, SessionDigest
from hookd_plugins.learning.likeness import are_alike, subject
from hookd_plugins.learning.records import Skill, Task

_LONGEST_COMMAND = 400
_MOST_STEPS = 10
# Getting past a refusal is the user's decision each time, and no habit to teach.
_OVERRIDE = re.compile(
    r"\bsudo\b|(?<!\S)(?:-r?fr?|-D|--force\S{0,20}|--no-verify|--insecure|--hard|--no-check-certificate|--no-gpg-sign"
    r"|--break-system-packages|SKIP=\S{0,80}|HUSKY=0)(?!\S)|\[REDACTED"
)
_SET_UP_ERROR = re.compile(r"(?i)command not found|: not found|no module named|cannot find module|missing script")


def learn_fixes(work: SessionDigest, objective: str, skills: list[Skill], after: int, upto: int) -> None:
    """Keep each variant that worked where a command had failed, among the steps in that part of the log."""
    for failure in work.failures:
        failed, fix = failure.step, failure.fix
        if fix is None or not failure.fixed_by_variant or not after < fix.seq <= upto or not _is_teachable(fix.text):
            continue
        changed_since = any(step.kind == "edit" and failed.seq < step.seq < fix.seq for step in work.steps)
        if changed_since and not _SET_UP_ERROR.search(failed.error):
            continue  # the edit may be what mended it
        skill_id = _skill_id(failed.line.key, fix.line.key)
        if len(failed.text) <= _LONGEST_COMMAND and all(skill.id != skill_id for skill in skills):
            skills.append(
                Skill(
                    id=skill_id,
                    kind="fix",
                    objective=objective,
                    steps=[fix.text],
                    instead_of=failed.text,
                    error=failed.error,
                    created=fix.time,
                    updated=fix.time,
                )
            )


def judge_fixes(work: SessionDigest, skills: list[Skill], after: int) -> None:
    """Count each later run of a fix. The command that it replaces passing by itself counts against it."""
    mended_in_code = {failure.step.line.key for failure in work.failures if failure.fix and failure.edits}
    runs = [step for step in work.steps if step.kind == "command" and step.seq > after and step.outcome != "unknown"]
    for skill in (skill for skill in skills if skill.kind == "fix"):
        fix, replaced = CommandLine(skill.steps[0]).key, CommandLine(skill.instead_of).key
        for step in (step for step in runs if step.time > skill.created):
            if step.line.key == fix and (step.outcome == "passed" or fix not in mended_in_code):
                skill.record(step.outcome == "passed", step.time)
            elif step.line.key == replaced and step.outcome == "passed":
                skill.record(False, step.time)


def learn_procedure(task: Task, history: list[Task], skills: list[Skill]) -> None:
    """Judge the procedures that the task followed. If none, keep the commands that it shares with a like success."""
    about = subject(task.objective)
    outcomes = {CommandLine(step.text).key: step.outcome for step in task.steps if step.kind == "command"}
    for skill in skills:
        if skill.kind == "procedure" and skill.id not in task.procedures and task.ended > skill.created:
            results = [outcomes.get(CommandLine(step).key) for step in skill.steps]
            failed = task.outcome == "failure" and "failed" in results and are_alike(about, subject(skill.objective))
            if failed or (task.outcome == "success" and all(result in ("passed", "unknown") for result in results)):
                skill.record(not failed, task.ended)
                task.procedures.append(skill.id)
    mine = _working_commands(task)
    if task.outcome != "success" or task.procedures or len(mine) < 2:
        return
    for earlier in reversed(history):
        if earlier.id != task.id and earlier.outcome == "success" and are_alike(about, subject(earlier.objective)):
            keys = list(mine)
            blocks = SequenceMatcher(None, keys, list(_working_commands(earlier)), autojunk=False).get_matching_blocks()
            shared = [key for block in blocks for key in keys[block.a : block.a + block.size]]
            if 2 <= len(shared) <= _MOST_STEPS and all(skill.id != _skill_id(*shared) for skill in skills):
                task.procedures.append(_skill_id(*shared))
                skills.append(
                    Skill(
                        id=_skill_id(*shared),
                        kind="procedure",
                        objective=task.objective,
                        steps=[mine[key] for key in shared],
                        successes=2,
                        created=task.ended,
                        updated=task.ended,
                    )
                )
                return


def _working_commands(task: Task) -> dict[str, str]:
    passed = [step.text for step in task.steps if step.kind == "command" and step.outcome != "failed"]
    return {CommandLine(command).key: command for command in passed if _is_teachable(command)}


def _is_teachable(command: str) -> bool:
    return len(command) <= _LONGEST_COMMAND and "\n" not in command and not _OVERRIDE.search(command)


def _skill_id(*keys: str) -> str:
    return hashlib.sha256("\n".join(keys).encode(errors="replace")).hexdigest()[:8]
