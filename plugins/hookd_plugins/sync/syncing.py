"""One sync: fetch, merge into the store, push. Each step is recorded once it is done, so any may be the last."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from hookd import Context, HookdError, Memories, Memory, Problem, locked
from hookd_plugins.sync import branch as layout
from hookd_plugins.sync.branch import Branch, forgetting_of, read_branch
from hookd_plugins.sync.clone import Access, Clone, discard
from hookd_plugins.sync.default_branch import offer_default_branch
from hookd_plugins.sync.merging import Merge
from hookd_plugins.sync.personal import PREFIX, PersonalFiles, known_file
from hookd_plugins.sync.receiving import TEAMMATE, Receiver
from hookd_plugins.sync.record import MergeBase, Record, RemoteMemory, digest, folder_of, load_record, save_record
from hookd_plugins.sync.shared import facets_of, hashed_facets
from hookd_plugins.sync.target import Target

_ATTEMPTS = 8
_LOCK_SECONDS = 300


class Outcome(msgspec.Struct):
    """`received` and `sent` count what was added, changed and forgotten, and personal files."""

    received: Counter[str] = msgspec.field(default_factory=Counter)
    sent: Counter[str] = msgspec.field(default_factory=Counter)
    conflicts: list[tuple[str, str]] = []
    skipped: list[Problem] = []
    began_branch: bool = False


@contextlib.contextmanager
def changing_record(ctx: Context) -> Iterator[Record]:
    """Hold the one lock on a store's record and clone. The store's own lock is never held over the network."""
    try:
        ctx.project.register()
        folder_of(ctx).mkdir(mode=0o700, exist_ok=True)
        with locked(folder_of(ctx) / "lock", _LOCK_SECONDS):
            record = load_record(ctx)
            try:
                yield record
            finally:
                save_record(ctx, record)
    except OSError as error:
        fix = "mend that and sync again; nothing is lost"
        raise HookdError(f"could not write: {error.strerror}", fix, str(error.filename or folder_of(ctx))) from None


def erase_clone(ctx: Context) -> None:
    with changing_record(ctx) as record:
        record.erased, record.failure = True, ""
        discard(_clone_path(ctx))


def sync(ctx: Context, record: Record, target: Target, access: Access) -> Outcome:
    """Call inside `changing_record`."""
    clone, outcome = Clone(_clone_path(ctx), target, access), Outcome()
    record.attempted, is_done = time.time(), False
    try:
        ctx.memory.settle()  # an edit by hand gets a commit of its own, and is seen
        if not (is_done := any(_attempt(ctx, record, clone, target, outcome) for _ in range(_ATTEMPTS))):
            raise HookdError("others kept pushing first", "sync again; nothing is lost", target.url)
    except HookdError as error:
        if record.url in ("", target.url):  # else another remote was only being tried
            record.failure = error.problem.cause
        raise
    finally:
        if record.erased:
            clone.discard()
            record.erased = not is_done
    record.failure = ""
    if outcome.began_branch:
        offer_default_branch(ctx, target, access)
    return outcome


def _attempt(ctx: Context, record: Record, clone: Clone, target: Target, outcome: Outcome) -> bool:
    clone.fetch()
    state = _state_of(ctx, clone, target)
    if state == record.settled and not target.personal:
        return True
    branch = read_branch(clone, target)
    base = record.base if record.base.branch_id == branch.id else MergeBase(branch.id)
    record.last_url, record.settled = target.url, ""

    with ctx.memory.change("Sync") as change:
        held = ctx.memory.list(include_global=False, archive=True)
        unparsed = _unparsed_files(ctx)
        is_whole = not unparsed
        merge = Merge(held, ctx.memory.tombstones(), is_whole, branch, base, target)
        receiver = Receiver(change, merge, target)
        receiver.receive()
        change.files.message = f"Sync: {summary(receiver.counts) or 'tombstones'}"
    record.erased |= bool(merge.forgetting.by_us)  # it may have been purged before there was a clone
    theirs = {id: branch.memories[id] for id in merge.merged if id in branch.memories}
    unreadable = {id: known for id, known in base.memories.items() if branch.is_blocked(id) or not is_whole}
    base.memories = unreadable | _known(theirs, receiver.origins)
    base.forgettings = set(map(forgetting_of, branch.forgotten))
    record.base = base
    save_record(ctx, record)

    personal = PersonalFiles(ctx, clone, target, base)
    outcome.received += receiver.counts + Counter(files=personal.receive())
    outcome.conflicts += merge.conflicts
    files = personal.outgoing()
    outcome.skipped = [*unparsed, *branch.skipped, *personal.skipped]
    changes, sent = _outgoing(merge, branch)
    changes |= {f"{PREFIX}/{path}": content for path, content in files.items()}
    if changes and not clone.push(changes):
        return False
    if not (changes or outcome.skipped or outcome.received) and state == _state_of(ctx, clone, target):
        record.settled = state
    outcome.sent, outcome.began_branch = sent + Counter(files=len(files)), branch.is_new
    base.memories |= _known(merge.merged, receiver.origins)
    base.forgettings = set(map(forgetting_of, merge.forgetting.forgotten))
    base.files |= {path: known_file(path, content) for path, content in files.items()}
    return True


def _unparsed_files(ctx: Context) -> list[Problem]:
    root = f"{ctx.files.root}/"
    return [problem for problem in ctx.memory.problems() if not problem.warning and problem.where.startswith(root)]


def _state_of(ctx: Context, clone: Clone, target: Target) -> str:
    """Most syncs in the background find nothing new, and need not read every memory on the branch to know it."""
    held = ctx.memory.list(include_global=False, archive=True)
    return digest(ascii([clone.tip, target, held, ctx.memory.tombstones(), ctx.memory.problems()]))


def _outgoing(merge: Merge, branch: Branch) -> tuple[dict[str, bytes | None], Counter[str]]:
    forgetting = merge.forgetting
    changes: dict[str, bytes | None] = {branch.path_for(id): None for id in forgetting.by_us}
    sent = Counter(forgotten=len(changes))
    for id, memory in merge.merged.items():
        theirs = branch.memories.get(id)
        if not theirs or facets_of(theirs) != facets_of(memory):
            changes[branch.path_for(id)] = Memories.render(memory).encode()
            sent["changed" if theirs else "added"] += 1
    if forgetting.forgotten != branch.forgotten:
        changes[layout.FORGOTTEN] = layout.tombstone_lines(forgetting.forgotten)
    if forgetting.restored != branch.restored:
        changes[layout.RESTORED] = layout.lines(forgetting.restored)
    if branch.is_new:
        changes[layout.MARKER] = layout.marker_of(branch)
    return changes, sent


def summary(counts: Mapping[str, int]) -> str:
    words = {"added": "added", "changed": "changed", "forgotten": "forgotten", "files": "personal files"}
    return ", ".join(f"{counts[name]:,} {word}" for name, word in words.items() if counts.get(name))


def _known(memories: Mapping[str, Memory], origins: Mapping[str, str]) -> dict[str, RemoteMemory]:
    return {id: RemoteMemory(hashed_facets(memory), origins.get(id) != TEAMMATE) for id, memory in memories.items()}


def _clone_path(ctx: Context) -> Path:
    return folder_of(ctx) / "clone.git"
