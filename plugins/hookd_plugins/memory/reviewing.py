"""`hookd memory review`: approving or dropping candidates."""

from collections.abc import Sequence

import click

from hookd import Context, Memories, Memory, print_json, printable, with_context
from hookd_plugins.memory import wording
from hookd_plugins.memory.terminal import checked, is_interactive, json_option


@click.command()
@click.option("--approve", "approved", multiple=True, metavar="ID", help="Approve this one; may be repeated.")
@click.option("--drop", "dropped", multiple=True, metavar="ID", help="Forget this one; may be repeated.")
@click.option("--approve-all", is_flag=True, help="Approve every candidate that is not dropped.")
@json_option
@with_context
def review(ctx: Context, approved: tuple[str, ...], dropped: tuple[str, ...], approve_all: bool, as_json: bool) -> None:
    """Approve or drop candidates, a key each. Without a terminal, list them."""
    memories = checked(ctx)
    to_approve, to_drop = ([memories.get(id).id for id in ids] for ids in (approved, dropped))
    said = [wording.forgotten(memories.forget(id)) for id in dict.fromkeys(to_drop)]
    if approve_all:
        to_approve = [memory.id for memory in _candidates(memories)]
    said += approve(memories, to_approve)
    candidates = _candidates(memories)
    if as_json:
        print_json([memory.to_json() for memory in candidates])
    elif said or not candidates:
        click.echo("\n".join(said) or "No candidates to review.")
    elif is_interactive():
        _ask_about(memories, candidates)
    else:
        click.echo("\n".join(wording.by_type(candidates)))
        click.echo("\nDecide in a terminal, or with --approve ID, --drop ID or --approve-all.")


def approve(memories: Memories, ids: Sequence[str]) -> list[str]:
    lines = []
    for result in memories.approve(ids):
        if result.memory:
            lines.append(f"Approved {wording.one_line(result.memory, 120)}")
        lines += [f"  It replaces {wording.one_line(old, 120)}" for old in result.replaced]
    return lines


def _candidates(memories: Memories) -> list[Memory]:
    return [memory for memory in memories.list() if memory.status == "candidate"]


def _ask_about(memories: Memories, candidates: list[Memory]) -> None:
    for number, candidate in enumerate(candidates, 1):
        if candidate not in memories.list():  # an approval before it has replaced it
            continue
        about = f"{candidate.type}, from the {candidate.origin}, {candidate.created.astimezone():%Y-%m-%d}"
        click.secho(printable(f"\n{number} of {len(candidates)}: {about}"), bold=True)
        click.echo(printable(candidate.text))
        click.echo("[a]pprove  [d]rop  [s]kip  [q]uit")
        while (key := click.getchar().lower()[:1]) not in ("a", "y", "d", "n", "s", " ", "\r", "\n", "q", ""):
            pass
        if key in ("q", ""):
            return
        if key in ("a", "y"):
            click.echo("\n".join(approve(memories, [candidate.id])))
        elif key in ("d", "n"):
            click.echo(wording.forgotten(memories.forget(candidate.id)))
