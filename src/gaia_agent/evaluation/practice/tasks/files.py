"""Tasks about an attached document or table."""

import io
import json
import math
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gaia_agent.evaluation.practice.drawing import to_bytes
from gaia_agent.evaluation.practice.pdf import pdf
from gaia_agent.evaluation.practice.world import Problem, World

GREEN, YELLOW, RED = "92D050", "FFFF00", "FF0000"


def csv_text(rows: Iterable[Iterable[object]], separator: str = ",") -> str:
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def workbook(
    sheets: Mapping[str, Iterable[Sequence[object]]], fills: Mapping[str, str], hidden: str = ""
) -> bytes:
    """`fills` colours cells of the first sheet."""
    import openpyxl
    from openpyxl.styles import PatternFill

    book: Any = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == hidden else "visible"
        for row in rows:
            sheet.append(row)
    for address, colour in fills.items():
        book.worksheets[0][address].fill = PatternFill("solid", fgColor=colour)
    return to_bytes(book)


def kiln_log(world: World) -> Problem:
    glazes = ["ash", "celadon", "tenmoku"]
    rows = [(n, world.rng.choice(glazes), world.rng.randint(0, 9)) for n in range(1, 141)]
    glaze = world.rng.choice(glazes)
    question = f"In this kiln log, how many pots cracked over all the firings with {glaze} glaze?"
    text = csv_text([("firing", "glaze", "cracked"), *rows])
    return Problem(1, question, sum(n for _, g, n in rows if g == glaze), "kiln.csv", text.encode)


def night_watch(world: World) -> Problem:
    sights = ["Calm sea.", "Fog until dawn.", "Lamp trimmed.", "A schooner passed.", "Heavy swell."]
    lines = [f"Night {n}. {world.rng.choice(sights)}" for n in range(1, 2401)]
    night, finder = world.rng.randint(1500, 2300), world.name()
    lines[night] += f" {finder} found a walrus asleep on the slipway."
    question = "This is a light station's night book. Who found the walrus?"
    return Problem(1, question, finder, "night-book.txt", "\n".join(lines).encode)


def seed_bank(world: World) -> Problem:
    names = world.names(12)
    rates = {year: world.numbers(12, 40, 99) for year in (2019, 2021, 2023)}
    jars = [
        {"variety": name, "trials": [{"year": year, "sprouted": rates[year][n]} for year in rates]}
        for n, name in enumerate(names)
    ]
    best = names[rates[2021].index(max(rates[2021]))]
    question = "Which variety in this seed bank's file sprouted best in the 2021 trial?"
    return Problem(1, question, best, "seeds.json", json.dumps({"jars": jars}).encode)


def speaker_notes(world: World) -> Problem:
    venues, chosen = world.names(6), world.rng.randint(0, 5)

    def deck() -> bytes:
        from pptx import Presentation

        slides = Presentation()
        for index, venue in enumerate(venues):
            slide: Any = slides.slides.add_slide(slides.slide_layouts[1])
            slide.shapes.title.text = f"{venue} Hall"
            slide.placeholders[1].text = f"Seats {120 + 15 * index}"
            verdict = "Deposit paid on Friday." if index == chosen else "Only enquired so far."
            slide.notes_slide.notes_text_frame.text = verdict
        return to_bytes(slides)

    question = "For which hall in these slides has money been put down? Leave out the word Hall."
    return Problem(1, question, venues[chosen], "halls.pptx", deck)


def coloured_stock(world: World) -> Problem:
    lots = [(name, world.rng.randint(3, 40), world.rng.randint(5, 60)) for name in world.names(18)]
    colours = [GREEN, YELLOW, RED] * 6
    world.rng.shuffle(colours)
    key = [(), ("", "sold"), ("", "reserved"), ("", "spoiled")]
    fills = {f"A{row}": colour for row, colour in enumerate(colours, 4)}
    fills |= {"A23": GREEN, "A24": YELLOW, "A25": RED}
    rows = [("Cheese cellar",), (), ("Lot", "Wheels", "Price a wheel"), *lots, *key]
    value = sum(n * price for (_, n, price), c in zip(lots, colours, strict=True) if c == YELLOW)
    question = "What are the reserved lots in this cellar book worth together?"
    return Problem(2, question, value, "cellar.xlsx", lambda: workbook({"Cellar": rows}, fills))


def footnoted_landings(world: World) -> Problem:
    quays, tonnes = world.names(16), world.numbers(16, 110, 940)
    odd = world.rng.randrange(8)
    tonnes[odd] = world.rng.randint(2, 9)
    rows = [
        [quay, "herring" if n % 4 != 3 or n == odd else "sprat", tonnes[n]]
        for n, quay in enumerate(quays)
    ]
    total = sum(weight for weight, row in zip(tonnes, rows, strict=True) if row[1] == "herring")
    rows[odd][2] = f"{tonnes[odd] * 1000} *"
    header = ["Quay", "Species", "Landed (tonnes)"]
    report = pdf(
        ["Harbour Board: landings", [header, *rows[:8]], "Continued overleaf."],
        [[header, *rows[8:]], "* This quay's return was made in kilograms."],
    )
    question = "By this harbour board's return, how many tonnes of herring were landed in all?"
    return Problem(2, question, total, "landings.pdf", lambda: report)


def commented_quote(world: World) -> Problem:
    (old, new), metres, gates = world.numbers(2, 21, 48), *world.numbers(2, 3, 90)
    gate_price, signer = world.rng.randint(110, 190), world.person()

    def document() -> bytes:
        import docx

        quote = docx.Document()
        quote.add_heading("Quotation for fencing")
        line = quote.add_paragraph(f"Chestnut paling: {metres} metres at {old} crowns a metre.")
        remark = f"Agreed by telephone: make this {new} crowns a metre."
        quote.add_comment(line.runs, text=remark, author=signer)
        quote.add_paragraph(f"Gates: {gates} at {gate_price} crowns each.")
        quote.sections[0].footer.paragraphs[0].text = "Carriage of 35 crowns is added to each job."
        return to_bytes(quote)

    question = "Going by everything in this quotation, how many crowns will the whole job cost?"
    return Problem(2, question, metres * new + gates * gate_price + 35, "fencing.docx", document)


def zipped_meters(world: World) -> Problem:
    farms = dict(zip((f"{n:04}" for n in world.numbers(9, 1, 99)), world.names(9), strict=True))
    spring = {meter: world.rng.randint(1000, 9000) for meter in farms}
    used = dict(zip(farms, world.numbers(9, 200, 3000), strict=True))

    def readings(tenths: Mapping[str, int]) -> str:
        rows = [(meter, f"{value // 10},{value % 10}") for meter, value in sorted(tenths.items())]
        return csv_text([("meter", "reading"), *rows], ";")

    def archive() -> bytes:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as bundle:
            bundle.writestr("farms.csv", csv_text([("meter", "farm"), *farms.items()]))
            bundle.writestr("readings/april.csv", readings(spring))
            bundle.writestr(
                "readings/october.csv", readings({m: spring[m] + used[m] for m in farms})
            )
        return buffer.getvalue()

    top_three = [farms[meter] for meter in sorted(farms, key=lambda meter: -used[meter])[:3]]
    question = (
        "Which three farms drew the most water between the April and October meter readings? "
        "List them from most to least, separated by commas."
    )
    return Problem(2, question, ", ".join(top_three), "meters.zip", archive)


def peptide(world: World) -> Problem:
    residues = ["GLY", "ALA", "CYS", "SER", "LEU", "VAL", "CYS", "THR"]
    world.rng.shuffle(residues)
    lines, sulphurs = ["HEADER    AN INVENTED PEPTIDE"], []
    for number, residue in enumerate(residues, 1):
        backbone = ["N", "CA", "C", "O"]
        for atom in [*backbone, "SG"] if residue == "CYS" else backbone:
            place = [round(3 * number + world.rng.uniform(-2, 2), 3) for _ in "xyz"]
            if atom == "SG":
                sulphurs.append(place)
            lines.append(
                f"ATOM  {len(lines):5}  {atom:<3} {residue} A{number:4}    "
                f"{''.join(f'{value:8.3f}' for value in place)}  1.00 10.00           {atom[0]}"
            )
    question = (
        "How many picometres lie between this peptide's two sulphur atoms, to the nearest one?"
    )
    text = "\n".join([*lines, "END", ""])
    return Problem(2, question, round(100 * math.dist(*sulphurs)), "peptide.pdb", text.encode)
