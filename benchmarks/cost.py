"""`hookd cost` beside ccusage's native binary, on 1 GB of transcripts whose totals are known."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support.usage import append, claude_reply, generate, totals, true_totals

HOOKD = [str(Path(sys.executable).with_name("hookd")), "cost", "--json"]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: bytes


def timed(command, env):
    before, start = os.times(), time.perf_counter()
    output = subprocess.run(command, env=env, cwd=env["HOME"], check=True, stdout=subprocess.PIPE).stdout
    seconds, after = time.perf_counter() - start, os.times()
    return Run(seconds, sum(after[2:4]) - sum(before[2:4]), output)


def peak_megabytes(command, env):
    """The most that the command and its children held at one time. Sampling takes CPU, so this run is not timed."""
    peak = 0
    with psutil.Popen(command, env=env, cwd=env["HOME"], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            except psutil.Error:
                continue
            time.sleep(0.01)
    return peak / 1e6


def find_ccusage():
    prefix = Path(os.environ.get("HOOKD_PEERS", "/nonexistent"), "node_modules")
    for binary in prefix.glob("@ccusage/*/bin/ccusage"):
        if not os.access(binary, os.X_OK):  # its launcher makes it executable
            subprocess.run([prefix / ".bin/ccusage", "--version"], check=True, stdout=subprocess.DEVNULL)
        return [str(binary), "daily", "--offline", "--json"]
    return None


def write_huge_transcript(path, megabytes):
    """One line of 50 MB among ordinary ones."""
    append(path, claude_reply(text="A" * 50 * 10**6))
    for _ in range(megabytes - 50):
        append(path, *(claude_reply(text="word " * 2000) for _ in range(100)))


def show(name, runs, peer=(), target=""):
    seconds, cpu = (statistics.median(column) for column in list(zip(*runs, strict=True))[:2])
    line = f"{name:<22}{seconds:7.2f} s {cpu:7.2f} s CPU"
    if peer:
        ratio = seconds / statistics.median(run.seconds for run in peer)
        line += f"   {ratio:.2f}x ccusage's time" if ratio > 0.5 else f"   {1 / ratio:.1f}x faster than ccusage"
    print(f"{line}   {target}".rstrip())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="100 MB, on which start-up costs weigh ten times as much")
    quick = parser.parse_args().quick
    ccusage, rounds = find_ccusage(), 1 if quick else 3
    with tempfile.TemporaryDirectory(prefix="hookd-cost-") as scratch:
        home = Path(scratch)
        env = {"HOME": scratch, "HOOKD_HOME": str(home / "hookd"), "PATH": os.defpath, "TZ": "UTC"}
        truth = true_totals(*generate(home, megabytes=100 if quick else 1000, hard=False).values())
        first, later, grown, peer = [], [], [], []
        for _ in range(rounds):
            shutil.rmtree(env["HOOKD_HOME"], ignore_errors=True)
            first.append(timed(HOOKD, env))
            later += [timed(HOOKD, env) for _ in range(3)]
            peer += [timed(ccusage, env)] if ccusage else []
        if any(totals(json.loads(run.output)) != truth for run in (*first, *later)):
            sys.exit("the totals are wrong")
        for _ in range(3):
            append(home / ".claude/projects/new/s1.jsonl", claude_reply())
            grown.append(timed(HOOKD, env))

        print(f"{truth['requests']:,} requests; totals exact")
        show("ccusage", peer) if peer else print("ccusage is not under $HOOKD_PEERS, so there are no ratios")
        show("first report", first, peer, "(target: at most 1.5x its time; aim 1x)")
        show("later report", later, peer, "(target: 5x faster; aim 10x)")
        show("after one more turn", grown, peer)
        shutil.rmtree(env["HOOKD_HOME"])
        print(f"memory, first report  {peak_megabytes(HOOKD, env):7.0f} MB  (target: under 200, all processes)")
        for folder in (".claude", ".codex", "hookd"):
            shutil.rmtree(home / folder)
        write_huge_transcript(home / ".claude/projects/huge/s1.jsonl", 100 if quick else 600)
        print(f"memory, one huge file {peak_megabytes(HOOKD, env):7.0f} MB  (target: under 200, all processes)")


if __name__ == "__main__":
    main()
