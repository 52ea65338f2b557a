"""Rebuilds a BERT cross-encoder that is published only as safetensors as an ONNX model."""

import json
import shutil
from pathlib import Path

_HEAD = """
<ir_version: 9, opset_import: ["" : 20]>
bert (int64[b, n] input_ids, int64[b, n] attention_mask, int64[b, n] token_type_ids)
    => (float[b, k] logits)
<int64 zero = {{0}}, int64 one = {{1}}, float unit = {{1.0}}, float far = {{10000.0}},
 float scale = {{{scale}}}, int64[2] inner = {{1, 2}},
 int64[4] split = {{0, 0, {heads}, -1}}, int64[3] joined = {{0, 0, -1}}> {{
shape = Shape(input_ids)
length = Gather(shape, one)
positions = Range(zero, length, one)
words = Gather(embeddings_word_embeddings_weight, input_ids)
places = Gather(embeddings_position_embeddings_weight, positions)
kinds = Gather(embeddings_token_type_embeddings_weight, token_type_ids)
summed = Sum(words, places, kinds)
x0 = LayerNormalization<epsilon = {eps}>(summed, embeddings_LayerNorm_weight,
    embeddings_LayerNorm_bias)
kept = Cast<to = 1>(attention_mask)
dropped = Sub(kept, unit)
penalty = Mul(dropped, far)
mask = Unsqueeze(penalty, inner)
"""


def convert(source: Path, target: Path) -> None:
    import onnx
    from safetensors.numpy import load_file

    config = json.loads((source / "config.json").read_bytes())
    if config.get("architectures") != ["BertForSequenceClassification"]:
        raise ValueError("it has no ONNX file and is not a BERT cross-encoder")
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]
    eps = f"{config['layer_norm_eps']:.15f}"
    lines = [_HEAD.format(heads=heads, eps=eps, scale=(config["hidden_size"] / heads) ** -0.5)]
    for number in range(layers):
        lines += _layer(f"encoder_layer_{number}", f"x{number}", f"x{number + 1}", eps)
    lines += [
        f"first = Gather<axis = 1>(x{layers}, zero)",
        *_dense("pooler_dense", "first", "pooled"),
        "bounded = Tanh(pooled)",
        *_dense("classifier", "bounded", "logits"),
        "}",
    ]
    model = onnx.parser.parse_model("\n".join(lines))
    for name, values in load_file(source / "model.safetensors").items():
        if name.endswith(("weight", "bias")):
            values = values if "embeddings" in name else values.T
            flat_name = name.removeprefix("bert.").replace(".", "_")
            tensor = onnx.numpy_helper.from_array(values.astype("float32"), flat_name)
            model.graph.initializer.append(tensor)
    onnx.save(model, target / "model.onnx")
    shutil.copy(source / "tokenizer.json", target)


def _layer(name: str, given: str, result: str, eps: str) -> list[str]:
    def add_and_norm(part: str, inner: str, residual: str, output: str) -> list[str]:
        norm = f"{name}_{part}_LayerNorm"
        return [
            *_dense(f"{name}_{part}_dense", inner, f"{output}_new"),
            f"{output}_sum = Add({output}_new, {residual})",
            f"{output} = LayerNormalization<epsilon = {eps}>"
            f"({output}_sum, {norm}_weight, {norm}_bias)",
        ]

    lines = []
    for part, order in (("query", "0, 2, 1, 3"), ("key", "0, 2, 3, 1"), ("value", "0, 2, 1, 3")):
        lines += [
            *_dense(f"{name}_attention_self_{part}", given, f"{name}_{part}_flat"),
            f"{name}_{part}_split = Reshape({name}_{part}_flat, split)",
            f"{name}_{part} = Transpose<perm = [{order}]>({name}_{part}_split)",
        ]
    return [
        *lines,
        f"{name}_match = MatMul({name}_query, {name}_key)",
        f"{name}_scaled = Mul({name}_match, scale)",
        f"{name}_masked = Add({name}_scaled, mask)",
        f"{name}_shares = Softmax({name}_masked)",
        f"{name}_mixed = MatMul({name}_shares, {name}_value)",
        f"{name}_turned = Transpose<perm = [0, 2, 1, 3]>({name}_mixed)",
        f"{name}_joined = Reshape({name}_turned, joined)",
        *add_and_norm("attention_output", f"{name}_joined", given, f"{name}_attended"),
        *_dense(f"{name}_intermediate_dense", f"{name}_attended", f"{name}_wide"),
        f"{name}_active = Gelu({name}_wide)",
        *add_and_norm("output", f"{name}_active", f"{name}_attended", result),
    ]


def _dense(name: str, given: str, result: str) -> list[str]:
    return [
        f"{result}_product = MatMul({given}, {name}_weight)",
        f"{result} = Add({result}_product, {name}_bias)",
    ]
