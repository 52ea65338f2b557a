"""A register of boats that answers only a posted form, so that it needs a browser."""

from dataclasses import astuple
from html import escape

from gaia_agent.evaluation.practice.world import World, page, paragraph, table

TITLE = "Register of Coastal Vessels"
KINDS = ["ferry", "trawler", "tug"]
_ROWS_A_PAGE = 8


def search_page(world: World, form: dict[str, str] | None) -> str:
    asked = form or {}
    ports = sorted({boat.port for boat in world.boats})
    name = escape(asked.get("name", ""))
    fields = (
        f'<label>Vessel name <input name="name" value="{name}"></label> '
        f"{_choice('kind', KINDS, asked)} {_choice('port', ports, asked)} <button>Search</button>"
    )
    results = "" if form is None else _results(world, asked)
    intro = paragraph("Look up any boat, with its home port, year of building, owner and status.")
    return page(TITLE, f'{intro}<form method="post">{fields}{results}</form>')


def _choice(name: str, values: list[str], asked: dict[str, str]) -> str:
    options = "".join(
        f"<option{' selected' if value == asked.get(name) else ''}>{value}</option>"
        for value in ["any", *values]
    )
    return f'<label>{name.title()} <select name="{name}">{options}</select></label>'


def _results(world: World, asked: dict[str, str]) -> str:
    boats = [
        boat
        for boat in sorted(world.boats, key=lambda boat: boat.name)
        if asked.get("name", "").strip().lower() in boat.name.lower()
        and asked.get("kind", "any") in ("any", boat.kind)
        and asked.get("port", "any") in ("any", boat.port)
    ]
    number, pages = int(asked.get("page", 1)), -(-len(boats) // _ROWS_A_PAGE)
    shown = map(astuple, boats[(number - 1) * _ROWS_A_PAGE :][:_ROWS_A_PAGE])
    more = f'<button name="page" value="{number + 1}">Next page</button>' if number < pages else ""
    rows = table(["Name", "Kind", "Port", "Built", "Owner", "Status"], shown)
    return paragraph(f"{len(boats)} vessels. Page {number} of {max(pages, 1)}.") + rows + more
