"""Transcripts with known usage, for the tests and the benchmark of the ledger."""

import json
import os
from datetime import UTC, date, datetime
from pathlib import Path

from tests.support import make_transcripts

TOTALS = {
    "totalRequests": "requests",
    "totalInputTokens": "input",
    "totalOutputTokens": "output",
    "totalCacheReadTokens": "cache_read",
    "totalCacheWriteTokens": "cache_write",
}


def generate(home, seed=1, megabytes=1, hard=True):
    """Write transcripts that hold every trap, and return what each host truly used."""
    claude = make_transcripts.Claude(Path(home, ".claude"), f"claude {seed}", date(2026, 6, 30), hard)
    codex = make_transcripts.Codex(Path(home, ".codex"), f"codex {seed}", date(2026, 6, 30), hard)
    claude.fill(megabytes * 1e6 * make_transcripts.CLAUDE_SHARE)
    codex.fill(megabytes * 1e6 - claude.ledger.size)
    return {"claude-code": claude.ledger.report(), "codex": codex.ledger.report()}


def totals(report):
    return {name: report[key] for key, name in TOTALS.items()}


def true_totals(*hosts):
    return {name: sum(host[name] for host in hosts) for name in TOTALS.values()}


def now():
    return datetime.now(UTC).isoformat()


def claude_reply(id=None, input=100, output=10, usage=None, model="claude-sonnet-4-6", text="Done.", **row):
    id = id or f"msg_{os.urandom(6).hex()}"
    counts = {"input_tokens": input, "output_tokens": output, **(usage or {})}
    message = {"id": id, "model": model, "content": [{"type": "text", "text": text}], "usage": counts}
    return {
        "type": "assistant",
        "sessionId": "s1",
        "requestId": f"req_{id}",
        "timestamp": now(),
        "message": message,
        **row,
    }


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
