"""Put a session's digest in a few lines that an agent can work from."""

from hookd import SessionDigest

_BUDGET = 6_000  # bytes, which leaves every host room for the standing memories
_TASK_CHARS = 1_000
_LIST_LENGTHS = (8, 4, 2, 1)  # tried in turn until the brief fits


def write_brief(title: str, digest: SessionDigest) -> str:
    """Empty if the session was asked nothing and did nothing."""
    if not digest.requests and not digest.steps:
        return ""
    for length in _LIST_LENGTHS:
        brief = "\n".join([title, *_task(digest, length), *_progress(digest, length), *_ending(digest)])
        if len(brief.encode(errors="replace")) <= _BUDGET:
            break
    return brief


def _task(digest: SessionDigest, length: int) -> list[str]:
    if not digest.requests:
        return []
    first, *later = digest.requests
    lines = [f"Task: {_shortened(first.prompt, length)}"]
    if later:
        lines += _listed("Asked since", [turn.request for turn in later[:-1]], length // 2)
        lines.append(f"Latest request: {_shortened(later[-1].prompt, length)}")
    return lines


def _progress(digest: SessionDigest, length: int) -> list[str]:
    lines = []
    if files := digest.files:
        shown = files[-3 * length :]
        more = f", and {len(files) - len(shown)} more" if len(files) > len(shown) else ""
        lines.append(f"Files changed: {', '.join(' '.join(name.split())[-160:] for name in shown)}{more}")
    lines += _listed("Decisions", digest.decisions, length)
    lines += _listed("Still to do", digest.todo[:length], length)
    failures = digest.failures
    unsolved = [failure for failure in failures[:-1] if not failure.fix]
    for label, chosen in (("Earlier failure", unsolved[-1:]), ("Last failing command", failures[-1:])):
        for failure in chosen:
            if failure.fix is None:
                since = "not seen passing since"
            else:
                since = f"then passed as {failure.fix.quoted}" if failure.fixed_by_variant else "has passed since"
            error = f": {failure.step.error}" if failure.step.error else ""
            lines.append(f"{label}: {failure.step.quoted} ({since}){error}")
    return lines


def _ending(digest: SessionDigest) -> list[str]:
    lines = [f"Agent's last answer: {turn.answer}" for turn in digest.turns if turn.response][-1:]
    if error := digest.turns[-1].error:
        lines.append(f"The last turn was cut short: {error}")
    return lines


def _listed(label: str, items: list[str], length: int) -> list[str]:
    return [f"{label}:", *(f"- {item}" for item in items[-length:])] if items and length else []


def _shortened(prompt: str, length: int) -> str:
    """Keep both ends: after a pasted log, the request itself often comes last."""
    text, half = " ".join(prompt.split()), _TASK_CHARS * length // _LIST_LENGTHS[0] // 2
    return text if len(text) <= 2 * half else f"{text[:half]} … {text[-half:]}"
