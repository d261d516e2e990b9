"""Train the extraction classifier, and write its weights into the plugin.

    python -m training.extraction.train --data DIR

It learns from the sentences in corpus/ and from the labelled turns in DIR/extraction.jsonl. Only features that occur
in the corpus get a weight, so no text of those turns is shipped.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from hookd_plugins.extraction import cues
from hookd_plugins.extraction.classifier import BIAS, FORMAT, WEIGHTS_FILE, Classifier
from hookd_plugins.extraction.features import features_of
from hookd_plugins.extraction.sentences import split_sentences

Turn = dict[str, Any]
Example = tuple[str, str]  # a sentence, and its type or "none"

CORPUS = Path(__file__).with_name("corpus")
INVERSE_PENALTY = 4.0
TURN_WEIGHT = 4.0  # a real sentence counts for more than a written one


def read_corpus() -> list[Example]:
    examples = []
    for path in sorted(CORPUS.glob("*.txt")):
        label = "none"
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("[") and line.endswith("]"):
                label = line[1:-1]
            elif line and not line.startswith("#"):
                examples.append((line, label))
    return examples


def read_turns(data: Path) -> list[Turn]:
    return [json.loads(line) for line in (data / "extraction.jsonl").read_text(encoding="utf-8").split("\n") if line]


def train(turns: list[Turn]) -> Classifier:
    corpus = read_corpus()
    first = _fit(corpus, [])
    return _fit(corpus, [example for turn in turns for example in _examples(turn, first)]) if turns else first


def _examples(turn: Turn, classifier: Classifier) -> list[Example]:
    """Labels are by turn. No sentence of an empty turn lasts; of any other, the likeliest one is taken to."""
    sentences = [sentence.text for sentence in split_sentences(turn["text"])]
    sentences = [text for text in sentences if not cues.is_question(text) and not cues.is_passing(text)]
    if not turn["types"] or not sentences:
        return [(text, "none") for text in sentences]
    return [(max(sentences, key=lambda text: classifier.judge(text).lasting), turn["types"][0])]


def _fit(corpus: list[Example], real: list[Example]) -> Classifier:
    rows = [features_of(text) for text, _ in corpus + real]
    counts = Counter(name for row in rows[: len(corpus)] for name in row)
    vectorizer = DictVectorizer().fit([{name: 1 for name, count in counts.items() if count > 1 or " " not in name}])
    features = vectorizer.transform(rows)
    labels = np.array([label for _, label in corpus + real])
    weights = np.array([1.0] * len(corpus) + [TURN_WEIGHT] * len(real))
    lasts = labels != "none"
    lasting = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(features, lasts, weights)
    typed = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(features[lasts], labels[lasts])
    table = np.vstack([np.c_[model.coef_, model.intercept_] for model in (lasting, typed)]).T
    names = [*vectorizer.feature_names_, BIAS]
    return Classifier(typed.classes_.tolist(), dict(zip(names, np.rint(table * 100).astype(int).tolist(), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder with extraction.jsonl; without it, the corpus alone")
    data = parser.parse_args().data
    classifier = train(read_turns(data) if data else [])
    document = {"format": FORMAT, "types": classifier.types, "weights": classifier.weights}
    WEIGHTS_FILE.write_text(json.dumps(document, separators=(",", ":")).replace('],"', '],\n"') + "\n")
    print(f"{len(classifier.weights):,} features written to {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
