"""Converts a chat model from safetensors to a quantised GGUF file, without torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

# llama.cpp's name for the pre-tokenizer of each architecture. `llama` stands for SmolLM2 alone.
_PRE_TOKENIZERS = {"llama": "smollm", "granite": "refact", "smollm3": "smaug-bpe"}
_SCALES = {
    "attention_multiplier": gguf.GGUFWriter.add_attention_scale,
    "embedding_multiplier": gguf.GGUFWriter.add_embedding_scale,
    "residual_multiplier": gguf.GGUFWriter.add_residual_scale,
    "logits_scaling": gguf.GGUFWriter.add_logit_scale,
}
_QUANTISATION = gguf.GGMLQuantizationType.Q8_0  # more exact than Q4_0, and a little slower
_ROWS_AT_ONCE = 256  # keeps the quantiser's temporaries in the processor's cache
_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def convert(source: Path, target: Path) -> None:
    config = _json(source / "config.json")
    tokenizer = _json(source / "tokenizer.json")
    architecture = config.get("model_type")
    splitters = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    is_smollm2 = [one["type"] for one in splitters] == ["Digits", "ByteLevel"]
    if (
        architecture not in _PRE_TOKENIZERS
        or (architecture == "llama" and not is_smollm2)
        or config.get("rope_scaling")
    ):
        raise ValueError("only SmolLM and Granite 3 models are converted; name a GGUF file instead")

    writer = gguf.GGUFWriter(target / "model.gguf", architecture)
    try:
        _add_shape(writer, config)
        _add_vocabulary(writer, config, tokenizer)
        writer.add_chat_template(_chat_template(source))
        _add_tensors(writer, config, source)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    except KeyError as error:
        raise ValueError(f"its files lack {error}; name a GGUF file instead") from None
    finally:
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    for key in _SCALES.keys() & config.keys():
        _SCALES[key](writer, config[key])


def _add_vocabulary(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]
) -> None:
    added, model = tokenizer["added_tokens"], tokenizer["model"]
    words = {number: word for word, number in model["vocab"].items()}
    words |= {one["id"]: one["content"] for one in added}
    special = {one["id"] for one in added if one["special"]}
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list([words.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in numbers]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in model["merges"]])
    writer.add_bos_token_id(config["bos_token_id"] or 0)
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _chat_template(source: Path) -> str:
    if (file := source / "chat_template.jinja").is_file():
        return file.read_text(encoding="utf-8")
    return str(_json(source / "tokenizer_config.json")["chat_template"])


def _add_tensors(writer: gguf.GGUFWriter, config: dict[str, Any], source: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for original, values in _tensors(source):
        name = names.get_name(original, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise ValueError(f"it has an unknown tensor, {original}")
        if ".attn_q." in name:
            values = _interleave(values, config["num_attention_heads"])
        elif ".attn_k." in name:
            values = _interleave(values, config["num_key_value_heads"])
        if values.ndim == 1:
            writer.add_tensor(name, _floats(values))
            continue
        blocks = [
            gguf.quantize(_floats(values[row : row + _ROWS_AT_ONCE]), _QUANTISATION)
            for row in range(0, len(values), _ROWS_AT_ONCE)
        ]
        writer.add_tensor(name, np.concatenate(blocks), raw_dtype=_QUANTISATION)


def _tensors(source: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    """Read by hand, because the safetensors package cannot give bfloat16 to numpy."""
    for path in sorted(source.glob("model*.safetensors")):
        data = np.asarray(np.memmap(path, mode="r"))
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        header = json.loads(data[8:start].tobytes())
        header.pop("__metadata__", None)
        for name, entry in header.items():
            first, last = entry["data_offsets"]
            values = data[start + first : start + last].view(_STORED_AS[entry["dtype"]])
            yield name, values.reshape(entry["shape"])


def _floats(values: NDArray[Any]) -> NDArray[np.float32]:
    if values.dtype == np.uint16:  # bfloat16 is the upper half of a float32
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32)


def _interleave(values: NDArray[Any], heads: int) -> NDArray[Any]:
    """Hugging Face rotates the two halves of a head; llama.cpp rotates neighbouring pairs."""
    return values.reshape(heads, 2, -1, *values.shape[1:]).swapaxes(1, 2).reshape(values.shape)


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))
