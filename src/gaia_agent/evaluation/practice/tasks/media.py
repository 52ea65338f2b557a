"""Tasks about a picture, a scan, a recording or a video."""

from gaia_agent.evaluation.practice.drawing import (
    board,
    film,
    scan,
    shapes,
    speech,
    to_bytes,
)
from gaia_agent.evaluation.practice.world import Problem, World

# Each has a clip in `voice/` that says "We need four candles." and so on, and one that says
# "Actually, forget the candles."
ORDERS = {"candles": 4, "buckets": 9, "blankets": 6, "ladders": 2, "hammers": 7, "baskets": 12}


def spoken_list(world: World) -> tuple[list[str], dict[str, int]]:
    """The clips of a message, and what it orders in the end."""
    items = world.rng.sample(sorted(ORDERS), 4)
    dropped = world.rng.choice(items[:3])
    clips = ["hello", *items, f"no-{dropped}", "goodbye"]
    return clips, {item: ORDERS[item] for item in items if item != dropped}


def buoys(world: World) -> Problem:
    kinds = [(colour, kind) for colour in ("green", "red", "blue") for kind in ("circle", "square")]
    drawn = [*kinds, *world.rng.choices(kinds, k=10)]
    placed = dict(zip(world.numbers(16, 0, 23), drawn, strict=True))
    question = "On this chart a square is worth 5 and a disc 2. What are the green marks worth?"
    worth = 5 * drawn.count(("green", "square")) + 2 * drawn.count(("green", "circle"))
    return Problem(1, question, worth, "chart.png", lambda: to_bytes(shapes(placed), "PNG"))


def voice_message(world: World) -> Problem:
    clips, order = spoken_list(world)
    question = "Counting every single piece, how many things does the caller end up ordering?"
    return Problem(1, question, sum(order.values()), "call.mp3", lambda: speech(clips))


def mate_in_one(world: World) -> Problem:
    rook, *others = world.rng.sample("abcde", 4)
    pieces = dict(zip(["g8", "f7", "g7", "h7", "g1", "f2", "g2", "h3"], "kpppKPPP", strict=True))
    pieces |= {f"{rook}1": "R", f"{others[0]}6": "p", f"{others[1]}4": "P", f"{others[2]}3": "n"}
    question = "White can end this game at once. With what? Use standard algebraic notation."
    return Problem(1, question, f"R{rook}8#", "board.png", lambda: to_bytes(board(pieces), "PNG"))


def scanned_ledger(world: World) -> Problem:
    goods = ["Rope", "Tar", "Canvas", "Lamp oil", "Nails", "Varnish", "Oakum"]
    amounts, returned = world.numbers(7, 104, 987), world.rng.randrange(7)
    lines = [
        ["Chandler's account for March"],
        *([g, str(n)] for g, n in zip(goods, amounts, strict=True)),
    ]
    lines.append([f"Note: the {goods[returned].lower()} was sent back and is not owed."])
    question = "How much is owed on this chandler's account?"
    owed = sum(amounts) - amounts[returned]
    return Problem(2, question, owed, "account.pdf", lambda: to_bytes(scan(lines), "PDF"))


def signal_lamps(world: World) -> Problem:
    counts = world.numbers(5, 1, 7)
    scenes = [
        dict.fromkeys(world.numbers(8, 0, 23), ("gray", "square"))
        | dict.fromkeys(world.numbers(count, 0, 23), ("orange", "circle"))
        for count in counts
    ]
    seconds = [1 if count == max(counts) else 5 for count in counts]
    question = (
        "Orange lamps come and go in this film. How many are lit when it is at its brightest?"
    )
    return Problem(
        2,
        question,
        max(counts),
        "lamps.mp4",
        lambda: film(zip(map(shapes, scenes), seconds, strict=True)),
    )
