"""One convolution over frozen word vectors, max-pooled, trained by AdamW in plain numpy."""

import numpy as np

from hookd_plugins.mood.classifier import Array, windows

FILTERS, EPOCHS, BATCH, RATE, DECAY = 96, 6, 64, 1e-3, 0.1
PER_CLASS = 4000  # an epoch draws about this many rows of a large class, and weights make up the rest


def train_convolution(table: Array, messages: list[Array], labels: Array, weights: Array, seed: int) -> list[Array]:
    """Return filters, their bias, output weights and their bias. A message is rows of `table`, whose row 0 pads."""
    random = np.random.default_rng(seed)
    width, classes = 3 * table.shape[1], int(labels.max()) + 1
    start = [
        random.normal(0, 0.5 / np.sqrt(width), (width, FILTERS)),
        np.zeros(FILTERS),
        random.normal(0, 0.05, (FILTERS, classes)),
        np.zeros(classes),
    ]
    parameters = [array.astype(np.float32) for array in start]
    first, second, averaged = ([np.zeros_like(array) for array in parameters] for _ in range(3))
    drawn = np.minimum(1, PER_CLASS / np.bincount(labels))[labels]
    weights = weights / drawn / np.average(weights / drawn, weights=drawn)
    lengths, step = np.array([len(message) for message in messages]), 0
    for _ in range(EPOCHS):
        chosen = np.flatnonzero(random.random(len(labels)) < drawn)
        chosen = chosen[np.argsort(lengths[chosen] + 5 * random.random(len(chosen)))]  # like lengths need less padding
        for at in random.permutation(range(0, len(chosen), BATCH)):
            batch = chosen[at : at + BATCH]
            rows = np.zeros((len(batch), lengths[batch].max()), dtype=int)
            for row, number in zip(rows, batch, strict=True):
                row[: lengths[number]] = messages[number]
            step += 1
            for n, gradient in enumerate(_gradients(parameters, table, rows, labels[batch], weights[batch], random)):
                first[n] += 0.1 * (gradient - first[n])
                second[n] += 0.001 * (gradient**2 - second[n])
                move = first[n] / (1 - 0.9**step) / (np.sqrt(second[n] / (1 - 0.999**step)) + 1e-8)
                parameters[n] -= RATE * (move + DECAY * parameters[n])
                averaged[n] += 0.004 * (parameters[n] - averaged[n])
    return averaged


def _gradients(
    parameters: list[Array], table: Array, rows: Array, labels: Array, weights: Array, random: np.random.Generator
) -> list[Array]:
    def dropout(share: float, *shape: int) -> Array:
        return ((random.random(shape) > share) / (1 - share)).astype(np.float32)

    filters, filter_bias, output, bias = parameters
    size, length = rows.shape
    inputs = windows(table[rows] * dropout(0.25, size, 1, table.shape[1]) * dropout(0.05, size, length, 1))
    inputs = inputs.reshape(size * length, -1)
    responses = (inputs @ filters + filter_bias).reshape(size, length, -1) * (rows > 0)[..., None]
    kept = dropout(0.4, size, FILTERS)
    pooled = np.maximum(responses.max(axis=1), 0) * kept
    scores = pooled @ output + bias

    errors = np.exp(scores - scores.max(axis=1, keepdims=True))
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.arange(size), labels] -= 1
    errors *= weights[:, None] / size
    at_pool = errors @ output.T * kept * (pooled > 0)
    at_words = np.zeros_like(responses)
    np.put_along_axis(at_words, responses.argmax(axis=1)[:, None], at_pool[:, None], axis=1)
    return [inputs.T @ at_words.reshape(size * length, -1), at_pool.sum(axis=0), pooled.T @ errors, errors.sum(axis=0)]
