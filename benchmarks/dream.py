"""The time of `hookd memory dream` over 10,000 memories, all of them old and a tenth of them repeats.

python -m benchmarks.dream [--quick]
"""

import argparse
import json
import resource
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.synthetic import sentences
from tests.support.live import Live

TARGET_SECONDS = 30


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    size = 1000 if parser.parse_args().quick else 10_000
    varied = sentences(size // 2, seed=1)
    look_alikes = [f"Service {n} listens on port {n % 50} and logs to the shared disk." for n in range(size * 4 // 10)]
    repeats = [f"Remember that {text[0].lower()}{text[1:]}" for text in varied[: size // 10]]
    lines = (json.dumps({"text": text, "created": "2020-01-01"}) + "\n" for text in varied + look_alikes + repeats)
    with tempfile.TemporaryDirectory() as scratch:
        live = Live(Path(scratch))
        live.cli("memory", "add", "-", input="".join(lines))
        start, cpu = time.perf_counter(), children_cpu()
        changes = json.loads(live.cli("memory", "dream", "--json").stdout)
        seconds, cpu = time.perf_counter() - start, children_cpu() - cpu
    counts = Counter(change["action"] for change in changes)
    print(f"{size:,} memories: merged {counts['merge']:,} of {len(repeats):,} repeats, updated {counts['update']:,}")
    print(f"{seconds:.1f} s, {cpu:.1f} s of CPU (target: under {TARGET_SECONDS} s for 10,000)")


if __name__ == "__main__":
    main()
