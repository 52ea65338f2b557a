"""Training augmentation for print: ink spread and loss, show-through, warping, specks and blur.

The reader is measured with `scan_simulation`, which shares no code with this.
"""

import cv2
import numpy as np


def smooth_noise(rng: np.random.Generator, size: int, cells: int | tuple[int, int]) -> np.ndarray:
    """A square of unit noise that varies over `cells` rows and columns."""
    coarse = rng.standard_normal(np.broadcast_to(cells, 2), np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def worn(page: np.ndarray, side: int, severity: float, rng: np.random.Generator) -> np.ndarray:
    """From a clean float page to RGB bytes. `severity` runs from 0 to 1."""
    u, grey = rng.uniform, cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
    size = len(grey)
    if u() < severity:
        grey = _warp(grey, side, rng)
    if u() < 0.4 + 0.6 * severity:
        grey = _add_ink(grey, side, severity, rng)
    if u() < 0.5 * severity:
        behind = np.roll(grey[:, ::-1], rng.integers(size, size=2), (0, 1))
        grey = grey * (
            1 - u(0.05, 0.3) * (1 - cv2.GaussianBlur(behind, (0, 0), side * u(0.01, 0.04)))
        )
    for _ in range(rng.integers(80) if u() < 0.4 * severity else 0):
        start = rng.integers(size, size=2)
        end = start + np.int64(rng.normal(0, side * 0.025, 2))
        cv2.line(grey, start.tolist(), end.tolist(), float(u() < 0.4), int(u(1, 3)))
    if u() < 0.7 * severity:
        sigmas = side * u(0.01, 0.018 + 0.026 * severity) * u(0.7, 1.15, 2)
        grey = cv2.GaussianBlur(grey, (0, 0), sigmas[0], sigmaY=sigmas[1])
    grey = grey * (1 - abs(smooth_noise(rng, size, 3)) * u(0, 0.16 * severity))
    grey += smooth_noise(rng, size, int(size / u(1, 3))) * u(0, 0.05 * severity)
    ink, paper = u(0, 0.4) * u(), 1 - (u(0, 0.25) + u(0, [0.02, 0.08, 0.2])) * (u() < 0.5)
    grey = grey.clip(0, 1)
    return cv2.merge([np.uint8((ink + (tone - ink) * grey) * 255) for tone in paper.tolist()])


def _warp(grey: np.ndarray, side: int, rng: np.random.Generator) -> np.ndarray:
    size, reach = len(grey), side * rng.uniform(0.005, 0.025)
    y, x = np.indices(grey.shape, np.float32)
    x, y = (axis + reach * smooth_noise(rng, size, 6) for axis in (x, y))
    return cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _add_ink(grey: np.ndarray, side: int, severity: float, rng: np.random.Generator) -> np.ndarray:
    """Blurs, then thresholds at an uneven level: a high one spreads ink, a low one loses it."""
    u, size = rng.uniform, len(grey)
    level = u(0.48 - 0.05 * severity, 0.64 + 0.14 * severity)
    widest = 0.011 + 0.04 * (level - 0.43)  # more blur at a low level would erase white pieces
    grey = cv2.GaussianBlur(grey, (0, 0), side * u(0.006, widest))
    grey += smooth_noise(rng, size, int(size / u(1, 2.5))) * u(0, 0.04 + 0.07 * severity)
    level = level + smooth_noise(rng, size, rng.integers(3, 12)) * u(0, 0.06 * severity)
    kept = u(0, 0.5) * (u() > 0.6 * severity)
    grey = kept * grey + (1 - kept) * np.clip((grey - level) * u(3, 12) + 0.5, 0, 1)
    if u() < 0.35 * severity:  # solid areas print mottled
        mottle = smooth_noise(rng, size, int(size / u(1.2, 3))) - u(0.3, 1.5)
        grey += (1 - grey) * np.clip(mottle * u(0.3, 0.9), 0, 1)
    return grey.clip(0, 1)
