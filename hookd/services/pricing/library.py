"""Read cards out of genai-prices. As a program, it takes a JSON list of models on stdin and prints their cards."""

import contextlib
import gc
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from hookd.services.pricing.cards import Card, Rates, Steps

if TYPE_CHECKING:
    from genai_prices.data_snapshot import DataSnapshot
    from genai_prices.types import ModelInfo, ModelPrice

_KINDS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_TIER_KEYS = ("speed", "service_tier", "processing")
_LOCAL_SERVERS = re.compile(r"(?:ollama\w*|lm.?studio|llama.?cpp|(?:hosted_)?vllm|local)[/:]", re.IGNORECASE)
_EDITION = re.compile(r"(?:[-@]20\d\d-?\d\d-?\d\d)?(?::(?:nitro|floor|online|thinking|exacto|beta|extended))?$")
_VERSION_FIRST = re.compile(r"claude-([4-9](?:[.-]\d)?)-([a-z]+)")

_Reading = tuple[str | None, str]  # provider and model


def look_up(models: Iterable[str]) -> dict[str, Card]:
    snapshot = _snapshot()
    return {model: _card(snapshot, model) for model in models}


def _snapshot() -> "DataSnapshot":
    from genai_prices.data_snapshot import get_snapshot

    return get_snapshot()


def _card(snapshot: "DataSnapshot", model: str) -> Card:
    if "/" in model and model.endswith(":free"):
        return Card(model, standard=[Rates({"input": [(0, 0.0)]})])
    direct = list(_matches(snapshot, _readings(model)))
    if found := next(((name, info) for name, info in direct if info), None):
        return _describe(*found)
    name = direct[0][0] if direct else model
    relayed = next((info for _, info in _matches(snapshot, _gateway_readings(model)) if info), None)
    return _describe(name, relayed) if relayed else Card(name)


def _matches(snapshot: "DataSnapshot", readings: Iterable[_Reading]) -> Iterator[tuple[str, "ModelInfo | None"]]:
    """For each reading whose provider is known: its full name, and the model if that is known too."""
    for provider_id, reference in readings:
        provider = info = None
        with contextlib.suppress(LookupError):
            provider = snapshot.find_provider(reference.lower(), provider_id, None)
            info = snapshot.find_provider_model(reference, provider, None, None)[1]
        if provider:
            yield f"{provider.id}:{reference}", info


def _readings(model: str) -> Iterator[_Reading]:
    """The ways to take a name as provider and model. A colon may be the model's own, as in `qwen3:8b`."""
    if "anthropic." in model and not model.startswith("aws:"):
        yield "aws", model
    for separator in ":/":
        provider, found, rest = model.partition(separator)
        if found and rest:
            yield provider, rest
    yield None, model


def _gateway_readings(model: str) -> Iterator[_Reading]:
    """Gateways put their own name and the maker's in front, add a date, and may turn "sonnet-4.5" round."""
    if _LOCAL_SERVERS.match(model):
        return
    plain = _VERSION_FIRST.sub(r"claude-\2-\1", _EDITION.sub("", model, count=1))
    *route, bare = re.split(r"/|^[\w-]+:(?=.*/)", plain)
    yield from _readings(plain)
    if route:
        yield "openrouter", f"{route[-1]}/{bare}"
        yield None, bare
    if prefixed := re.search(r"(?<=-)claude-.*", bare):  # "databricks-claude-sonnet-4-5"
        yield None, prefixed[0]


def _describe(name: str, info: "ModelInfo") -> Card:
    if isinstance(info.prices, list):
        standard = [_rates(dated.prices, dated.constraint) for dated in info.prices]
    else:
        standard = [_rates(info.prices, None)]
    tiers: dict[str, list[Rates]] = {}
    for variant in info.price_variants or ():
        (key, tier), *others = variant.when.items()
        if key in _TIER_KEYS and not others:
            tiers.setdefault(tier, []).append(_rates(variant.prices, variant.constraint))
    return Card(name, info.id, info.context_window, standard, tiers)


def _rates(price: "ModelPrice", constraint: Any) -> Rates:
    listed = {kind: getattr(price, f"{kind}_mtok") for kind in _KINDS}
    prices = {kind: _steps(value) for kind, value in listed.items() if value is not None}
    if hasattr(constraint, "start_time"):
        return Rates(
            prices, hours=(constraint.start_time.replace(tzinfo=None), constraint.end_time.replace(tzinfo=None))
        )
    return Rates(prices, start=getattr(constraint, "start_date", None))


def _steps(price: Any) -> Steps:
    if hasattr(price, "tiers"):
        return [(0, float(price.base)), *((tier.start, float(tier.price)) for tier in price.tiers)]
    return [(0, float(price))]


if __name__ == "__main__":
    gc.disable()  # loading the data makes many objects and no garbage
    _snapshot()  # before reading the question, so that the asker can work meanwhile
    sys.stdout.buffer.write(msgspec.json.encode(look_up(msgspec.json.decode(sys.stdin.buffer.read() or b"[]"))))
    sys.stdout.flush()
    os._exit(0)  # freeing those objects takes a tenth of the run
