"""The towns, firms, ships and people of the long tier, and the prose in which their facts lie."""

from dataclasses import dataclass

from gaia_agent.evaluation.practice.world import World

_OF_EACH_KIND = 64
_SENTENCES_A_PARAGRAPH = 6
_TRADES = "Shipping Marine Works Traders"
_YEARS = {"town": (1210, 1790), "firm": (1840, 1915), "ship": (1921, 1959), "person": (1935, 1959)}
_ORIGINS = {
    "town": ["{} received its charter in {}.", "The crown made {} a free town in {}."],
    "firm": ["{} was founded in {}.", "{} first opened its doors in {}."],
    "ship": ["The {} was launched in {}.", "The {} first went down the slipway in {}."],
    "person": ["{} was born in {}.", "{} came into the world in {}."],
}
_WORDS = {
    "thing": "pier, lighthouse, sea wall, library, fish market, chapel, crane, rope walk, school, "
    "ice house, footbridge, customs shed, bandstand, lifeboat station, granary, clock tower",
    "goods": "timber, salt, herring, slate, wool, barley, coal, glass, paper, tar, cheese, copper",
    "event": "regatta, winter fair, long frost, dock strike, great gale, jubilee, spring flood",
}
# These use the words that the facts use, but state none of the facts.
_FILLER = [
    "Papers on {subject} from {year} fill {count} boxes, most of them about the price of {goods}.",
    "During the {event} of {year}, {person} sent the mayor a long letter about the {thing}.",
    "A drawing of the {thing} at {town}, built in {year}, is filed among the papers on {subject}.",
    "{person} gave a talk on {subject} in {year}, and some {count} people came to hear it.",
    "The idea of a fund for the {thing} was born over supper at {town}, but little came of it.",
    "In {year} a cargo of {goods} for {firm} was held up for {count} hours by the {event}.",
    "An oak chair from the old {thing} fetched {count} crowns at an auction in {year}.",
    "A model of the {ship} stood in the window of the {thing} until the {event} of {year}.",
    "Little was written about {subject} in {year}, when the {event} filled the newspapers.",
    "{firm} launched an appeal for the {thing} in {year}, and gave {count} crowns itself.",
    "A club for dealers in {goods} was founded at {town} in {year}, and soon had {count} members.",
    "{person} recalled that the {thing} smelt of {goods} for weeks after the {event}.",
    "The flagship of a visiting navy was seen off {town} in {year}, though it did not put in.",
    "Staff at the {thing} kept cuttings about {subject}, of which {count} have survived.",
    "A charter for {count} tons of {goods} was drawn up in {year}, but nobody signed it.",
    "Anyone who studies {subject} soon meets the quarrel of {year} over the {thing} at {town}.",
    "A photograph taken by {person} shows the {ship} in the distance, half hidden by the {thing}.",
    "The first book to mention both {subject} and the trade in {goods} sold {count} copies.",
]


@dataclass(frozen=True)
class Entity:
    kind: str
    name: str
    year: int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class LongText:
    """A long text with room for facts. Versions of it differ only in those."""

    paragraphs: list[list[str]]
    places: list[int]
    origin: str

    def stating(self, *facts: str) -> list[str]:
        inserted = dict(zip(self.places, [self.origin, *facts], strict=False))
        return [
            " ".join(filter(None, [*sentences[:2], inserted.get(index), *sentences[2:]]))
            for index, sentences in enumerate(self.paragraphs)
        ]


class Country:
    def __init__(self, world: World) -> None:
        self.world, self.rng = world, world.rng
        self._of_kind = {
            kind: [self._invent(kind) for _ in range(_OF_EACH_KIND)] for kind in _YEARS
        }
        self.everything = [entity for each in self._of_kind.values() for entity in each]
        self._choices: dict[str, list[str]] = {
            **{kind: [entity.name for entity in each] for kind, each in self._of_kind.items()},
            **{slot: words.split(", ") for slot, words in _WORDS.items()},
            "year": list(map(str, range(1975, 2010))),
            "count": list(map(str, range(12, 400))),
        }

    def _invent(self, kind: str) -> Entity:
        name = self.world.person() if kind == "person" else self.world.name()
        trade = f" {self.rng.choice(_TRADES.split())}" if kind == "firm" else ""
        return Entity(kind, name + trade, self.rng.randint(*_YEARS[kind]))

    def some(self, kind: str, count: int) -> list[Entity]:
        return self.rng.sample(self._of_kind[kind], count)

    def choose_wording(self, wordings: list[str], *values: object) -> str:
        return self.rng.choice(wordings).format(*values)

    def origin(self, entity: Entity) -> str:
        return self.choose_wording(_ORIGINS[entity.kind], entity, entity.year)

    def filler(self, subject: Entity) -> list[str]:
        """One paragraph's sentences."""
        sentences = self.rng.sample(_FILLER, _SENTENCES_A_PARAGRAPH)
        slots = _Slots(self, subject=f"the {subject}" if subject.kind == "ship" else subject.name)
        return [sentence.format_map(slots) for sentence in sentences]

    def article(self, subject: Entity, paragraphs: int = 25) -> LongText:
        """25 paragraphs are about 13,500 characters. The first holds no fact: search shows it."""
        text = [self.filler(subject) for _ in range(paragraphs)]
        return LongText(text, self.rng.sample(range(1, paragraphs), 3), self.origin(subject))

    def any_word(self, slot: str) -> str:
        return self.rng.choice(self._choices[slot])


class _Slots(dict[str, str]):
    def __init__(self, country: Country, **fixed: str) -> None:
        super().__init__(fixed)
        self._country = country

    def __missing__(self, slot: str) -> str:
        return self._country.any_word(slot)
