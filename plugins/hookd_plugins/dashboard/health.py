"""The daemon, its plugins, parked events and all that `hookd doctor` can know without an agent."""

from hookd import Context
from hookd_plugins.dashboard.common import Json


def problems(ctx: Context) -> list[Json]:
    return list(ctx.ask("hookd.problems"))


def report(ctx: Context) -> Json:
    return {name: ctx.ask(f"hookd.{name}") for name in ("status", "plugins", "problems", "parked")}


def retry(ctx: Context, plugin: str) -> Json:
    return {"queued": ctx.ask("hookd.replay", plugin=plugin, failed=True)}
