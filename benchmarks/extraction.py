"""How well extraction tells turns worth keeping from the rest, cross-validated, and how long a turn takes.

    python -m benchmarks.extraction --data DIR [--quick]

The shipped weights have seen DIR's turns, so each turn is scored here by a classifier trained without it.
"""

import argparse
import time
from pathlib import Path
from statistics import mean

from sklearn.model_selection import RepeatedStratifiedKFold

from hookd_plugins.extraction.statements import Statement, from_user
from training.extraction.train import Turn, read_turns, train

TARGETS = {"precision": "at least 0.80", "F1": "at least 0.75", "active recall": "at least 0.40"}
TARGETS["active false alarms"] = "at most 0.02"


def figures(results: list[tuple[Turn, list[Statement]]]) -> dict[str, float]:
    wanted = [found for turn, found in results if turn["types"]]
    unwanted = [found for turn, found in results if not turn["types"]]
    right, wrong = sum(map(bool, wanted)), sum(map(bool, unwanted))
    return {
        "precision": right / max(right + wrong, 1),
        "recall": right / len(wanted),
        "F1": 2 * right / (right + wrong + len(wanted)),
        "active recall": mean(any(statement.active for statement in found) for found in wanted),
        "active false alarms": mean(any(statement.active for statement in found) for found in unwanted),
    }


def cross_validate(turns: list[Turn], repeats: int) -> list[tuple[Turn, list[Statement]]]:
    results = []
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    for seen, unseen in folds.split(turns, [bool(turn["types"]) for turn in turns]):
        classifier = train([turns[number] for number in seen])
        results += [(turns[number], from_user(turns[number]["text"], classifier=classifier)) for number in unseen]
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a folder with extraction.jsonl")
    parser.add_argument("--quick", action="store_true", help="one round of five folds, not three")
    arguments = parser.parse_args()
    turns = read_turns(arguments.data)
    from_corpus = train([])
    start = time.process_time()
    alone = figures([(turn, from_user(turn["text"], classifier=from_corpus)) for turn in turns])
    print(f"{len(turns)} turns, {(time.process_time() - start) / len(turns) * 1000:.2f} ms of CPU a turn")
    print(f"{'':20} {'cross-validated':>16} {'corpus alone':>13}  target")
    for name, value in figures(cross_validate(turns, 1 if arguments.quick else 3)).items():
        print(f"{name:20} {value:16.3f} {alone[name]:13.3f}  {TARGETS.get(name, '')}")


if __name__ == "__main__":
    main()
