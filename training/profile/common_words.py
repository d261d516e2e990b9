"""List everyday English words: `python -m training.profile.common_words --data FOLDER`.

The profile grammar takes a word that is not on the list for a name or a place. GoEmotions suits this, since its
authors masked the names of people.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from pathlib import Path

from hookd_plugins.profile.grammar.lexicon import FOLDER

HEADER = "# Made by training/profile/common_words.py from GoEmotions (Demszky et al. 2020, Google Research, CC BY 4.0)."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds mood_train.jsonl")
    with (parser.parse_args().data / "mood_train.jsonl").open(encoding="utf-8") as file:
        counts = Counter(word for line in file for word in re.findall(r"[A-Za-z]{2,16}", json.loads(line)["text"]))
    words = sorted(word for word, count in counts.items() if word.islower() and count > counts[word.title()] / 3)
    (FOLDER / "common.txt.gz").write_bytes(gzip.compress("\n".join([HEADER, *words]).encode(), mtime=0))


if __name__ == "__main__":
    main()
