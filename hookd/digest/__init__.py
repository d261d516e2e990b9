"""What happened in a session, read from its events: the requests, the work, the failures and their fixes."""

from hookd.digest.command_line import CommandLine
from hookd.digest.session import SessionDigest
from hookd.digest.wording import topic_words

__all__ = ["CommandLine", "SessionDigest", "topic_words"]
