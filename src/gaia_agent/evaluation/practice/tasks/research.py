"""Tasks about the invented web."""

from collections import Counter

from gaia_agent.evaluation.practice import register
from gaia_agent.evaluation.practice.pdf import pdf
from gaia_agent.evaluation.practice.world import Boat, Problem, World, link, table

JOURNALS = ["Skerry Studies", "Tidal Letters", "Northern Field Notes", "Annals of the Strand"]


def open_register(world: World) -> None:
    world.publish("/register", register.TITLE, "Look up any boat and its owner, port and status.")


def infobox(world: World) -> Problem:
    island, hill, other = world.names(3)
    for name, summit in ((island, hill), (f"Little {island}", other)):
        facts = [("Area", f"{world.rng.randint(4, 90)} km²"), ("Highest point", summit)]
        lead = (
            f"{name} is an island of the outer sound, known for its seabirds and its long winters."
        )
        world.edit(name, "2021-05-04", lead, table([name, ""], facts, "infobox"))
    return Problem(1, f"What does Wikipedia call the summit of the island of {island}?", hill)


def festival(world: World) -> Problem:
    town, year = world.name(), world.rng.randint(2015, 2021)
    rows = [(each, world.name(), world.name()) for each in range(2014, 2023)]
    intro = "Crews from all along the coast race here each August, whatever the weather may be."
    results = table(["Year", "First", "Second"], rows)
    world.publish(f"/{town.lower()}-regatta", f"{town} Regatta: past results", intro, results)
    question = f"Which crew was runner-up at {town}'s regatta in {year}?"
    return Problem(1, question, rows[year - 2014][2])


def old_article(world: World) -> Problem:
    valley, year = world.name(), world.rng.randint(2016, 2019)
    mills = [(name, world.rng.choice(["working", "ruin"])) for name in world.names(19)]
    title = f"Watermills of {valley}"
    dates = [
        f"{year - 2}-03-09",
        f"{year}-02-11",
        f"{year}-12-28",
        f"{year + 1}-01-02",
        "2024-06-01",
    ]
    mills[9], mills[12] = (mills[9][0], "working"), (mills[12][0], "working")
    for date, count in zip(dates, (5, 8, 11, 14, 19), strict=True):
        lead = f"The {valley} valley once ground the corn of the whole district."
        world.edit(title, date, lead, "<h2>Mills</h2>", table(["Mill", "State"], mills[:count]))
    question = (
        f"As {year} closed, how many mills did Wikipedia's page on {valley}'s watermills show as "
        "working?"
    )
    return Problem(2, question, sum(state == "working" for _, state in mills[:11]))


def busy_editor(world: World) -> Problem:
    title, editors, year = f"{world.name()} Viaduct", world.names(4), world.rng.randint(2015, 2019)
    text, added = f"{title} carries a railway over a gorge.", Counter[str]()
    for month in range(36):
        user, date = world.rng.choice(editors), f"{year - 1 + month // 12}-{month % 12 + 1:02}-14"
        addition = " It was inspected again." * world.rng.randint(1, 9)
        text += addition
        added[user] += len(addition) if date.startswith(str(year)) else 0
        world.edit(title, date, text, user=user, comment="expand")
    user, grown = added.most_common(1)[0]
    question = (
        f"By how many bytes did {user}'s edits of {year} grow Wikipedia's article on {title}?"
    )
    return Problem(2, question, grown)


def old_tariff(world: World) -> Problem:
    baths, year = f"{world.name()} Baths", world.rng.randint(2014, 2018)
    path, prices = f"/{baths.split()[0].lower()}-baths", sorted(world.numbers(4, 12, 70))
    dates = [f"{year - 1}-08-20", f"{year}-04-02", f"{year}-10-19", ""]
    for date, price in zip(dates, prices, strict=True):
        rows = [("Swim", price // 3), ("Steam room", price), ("Towel", 2)]
        intro = "We are open every day of the year from seven until late. Prices are in crowns."
        world.publish(
            path, f"{baths}: tariff", intro, table(["Ticket", "Price"], rows), captured=date
        )
    question = (
        f"How many crowns dearer is the steam room at {baths} today than its own site said on "
        f"1 September {year}?"
    )
    return Problem(2, question, prices[3] - prices[1])


def preprint(world: World) -> Problem:
    cave, year, counts = world.name(), world.rng.randint(2018, 2022), world.numbers(4, 11, 60)
    for offset, (placed, lost) in enumerate(
        [(counts[0] + 60, counts[1]), (counts[2] + 60, counts[3])]
    ):
        title = f"Bat echoes in {cave} Cave{', revisited' if offset else ''}"
        text = pdf(
            [title, "1. Aim", "We listened to the colony through one winter."],
            ["2. Method", f"We hung {placed} recorders along the main gallery."],
            ["3. Results", f"Flooding ruined {lost} of the recorders; the rest were retrieved."],
        )
        world.paper(title, [world.person(), world.person()], f"{year + 2 * offset}-03-17", text)
    question = f"How many recorders came back in the {year} arXiv study of {cave} Cave's bats?"
    return Problem(2, question, counts[0] + 60 - counts[1])


def first_journal(world: World) -> Problem:
    authors, moor = [world.person() for _ in range(3)], world.name()
    title = f"Lichens of {moor} Moor"
    world.paper(title, authors, "2020-06-01", pdf([title]), JOURNALS[0])
    venues = world.rng.sample(JOURNALS, 3)
    others = [
        (1, 2016, venues[0]),
        (1, 2009, venues[1]),
        (1, 2013, venues[2]),
        (0, 2004, venues[0]),
    ]
    for author, year, venue in others:
        other = f"Mosses near {world.name()}"
        world.paper(other, [authors[author], world.person()], f"{year}-02-01", pdf([other]), venue)
    question = f'Which journal first printed work by the second-named author of "{title}"?'
    return Problem(2, question, venues[1])


def vessel_register(world: World) -> Problem:
    open_register(world)
    ports, owners = world.names(3), world.names(6)
    for index in range(60):
        kind = "tug" if index < 14 else world.rng.choice(register.KINDS[:2])
        port = ports[0] if index < 11 else world.rng.choice(ports[1:])
        status = "scrapped" if index % 4 == 1 else "active"
        built, owner = world.rng.randint(1948, 2004), f"{world.rng.choice(owners)} Marine"
        world.boats.append(Boat(world.name(), kind, port, built, owner, status))
    tugs = [b for b in world.boats if (b.kind, b.port, b.status) == ("tug", ports[0], "active")]
    question = (
        f"In the {register.TITLE}, how many of {ports[0]}'s tugs date from before 1985 and have "
        "not been broken up?"
    )
    return Problem(2, question, sum(boat.built < 1985 for boat in tugs))


def newsletters(world: World) -> Problem:
    club, total, links = f"{world.name()} Bird Club", 0, []
    home = f"/{club.split()[0].lower()}-birds"
    for issue in range(1, 25):
        counts = {bird: world.rng.randint(1, 40) for bird in ("Curlew", "Dunlin", "Snipe", "Knot")}
        del counts[world.rng.choice(sorted(counts))]
        total += counts.get("Snipe", 0)
        rows = table(["Bird", "Ringed"], counts.items())
        path = world.publish(f"{home}/{issue}", f"Bulletin {issue}", "This month's ringing.", rows)
        world.unlisted.add(path)
        links.append(link(path, f"Bulletin {issue}"))
    world.publish(home, club, "All our monthly bulletins are here.", *links)
    return Problem(2, f"Over all the bulletins of the {club}, how many snipe were ringed?", total)
