"""Payloads and transcripts recorded from the real agents, with scripted model replies.

`recorded/<host>/<scenario>/` holds `hooks.jsonl` and `transcripts/`. Paths were rewritten to /home/dev, and long
vendor text was replaced by "[omitted]".
"""

import json
from pathlib import Path

from hookd.hosts import HOSTS

RECORDED = Path(__file__).with_name("recorded")


def transcript_files(host, scenario="*"):
    """Main sessions first, the longest first."""
    found = (RECORDED / host).glob(f"{scenario}/transcripts/**/*.jsonl")
    return sorted(found, key=lambda path: (len(path.parts), -path.stat().st_size))


def payloads(host, scenario="*", transcripts=True):
    """The payloads in order of arrival. With `transcripts`, their paths lead to the recorded files."""
    by_name = {path.name: str(path) for path in transcript_files(host, scenario)} if transcripts else {}
    for file in sorted((RECORDED / host).glob(f"{scenario}/hooks.jsonl")):
        for line in file.read_text().splitlines():
            payload = json.loads(line)["payload"]
            path = by_name.get(Path(payload.get("transcript_path") or "").name)
            yield {**payload, "transcript_path": path} if path else payload


def replay(host, scenario, env=None, transcripts=True):
    """The events that the adapter makes of a scenario."""
    adapter, memos, events = HOSTS[host], {}, []
    for payload in payloads(host, scenario, transcripts):
        events += adapter.parse(payload, env or {}, memos.setdefault(adapter.session_id(payload), {}))
    return events
