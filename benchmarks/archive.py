"""A running hookd meets a 600 MB transcript, one line of it 50 MB: how long `wait` takes, and what a turn adds."""

import argparse
import gzip
import os
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.support.live import Live
from tests.support.usage import append, claude_reply

RECORDING = next(Path(__file__).parents[1].glob("tests/support/recorded/claude-code/basic/transcripts/*.jsonl"))
LAST_WORDS = "The last reply."


def write_transcript(path, megabytes):
    """Claude Code's own rows, since redaction's speed depends on the text."""
    append(path, claude_reply(text="A" * 50 * 10**6))
    rows = RECORDING.read_bytes()
    with path.open("ab") as file:
        while file.tell() < megabytes * 10**6:
            file.write(rows)


def send(live, worker, event, path):
    """The seconds until `hookd wait` returns, and the worker's CPU seconds."""
    cpu, start = sum(worker.cpu_times()[:2]), time.perf_counter()
    live.hook({"hook_event_name": event, "session_id": "s1", "transcript_path": str(path)})
    live.cli("wait", "--timeout", 600)
    return time.perf_counter() - start, sum(worker.cpu_times()[:2]) - cpu


def watch_memory(process, sizes, done):
    while not done.wait(0.05):
        sizes.append(process.memory_info().rss)


def is_whole(live):
    [archive] = live.home.glob("projects/*/transcripts/*.gz")
    tail = b""
    with gzip.open(archive) as file:
        while piece := file.read(2**22):
            tail = (tail + piece)[-1000:]
    return LAST_WORDS.encode() in tail


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="100 MB")
    megabytes = 100 if parser.parse_args().quick else 600
    with tempfile.TemporaryDirectory(prefix="hookd-archive-") as scratch, Live(scratch) as live:
        path = live.user_home / ".claude/projects/shop/s1.jsonl"
        write_transcript(path, megabytes)
        append(path, claude_reply(text=LAST_WORDS))
        live.cli("start")
        live.emit("session_start")
        live.wait()
        worker, sizes, done = psutil.Process(live.json("status")["worker_pid"]), [], threading.Event()
        watcher = threading.Thread(target=watch_memory, args=(worker, sizes, done))
        watcher.start()
        try:
            first, rest = send(live, worker, "Stop", path), []
            while not is_whole(live):
                rest.append(send(live, worker, "SessionEnd", path))
            append(path, claude_reply())
            later = send(live, worker, "Stop", path)
        finally:
            done.set()
            watcher.join()
        cpu, size = sum(cpu for _, cpu in (first, *rest)), os.path.getsize(path) / 1e6
    print(f"first turn, until `wait` returns  {first[0]:6.1f} s  (target: seconds, not minutes)")
    print(f"whole, in {1 + len(rest)} passes                {cpu:6.1f} s CPU of all plugins, {size / cpu:.0f} MB/s")
    print(f"one more turn                     {later[1]:6.2f} s CPU  (target: a small part of that)")
    print(f"worker's memory                   {max(sizes) / 1e6:6.0f} MB for {size:.0f} MB  (target: under 200)")


if __name__ == "__main__":
    main()
