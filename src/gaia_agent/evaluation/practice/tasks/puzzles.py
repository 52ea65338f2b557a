"""Tasks that need only reasoning and arithmetic."""

import itertools

from gaia_agent.evaluation.practice.world import Problem, World


def salt_pans(world: World) -> Problem:
    pans, length, width = world.numbers(3, 7, 29)
    depth, grams = world.rng.choice([15, 25, 35]), world.rng.randint(31, 39)
    question = (
        f"A salt works floods {pans} pans, each {length} m by {width} m, with {depth} mm of brine. "
        f"A litre of brine leaves {grams} g of salt. How many full 25 kg sacks does that fill?"
    )
    return Problem(1, question, pans * length * width * depth * grams // 25_000)


def bell_ringers(world: World) -> Problem:
    periods, minutes = sorted(world.numbers(3, 4, 19)), world.rng.randint(900, 2000)
    rings = (sum(minute % period == 0 for period in periods) for minute in range(1, minutes + 1))
    question = (
        f"Three bells ring every {periods[0]}, {periods[1]} and {periods[2]} minutes. They all "
        f"ring at minute 0. From minute 1 to minute {minutes} inclusive, at how many minutes does "
        "exactly one bell ring?"
    )
    return Problem(1, question, sum(count == 1 for count in rings))


def counting_script(world: World) -> Problem:
    start, factor, rounds = world.numbers(3, 300, 900)
    script = (
        f"value, kept = {start}, 0\nfor turn in range({rounds}):\n"
        f"    value = (value * {factor} + turn) % 9973\n    kept += value % 7 == 3\n"
        'print("warming up:", value)\nprint(kept * 11)\n'
    )
    values = itertools.accumulate(
        range(rounds), lambda v, n: (v * factor + n) % 9973, initial=start
    )
    kept = sum(value % 7 == 3 for value in list(values)[1:])
    question = "When tally.py is run, which number is on the last line of its output?"
    return Problem(1, question, kept * 11, "tally.py", script.encode)
