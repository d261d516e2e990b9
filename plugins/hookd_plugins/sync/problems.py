"""What `hookd doctor` says about sharing."""

from hookd import Context, HookdError, Memory, Problem
from hookd_plugins.sync.record import load_record
from hookd_plugins.sync.shared import CONFLICT_KEY, CONFLICT_TAG
from hookd_plugins.sync.target import find_target


def problems_of(ctx: Context) -> list[Problem]:
    try:
        record = load_record(ctx)
        target = find_target(ctx, record)
    except HookdError as error:
        return [error.problem]
    if not target:
        return []
    problems = []
    if record.failure:
        fix = f"run `hookd memory sync{' --global' if ctx.project.is_user else ''}`; nothing is lost meanwhile"
        problems.append(Problem(f"the last sync failed: {record.failure}", fix, target.url, warning=True))
    for one, other in open_conflicts(ctx):
        cause = f"{one.id} and {other.id} are two edits of one memory"
        problems.append(Problem(cause, "keep one with `hookd memory forget` on the other", one.path, warning=True))
    return problems


def open_conflicts(ctx: Context) -> list[tuple[Memory, Memory]]:
    flagged = {memory.id: memory for memory in ctx.memory.list(include_global=False) if CONFLICT_TAG in memory.tags}
    pairs = {tuple(sorted((id, str(memory.extra.get(CONFLICT_KEY))))) for id, memory in flagged.items()}
    return [(flagged[one], flagged[other]) for one, other in sorted(pairs) if {one, other} <= flagged.keys()]
