"""`hookd voice` on an hour's transcript and on ten hours', from the command's start until the facts are saved."""

import argparse
import os
import random
import statistics
import tempfile
import time

from tests.support.live import Live
from training.mood.turns import developer_turns
from training.profile.examples import examples

WORDS_A_CUE, SECONDS_A_CUE = 8, 3  # 160 words a minute, without a break


def transcript(hours):
    """SRT, cut in mid-sentence. One sentence in ten is about the speaker, or made to look so."""
    chance, words = random.Random(0), []
    work, personal = [text for text, _ in developer_turns()], [text for text, _ in examples()]
    cues = hours * 3600 // SECONDS_A_CUE
    while len(words) < cues * WORDS_A_CUE:
        words += f"{chance.choice(personal if chance.random() < 0.1 else work).replace(':', '').rstrip('.')}.".split()
    clocks = [time.strftime("%H:%M:%S,000", time.gmtime(n * SECONDS_A_CUE)) for n in range(cues + 1)]
    lines = (" ".join(words[n * WORDS_A_CUE : (n + 1) * WORDS_A_CUE]) for n in range(cues))
    return "".join(f"{n + 1}\n{clocks[n]} --> {clocks[n + 1]}\n{line}\n\n" for n, line in enumerate(lines))


def measure(text):
    """Wall and CPU seconds of the command, and wall seconds until the background lane has had every utterance."""
    with tempfile.TemporaryDirectory() as scratch, Live(scratch) as live:
        (live.project / "talk.srt").write_text(text, encoding="utf-8")
        before, start = os.times(), time.perf_counter()
        live.cli("voice", "talk.srt")
        wall, after = time.perf_counter() - start, os.times()
        assert live.json("profile", "show"), "no fact was saved"
        start = time.perf_counter()
        live.cli("wait", "--timeout", 600)
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return wall, cpu, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one run of each, not the median of three")
    runs = 1 if parser.parse_args().quick else 3
    walls = {}
    for hours, target in ((1, " (target: under 2 s)"), (10, "")):
        text = transcript(hours)
        walls[hours], cpu, background = map(statistics.median, zip(*(measure(text) for _ in range(runs)), strict=True))
        print(f"{hours:>2} h: {walls[hours]:.2f} s{target}, {cpu:.2f} s of CPU")
        print(f"      then {background:.1f} s for a daemon to start and judge each utterance's mood")
    print(f"ten hours / one hour: {walls[10] / walls[1]:.1f}x (target: about 10x or less)")


if __name__ == "__main__":
    main()
