"""A real language model small enough for tests. The hub has it as safetensors only."""

import json

import gguf
import numpy as np
from filelock import FileLock

from spacekeeper.adapters.models.downloads import HubFile, download

QUANTISATION = gguf.GGMLQuantizationType.Q8_0
_WEIGHT_BYTES = {"135M": 269_000_000, "360M": 724_000_000, "1.7B": 3_423_000_000}


def small_gguf(size="135M"):
    """The model's path, after downloading and converting it the first time."""
    repo = f"HuggingFaceTB/SmolLM2-{size}-Instruct"
    weights = HubFile(repo, "model.safetensors", _WEIGHT_BYTES[size])
    described = [
        HubFile(repo, "config.json", 1_000),
        HubFile(repo, "tokenizer.json", 2_100_000),
        HubFile(repo, "tokenizer_config.json", 4_000),
    ]
    path = weights.path.with_name(f"smollm2-{size.lower()}.gguf")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            download([*described, weights])
            unfinished = path.with_suffix(".part")
            _convert(unfinished, weights, *(json.loads(f.path.read_bytes()) for f in described))
            unfinished.replace(path)
    return path


def _convert(path, weights, config, tokenizer, tokenizer_config):
    writer = gguf.GGUFWriter(path, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(tokenizer_config["chat_template"])
    _add_weights(writer, config, weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, config, tokenizer):
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer, config, weights):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for source_name, tensor in _bfloat16_tensors(weights.path):
        if heads := rotated.get(source_name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows; the source pairs the two halves of a head.
            halves = tensor.reshape(heads, 2, -1, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        name = names.get_name(source_name, try_suffixes=[".weight"])
        if tensor.ndim == 1:
            writer.add_tensor(name, tensor)
        else:
            writer.add_tensor(name, gguf.quantize(tensor, QUANTISATION), raw_dtype=QUANTISATION)


def _bfloat16_tensors(path):
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        data_start = file.tell()
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            file.seek(data_start + start)
            # A bfloat16 is the upper half of a float32.
            upper = np.frombuffer(file.read(end - start), "<u2").astype(np.uint32)
            yield name, (upper << 16).view(np.float32).reshape(entry["shape"])
