"""The commands of the memory store at 1,000 and 10,000 memories. Ten times the memories may cost ten times the time.

python -m benchmarks.store [--quick]
"""

import argparse
import json
import os
import tempfile

from benchmarks.synthetic import sentences
from tests.support.live import Live

QUERIES = 100


def batch(texts: list[str]) -> str:
    return "".join(json.dumps({"text": text}) + "\n" for text in texts)


def measure(size: int) -> dict[str, float]:
    """Seconds of CPU for each command, git's included."""
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch, Live(scratch) as live:

        def run(name: str, *args: str, input: str = "") -> str:
            before = sum(os.times()[2:4])
            output = live.cli("memory", *args, input=input).stdout
            seconds[name] = sum(os.times()[2:4]) - before
            return output

        first = json.loads(run("add - (all)", "add", "-", input=batch(sentences(size, seed=1))).splitlines()[0])
        run("list --json", "list", "--json")
        run(f"search - ({QUERIES} queries)", "search", "-", input=batch(sentences(QUERIES, seed=2, length=6)))
        run("add (one)", "add", "One more thing")
        run("undo", "undo")
        run("forget --purge", "forget", first["id"], "--purge")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    size = 100 if parser.parse_args().quick else 1000
    small, large = measure(size), measure(size * 10)
    print(f"{'seconds of CPU':<26}{size:>8,}{size * 10:>8,}   ratio (target: at most 10)")
    for name in small:
        print(f"{name:<26}{small[name]:>8.2f}{large[name]:>8.2f}{large[name] / small[name]:>8.1f}")


if __name__ == "__main__":
    main()
