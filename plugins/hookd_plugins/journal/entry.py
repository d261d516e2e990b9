"""Word one day of one session. Everything in it comes from the session's events and memories."""

from collections.abc import Iterator

from hookd import Memory, SessionDigest

_REQUESTS = 12
_FILES = 20
_FAILURES = 8


def describe_work(day: SessionDigest, learnt: list[Memory]) -> list[str]:
    return [*_requests(day), *_files(day), *_failures(day), *_learnt(learnt), *_left(day)]


def _requests(day: SessionDigest) -> Iterator[str]:
    """Each request with its last answer: what follows "yes" or "go on" belongs to the request before."""
    tasks: list[dict[str, str]] = []
    for turn in day.turns:
        is_new = turn.topic and (not tasks or turn.request != tasks[-1].get("Asked"))
        if is_new or (turn.steps and not tasks):
            tasks.append({"Asked": turn.request})
        if tasks and turn.response and (turn.topic or turn.steps or "Result" not in tasks[-1]):
            tasks[-1]["Result"] = turn.answer
    left_out = len(tasks) - _REQUESTS
    for number, task in enumerate(tasks):
        if left_out > 0 and 1 <= number <= left_out:
            if number == 1:
                yield f"- ({left_out} more)"
            continue
        for depth, (label, text) in enumerate(item for item in task.items() if item[1]):
            yield f"{'  ' * depth}- **{label}:** {text}"


def _files(day: SessionDigest) -> Iterator[str]:
    if names := list({step.text: step.quoted for step in day.steps if step.kind == "edit"}.values()):
        more = f" and {len(names) - _FILES} more" if len(names) > _FILES else ""
        yield f"- **Files changed:** {', '.join(names[:_FILES])}{more}"


def _failures(day: SessionDigest) -> Iterator[str]:
    quoted = {step.text: step.quoted for step in day.steps}
    failures = list({failure.step.line.key: failure for failure in day.failures}.values())
    if len(failures) > _FAILURES:
        yield f"- ({len(failures) - _FAILURES} more failed before these)"
    for failure in failures[-_FAILURES:]:
        times = f" {failure.times} times" if failure.times > 1 else ""
        error = f" ({failure.step.error})" if failure.step.error else ""
        yield f"- **Failed{times}:** {failure.step.quoted}{error}"
        if failure.fix is None:
            yield "  - Not seen passing afterwards."
            continue
        how = [f"as {failure.fix.quoted}"] if failure.fixed_by_variant else []
        if failure.edits:
            how.append(f"after changes to {', '.join(quoted[name] for name in failure.edits[-5:])}")
        elif failure.between and not how:
            how.append(f"after {failure.between[-1].quoted}")
        yield f"  - Passed {' '.join(how) or 'when run again'}."


def _learnt(learnt: list[Memory]) -> Iterator[str]:
    for memory in learnt:
        is_short = len(memory.text) <= 300 and len(memory.text.splitlines()) == 1
        label = "Learnt" if memory.status == "active" else "Learnt (unconfirmed)"
        yield f"- **{label}:** {memory.text if is_short else memory.title}"


def _left(day: SessionDigest) -> Iterator[str]:
    if day.todo:
        yield f"- **Still to do:** {'; '.join(day.todo[:8])}"
    if day.turns[-1].error:
        yield f"- **Cut short:** {day.turns[-1].error}"
