"""Runs the two small networks that `training/` makes."""

from importlib.resources import files
from typing import Literal

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from gaia_agent.chessboard.recognition.grid import Floats


def log_probabilities(name: Literal["squares", "glyphs"], pixels: NDArray[np.uint8]) -> Floats:
    """From (batch, height, width, channel) to (batch, row, column, class)."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # starting more takes longer than the work
    weights = (files("gaia_agent.chessboard") / "weights" / f"{name}.onnx").read_bytes()
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    (logits,) = session.run(None, {"pixels": np.ascontiguousarray(pixels)})
    return normalise(logits)


def normalise(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))
