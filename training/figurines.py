"""Draws the figurines of printed diagrams, with random proportions and ornaments."""

import numpy as np
from piece_drawing import PieceDrawing, smooth_outline

MIRROR = np.array([-1, 1])


def pawn(d: PieceDrawing) -> None:
    u = d.u
    d.joined = d.black or u() < 0.7
    top, foot, floor = u(0.1, 0.27), u(0.16, 0.31), u(0.85, 0.9)
    radius, waist, neck = u(0.055, 0.115), u(0.5, 0.6), u(0.04, 0.1)
    if (kind := u()) < 0.15:
        radius, waist = u(0.08, 0.14), u(0.45, 0.62)
    bulge = (neck + (foot - neck) * u(0.1, 1), waist + (floor - waist) * u(0.25, 0.6))
    skirt = (neck, waist - 0.04), (neck, waist), bulge, (foot, floor - u(0, 0.1)), (foot, floor)
    d.symmetric((neck * 0.7, top + radius), *skirt, smooth=2)
    chin = top + 2 * radius - 0.02
    if kind > 0.75:  # a tall pawn: a head, a collar and a belly
        belly = u(0.1, 0.16)
        d.ball(0, max(waist, chin + 0.06 + belly), belly)
        d.symmetric((0.03, chin), (u(0.09, 0.14), chin + u(0.07, 0.12)))
    elif kind > 0.5:
        d.ball(0, (chin + waist) / 2, max(u(0.1, 0.16), (waist - chin) / 2))
    elif kind > 0.15:
        arms, low = u(0.13, 0.23), chin + u(0.09, 0.17)
        shoulder = (arms, chin + (low - chin) * u(0.2, 0.9))
        d.symmetric((neck, chin), shoulder, (arms * u(0.5, 1), low), smooth=int(u(0, 2)))
    d.ball(0, top + radius, radius)
    d.collar(floor - 0.06, foot + 0.02, 0.25)


def knight(d: PieceDrawing) -> None:
    u, chest = d.u, d.u(-0.27, -0.1)
    face = [
        *((chest, 0.88), (chest + 0.02, 0.73), (0.01, 0.6), (0.02, 0.45), (-0.1, 0.53)),
        *((-0.19, 0.56), (-0.24, 0.67), (-0.31, 0.62), (-0.41, 0.58), (-0.37, 0.47)),
        *((-0.27, 0.33), (-0.24, 0.23), (-0.18, 0.2)),
    ]
    face = np.array(face) + d.rng.normal(0, u(0.005, 0.022), (len(face), 2))
    face[4:10, 1] -= np.array([0.4, 0.7, 1, 1, 1, 0.8]) * u(-0.03, 0.15)
    ears = [(u(-0.23, -0.13), u(0.08, 0.14)), (-0.1, 0.19), (u(-0.07, 0.01), u(0.07, 0.14))]
    back = smooth_outline(
        [(0.02, 0.19), (u(0.2, 0.33), u(0.2, 0.3)), (u(0.33, 0.42), 0.55), (u(0.27, 0.4), 0.88)], 3
    )
    mane = back.copy()
    if u() < 0.3:
        mane[2:-4:2] += np.array([1, -0.5]) * u(0.02, 0.05)
    d.polygon(np.vstack([smooth_outline(face, int(u(0, 3))), ears, mane]) * (u(0.85, 1.02), 1))
    inner = back[2:-1] + np.array([-1, 0.3]) * u(0.05, 0.1)
    if (kind := u()) < 0.55:
        d.line(*inner)
    elif kind < 0.85:
        for x, y in inner[:: int(u(2, 4))]:
            d.line((x - 0.04, y + 0.02), (x + 0.08, y - 0.03))
    d.spot(u(-0.19, -0.13), u(0.3, 0.35), u(0.012, 0.035))
    if u() < 0.4:
        d.line(*smooth_outline([face[3], (0.06, 0.4), (0.04, 0.33)]))
    d.collar(0.82, u(0.28, 0.36), 0.15)


def bishop(d: PieceDrawing) -> None:
    u = d.u
    top, chin, width = u(0.16, 0.25), u(0.56, 0.68), u(0.17, 0.27)
    band, reach, thick = width * u(0.55, 0.85), u(0.28, 0.42), u(0.035, 0.085)
    hem = chin + u(0.06, 0.13)
    wave = [(0, hem - 0.05), (u(0.03, 0.1), u(0.78, 0.86)), (reach * 0.7, u(0.74, 0.83))]
    ribbon = smooth_outline([*wave, (reach, u(0.79, 0.85))])
    for side in (1, MIRROR):
        d.polygon(np.vstack([ribbon, ribbon[::-1] + np.array([-0.015, thick])]) * side)
    d.symmetric((band, chin - 0.03), (band * u(0.95, 1.25), hem), (0, hem + u(0, 0.03)))
    belly = (width, top + (chin - top) * u(0.45, 0.75))
    if (kind := u()) < 0.25:  # a mitre with two points
        for tip in (u(0.04, 0.1), -u(0.02, 0.09)):
            sides = [
                smooth_outline([(tip, top - 0.05), (x * width * 1.1, belly[1]), (x * band, chin)])
                for x in (1, -1)
            ]
            d.polygon(np.vstack([sides[0], sides[1][::-1]]))
            d.ball(tip, top - 0.05, u(0.005, 0.04))
    else:
        d.symmetric((0.01, top), (width * u(0.5, 0.9), top + 0.13), belly, (band, chin), smooth=2)
        d.ball(0, top - 0.03, u(0.025, 0.06))
    y, arm = belly[1] - 0.04, u(0.05, 0.09)
    if kind < 0.7 and u() < 0.9:
        d.line((0, y - arm), (0, y + arm * u(1, 1.6)))
        d.line((-arm, y), (arm, y))
    elif kind < 0.92:
        d.line((u(0, 0.14), top + 0.06), (u(-0.03, 0.03), y + 0.06), cut=u() < 0.3)
    if u() < 0.7:
        d.line((-band, chin), (0, chin - 0.015), (band, chin))


def rook(d: PieceDrawing) -> None:
    u = d.u
    top, width, chin, knee = u(0.12, 0.22), u(0.2, 0.29), u(0.3, 0.4), u(0.66, 0.78)
    waist = width * u(0.62, 0.88)
    hip, notch = waist * u(1, 1.25), top + u(0.04, 0.1)
    d.symmetric((waist, chin - 0.02), (hip, knee + 0.02))
    if masonry := u() < 0.4:
        rows, bricks = np.linspace(chin, knee, d.rng.integers(4, 8)), int(u(2, 5))
        for row, y in enumerate(rows[:-1]):
            d.line((-hip, y), (hip, y))
            for x in (np.arange(bricks) + row % 2 / 2) / bricks * 2 - 1:
                d.line((x * waist, y), (x * waist, rows[row + 1]))
        if d.black and u() < 0.45:  # light bricks, so that only the top and the base are black
            d.invert(chin + 0.02, knee - 0.02)
    edges = np.linspace(-width, width, 2 * d.rng.choice([3, 3, 3, 4, 4, 5]))
    teeth = [(x, y) for i, x in enumerate(edges) for y in ((notch, top), (top, notch))[i % 2]]
    low = chin - u(0, 0.07)
    d.polygon([*teeth, (width, low), (waist, chin), (-waist, chin), (-width, low)])
    steps = np.linspace(knee, 0.89, d.rng.integers(2, 5))
    widths = np.linspace(hip, width + u(0.02, 0.09), len(steps))
    for i in range(len(steps) - 1):
        d.symmetric((widths[i + (u() < 0.7)], steps[i]), (widths[i + 1], steps[i + 1]))
    if not masonry and u() < (0.6 if d.black else 0.15):
        for y in (low - u(0, 0.04), chin + u(0, 0.05), knee - u(0, 0.05), steps[1])[
            :: int(u(1, 3))
        ]:
            d.line((-waist, y), (waist, y), weight=u(1, 1.8))


def queen(d: PieceDrawing) -> None:
    u = d.u
    top, chin, width, waist = u(0.12, 0.22), u(0.6, 0.73), u(0.3, 0.42), u(0.2, 0.29)
    across = np.linspace(-1, 1, d.rng.choice([3, 4, 4, 5, 5, 5, 5, 5, 6, 7]))
    tips = np.c_[across * width, top + across**2 * u(0.02, 0.17)]
    between, depth = (across[1:] + across[:-1]) / 2, chin - u(0.04, 0.24)
    dips = np.c_[between * waist * u(0.95, 1.2), depth + between**2 * 0.03]
    zigzag = np.insert(tips, range(1, len(tips)), dips, axis=0)
    d.polygon(np.vstack([zigzag, (waist, chin + 0.02), (-waist, chin + 0.02)]))
    if (radius := u(0.012, 0.065)) > 0.02:
        for x, y in tips:
            d.ball(x, y, radius)
    _crown_band(d, chin, waist)


def king(d: PieceDrawing) -> None:
    u = d.u
    top, brow, chin = u(0.05, 0.11), u(0.28, 0.42), u(0.62, 0.74)
    width, waist, peak = u(0.34, 0.46), u(0.2, 0.3), u(0.22, 0.3)
    _cross(d, top, peak + 0.06)
    d.joined = u() < (0.5 if d.black else 0.1)
    bulb, arched = u(0.05, 0.13), u() < 0.4
    middle = (0, peak), (bulb, peak + 0.02), (bulb, peak + 0.14), (0.02, chin - 0.05)
    d.symmetric(*middle, smooth=2)
    start = (0, brow - 0.03 if arched else brow + u(0.08, 0.2))
    arch = [start, (width * u(0.3, 0.6), brow - u(0.02, 0.09)), (width, brow + u(-0.04, 0.06))]
    lobe = smooth_outline(
        [*arch, (width, brow + u(0.12, 0.22)), (waist, chin - 0.05), (waist, chin)]
    )
    lobe = np.vstack([lobe, (0, chin - 0.03), start])
    inset = lobe.mean(axis=0) + (lobe - lobe.mean(axis=0)) * u(0.55, 0.8)
    lined, beaded = u() < (0.8 if d.black else 0.35), u() < 0.15
    ribs = int(u(0, 4))
    rib_weight = (u(4, 12) if d.black else u(3, 7)) / d.pen
    for side in (1, MIRROR):
        d.polygon(lobe * side)
        if arched and ribs:
            for share in np.arange(0.5, ribs) / (ribs + 0.2):
                d.line(*lobe[3:-2] * (share, 1) * side, weight=rib_weight)
        elif lined:
            d.line(*inset * side, weight=1 + 0.5 * d.black)
        elif d.black and ribs:
            d.panel((lobe.mean(axis=0) + inset) / 2 * side)
        for x, y in lobe[4:-8:2] * side if beaded else ():
            d.ball(x, y, 0.022)
    if u() < 0.35:
        d.symmetric(*middle, smooth=2)
    _crown_band(d, chin, waist)


def _cross(d: PieceDrawing, top: float, foot: float) -> None:
    bar, reach = d.u(0.008, 0.03), d.u(0.05, 0.1)
    flare, y = bar + d.u(0, 0.035) * (d.u() < 0.4), top + d.u(0.06, 0.09)
    arm = (bar, y - bar), (reach, y - flare), (reach, y + flare), (bar, y + bar)
    d.symmetric((flare, top), *arm, (flare, foot))


def _crown_band(d: PieceDrawing, top: float, width: float) -> None:
    """The band of a king's or queen's crown, with curved lines and sometimes jewels."""
    u, floor = d.u, d.u(0.84, 0.89)
    bow, foot = u(0, 0.06), width * u(0.88, 1.2)
    side = (width, top), (width * u(0.85, 1), (top + floor) / 2), (foot, floor - 0.01)
    d.symmetric(
        (0, top - bow),
        (width * 0.6, top - bow * 0.7),
        *side,
        (foot * 0.6, floor + bow * 0.5),
        (0, floor + bow * 0.6),
    )
    across = np.linspace(-1, 1, 9)
    rows = np.linspace(top, floor, d.rng.integers(2, 5))
    for y in rows[int(u(0, 2)) : len(rows) - int(u(0, 2))]:
        d.line(*np.c_[across * width, y - bow * (1 - across**2)])
    if len(rows) < 4 and u() < 0.45:
        for x in across[1 :: int(u(2, 4))]:
            d.spot(x * width, (rows[0] + rows[1]) / 2 - bow * (1 - x**2), u(0.012, 0.028))


PIECES = (pawn, knight, bishop, rook, queen, king)
