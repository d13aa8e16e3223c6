"""Trains the built-in reader's two classifiers: `python -m training.train_reader`.

The examples are model-written and model-labelled. `sentences/keep_*.txt` and `skip_*.txt` hold
one sentence a line. `corrections.txt` holds a memory, a sentence that replaces it and one on a
nearby subject that does not.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from spacekeeper.adapters.models.downloads import download
from spacekeeper.adapters.models.embedder import FILES, Embedder
from spacekeeper.services.learning.builtin.classifier import WEIGHTS, Classifier
from spacekeeper.services.learning.builtin.clauses import without_request
from spacekeeper.services.learning.builtin.features import (
    Features,
    correction_features,
    normalised,
    sentence_features,
)
from training.logistic import Array, fit, held_out_scores, threshold_for

FOLDER = Path(__file__).parent
FEWEST_USES = 3
VECTOR_SCALE = 1.5
PENALTY = 0.5
SENTENCE_FALSE_ALARMS = 0.03
CORRECTION_FALSE_ALARMS = 0.1
DIGITS = 4


def labelled_sentences() -> list[tuple[str, bool]]:
    return [
        (line, path.name.startswith("keep"))
        for path in sorted((FOLDER / "sentences").glob("*.txt"))
        for line in _lines(path)
    ]


def labelled_corrections() -> list[tuple[str, str, bool]]:
    rows = [line.split(" | ") for line in _lines(FOLDER / "corrections.txt")]
    return [pair for old, new, nearby in rows for pair in ((old, new, True), (old, nearby, False))]


def train_sentences(embedder: Embedder) -> tuple[Classifier, str]:
    examples = labelled_sentences()
    texts = [normalised(without_request(text)) for text, _ in examples]
    return _train(
        [sentence_features(text) for text in texts],
        embedder.embed(texts).astype(np.float64),
        [keep for _, keep in examples],
        SENTENCE_FALSE_ALARMS,
    )


def train_corrections(embedder: Embedder) -> tuple[Classifier, str]:
    examples = labelled_corrections()
    features = [
        correction_features(old, new, float(embedder.embed([old, new]).prod(axis=0).sum()))
        for old, new, _ in examples
    ]
    labels = [corrects for _, _, corrects in examples]
    return _train(features, np.zeros((len(labels), 0)), labels, CORRECTION_FALSE_ALARMS)


def _train(
    features: Sequence[Features], vectors: Array, answers: Sequence[bool], false_alarms: float
) -> tuple[Classifier, str]:
    uses = Counter(name for row in features for name in row)
    names = sorted(name for name, count in uses.items() if count >= FEWEST_USES)
    named = np.array([[row.get(name, 0.0) for name in names] for row in features])
    inputs = np.column_stack([named, vectors * VECTOR_SCALE])
    labels = np.array(answers, np.float64)
    scores = held_out_scores(inputs, labels, PENALTY)
    threshold = threshold_for(scores, labels, false_alarms)
    weights, bias = fit(inputs, labels, PENALTY)
    classifier = Classifier(
        bias=round(bias, DIGITS),
        threshold=round(threshold, DIGITS),
        named=dict(zip(names, weights[: len(names)].round(DIGITS).tolist(), strict=True)),
        vector=(weights[len(names) :] * VECTOR_SCALE).round(DIGITS).tolist(),
    )
    picked = scores > threshold
    return classifier, (
        f"{len(labels)} examples, {labels.sum():.0f} positive; cross-validated "
        f"precision {labels[picked].mean():.2f}, recall {picked[labels == 1].mean():.2f}"
    )


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line]


TRAINERS = {"sentences": train_sentences, "corrections": train_corrections}


def main() -> None:
    download(FILES)
    embedder = Embedder()
    for name, train in TRAINERS.items():
        classifier, summary = train(embedder)
        text = json.dumps(asdict(classifier), indent=1) + "\n"
        (WEIGHTS / f"{name}.json").write_text(text, encoding="utf-8", newline="\n")
        print(f"{name}: {summary}")


if __name__ == "__main__":
    main()
