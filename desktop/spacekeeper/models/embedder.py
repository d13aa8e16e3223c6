"""Sentence vectors from MiniLM, computed on this machine."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from spacekeeper.models.base import ModelError
from spacekeeper.models.downloads import HubFile

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from tokenizers import CompiledTokenizer

REPO = "Xenova/all-MiniLM-L6-v2"
NETWORK = HubFile(REPO, "onnx/model_quantized.onnx", 22_972_370)
TOKENIZER = HubFile(REPO, "tokenizer.json", 711_661)
FILES: list[HubFile] = [NETWORK, TOKENIZER]
DIMENSIONS = 384

_MOST_TOKENS = 256
_MOST_CHARACTERS = 4_000


class Embedder:
    """Loads the model on first use. `download(FILES)` must have been called before that."""

    def __init__(self) -> None:
        self._loaded: tuple[CompiledTokenizer, Any] | None = None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text, from its first 256 tokens."""
        import numpy as np

        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        # One at a time: the int8 model scales by the whole batch's range, padding included,
        # so in a batch a text's vector would depend on its neighbours.
        for row, text in enumerate(texts):
            tokenizer, session = self._loaded = self._loaded or _load()
            readable = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
            ids = np.array([tokenizer.encode(readable, padding=None).ids], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            mean = session.run(None, inputs)[0][0].mean(axis=0)
            vectors[row] = mean / np.linalg.norm(mean)
        return vectors

    def close(self) -> None:
        self._loaded = None


def _load() -> tuple[CompiledTokenizer, Any]:
    if not all(file.is_downloaded for file in FILES):
        raise ModelError("model_missing", "The built-in model has not been downloaded yet.")
    # Only the variable stops the uploader and its device id, and only if set before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # Without it, int8 products overflow on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        tokenizer = Tokenizer.from_file(TOKENIZER.path)
        tokenizer.truncation = Truncation(_MOST_TOKENS)
        return tokenizer.compile(), onnxruntime.InferenceSession(
            str(NETWORK.path), options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # Neither library has a base class for its errors.
        raise ModelError(
            "model_damaged",
            f"The built-in model could not be loaded. Delete {TOKENIZER.path.parent} "
            "and download it again.",
        ) from error
