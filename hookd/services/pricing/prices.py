"""The price of a request: the library's rates at its date, its tier, and the user's own prices."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec

from hookd.base.errors import HookdError
from hookd.protocol.events import Usage
from hookd.services.pricing.cards import Card, Steps
from hookd.services.pricing.catalogue import PriceCatalogue

_Price = Annotated[float, msgspec.Meta(ge=0, le=1e9)]

# Tiers that the library leaves out, by (model, tier) or for any model.
_TIER_FACTORS = {("claude-opus-4-6", "fast"): 6.0, ("claude-opus-4-7", "fast"): 6.0}
_USUAL_TIER_FACTORS = {"flex": 0.5, "batch": 0.5, "ultrafast": 6.0, "us": 1.1}
_GEMINI_WINDOW = 1_048_576  # the library lists none for some Gemini models


class Prices:
    """API prices from genai-prices, offline. `overrides` has the shape of the setting `cost.prices`.

    Give `home` (hookd's state folder) in a long-lived process: rates are then cached there, and the library stays
    out of this process's memory.
    """

    class Override(msgspec.Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
        """US dollars per million tokens. What is left out comes from the library."""

        input: _Price | None = None
        output: _Price | None = None
        cache_read: _Price | None = None
        cache_write: _Price | None = None
        cache_write_1h: _Price | None = msgspec.field(default=None, name="cacheWrite1h")
        context_window: Annotated[int, msgspec.Meta(gt=0)] | None = None
        tiers: dict[str, _Price] = {}  # the factor by which a tier multiplies the whole request

    def __init__(self, overrides: Mapping[str, Any] | None = None, home: Path | None = None) -> None:
        self._overrides = {model.lower(): _override(model, given) for model, given in (overrides or {}).items()}
        self._catalogue = PriceCatalogue(home / "cache" / "prices.json" if home else None)
        self._rates: dict[tuple[str, str, int], dict[str, Steps] | None] = {}

    @property
    def edition(self) -> str:
        """A value that changes whenever a price may have."""
        return f"{self._catalogue.edition} {msgspec.json.encode(self._overrides, order='sorted').decode()}"

    def cost(self, usage: Usage, time: datetime | None = None, *, prompt_tokens: int | None = None) -> float | None:
        """The cost in US dollars, or None for a model with no known price.

        For the sum of several requests, `prompt_tokens` is the size of one prompt, which decides long-context rates.
        """
        rates = self._rates_at(usage.model, usage.tier, time or datetime.now(UTC))
        if rates is None:
            return None
        if prompt_tokens is None:
            prompt_tokens = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        hour = min(usage.cache_write_1h_tokens, usage.cache_write_tokens)
        counts = (
            ("input", usage.input_tokens),
            ("output", usage.output_tokens),
            ("cache_read", usage.cache_read_tokens),
            ("cache_write", usage.cache_write_tokens - hour),
            ("cache_write_1h", hour),
        )
        return sum(count * _price_for(rates[kind], prompt_tokens) for kind, count in counts) / 1e6

    def name(self, model: str, tier: str = "") -> str:
        """The name in reports, such as `anthropic:claude-sonnet-4-6`."""
        return self._catalogue.card(model).name + ("-fast" if tier.partition("+")[0] == "fast" else "")

    def context_window(self, model: str, reported: int = 0) -> int | None:
        """The user's own figure, else the one that the agent has `reported`, else the model's largest."""
        card = self._catalogue.card(model)
        usual = _GEMINI_WINDOW if card.family.startswith("gemini-") else None
        return self._override_of(model, card).context_window or reported or card.context_window or usual

    def thresholds(self, models: Iterable[str]) -> list[int]:
        """The prompt sizes above which any of these models' rates change. Looks them all up in one go."""
        models = list(models)
        self._catalogue.load(models)
        cards = [self._catalogue.card(model) for model in models]
        every = [rates for card in cards for listed in (card.standard, *card.tiers.values()) for rates in listed]
        return sorted({size for rates in every for steps in rates.prices.values() for size, _ in steps if size})

    def warming(self) -> AbstractContextManager[None]:
        """While the block runs, load the library in the background, if it has never been asked."""
        return self._catalogue.warming()

    def _override_of(self, model: str, card: Card) -> "Prices.Override":
        provider = card.name.partition(":")[0]
        names = (model, card.name, model.partition(":")[2], card.name.partition(":")[2])
        for name in (*names, f"{provider}:{card.family}", card.family):
            if name.lower() in self._overrides:
                return self._overrides[name.lower()]
        # The library knows no provider for a model of the user's own, who may still have written one.
        written = (given for name, given in self._overrides.items() if name.partition(":")[2] == model.lower())
        return next(written, _NO_OVERRIDE) if not card.family else _NO_OVERRIDE

    def _rates_at(self, model: str, tier: str, time: datetime) -> dict[str, Steps] | None:
        card = self._catalogue.card(model)
        period = 900 if any(rates.hours for rates in card.standard) else 86_400
        key = (model, tier, int(time.timestamp() // period))
        if key not in self._rates:
            self._rates[key] = _resolve(card, self._override_of(model, card), tier, time.astimezone(UTC))
        return self._rates[key]


_NO_OVERRIDE = Prices.Override()


def _override(model: str, given: Any) -> Prices.Override:
    try:
        return msgspec.convert(given, Prices.Override)
    except msgspec.ValidationError as error:
        fix = 'give dollars per million tokens, such as {"input": 3, "output": 15, "cacheRead": 0.3}'
        raise HookdError(str(error), fix, f"cost.prices.{model}") from None


def _resolve(card: Card, override: Prices.Override, tier: str, when: datetime) -> dict[str, Steps] | None:
    kinds = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
    own = {kind: [(0, price)] for kind in kinds if (price := getattr(override, kind)) is not None}
    rates = {**card.standard_at(when), **own}
    if "input" not in rates or not (card.standard or "output" in rates):
        return None
    tier, _, region = tier.partition("+")  # "fast+us" pays for both
    listed = [variant for variant in card.tiers.get(tier, ()) if variant.hold_at(when)]
    factor = 1.0
    if listed and not own and tier not in override.tiers:
        for variant in reversed(listed):
            rates.update(variant.prices)
    elif tier:
        factor = override.tiers.get(tier, _tier_factor(card, tier, when))
    if region:
        factor *= override.tiers.get(region, _tier_factor(card, region, when))
    rates.setdefault("output", [(0, 0.0)])
    rates.setdefault("cache_read", rates["input"])
    rates.setdefault("cache_write", rates["input"])
    rates.setdefault("cache_write_1h", rates["cache_write"])
    return {kind: [(size, price * factor) for size, price in steps] for kind, steps in rates.items()}


def _tier_factor(card: Card, tier: str, when: datetime) -> float:
    """The library dates a tier from the day that it was checked; before that, take the same ratio to the standard."""
    for variant in reversed(card.tiers.get(tier, ())):
        since = datetime.combine(variant.start, when.timetz()) if variant.start else when
        standard, special = card.standard_at(since).get("input"), variant.prices.get("input")
        if standard and special and standard[0][1]:
            return special[0][1] / standard[0][1]
    return _TIER_FACTORS.get((card.family, tier), _USUAL_TIER_FACTORS.get(tier, 1.0))


def _price_for(steps: Steps, prompt_tokens: int) -> float:
    for size, price in reversed(steps):
        if prompt_tokens > size:
            return price
    return steps[0][1]
