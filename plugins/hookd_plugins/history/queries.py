"""What other plugins can ask: the MCP server, the dashboard and `import transcripts`."""

from typing import Any

from hookd import Context, HostFacts, Transcript
from hookd_plugins.history.settings import settings_of


def search(ctx: Context, query: str = "", limit: int = 10, everywhere: bool = False, **chosen: str) -> list[Any]:
    from hookd_plugins.history import lookup

    return lookup.find(_projects(ctx, everywhere), query, lookup.filters_of(ctx, **chosen), limit)


def show(ctx: Context, id: str, around: int = 1, everywhere: bool = False) -> dict[str, Any]:
    from hookd_plugins.history import lookup

    return lookup.show(_projects(ctx, everywhere), id, around)


def forget(ctx: Context, id: str, everywhere: bool = False) -> int:
    from hookd_plugins.history.erasing import forget_turns
    from hookd_plugins.history.lookup import named

    owner, turns, _ = named(_projects(ctx, everywhere), id)
    forget_turns(owner, turns)
    return len(turns)


def hosts(ctx: Context, everywhere: bool = False) -> list[tuple[str, str]]:
    """The name and the title of each agent that has turns."""
    from hookd_plugins.history.lookup import searchable
    from hookd_plugins.history.store import TurnStore

    stores = filter(None, map(TurnStore, searchable(ctx, everywhere)))
    names = {name for store in stores for (name,) in store.query("SELECT DISTINCT host FROM turns WHERE NOT erased")}
    return [(name, HostFacts(name).title) for name in sorted(names)]


def take_in(ctx: Context, transcript: Transcript) -> int:
    from hookd_plugins.history.feeding import catch_up
    from hookd_plugins.history.importing import import_transcript

    if not settings_of(ctx).enabled:
        return 0
    catch_up(ctx)  # so that the turns that hookd saw live are known
    return import_transcript(ctx, transcript)


def embed(ctx: Context, seconds: float) -> int:
    """Give turns their vectors for so long, and return how many still wait."""
    from hookd_plugins.history.vectors import count_unembedded, embed_for

    embed_for(ctx, seconds)
    return count_unembedded(ctx)


def _projects(ctx: Context, everywhere: bool) -> list[Context]:
    from hookd_plugins.history.feeding import catch_up
    from hookd_plugins.history.lookup import searchable

    for project in (projects := searchable(ctx, everywhere)):
        catch_up(project)
    return projects


QUERIES = {
    "history.search": search,
    "history.show": show,
    "history.forget": forget,
    "history.import": take_in,
    "history.embed": embed,
    "history.hosts": hosts,
    "history.enabled": lambda ctx: settings_of(ctx).enabled,
}
