"""An invented folder of PDFs, and scripted replies that answer a question about it in a table."""

from pathlib import Path

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from tests.support.scripted import call

QUESTION = "Compare the Bramley harvest and the cost of picking across these reports."
YEARS = {2023: ("1,240", "8,900"), 2024: ("1,515", "9,650"), 2025: ("1,180", "9,100")}
_WEATHER = {
    2023: "A dry June thinned the fruit, but what stayed on the trees was large and sound.",
    2024: "A mild spring and a wet July gave the heaviest crop since Long Acre was replanted.",
    2025: "A frost in late April took about a fifth of the blossom on the lower plots.",
}


def write_reports(folder):
    Path(folder).mkdir(parents=True)
    styles = getSampleStyleSheet()
    for year, (crates, cost) in YEARS.items():
        rows = [["Variety", "Plot", "Crates"], ["Discovery", "Mill Field", str(year - 1410)]]
        rows += [["Bramley", "Long Acre", crates], ["Russet", "Church End", str(2450 - year)]]
        rules = [("GRID", (0, 0), (-1, -1), 0.5, "grey"), ("ALIGN", (2, 0), (2, -1), "RIGHT")]
        rules.append(("BACKGROUND", (0, 0), (-1, 0), "#e8efe4"))
        story = [
            Paragraph(f"Pell Community Orchard: annual report {year}", styles["Title"]),
            Paragraph("An invented report, made to show the web UI.", styles["BodyText"]),
            PageBreak(),
            Paragraph(f"The {year} harvest", styles["Heading1"]),
            Paragraph(_WEATHER[year], styles["BodyText"]),
            Paragraph("Picking began in the first week of September.", styles["BodyText"]),
            Spacer(0, 14),
            Table(rows, colWidths=100, style=rules, hAlign="LEFT"),
            Paragraph("Costs", styles["Heading2"]),
            Paragraph(
                f"Volunteers again did most of the work. Picking cost £{cost} in all, chiefly for "
                "the hire of ladders, crates and the trailer.",
                styles["BodyText"],
            ),
        ]
        margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin"), 40)
        SimpleDocTemplate(f"{folder}/{year}.pdf", pagesize=(420, 595), **margins).build(story)


def replies():
    """For the folder `reports`."""
    quotes, rows = [], []
    for year, (crates, cost) in YEARS.items():
        quotes += [f"Bramley | Long Acre | {crates}", f"Picking cost £{cost} in all"]
        rows.append(f"| {year} | {crates} [{len(quotes) - 1}] | £{cost} [{len(quotes)}] |")
    conclusion = [
        "Each report gives both figures on its second page. **2024** had the largest harvest.",
        "Assumed: the cost of picking covers all three varieties.",
        *(f'[{number}] "{quote}"' for number, quote in enumerate(quotes, 1)),
        "Answer:",
        "| Year | Bramley crates | Cost of picking |\n|---|--:|--:|",
        *rows,
    ]
    return [call("read", source=f"reports/{year}.pdf") for year in YEARS], "\n".join(conclusion)
