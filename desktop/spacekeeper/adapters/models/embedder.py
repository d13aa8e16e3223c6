"""Sentence vectors from MiniLM, computed on this machine."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from spacekeeper.adapters.models.base import ModelError
from spacekeeper.adapters.models.downloads import HubFile
from spacekeeper.base.text.codec import well_formed

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from tokenizers import CompiledTokenizer

REPO = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NETWORK = HubFile(REPO, "onnx/model_quantized.onnx", 22_972_370, _REVISION)
TOKENIZER = HubFile(REPO, "tokenizer.json", 711_661, _REVISION)
FILES: list[HubFile] = [NETWORK, TOKENIZER]
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MULTILINGUAL_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
# Each kind's network and tokenizer, for searching by meaning.
KINDS = {
    "english": FILES,
    "multilingual": [
        HubFile(_MULTILINGUAL, "onnx/model_quint8_avx2.onnx", 118_000_000, _MULTILINGUAL_REVISION),
        HubFile(_MULTILINGUAL, "tokenizer.json", 9_081_518, _MULTILINGUAL_REVISION),
    ],
}
DIMENSIONS = 384

_MOST_TOKENS = 256
_MOST_CHARACTERS = 4_000


class Embedder:
    """Loads the model on first use. `download(FILES)` must have been called before that."""

    def __init__(self, kind: str = "english") -> None:
        self._files = KINDS[kind]
        self._loaded: tuple[CompiledTokenizer, Any] | None = None
        self._loading = threading.Lock()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text, from its first 256 tokens."""
        import numpy as np

        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        # One at a time: the int8 model scales by the whole batch's range, padding included,
        # so in a batch a text's vector would depend on its neighbours.
        for row, text in enumerate(texts):
            mean = self.tokens(text).mean(axis=0)
            vectors[row] = mean / np.linalg.norm(mean)
        return vectors

    def tokens(self, text: str) -> NDArray[np.float32]:
        """A vector for each token, between those of the marks for its start and its end."""
        import numpy as np

        with self._loading:
            tokenizer, session = self._loaded = self._loaded or _load(*self._files)
        readable = well_formed(text[:_MOST_CHARACTERS])
        ids = np.array([tokenizer.encode(readable, padding=None).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {i.name: known.get(i.name, np.zeros_like(ids)) for i in session.get_inputs()}
        return np.asarray(session.run(None, inputs)[0][0], np.float32)


@cache
def shared(kind: str) -> Embedder:
    """One for the whole process, which may open a space many times."""
    return Embedder(kind)


def _load(network: HubFile, words: HubFile) -> tuple[CompiledTokenizer, Any]:
    if not (network.is_downloaded and words.is_downloaded):
        raise ModelError("model_missing", "The built-in model has not been downloaded yet.")
    # Only the variable stops the uploader and its device id, and only if set before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from concurrent.futures import ThreadPoolExecutor

    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    if not _has_vnni():
        # It doubles the time to load, but int8 products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        # Side by side, as a prompt's hook waits for both.
        with ThreadPoolExecutor(1) as pool:
            path, providers = str(network.path), ["CPUExecutionProvider"]
            session = pool.submit(onnxruntime.InferenceSession, path, options, providers=providers)
            tokenizer = Tokenizer.from_file(words.path)
            tokenizer.truncation = Truncation(_MOST_TOKENS)
            return tokenizer.compile(), session.result()
    except Exception as error:  # Neither library has a base class for its errors.
        raise ModelError(
            "model_damaged",
            f"The built-in model could not be loaded. Delete {words.path.parent} "
            "and download it again.",
        ) from error


def _has_vnni() -> bool:
    import numpy as np

    # NumPy's name for Ice Lake's instructions, which include it.
    return "AVX512_ICL" in np.show_config("dicts")["SIMD Extensions"].get("found", ())
