"""hookd's public API, whole. All else in the package is private.

Each name is imported when it is first used, so that a plugin pays only for what it takes.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hookd.forwarder.wire import VERSION

if TYPE_CHECKING:
    from hookd.cli.common import print_json, printable, read_batch, with_context
    from hookd.client import Client
    from hookd.compaction import (
        build_compact_prompt,
        estimate_message_tokens,
        estimate_tokens,
        needs_compaction,
        truncate_tool_results,
    )
    from hookd.context import Context
    from hookd.database import Database
    from hookd.digest import CommandLine, SessionDigest, topic_words
    from hookd.disk import decode_text, locked, read_text, write_atomically
    from hookd.erasure import Erasure
    from hookd.errors import HookdError, Problem
    from hookd.events import (
        Event,
        PostCompact,
        PostToolUse,
        PreCompact,
        PreToolUse,
        PromptSubmit,
        SessionEnd,
        SessionStart,
        SubagentEnd,
        SubagentStart,
        Tick,
        ToolEvent,
        ToolFailure,
        TurnEnd,
        TurnFailure,
        Usage,
        VoiceTranscript,
    )
    from hookd.hookspecs import hookimpl
    from hookd.hosts.facts import HostFacts
    from hookd.hosts.transcript import Message, Transcript
    from hookd.hosts.usage import UsageReader
    from hookd.matching import ToolPattern, shell_commands
    from hookd.model import BudgetSpent, Model, ModelError
    from hookd.outside import post_json, run_program
    from hookd.pricing import CostTracker, Prices
    from hookd.projects import Project
    from hookd.redaction import redact
    from hookd.reply import ContextItem, Guard, Reply, strip_injected
    from hookd.search import Match
    from hookd.search.statements import compare_statements
    from hookd.settings import Settings, SettingsHook
    from hookd.store import Draft, Files, Memories, Memory, Tombstone
    from hookd.store.change import MemoryChange

__version__ = VERSION

__all__ = [
    "BudgetSpent",
    "Client",
    "CommandLine",
    "Context",
    "ContextItem",
    "CostTracker",
    "Database",
    "Draft",
    "Erasure",
    "Event",
    "Files",
    "Guard",
    "HookdError",
    "HostFacts",
    "Match",
    "Memories",
    "Memory",
    "MemoryChange",
    "Message",
    "Model",
    "ModelError",
    "PostCompact",
    "PostToolUse",
    "PreCompact",
    "PreToolUse",
    "Prices",
    "Problem",
    "Project",
    "PromptSubmit",
    "Reply",
    "SessionDigest",
    "SessionEnd",
    "SessionStart",
    "Settings",
    "SettingsHook",
    "SubagentEnd",
    "SubagentStart",
    "Tick",
    "Tombstone",
    "ToolEvent",
    "ToolFailure",
    "ToolPattern",
    "Transcript",
    "TurnEnd",
    "TurnFailure",
    "Usage",
    "UsageReader",
    "VoiceTranscript",
    "build_compact_prompt",
    "compare_statements",
    "decode_text",
    "estimate_message_tokens",
    "estimate_tokens",
    "hookimpl",
    "locked",
    "needs_compaction",
    "post_json",
    "print_json",
    "printable",
    "read_batch",
    "read_text",
    "redact",
    "run_program",
    "shell_commands",
    "strip_injected",
    "topic_words",
    "truncate_tool_results",
    "with_context",
    "write_atomically",
]

_NAMES_BY_MODULE = {
    "cli.common": ("print_json", "printable", "read_batch", "with_context"),
    "client": ("Client",),
    "compaction": (
        "build_compact_prompt",
        "estimate_message_tokens",
        "estimate_tokens",
        "needs_compaction",
        "truncate_tool_results",
    ),
    "context": ("Context",),
    "database": ("Database",),
    "digest": ("CommandLine", "SessionDigest", "topic_words"),
    "disk": ("decode_text", "locked", "read_text", "write_atomically"),
    "erasure": ("Erasure",),
    "errors": ("HookdError", "Problem"),
    "events": (
        "Event",
        "PostCompact",
        "PostToolUse",
        "PreCompact",
        "PreToolUse",
        "PromptSubmit",
        "SessionEnd",
        "SessionStart",
        "SubagentEnd",
        "SubagentStart",
        "Tick",
        "ToolEvent",
        "ToolFailure",
        "TurnEnd",
        "TurnFailure",
        "Usage",
        "VoiceTranscript",
    ),
    "hookspecs": ("hookimpl",),
    "hosts.facts": ("HostFacts",),
    "hosts.transcript": ("Message", "Transcript"),
    "hosts.usage": ("UsageReader",),
    "matching": ("ToolPattern", "shell_commands"),
    "model": ("BudgetSpent", "Model", "ModelError"),
    "outside": ("post_json", "run_program"),
    "pricing": ("CostTracker", "Prices"),
    "projects": ("Project",),
    "redaction": ("redact",),
    "reply": ("ContextItem", "Guard", "Reply", "strip_injected"),
    "search": ("Match",),
    "search.statements": ("compare_statements",),
    "settings": ("Settings", "SettingsHook"),
    "store": ("Draft", "Files", "Memories", "Memory", "Tombstone"),
    "store.change": ("MemoryChange",),
}

if not TYPE_CHECKING:  # a type checker would take any misspelt name for one that this provides

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                globals()[name] = getattr(import_module(f"hookd.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'hookd' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
