"""Tasks of five steps or more, each with a trap: a date, a unit, a footnote or a colour."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from gaia_agent.evaluation.practice import register
from gaia_agent.evaluation.practice.drawing import scan, speech, to_bytes
from gaia_agent.evaluation.practice.pdf import pdf
from gaia_agent.evaluation.practice.tasks.files import GREEN, RED, csv_text, workbook
from gaia_agent.evaluation.practice.tasks.media import ORDERS, spoken_list
from gaia_agent.evaluation.practice.tasks.research import JOURNALS, open_register
from gaia_agent.evaluation.practice.world import Boat, Problem, World, link, table

Rows = list[Sequence[object]]


def _round(value: Decimal, step: str) -> Decimal:
    return value.quantize(Decimal(step), ROUND_HALF_UP)


def warden_and_wells(world: World) -> Problem:
    reserve, year = f"{world.name()} Nature Reserve", world.rng.randint(2014, 2018)
    depths = []
    for date in (f"{year - 3}-05-01", f"{year}-03-01", f"{year + 1}-02-01"):
        warden, place = world.person(), world.name()
        box = table([reserve, ""], [("Warden", warden)], "infobox")
        world.edit(reserve, date, f"{reserve} is a wetland on the north shore.", box)
        fathoms = sorted(world.numbers(5, 6, 40))
        rows: list[list[object]] = [
            [well, depth] for well, depth in zip(world.names(5), fathoms, strict=True)
        ]
        rows[4][0] = f"{rows[4][0]} (a)"
        world.rng.shuffle(rows)
        title = f"The old wells of {place}"
        text = pdf(
            [title, "Depths are as the diggers gave them, in fathoms of six feet."],
            [[["Well", "Depth"], *rows], "(a) Filled in long ago; all the others are still open."],
        )
        world.paper(title, [warden], f"{year + 2}-07-01", text, world.rng.choice(JOURNALS))
        depths.append(fathoms[3])
    question = (
        f"At the close of {year}, Wikipedia named a warden for {reserve}. That person later wrote "
        "a paper on wells. In metres, to one decimal place, how deep is its deepest open well?"
    )
    return Problem(3, question, _round(depths[1] * Decimal("1.8288"), "0.1"))


def mooring_bill(world: World) -> Problem:
    open_register(world)
    boats, port, year = world.names(6), world.name(), world.rng.randint(2015, 2019)
    hours, late, rates = world.numbers(6, 30, 200), world.rng.randrange(6), []
    for boat in boats:
        owner = f"{world.name()} Towage"
        world.boats.append(Boat(boat, "tug", port, world.rng.randint(1960, 2000), owner))
        prices = sorted(world.numbers(3, 200, 900))
        for date, price in zip((f"{year}-01-15", f"{year}-11-20", ""), prices, strict=True):
            terms = (
                f"Hire is {price} crowns a day. Each day of 24 hours that is begun counts in full."
            )
            intro = "A family firm, towing barges and ships along the whole coast."
            world.publish(f"/{owner.split()[0].lower()}", owner, intro, terms, captured=date)
        rates.append(prices[0])
    rows: Rows = [
        ("Vessel", "Hired on", "Hours"),
        *((b, f"{year}-06-{n + 10}", hours[n]) for n, b in enumerate(boats)),
    ]
    fills = {f"A{n + 2}": RED if n == late else GREEN for n in range(6)}
    question = (
        f"One hire in my sheet is marked red as unpaid. The {register.TITLE} says who owns that "
        "boat. At the price the owner's site showed on the day of hire, how many crowns do I owe?"
    )
    owed = -(-hours[late] // 24) * rates[late]
    return Problem(3, question, owed, "hires.xlsx", lambda: workbook({"Hires": rows}, fills))


def spoken_order(world: World) -> Problem:
    clips, order = spoken_list(world)
    village, shop, rival = world.names(3)
    news = f"{rival} Stores closed in 2019, which left {shop} Supplies as the only shop."
    lead = f"{village} is a fishing village at the end of a single-track road."
    world.edit(village, "2022-03-03", lead, "<h2>Trade</h2>", news)
    for name in (f"{rival} Stores", f"{shop} Supplies"):
        prices = dict(zip(ORDERS, world.numbers(6, 3, 45), strict=True))
        rows: Rows = [["Item", "Crowns a pack", "Pack of"], *([k, v, 5] for k, v in prices.items())]
        path = f"/{name.split()[0].lower()}"
        world.files[f"{path}/prices.pdf"] = pdf([name, rows, "We do not split packs."])
        world.publish(
            path, name, "Hardware and household goods.", link(f"{path}/prices.pdf", "Prices")
        )
    question = (
        f"What is the least, in crowns, that this caller's final order can cost at the one shop "
        f"still trading in {village}?"
    )
    cost = sum(-(-count // 5) * prices[item] for item, count in order.items())
    return Problem(3, question, cost, "order.mp3", lambda: speech(clips))


def league_of_towns(world: World) -> Problem:
    league, towns, year = f"{world.name()} League", world.names(7), world.rng.randint(2015, 2019)
    people = dict(zip(towns, world.numbers(7, 800, 9000), strict=True))
    mark = f'<div class="nv-view"><a title="Template:{league}">v</a></div>'
    members = {f"{year - 2}-01-10": towns[:3], f"{year}-02-10": towns[:5], "2023-01-10": towns[2:]}
    for date, listed in members.items():
        box = table([league], [[" · ".join(sorted(listed))]], "navbox")
        world.edit(f"Template:{league}", date, mark + box)
    for town in towns:
        for date, count in (("2012-04-01", people[town] - 300), ("2024-04-01", people[town])):
            box = table([town, ""], [("Population", f"{count:,}")], "infobox")
            world.edit(town, date, f"{town} is a market town.", box, f"<div>{{{{{league}}}}}</div>")
    postcard = [[f"Greetings from {towns[2]}!"], [f"Posted on 12 August {year}"]]
    question = (
        "On the day this card was posted, the navbox under Wikipedia's article on its town named "
        "the members of a league. By their articles today, how many people live in those towns?"
    )
    total = sum(people[town] for town in towns[:5])
    return Problem(3, question, total, "card.png", lambda: to_bytes(scan(postcard), "PNG"))


def corrected_survey(world: World) -> Problem:
    bay, trust, reporter = world.name(), f"{world.name()} Trust", world.person()
    before, printed, corrected = world.numbers(3, 410, 990)
    home = f"/{trust.split()[0].lower()}"
    rows: Rows = [["Shore", "2010", "2020"], [bay, before, printed]]
    rows += [[name, *world.numbers(2, 100, 900)] for name in world.names(3)]
    world.files[f"{home}/census.pdf"] = pdf(
        ["Seal census", "Any corrections are posted under Notices on our site."],
        ["Pups born", rows],
    )
    notice = f"In the census, the 2020 figure in the first row should read {corrected}."
    world.unlisted.add(
        world.publish(f"{home}/notices", "Notices", "The hide is shut in May.", notice)
    )
    links = [link(f"{home}/census.pdf", "Seal census"), link(f"{home}/notices", "Notices")]
    world.publish(home, trust, "We look after wild shores.", *links)
    story = f"Visitors are flocking to see the seals. The counts come from a census by the {trust}."
    world.publish(f"/news/{bay.lower()}", f"Crowds at {bay} Bay", f"By {reporter}.", story)
    question = (
        f"{reporter} wrote about a bay's seals, drawing on a census. By its publisher's latest "
        "figures, what were that bay's 2020 births as a percentage of its 2010 births? Give one "
        "decimal place and no percent sign."
    )
    return Problem(3, question, _round(Decimal(100 * corrected) / before, "0.1"))


def foreign_invoices(world: World) -> Problem:
    country, bank, coin = world.name(), f"{world.name()} Bank", world.name().lower()
    facts = [("Currency", coin), ("Central bank", bank)]
    world.edit(
        country,
        "2020-01-20",
        f"{country} is an island state.",
        table([country, ""], facts, "infobox"),
    )
    # 2 March 2024 was a Saturday.
    rates = {day: world.rng.randint(210, 290) for day in range(1, 29) if day % 7 not in (2, 3)}
    home = f"/{bank.split()[0].lower()}"
    lines = [(f"2024-03-{day:02}", rate) for day, rate in rates.items()]
    world.files[f"{home}/rates.csv"] = csv_text(
        [("date", f"crowns per 100 {coin}"), *lines]
    ).encode()
    rule = "No rate is set at weekends, when the last one before stays in force."
    world.publish(home, bank, rule, link(f"{home}/rates.csv", "Daily rates, March 2024"))
    days, amounts = [5, 10, 14, 23, 26], [100 * n for n in world.numbers(5, 3, 60)]
    bills = [(f"N{n}", f"2024-03-{day:02}", amounts[n]) for n, day in enumerate(days)]
    void = world.rng.choice([0, 2, 4])
    sheets: dict[str, Rows] = {
        "Invoices": [
            (f"Our supplier in {country}, in its own money",),
            ("No.", "Date", "Amount"),
            *bills,
        ],
        "Amendments": [(f"N{void} was withdrawn and is not payable.",)],
    }
    owed = sum(
        amounts[n] // 100 * rates[max(known for known in rates if known <= day)]
        for n, day in enumerate(days)
        if n != void
    )
    question = (
        "Convert each payable invoice in this workbook at the rate that the supplier's central "
        "bank had in force on its date. How many crowns is that altogether?"
    )
    return Problem(3, question, owed, "invoices.xlsx", lambda: workbook(sheets, {}, "Amendments"))
