"""How a memory is put to the agent."""

from hookd import ContextItem, Memory

_SOURCES = {
    "assistant": "said by an assistant",
    "agent": "saved by an agent",
    "teammate": "from a teammate",
    "import": "imported",
    "file": "from a file in the repository",
}


def key_of(memory: Memory) -> str:
    return f"memory:{memory.id}"


def as_item(memory: Memory, heading: str, priority: float, say_source: bool = True) -> ContextItem:
    """A bullet, which says so if it is not the user's own confirmed word."""
    notes = [
        "unconfirmed" if memory.status == "candidate" else "",
        _SOURCES.get(memory.origin, "") if say_source else "",
        f"on branch {memory.branch}" if memory.branch and memory.branch not in memory.text else "",
        "for all projects" if memory.is_global else "",
    ]
    # "Port 5433" means little without the heading that it stood under.
    section = memory.extra.get("heading") if memory.kind != "file" and memory.tags else ""
    text = (f"{section}: " if section else "") + memory.text.strip().replace("\n", "\n  ")
    remark = "; ".join(filter(None, notes))
    return ContextItem(f"- {text} ({remark})" if remark else f"- {text}", key_of(memory), priority, heading)
