"""Train the mood model: `python -m training.mood.train --data FOLDER`. README.md beside this file has the credits."""

import argparse
import json
import random
import re
from collections import Counter
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.linalg import block_diag
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from hookd_plugins.mood.classifier import MODEL_FILE, Array, Classifier, ngram_values, word_vector
from hookd_plugins.mood.features import BUCKETS, hashed_ngrams, split_words
from hookd_plugins.mood.log import MOODS
from training.mood.convolution import train_convolution
from training.mood.turns import developer_turns

# Added to the heads' scores. Of doubtful comments, excited (the fewest rows) wins too few and calm (the most) too many.
# The last says that hookd's users are at work.
PRIORS = np.array([0, 0, 0, 1, -0.35, *[0] * len(MOODS), 0, 2.5])
Row = tuple[str, str]


def vary(turns: list[Row]) -> list[Row]:
    """Each turn as written, as speech, and beside plain instructions: a real turn is mostly task, whatever its mood."""
    chance = random.Random(0)
    tasks = [text for text, mood in turns if mood == "calm"]
    alike = {mood: [text for text, other in turns if other == mood] for mood in MOODS}

    def joined(*parts: str) -> str:
        return " ".join(
            f"{part}{chance.choice(['.', '.', ',', '...'])}" if part[-1].isalnum() else part for part in parts
        )

    varied = []
    for text, mood in turns:
        forms = [
            text,
            re.sub(r"[.,!?]", "", text.lower()),
            joined(text, chance.choice(tasks)),
            joined(text, *chance.sample(tasks, chance.randint(2, 4))),
            joined(chance.choice(tasks), text),
            joined(text, chance.choice(tasks), chance.choice(alike[mood])),
        ]
        if mood in ("frustrated", "excited"):  # a strong feeling outweighs a question
            forms.append(joined(*chance.sample([text, chance.choice(alike["curious"])], 2)))
        varied += [(form, mood) for form in forms]
    return varied


def hold_out(rows: list[Row], share: float, most: int) -> tuple[list[Row], list[Row]]:
    """Split into rows to train on and a nearly balanced sample to score."""
    room = {mood: min(most, int(count * share)) for mood, count in Counter(mood for _, mood in rows).items()}
    kept: list[Row] = []
    held: list[Row] = []
    for text, mood in random.Random(0).sample(rows, len(rows)):
        room[mood] -= 1
        (held if room[mood] >= 0 else kept).append((text, mood))
    return kept, held


def piece_vectors() -> tuple[dict[str, int], Array]:
    """WordLlama's vectors for lower-case English and punctuation, rounded so that they compress to a fifth."""
    package = Path(str(distribution("wordllama").locate_file("wordllama")))
    tokenizer = json.loads((package / "tokenizers/l2_supercat_tokenizer_config.json").read_text("utf-8"))
    rows = {p: row for p, row in tokenizer["model"]["vocab"].items() if re.fullmatch(r"▁?(?:[a-z]+|[!-@])", p)}
    (table,) = load_file(package / "weights/l2_supercat_256.safetensors").values()
    vectors = table[list(rows.values())].astype(np.float32)
    # Common words have short vectors, which rounding would wipe out: even the lengths out halfway first.
    vectors /= np.sqrt(np.linalg.norm(vectors, axis=1, keepdims=True))
    return {piece: row for row, piece in enumerate(rows)}, np.round(vectors * 2 / vectors.std()).astype(np.int8)


def quantise(array: Array, levels: int) -> tuple[Array, Array]:
    step = np.float32(np.abs(array).max() / levels)
    return np.round(array / step).astype(np.int8), np.asarray(step)


def ngram_matrix(messages: list[list[str]]) -> tuple[Array, csr_matrix]:
    """Each bucket's rarity (none for one that is seen once), and the messages' TF-IDF values."""
    seen = np.zeros(BUCKETS)
    for words in messages:
        for group in hashed_ngrams(words):
            seen[group] += 1
    rarity = np.where(seen > 1, np.round(4 * (1 + np.log(len(messages) / (1 + seen)))), 0).astype(np.uint8)
    buckets, values = zip(*(ngram_values(words, rarity) for words in messages), strict=True)
    ends = np.cumsum([0, *map(len, buckets)])
    return rarity, csr_matrix((np.concatenate(values), np.concatenate(buckets), ends), (len(messages), BUCKETS))


def train_head(matrix: csr_matrix, table: Array, messages: list[Array], labels: Array, networks: int) -> list[Array]:
    """Return n-gram weights, filters, their bias, output weights and one bias. Every class weighs the same."""
    weights = len(labels) / (labels.max() + 1) / np.bincount(labels)[labels]
    linear = LogisticRegression(max_iter=300).fit(matrix, labels, sample_weight=weights)
    ngrams, intercept = linear.coef_.T, linear.intercept_
    if len(intercept) == 1:  # scikit-learn keeps one column for two classes
        ngrams, intercept = np.hstack([0 * ngrams, ngrams]), np.array([0, *intercept])
    # Several networks, averaged, are one wider network.
    trained = [train_convolution(table, messages, labels, weights, seed) for seed in range(networks)]
    filters, filter_biases, outputs, biases = zip(*trained, strict=True)
    bias = intercept + np.mean(biases, axis=0)
    return [ngrams, np.hstack(filters), np.concatenate(filter_biases), np.vstack(outputs) / networks, bias]


def train(comments: list[Row], turns: list[Row]) -> dict[str, Array]:
    """Three heads: mood in conversation, mood in talk about work, and which of the two a message is."""
    rows = comments + vary(turns)
    messages = [split_words(text) or ["."] for text, _ in rows]
    moods, is_work = np.array([MOODS.index(mood) for _, mood in rows]), np.arange(len(rows)) >= len(comments)
    rarity, matrix = ngram_matrix(messages)
    pieces, vectors = piece_vectors()
    numbers = {word: n for n, word in enumerate(sorted({word for words in messages for word in words}), start=1)}
    table = np.stack([np.zeros(vectors.shape[1], np.float32), *(word_vector(w, pieces, vectors) for w in numbers)])
    numbered = [np.array([numbers[word] for word in words]) for words in messages]

    def head(chosen: Array, labels: Array, networks: int) -> list[Array]:
        at = np.flatnonzero(chosen)
        return train_head(matrix[at], table, [numbered[n] for n in at], labels[at], networks)

    # "Calm" comments are noisy, and many would be frustration at work, so the work head sees few of them.
    sampled = (moods != MOODS.index("calm")) | (np.random.default_rng(0).random(len(rows)) < 0.2)
    heads = [head(~is_work, moods, 3), head(is_work | sampled, moods, 2), head(moods >= 0, is_work.astype(int), 1)]
    all_ngrams, all_filters, filter_biases, outputs, biases = zip(*heads, strict=True)
    ngrams, ngram_step = quantise(np.hstack(all_ngrams), 127)
    filters, filter_step = quantise(np.hstack(all_filters), 63)
    return {
        "moods": np.array(MOODS),
        "pieces": np.frombuffer("\n".join(pieces).encode(), np.uint8),
        "vectors": vectors,
        "rarity": rarity,
        "ngrams": ngrams,
        "ngram_step": ngram_step,
        "filters": filters,
        "filter_step": filter_step,
        "filter_bias": np.concatenate(filter_biases),
        "output": block_diag(*outputs),
        "bias": np.concatenate(biases) + PRIORS,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds mood_train.jsonl")
    parser.add_argument("--hold-out", action="store_true", help="score on rows kept out of training; write nothing")
    arguments = parser.parse_args()
    with (arguments.data / "mood_train.jsonl").open(encoding="utf-8") as file:
        comments = [(row["text"], row["mood"]) for row in map(json.loads, file)]
    if not arguments.hold_out:
        np.savez_compressed(MODEL_FILE, allow_pickle=False, **train(comments, developer_turns()))
        print(f"wrote {MODEL_FILE} ({MODEL_FILE.stat().st_size:,} bytes)")
        return
    (comments, held_comments), (turns, held_turns) = hold_out(comments, 0.3, 300), hold_out(developer_turns(), 0.2, 30)
    classifier = Classifier(train(comments, turns))
    for name, held in (("comments", held_comments), ("developer turns", held_turns)):
        score = f1_score([mood for _, mood in held], [classifier.detect(text) for text, _ in held], average="macro")
        print(f"{len(held)} held-out {name}: macro-F1 {score:.3f}")


if __name__ == "__main__":
    main()
