"""The model requests in the agents' transcripts."""

from hookd.hosts.usage.reader import UsageReader

__all__ = ["UsageReader"]
