"""The quality of `profile detect` and `mood detect`, by the evaluation sets' own score.py."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.live import Live

# set, measure, target, and the baseline that the sets' README gives
TARGETS = [
    ("personal", "precision", 0.90, "regexes 0.593"),
    ("personal", "f1", 0.85, "regexes 0.500"),
    ("mood", "macro_f1", 0.70, "TF-IDF 0.654"),
    ("mood_developer", "macro_f1", 0.60, "TF-IDF 0.459"),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the evaluation sets")
    parser.add_argument("--quick", action="store_true", help="no different: the sets are small")
    data = parser.parse_args().data.resolve()
    command = [sys.executable, data / "score.py", "--data", data, *dict.fromkeys(name for name, *_ in TARGETS)]
    with tempfile.TemporaryDirectory() as scratch, Live(scratch) as live:
        scores = json.loads(subprocess.run(command, env=live.env, stdout=subprocess.PIPE, check=True).stdout)
    for name, measure, target, baseline in TARGETS:
        score = scores[name][measure]
        verdict = "met" if score >= target else "MISSED"
        print(f"{name:<15} {measure:<10} {score:.3f}  target {target:.2f} {verdict}  ({baseline})")


if __name__ == "__main__":
    main()
