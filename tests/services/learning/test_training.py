import json

import numpy as np
import pytest

from spacekeeper.adapters.models.downloads import download
from spacekeeper.adapters.models.embedder import FILES, Embedder
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.assets import RESOURCES
from spacekeeper.services.learning.builtin.classifier import shipped
from spacekeeper.services.learning.builtin.remarks import remarks
from spacekeeper.services.learning.parts import Part
from tests.conftest import SAMPLES
from tests.support.reading import turns_of
from training.train_reader import TRAINERS, labelled_corrections, labelled_sentences

PARAPHRASE = 0.7  # Cosine similarity.


@pytest.fixture
def embedder():
    download(FILES)
    return Embedder()


@pytest.mark.parametrize("name", TRAINERS)
def test_the_shipped_weights_are_what_training_gives(embedder, name):
    trained, _ = TRAINERS[name](embedder)
    # The tolerances allow for int8 arithmetic that differs between processors.
    assert trained.named == pytest.approx(shipped(name).named, abs=0.1)
    assert trained.vector == pytest.approx(shipped(name).vector, abs=0.15)
    assert trained.bias == pytest.approx(shipped(name).bias, abs=0.2)
    assert trained.threshold == pytest.approx(shipped(name).threshold, abs=0.2)


def test_nothing_in_training_is_near_the_samples_or_the_demo(embedder):
    turns = turns_of(json.loads((RESOURCES / "demo" / "job.json").read_text(encoding="utf-8")))
    for agent in ("claude-code", "codex"):
        turns += open_transcript(SAMPLES / "transcripts" / f"{agent}.jsonl").turns
    held_out = [remark.text for remark in remarks(Part.of(turns))]
    seen = [text for text, _ in labelled_sentences()]
    seen += dict.fromkeys(text for *pair, _ in labelled_corrections() for text in pair)
    closeness = embedder.embed(seen) @ embedder.embed(held_out).T
    assert [(seen[i], held_out[j]) for i, j in np.argwhere(closeness > PARAPHRASE)] == []


def test_no_sentence_is_listed_twice():
    texts = [text.casefold() for text, _ in labelled_sentences()]
    assert len(set(texts)) == len(texts)
