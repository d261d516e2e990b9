"""Turn a session's turns into tasks, and commit them with what they teach."""

import copy
from typing import Literal

from hookd import Context, SessionDigest
from hookd_plugins.learning.likeness import check_words
from hookd_plugins.learning.records import (
    SKILLS,
    TASKS,
    Skill,
    Task,
    TaskStep,
    read_skills,
    read_tasks,
    render_skills,
    render_tasks,
)
from hookd_plugins.learning.skills import judge_fixes, learn_fixes, learn_procedure

_STEPS_KEPT = 40
_STEP_CHARS = 500


def learn_from_session(
    ctx: Context, session_id: str, max_tasks: int, max_skills: int, is_over: bool, fixes_only: bool
) -> None:
    """Take in what is new in the session. A turn still under way counts only if it `is_over`, or for its fixes."""
    # From the task before the last: the user may have named the fix in a prompt of its own.
    starts = [task.first_seq for task in read_tasks(ctx.files.read(TASKS), ctx) if task.session_id == session_id]
    turns = SessionDigest.read(ctx, session_id, after=min(starts[-2:], default=1) - 1).turns
    if turns and not (turns[-1].finished or is_over or fixes_only):
        turns.pop()
    if not any(turn.steps or turn.error for turn in turns):
        return
    with ctx.files.change("Learning: a command's fix" if fixes_only else "Learning: a task's outcome") as change:
        tasks, skills = read_tasks(change.read(TASKS), ctx), read_skills(change.read(SKILLS), ctx)
        old_tasks, old_skills = list(tasks), copy.deepcopy(skills)
        before = SessionDigest([])
        for work in _split(SessionDigest(turns)):
            is_expired = len(tasks) >= max_tasks and work.turns[0].started < min(task.started for task in tasks)
            if not is_expired:
                _take_in(work, before, session_id, tasks, skills, fixes_only)
            before = work
        if tasks != old_tasks:
            change.write(TASKS, render_tasks(sorted(tasks, key=lambda task: task.started)[-max_tasks:]))
        if skills != old_skills:
            skills.sort(key=lambda skill: (skill.is_offered, skill.updated), reverse=True)
            change.write(SKILLS, render_skills(skills[:max_skills]))


def _split(session: SessionDigest) -> list[SessionDigest]:
    """A new subject starts a task. "Try again", or the same request after a failure, is another attempt."""
    tasks: list[SessionDigest] = []
    for turn in session.turns:
        is_new = not tasks or not turn.topic <= tasks[-1].turns[0].topic
        if is_new or (turn.topic and tasks[-1].steps and _outcome(tasks[-1])[0] == "success"):
            tasks.append(SessionDigest([]))
        tasks[-1].turns.append(turn)
    return [task for task in tasks if task.steps or any(turn.error for turn in task.turns)]


def _take_in(
    work: SessionDigest,
    before: SessionDigest,
    session_id: str,
    tasks: list[Task],
    skills: list[Skill],
    fixes_only: bool,
) -> None:
    task = _as_task(work, session_id)
    known = next((known for known in tasks if known.id == task.id), None)
    counted = known.counted_seq if known else 0
    with_lead_up = SessionDigest([*before.turns, *work.turns])
    learn_fixes(with_lead_up, task.objective, skills, max(counted, task.first_seq), task.counted_seq)
    if fixes_only:
        return
    judge_fixes(work, skills, counted)
    task.procedures = list(known.procedures) if known else []
    if task != known:
        learn_procedure(task, tasks, skills)
        tasks[:] = [task if other is known else other for other in tasks] if known else [*tasks, task]


def _as_task(work: SessionDigest, session_id: str) -> Task:
    first, steps = work.turns[0], work.steps
    outcome, reason = _outcome(work)
    return Task(
        id=first.id,
        objective=first.request,
        steps=[TaskStep(step.kind, step.text[:_STEP_CHARS], step.outcome, step.error) for step in steps[-_STEPS_KEPT:]],
        attempts=sum(bool(turn.steps or turn.error) for turn in work.turns),
        outcome=outcome,
        failure_reason=reason,
        started=first.started,
        ended=max(turn.ended for turn in work.turns if turn.steps or turn.error or turn is first),
        session_id=session_id,
        first_seq=first.seq,
        counted_seq=steps[-1].seq if steps else first.seq,
    )


def _outcome(work: SessionDigest) -> tuple[Literal["success", "failure", "interrupted"], str]:
    if work.turns[-1].error:
        return "failure", work.turns[-1].error
    commands = [step for step in work.steps if step.kind == "command"]
    for step in (failure.step for failure in reversed(work.failures) if not failure.fix):
        later = [other for other in commands if other.seq > step.seq and other.outcome != "failed"]
        # Any other command is often dropped for a better idea, but a failed check stands until its program passes.
        if not later or (check_words(step.line) and all(other.line.words[0] != step.line.words[0] for other in later)):
            return "failure", f"{step.quoted} failed: {step.error}".removesuffix(": ")
    last_worked = max((number for number, turn in enumerate(work.turns) if turn.steps), default=0)
    return ("success", "") if any(turn.finished for turn in work.turns[last_worked:]) else ("interrupted", "")
