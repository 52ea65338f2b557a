"""The kinds of source in the long tier. Each publishes one fact, and a way to get it wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gaia_agent.evaluation.practice.long.country import Country, Entity
from gaia_agent.evaluation.practice.pdf import TextOrTable, pdf
from gaia_agent.evaluation.practice.world import link, table

_NEWS_ITEMS = 5
_LOG_PARTS, _CALLS_A_PART = 3, 20
_PARAGRAPHS_A_PDF_PAGE = 4
_MAYOR = ["The present mayor is {}.", "The council is now led by its mayor, {}."]
_CHAIR = ["The board is chaired by {}.", "At the head of the board today sits {}."]
_FLAGSHIP = ["Our flagship is the {}.", "The {} now leads our fleet."]
_BIRTHPLACE = ["Our subject is a native of {}.", "Our subject's life began in a back room in {}."]
_FIRST_SHIP = ["I first went to sea in the {}.", "No ship had carried me before the {} took me on."]
_BUILDER = ["She was built by {}.", "Her hull and engines were the work of {}."]


@dataclass(frozen=True)
class Link:
    """A fact that leads from one entity to another. `wording` is how a question asks for it."""

    kind: str
    wording: str
    target: Entity


def mayor(country: Country, town: Entity) -> Link:
    """A wiki article that changes, and a mirror of its first revision."""
    article, year = country.article(town), country.rng.randint(2014, 2020)
    *mayors, loser = country.some("person", 4)
    lost = f"{loser} once stood for mayor, and lost."
    versions = [article.stating(country.choose_wording(_MAYOR, each), lost) for each in mayors]
    for when, version in zip((year - 3, year, year + 1), versions, strict=True):
        country.world.edit(town.name, f"{when}-04-01", *version, user="Gazetteer")
    copied = f"Copied from Wikipedia in {year - 3}."
    country.world.publish(
        _path("wikimirror", town), f"{town}: town and mayor", *versions[0], copied
    )
    return Link(
        "mayor", f"that town's mayor, as Wikipedia had it at the close of {year}", mayors[1]
    )


def employer(country: Country, town: Entity) -> Link:
    """A table in a PDF. A footnote on a later page disqualifies its largest figure."""
    firms, staff = country.some("firm", 20), sorted(country.world.numbers(20, 40, 990))
    rows: list[Sequence[object]] = list(zip(firms[:-1], staff, strict=False))
    rows.append((f"{firms[-1]} (a)", staff[-1]))
    country.rng.shuffle(rows)
    text: list[TextOrTable] = list(country.article(town, 24).stating())
    size, title = _PARAGRAPHS_A_PDF_PAGE, f"{town} employment survey"
    pages = [text[start : start + size] for start in range(0, len(text), size)]
    pages.insert(2, ["Staff by firm", [("Firm", "Staff"), *rows]])
    pages.append([f"Note (a): a figure for the whole country. Only {staff[3]} work in the town."])
    path = _path("statistics", town)
    country.world.files[f"{path}.pdf"] = pdf([title, *pages[0]], *pages[1:])
    about = "The council's count of staff at every firm that is an employer in the town."
    country.world.publish(path, title, about, link(f"{path}.pdf", "The survey (PDF)"))
    wording = "the firm with the most staff in that town, by its employment survey"
    return Link("employer", wording, firms[-2])


def chair(country: Country, firm: Entity) -> Link:
    """A firm's own page, and outdated copies that rank higher in search."""
    article, (deputy, *chairs) = country.article(firm), country.some("person", 4)
    places = [
        ("firms", f"About {firm}", 2025),
        ("directory", f"{firm}: board and chair", country.rng.randint(2018, 2022)),
        ("whoswho", f"{firm}, company profile", country.rng.randint(2011, 2017)),
    ]
    for (site, title, year), person in zip(places, chairs, strict=True):
        text = article.stating(
            country.choose_wording(_CHAIR, person), f"The deputy chair is {deputy}."
        )
        country.world.publish(_path(site, firm), title, *text, f"Last updated in {year}.")
    return Link("chair", "the person who now chairs that firm", chairs[0])


def flagship(country: Country, firm: Entity) -> Link:
    """A page that has changed, with its captures in the archive."""
    article, year = country.article(firm), country.rng.randint(2013, 2021)
    ships, path = country.some("ship", 4), f"{_path('firms', firm)}/fleet"
    dates = (f"{year - 2}-05-01", f"{year}-03-01", f"{year}-11-01", "")
    for date, ship in zip(dates, ships, strict=True):
        text = article.stating(country.choose_wording(_FLAGSHIP, ship))
        country.world.publish(path, f"The fleet of {firm}", *text, captured=date)
    wording = f"the ship that was flagship on that firm's fleet page on 1 September {year}"
    return Link("flagship", wording, ships[1])


def birthplace(country: Country, person: Entity) -> Link:
    """A profile with a correction at its end, and reprints without it."""
    printed, right, school = country.some("town", 3)
    facts = country.choose_wording(_BIRTHPLACE, printed), f"School meant a daily walk to {school}."
    text, path = country.article(person).stating(*facts), _path("courier", person)
    correction = f"Correction: the birthplace is {right}, and not the town that is given above."
    country.world.publish(path, f"Profile: {person}", *text, correction)
    for site in ("digest", "lives"):
        credit = link(path, "Reprinted as it first ran in the Courier, which has the current text")
        country.world.publish(_path(site, person), f"{person}: birth and life", credit, *text)
    return Link("birthplace", "the town where that person was born", right)


def first_ship(country: Country, person: Entity) -> Link:
    """A dead link, whose page only the archive has."""
    first, second = country.some("ship", 2)
    facts = country.choose_wording(_FIRST_SHIP, first), f"Years later I joined the {second}."
    path, title = _path("homepages", person), f"The memoir of {person}"
    text = country.article(person).stating(*facts)
    country.world.publish(path, title, *text, captured=f"{country.rng.randint(2011, 2016)}-06-01")
    about = "A catalogue entry. The author tells of going to sea, from the first ship to the last."
    country.world.publish(_path("catalogue", person), title, about, link(path, "Full text"))
    return Link("first ship", "the first ship that person sailed in, by their memoir", first)


def builder(country: Country, ship: Entity) -> Link:
    """A history, and a near-duplicate about a later ship of almost the same name."""
    article, (first, later, repairer) = country.article(ship), country.some("firm", 3)
    namesake = Entity("ship", f"{ship} II", ship.year + country.rng.randint(8, 14))
    for each, firm in ((ship, first), (namesake, later)):
        facts = country.choose_wording(_BUILDER, firm), f"She was once repaired by {repairer}."
        text = replace(article, origin=country.origin(each)).stating(*facts)
        country.world.publish(_path("ships", each), f"The ship {each}: her building", *text)
    return Link("builder", "the firm that built that ship", first)


def longest_stay(country: Country, ship: Entity) -> Link:
    """A table that runs over several pages, in two units."""
    towns = country.some("town", _LOG_PARTS * _CALLS_A_PART)
    weeks = country.rng.randint(9, 14)
    stays = [
        f"{weeks} weeks",
        *(f"{country.rng.randint(2, 7 * weeks - 1)} days" for _ in towns[1:]),
    ]
    calls = country.rng.sample(list(zip(towns, stays, strict=True)), len(towns))
    text = country.article(ship, 23).stating()
    paths = [f"{_path('logs', ship)}/{part + 1}" for part in range(_LOG_PARTS)]
    parts = [link(path, f"Part {number}") for number, path in enumerate(paths, 1)]
    for part, path in enumerate(paths):
        title = f"Log of the {ship}, part {part + 1} of {_LOG_PARTS}"
        rows = table(["Port", "Stay"], calls[part::_LOG_PARTS])
        country.world.publish(path, title, *text[part::_LOG_PARTS], rows, *parts)
    return Link("stay", "the town where that ship made its longest stay, by its log", towns[0])


def news(country: Country, subject: Entity) -> None:
    """Short items that compete in search and tell nothing, each with a dead link."""
    for number in range(_NEWS_ITEMS):
        path = f"{_path('news', subject)}-{number + 1}"
        title = f"{subject} and the {country.any_word('thing')}"
        text = " ".join(country.filler(subject))
        country.world.publish(path, title, text, link(f"{path}/more", "The full story"))


def _path(site: str, entity: Entity) -> str:
    return f"/{site}/{entity.name.lower().replace(' ', '-')}"


SOURCES: dict[str, list[Callable[[Country, Entity], Link]]] = {
    "town": [mayor, employer],
    "firm": [chair, flagship],
    "person": [birthplace, first_ship],
    "ship": [builder, longest_stay],
}
