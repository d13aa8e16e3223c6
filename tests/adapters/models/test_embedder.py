import os
import subprocess
import sys

import numpy as np
import pytest

from spacekeeper.adapters.models.base import ModelError
from spacekeeper.adapters.models.downloads import download
from spacekeeper.adapters.models.embedder import DIMENSIONS, FILES, Embedder


@pytest.fixture
def embedder():
    download(FILES)
    return Embedder()


def test_similar_meanings_are_close(embedder):
    car, vehicle, soup = embedder.embed(["The car broke down", "My vehicle failed", "Leek soup"])
    assert car @ vehicle > car @ soup + 0.3
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_vector_does_not_depend_on_its_batch(embedder):
    together = embedder.embed(["Short one", "A much longer neighbour " * 20])
    assert np.array_equal(together[0], embedder.embed(["Short one"])[0])


def test_this_processor_gives_the_vectors_of_the_careful_arithmetic(embedder, monkeypatch):
    texts = ["The courier collects live plants on Wednesdays."]
    here = embedder.embed(texts)
    monkeypatch.setattr("spacekeeper.adapters.models.embedder._has_vnni", lambda: False)
    assert np.allclose(Embedder().embed(texts), here, atol=1e-5)


def test_any_text_gives_a_unit_vector(embedder):
    vectors = embedder.embed(["", "a " * 500_000, "发票", "half \ud83d a pair"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 4, abs=1e-5)
    assert embedder.embed([]).shape == (0, DIMENSIONS)


def test_missing_and_damaged_files_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACEKEEPER_MODELS", str(tmp_path))
    with pytest.raises(ModelError, match="not been downloaded"):
        Embedder().embed(["Hello"])
    for file in FILES:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        file.path.write_text("damaged")
    with pytest.raises(ModelError, match="download it again"):
        Embedder().embed(["Hello"])


def test_heavy_libraries_wait_for_first_use():
    program = (
        "import sys, spacekeeper.services.learning.checks;"
        "from spacekeeper.services.learning.builtin import reader;"
        "reader.BuiltinReader();"
        "print({'numpy', 'onnxruntime', 'tokenizers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
