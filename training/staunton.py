"""Draws flat Staunton pieces of random proportions, the style that most chess sites use."""

import numpy as np
from piece_drawing import PieceDrawing, smooth_outline


def pawn(d: PieceDrawing) -> None:
    radius, top, foot = d.u(0.09, 0.14), d.u(0.17, 0.3), d.u(0.19, 0.28)
    neck = top + 2 * radius - 0.02
    d.stem(neck, d.u(0.05, 0.09), foot * d.u(0.7, 1))
    d.collar(neck, d.u(0.11, 0.18), 0.8)
    d.ball(0, top + radius, radius)
    if d.u() < 0.6:
        d.base(foot)


def bishop(d: PieceDrawing) -> None:
    tall = d.u() < 0.4
    top, chin = d.u(0.15, 0.22), d.u(0.48, 0.6) if tall else d.u(0.66, 0.78)
    width = d.u(0.15, 0.22) if tall else d.u(0.22, 0.31)
    d.stem(chin - 0.03, width * d.u(0.35, 0.55), width * d.u(0.5, 1))
    belly = top + (chin - top) * d.u(0.5, 0.75)
    d.symmetric(
        (0.01, top), (width * 0.6, top + 0.12), (width, belly), (width * 0.5, chin), smooth=2
    )
    d.collar(chin - 0.02, width * 0.75, 0.5)
    d.ball(0, top - 0.02, d.u(0.03, 0.07))
    if (mark := d.u()) < 0.65:
        d.line((d.u(0.07, 0.14), top + 0.07), (d.u(-0.02, 0.04), belly - 0.04), cut=mark < 0.45)
    elif mark < 0.9:
        d.line((0, belly - 0.13), (0, belly + 0.04))
        d.line((-0.07, belly - 0.05), (0.07, belly - 0.05))
    d.base(d.u(0.23, 0.35))


def rook(d: PieceDrawing) -> None:
    top, width, waist = d.u(0.12, 0.24), d.u(0.2, 0.29), d.u(0.62, 0.8)
    chin, notch = top + d.u(0.15, 0.25), top + d.u(0.05, 0.11)
    d.stem(chin - 0.02, width * waist, width * d.u(waist, 1))
    gaps = [(width * d.u(0.2, 0.3), width * d.u(0.48, 0.62))]
    if d.u() < 0.15:
        gaps = [(0, width * 0.1), (width * 0.45, width * 0.65)]
    teeth = [p for a, b in gaps for p in ((a, top), (a, notch), (b, notch), (b, top))]
    d.symmetric(*teeth, (width, top + d.u(0, 0.03)), (width, chin - 0.05), (width * waist, chin))
    d.base(width + d.u(0.01, 0.08))


def queen(d: PieceDrawing) -> None:
    tall = d.u() < 0.25
    top, chin = d.u(0.12, 0.2), d.u(0.42, 0.58) if tall else d.u(0.66, 0.8)
    width, waist = (d.u(0.18, 0.3), 0.1) if tall else (d.u(0.28, 0.39), d.u(0.15, 0.25))
    across = np.linspace(-1, 1, d.rng.choice([3, 4, 4, 5, 5]))
    tips = np.c_[across * width, top + across**2 * d.u(0.03, 0.17)]
    dips = (tips[1:] + tips[:-1]) / 2 * (0.8, 1) + (0, (chin - top) * d.u(0.2, 0.55))
    if d.u() < 0.3:  # a dome and a ball behind a low crown
        tips[:, 1] = top + d.u(0.1, 0.2) + across**2 * d.u(0, 0.05)
        dips[:, 1] = tips[:, 1].max() + d.u(0.03, 0.1)
        d.ball(0, top + 0.2, width * d.u(0.35, 0.55))
        d.ball(0, top + 0.01, d.u(0.04, 0.07))
    d.stem(chin - 0.02, waist, d.u(0.18, 0.25))
    zigzag = np.insert(tips, range(1, len(tips)), dips, axis=0)
    d.polygon(np.vstack([zigzag, (waist, chin), (-waist, chin)]))
    if (radius := d.u(0.01, 0.075)) > 0.025:
        for x, y in tips:
            d.ball(x, y, radius)
    d.collar(chin - 0.02, waist + 0.04, 0.5)
    d.base(d.u(0.24, 0.35))


def king(d: PieceDrawing) -> None:
    top, brow, bar = d.u(0.06, 0.12), d.u(0.28, 0.4), d.u(0.02, 0.05)
    arm, reach = top + d.u(0.05, 0.08), bar + d.u(0.045, 0.085)
    low = arm + 1.8 * bar
    if d.u() < 0.08:  # a plain finial in place of the cross
        reach = bar + 0.02
    d.symmetric((bar, top), (bar, arm), (reach, arm), (reach, low), (bar, low), (bar, brow + 0.15))
    chin, width, waist = d.u(0.68, 0.8), d.u(0.3, 0.44), d.u(0.15, 0.25)
    if (shape := d.u()) < 0.25:
        chin, width, waist = d.u(0.48, 0.6), d.u(0.15, 0.27), d.u(0.08, 0.13)
    d.stem(chin - 0.02, waist, d.u(0.18, 0.25))
    if shape < 0.5:
        shoulder = (width * 0.85, brow + d.u(0, 0.1))
        d.symmetric((0, brow - 0.04), (0.08, brow), shoulder, (waist, chin), smooth=int(d.u(0, 2)))
    else:
        lobe = (0, brow + d.u(0, 0.12)), (width * 0.5, brow - 0.06), (width, brow + d.u(0, 0.08))
        d.symmetric(*lobe, (width, brow + 0.2), (waist, chin - 0.05), (waist, chin), smooth=2)
        if (inside := d.u()) < 0.55:
            eye = np.array([(0.07, 0.27), (0.07, 0.15), (0.15, 0.11), (0.2, 0.16), (0.08, 0.27)])
            for side in (-1, 1):
                d.line(*(eye * (side, 1) + (0, brow)), cut=inside < 0.3)
        elif inside < 0.85:
            d.line((0, brow + 0.1), (0, chin))
        if d.u() < 0.5:
            d.symmetric((0, brow - 0.06), (0.14, brow + 0.02), (0, brow + 0.26), smooth=2)
    d.collar(chin - 0.02, waist + 0.04, 0.5)
    d.base(d.u(0.24, 0.35))


def knight(d: PieceDrawing) -> None:
    head = [
        *((-0.2, 0.85), (-0.2, 0.7), (0.02, 0.54), (0, 0.44), (-0.14, 0.5), (-0.24, 0.6)),
        *((-0.37, 0.5), (-0.25, 0.34), (-0.15, 0.22), (-0.12, 0.1), (-0.02, 0.18), (0.14, 0.2)),
        *((0.27, 0.36), (0.3, 0.58), (0.25, 0.85)),
    ]
    outline = np.array(head) + d.rng.normal(0, d.u(0.01, 0.035), (len(head), 2))
    outline[3:9, 1] -= np.array([0.3, 0.7, 1, 1, 0.7, 0.3]) * d.u(-0.04, 0.24)  # a raised muzzle
    if (pose := d.u()) < 0.25:  # a level head, with its ear laid back
        outline[4:9, 1] = np.array([0.42, 0.42, 0.3, 0.2, 0.16]) + d.u(-0.02, 0.06)
        outline[9:12] = (d.u(0.08, 0.22), d.u(0.1, 0.16)), (0.12, 0.21), (0.2, d.u(0.2, 0.28))
    elif pose < 0.45:  # the muzzle tucked in
        outline[4:8, 0] *= d.u(0.65, 0.9)
    outline[-3:, 0] *= d.u(0.65, 1.1)
    outline = smooth_outline(outline, int(d.u(0, 2.5)))
    d.polygon(outline * (d.u(0.75, 1.05), 1))
    if d.u() < 0.7:
        d.line((-0.14, 0.33), (-0.11, 0.31))
    d.base(d.u(0.26, 0.34))


PIECES = (pawn, knight, bishop, rook, queen, king)
