# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "numpy==2.4.6", "onnx==1.24.0", "opencv-python-headless==5.1.0.95", "pillow==13.0.0", "pip",
#     "resvg-py==0.5.0", "torch==2.13.0",
# ]
# ///
"""Trains one of the chess reader's two networks on boards that it renders. See README.md."""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import piece_sets
import sources
import torch
from boards import BoardRenderer
from piece_styles import PieceStyler
from torch import nn

import samples

FRESH, REPLAYED = 32, 64  # a batch: new samples, and samples from a pool of recent ones
POOL = 40_000


class ConvNet(nn.Sequential):
    """Takes bytes laid out as (batch, height, width, channel), and gives logits likewise."""

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        scaled = pixels.permute(0, 3, 1, 2).float() / 64 - 2
        return super().forward(scaled).permute(0, 2, 3, 1)


def layer(inputs: int, outputs: int, kernel: int, stride: int = 1, pad: int = 0) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, pad, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def square_network() -> ConvNet:
    return ConvNet(
        layer(3, 24, 4, 2, 1),
        layer(24, 48, 3, 2, 1),
        layer(48, 48, 3, 1, 1),
        layer(48, 96, 3, 2, 1),
        layer(96, 96, 3, 1, 1),
        layer(96, 128, 3),
        layer(128, 128, 3),
        nn.Conv2d(128, 13, 1),
    )


def glyph_network() -> ConvNet:
    """Unpadded, so that it can slide along a board's edge in steps of two pixels."""
    return ConvNet(
        layer(1, 16, 6, 2),
        layer(16, 32, 3),
        nn.MaxPool2d(2, 1),
        layer(32, 32, 3),
        layer(32, 64, 4),
        nn.Conv2d(64, 17, 1),
    )


def shift_and_mirror(batch: torch.Tensor) -> torch.Tensor:
    top, left = torch.randint(3, (2,)).tolist()
    batch = batch[:, top : top + 40, left : left + 40]
    return torch.where(torch.rand(len(batch), 1, 1, 1) < 0.5, batch, batch.flip(2))


@dataclass(frozen=True)
class TrainingConfig:
    network: Callable[[], ConvNet]
    samples: Callable[[BoardRenderer, PieceStyler], samples.Samples]
    steps: int
    augment: Callable[[torch.Tensor], torch.Tensor] = lambda batch: batch


CONFIGS = {
    "squares": TrainingConfig(square_network, samples.squares, 16_000, shift_and_mirror),
    "glyphs": TrainingConfig(glyph_network, samples.glyphs, 5_000),
}


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates. PyTorch's own takes no convolution kernels."""

    def __init__(self, kernels: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            update = kernel.grad.lerp(momentum.lerp_(kernel.grad, 0.1), 0.9).flatten(1)
            update /= update.norm() + 1e-7
            for _ in range(4):  # Newton-Schulz iterations, with Keller Jordan's coefficients
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            kernel *= 1 - group["lr"] * group["weight_decay"]
            kernel -= group["lr"] * 0.2 * update.shape[1] ** 0.5 * update.view(kernel.shape)


def train(config: TrainingConfig, stream: samples.Samples, steps: int, out: Path) -> None:
    network = config.network().to(memory_format=torch.channels_last)
    kernels = [parameter for parameter in network[:-1].parameters() if parameter.ndim == 4]
    rest = [
        parameter for parameter in network.parameters() if all(parameter is not k for k in kernels)
    ]
    optimisers = Muon(kernels, 2e-3, 0.1), torch.optim.AdamW(rest, 3e-3, weight_decay=0)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 50, 1 - step / steps))
        for each in optimisers
    ]
    example = torch.from_numpy(next(stream)[0])[None]
    pool, labels = example.repeat(POOL, 1, 1, 1), torch.zeros(POOL, dtype=torch.long)
    priorities = torch.zeros(POOL)  # samples that were misread are replayed more often
    errors = []
    for step in range(steps):
        fresh = torch.arange(step * FRESH, (step + 1) * FRESH) % POOL
        for index, (image, label) in zip(fresh.tolist(), stream, strict=False):
            pool[index], labels[index], priorities[index] = torch.from_numpy(image), int(label), 1
        chosen = torch.cat([fresh, torch.multinomial(priorities, REPLAYED, replacement=True)])
        logits = network(config.augment(pool[chosen])).flatten(1)
        network.zero_grad()
        nn.functional.cross_entropy(logits, labels[chosen], label_smoothing=0.01).backward()
        for each in (*optimisers, *schedules):
            each.step()
        right = logits.detach().softmax(1).gather(1, labels[chosen, None])[:, 0]
        priorities[chosen] = 1.08 - right
        errors.append((logits.argmax(1) != labels[chosen])[:FRESH].float().mean().item())
        if (done := step + 1) % 500 == 0 or done == steps:
            wrong, spent = np.mean(errors[-500:]), time.process_time()
            print(f"step {done}: {wrong:.2%} of new samples wrong, {spent:.0f} s", flush=True)
            export(network, example, out)


def export(network: ConvNet, example: torch.Tensor, out: Path) -> None:
    free = {0: "batch", 1: "height", 2: "width"}
    names = {"input_names": ["pixels"], "output_names": ["logits"]}
    axes = {"pixels": free, "logits": {0: "batch", 1: "rows", 2: "columns"}}
    torch.onnx.export(network.eval(), (example,), out, **names, dynamic_axes=axes, dynamo=False)
    network.train()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=CONFIGS)
    parser.add_argument("folder", type=Path, help="for the packages and the ONNX file")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(options.seed)
    rng = np.random.default_rng(options.seed)
    sources.fetch(options.folder)
    sets = piece_sets.training_sets(options.folder)
    config = CONFIGS[options.network]
    stream = config.samples(BoardRenderer(options.folder, rng), PieceStyler(sets, rng))
    out = options.folder / f"{options.network}.onnx"
    train(config, stream, options.steps or config.steps, out)


if __name__ == "__main__":
    main()
