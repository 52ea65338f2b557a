"""SmolVLM-256M, converted to GGUF and served by llama.cpp as a chat-completions server."""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import gguf
import numpy as np
from safetensors.numpy import save_file

from gaia_agent.common.meter import Meter
from gaia_agent.models.local.convert import _floats, _tensors, convert
from gaia_agent.models.weights.fetch import Recipe, fetch

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"

_SERVE = """
import os, sys, xllamacpp
params = xllamacpp.CommonParams()
params.model.path, params.mmproj.path = sys.argv[1:]
params.hostnames, params.port = ["127.0.0.1"], 0
params.n_ctx, params.n_parallel, params.n_predict, params.sampling.temp = 2048, 1, 24, 0
params.warmup = params.ui = False
for cpu in (params.cpuparams, params.cpuparams_batch):
    cpu.n_threads, cpu.poll = 1, 0
server = xllamacpp.Server(params)
print(f"address={server.listening_address}", flush=True)
sys.stdin.read()
os._exit(0)
"""


async def small_vision_weights(settings):
    recipe = Recipe("model.safetensors", ["*.json"], _convert)
    return (await fetch(settings, "the test's model", [MODEL], [recipe], Meter())).folder


@contextmanager
def serving(folder):
    """Gives the server's address."""
    command = [sys.executable, "-c", _SERVE, folder / "model.gguf", folder / "eyes.gguf"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            yield next(line for line in child.stdout if line.startswith("address="))[8:].strip()
        finally:
            child.kill()


def _convert(source, target):
    config, tensors = _read(source / "config.json"), dict(_tensors(source))
    with tempfile.TemporaryDirectory(dir=target) as folder:
        _write_language_half(source, Path(folder), config, tensors)
        convert(Path(folder), target)
    _write_vision_half(target / "eyes.gguf", config, tensors)


def _write_language_half(source, folder, config, tensors):
    """It is a SmolLM2, which the product's own converter takes."""
    stops = {"eos_token_id": _read(source / "generation_config.json")["eos_token_id"]}
    (folder / "config.json").write_text(json.dumps(config["text_config"] | stops))
    (folder / "tokenizer.json").write_bytes((source / "tokenizer.json").read_bytes())
    (folder / "tokenizer_config.json").write_bytes((source / "chat_template.json").read_bytes())
    own = {
        name.replace("text_model.", ""): _floats(values).astype(np.float16)
        for name, values in tensors.items()
        if name.startswith(("model.text_model.", "lm_head."))
    }
    save_file(own, folder / "model.safetensors")


def _write_vision_half(path, config, tensors):
    eyes, writer = config["vision_config"], gguf.GGUFWriter(path, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_image_size(eyes["image_size"])
    writer.add_vision_preproc_image_size(eyes["image_size"])  # no tiles, for speed
    writer.add_vision_patch_size(eyes["patch_size"])
    writer.add_vision_embedding_length(eyes["hidden_size"])
    writer.add_vision_feed_forward_length(eyes["intermediate_size"])
    writer.add_vision_block_count(eyes["num_hidden_layers"])
    writer.add_vision_head_count(eyes["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(eyes["layer_norm_eps"])
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, eyes["num_hidden_layers"])
    for name, values in tensors.items():
        if name.startswith(("model.vision_model.", "model.connector.")):
            writer.add_tensor(names.get_name(name, (".weight", ".bias")), _floats(values))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(path):
    return json.loads(path.read_bytes())
