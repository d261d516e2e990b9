"""What model requests cost at the vendors' API prices."""

from hookd.pricing.prices import Prices
from hookd.pricing.tracker import CostTracker

__all__ = ["CostTracker", "Prices"]
