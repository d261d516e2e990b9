"""The `cost` section of the settings."""

from typing import Annotated, Literal

import msgspec

from hookd import Context, Prices

_Limit = Annotated[float, msgspec.Meta(gt=0)] | None


class Budgets(msgspec.Struct, frozen=True, rename="camel"):
    session_usd: _Limit = None
    daily_usd: _Limit = None
    monthly_usd: _Limit = None
    action: Literal["warn", "block"] = "warn"


class CostSettings(msgspec.Struct, frozen=True, rename="camel"):
    budgets: Budgets = Budgets()
    prices: dict[str, Prices.Override] = {}
    context_notice: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.75


def cost_settings(ctx: Context) -> CostSettings:
    return ctx.settings.read("cost", CostSettings)
