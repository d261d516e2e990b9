"""The hosts' own records of their sessions, as messages."""

from hookd.hosts.transcript.file import Transcript, find_transcripts
from hookd.hosts.transcript.message import Message

__all__ = ["Message", "Transcript", "find_transcripts"]
