"""The history with 2,000 and with 20,000 turns in one project, beside agentsview; and the brief of a long session.

With HOOKD_MODELS set, hooks and searches use MiniLM. It embeds a hundred turns, to time it, and the others get random
vectors, which take as long to search.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import tempfile
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks.hook import EMPTY, contender, leave_the_network, race
from benchmarks.synthetic import sentences
from hookd import Client, Context
from hookd.runtime.runtime import Runtime
from hookd_plugins.history.store import TurnStore
from hookd_plugins.history.vectors import embed_for, embed_next
from tests.support.live import BIN, Live

TURNS_A_SESSION = 20
EMBEDDED = 100


def write_transcripts(live, count):
    """Claude Code's, each turn with a command and an answer of about 700 characters. Returns the answers."""
    prompts, said = sentences(count, 1), sentences(5 * count, 2)
    answers = [" ".join(said[5 * turn : 5 * turn + 5]) for turn in range(count)]
    folder = live.user_home / ".claude/projects" / str(live.project).replace("/", "-")
    folder.mkdir(parents=True)
    began = datetime.now(UTC) - timedelta(minutes=count + 60)
    for first in range(0, count, TURNS_A_SESSION):
        session, parent, rows = str(uuid.uuid4()), None, []
        for turn in range(first, first + TURNS_A_SESSION):
            call = {"type": "tool_use", "id": f"call{turn}", "name": "Bash", "input": {"command": f"make part{turn}"}}
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": "Built."}
            contents = [prompts[turn], [call], [result], [{"type": "text", "text": answers[turn]}]]
            for step, (role, content) in enumerate(zip(["user", "assistant"] * 2, contents, strict=True)):
                row = {"type": role, "uuid": str(uuid.uuid4()), "parentUuid": parent, "sessionId": session}
                row |= {"cwd": str(live.project), "timestamp": (began + timedelta(0, 60 * turn + step)).isoformat()}
                rows.append(json.dumps(row | {"message": {"role": role, "content": content}}) + "\n")
                parent = row["uuid"]
        (folder / f"{session}.jsonl").write_text("".join(rows))
    return answers


def timed(command, live, env=None):
    began = time.perf_counter()
    done = subprocess.run(command, env=live.env | (env or {}), cwd=live.project, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - began, done.stdout


def time_searches(command, live, answers):
    """The median, for the last words of an answer, which must be found."""
    times = []
    for answer in answers[:: len(answers) // 9]:
        words = answer.removesuffix(".").split()[-3:]
        taken, printed = timed([*command, " ".join(words)], live)
        assert words[-1] in printed, words
        times.append(taken)
    return statistics.median(times)


def add_vectors(live):
    """Returns the seconds that MiniLM takes for a turn."""
    with contextlib.closing(Runtime(live.home, live.env)) as runtime:
        ctx, chance = runtime.context(runtime.projects.find(live.project)), np.random.default_rng(1)
        assert embed_next(ctx, TurnStore(ctx)), "HOOKD_MODELS has no MiniLM"
        began = time.perf_counter()
        for _ in range(EMBEDDED):
            embed_next(ctx, TurnStore(ctx))
        each = (time.perf_counter() - began) / EMBEDDED
        with patch.object(Context, "embed", lambda _, texts: chance.normal(0, 384**-0.5, (len(texts), 384))):
            embed_for(ctx, float("inf"))
    return each


def measure_peer(peer, live, answers):
    live.env |= {"AGENTSVIEW_TELEMETRY_ENABLED": "0", "DO_NOT_TRACK": "1", "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1"}
    indexing, _ = timed([peer, "sync"], live, {"AGENTSVIEW_NO_DAEMON": "1"})
    try:
        timed([peer, "sync"], live)  # this starts the server that its searches ask
        return indexing, time_searches([peer, "session", "search", "--fts", "--json"], live, answers)
    finally:
        timed([peer, "daemon", "stop"], live)


def measure(stack, count, peer):
    live = stack.enter_context(Live(stack.enter_context(tempfile.TemporaryDirectory())))
    answers = write_transcripts(live, count)
    live.configure({"memory": {"enabled": False}})  # the import would learn from the prompts too
    indexing, printed = timed([BIN / "hookd", "import", "transcripts", "--json"], live)
    assert json.loads(printed)["turns"] == count
    live.configure({})
    if models := os.environ.get("HOOKD_MODELS"):
        live.env["HOOKD_MODELS"] = models
        print(f"{count:,} turns: MiniLM takes {add_vectors(live) * 1000:.0f} ms a turn, in the background")
    searching = time_searches([BIN / "hookd", "history", "search", "--json"], live, answers)
    size = sum(path.stat().st_size for path in live.home.glob("history/*.db*")) / 1e6
    print(f"{count:,} turns: indexed in {indexing:.1f} s, {size:.0f} MB; a search {searching:.2f} s (target: under 1)")
    if peer:
        theirs = measure_peer(peer, live, answers)
        print(f"  agentsview: indexed in {theirs[0]:.1f} s; a search {theirs[1]:.2f} s", end="; ")
        print(f"hookd takes {indexing / theirs[0]:.2f}x and {searching / theirs[1]:.1f}x its time")
    live.emit("session_start")
    live.wait()
    return live, answers, indexing


def race_prompts(measured, runs):
    (small, (live, answers, _)), (large, _) = measured.items()
    contenders = {"empty": (EMPTY, live.env, live.project)}
    contenders |= {f"{count:,} turns": contender(live) for count, (live, _, _) in measured.items()}
    for kind, form in (("question", "What did we find about {}?"), ("order", "Tidy up {}.")):
        prompts = [form.format(" ".join(answer.removesuffix(".").split()[-8:])) for answer in answers[:runs]]
        sent = [{"hook_event_name": "UserPromptSubmit", "prompt": text, "session_id": text} for text in prompts]
        ms = race(contenders, sent)
        own = ms[f"{large:,} turns"]
        print(
            f"each {kind}: {own / ms[f'{small:,} turns']:.2f}x the time with {small:,} (target: at most 1.5x)", end=""
        )
        print(f", {own / ms['empty']:.2f}x an empty interpreter")


def time_brief(calls):
    with tempfile.TemporaryDirectory() as scratch, Live(scratch) as live:
        live.cli("start")
        client = Client(cwd=live.project, home=live.home)
        for call, said in enumerate(sentences(calls, 3)):
            if call % 50 == 0:
                client.emit("turn_end", response=said * 8)
                client.emit("prompt_submit", prompt=said)
            if call % 3 == 0:
                client.emit("post_tool_use", tool_name="Edit", tool_input={"file_path": f"src/part{call % 400}.py"})
            else:
                name, command = "post_tool_use" if call % 10 else "tool_failure", f"pytest tests/part{call}.py -q"
                client.emit(name, tool_name="Bash", tool_input={"command": command}, tool_output=said * 20)
        live.cli("wait", "--timeout", "600")
        daemon = psutil.Process(live.json("status")["pid"])
        before = sum(daemon.cpu_times()[:2])
        assert "and 376 more" in client.emit("session_start", source="compact").context
        spent = sum(daemon.cpu_times()[:2]) - before
    print(f"the brief after {calls:,} calls: {spent:.2f} s of the daemon's CPU (target: under 0.6)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    peer = Path(os.environ.get("HOOKD_PEERS", "/nonexistent"), "agentsview/bin/agentsview")
    if peer.exists():
        leave_the_network()
    else:
        print("agentsview is not under $HOOKD_PEERS, so there is no peer")
    small, large = (200, 2_000) if quick else (2_000, 20_000)
    with contextlib.ExitStack() as stack:
        measured = {count: measure(stack, count, peer.exists() and peer) for count in (small, large)}
        print(f"ten times the turns take {measured[large][2] / measured[small][2]:.1f}x as long to index (target: 10x)")
        race_prompts(measured, 20 if quick else 60)
    time_brief(1_200 if quick else 5_000)


if __name__ == "__main__":
    main()
