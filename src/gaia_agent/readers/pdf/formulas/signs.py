"""The signs that give a formula its structure."""

import re

OPERATORS = "∑∏∐∫∬∭∮⋃⋂⋀⋁⨁⨂"
LIMIT_WORDS = {"lim", "max", "min", "sup", "inf", "argmax", "argmin", "maximize", "minimize"}
LIMIT_WORDS |= {"lím", "máx", "mín", "ínf"}
OPENING, CLOSING, BARS = "([{⌊⌈⟨", ")]}⌋⌉⟩", "|‖∣∥"
# The pieces from which a very tall sign is drawn, by the sign.
PIECES = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎨⎩", "}": "⎫⎬⎭", "√": "⎷"}
EXTENDERS = "⎪⏐"

ONLY_IN_FORMULAS = OPERATORS + EXTENDERS + "".join(PIECES.values()) + "√"
MAY_BE_LARGE = ONLY_IN_FORMULAS + OPENING + CLOSING + BARS
MATHS = re.compile(f"[=≈≤≥∈∂{ONLY_IN_FORMULAS}]")
