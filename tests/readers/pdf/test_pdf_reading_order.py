"""Each text on a page is read whole, and a list or a program keeps its lines."""

import math
import re

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont

from tests.readers.samples import pdf

STORY = [
    "We walked the salt marsh on each spring tide and",
    "counted every nest that lay near the path. In the",
    "first season the wardens found 214 nests, of which",
    "the foxes took about a third before any chick had",
    "hatched. A fence was put up in the winter that came",
    "after, and it kept the foxes out for six more years",
    "until a storm in the autumn laid the whole length",
    "of it flat on the sand.",
]
SEQUEL = [line.replace("the", "our").lower() for line in STORY]


def write(canvas, x, y, lines, *, size=10, leading=12, font="Helvetica"):
    canvas.setFont(font, size)
    for index, line in enumerate(lines):
        canvas.drawString(x, y - leading * index, line)


def photo(canvas, x, y, width, height):
    canvas.drawImage(
        ImageReader(Image.new("RGB", (60, 80), (x % 255, y % 255, 0))), x, y, width, height
    )


@pytest.fixture
def read(parser):
    return lambda draw: parser.parse("a.pdf", pdf(draw)).parts[0].text


def flat(*texts):
    return " ".join(" ".join(texts).split())


@pytest.mark.parametrize("sidebar_first", [True, False])
def test_a_sidebar_of_short_lines_is_not_read_across_the_text(read, sidebar_first):
    sidebar = ["Skills", "Sailing", "Welding", "Knots", "Charts", "Engines"]

    def draw(canvas):
        parts = [(60, 695, sidebar, 17), (200, 700, STORY, 12)]
        for x, y, lines, leading in parts if sidebar_first else parts[::-1]:
            write(canvas, x, y, lines, leading=leading)

    assert flat(read(draw)) == flat(*sidebar, *STORY)


def test_a_short_note_beside_a_paragraph_does_not_break_its_sentence(read):
    def draw(canvas):
        write(canvas, 60, 700, STORY[:4])
        write(canvas, 400, 683, ["Filed", "Monday"])

    assert flat(read(draw)) == flat(*STORY[:4], "Filed Monday")


def test_a_date_that_is_drawn_later_stays_on_its_line(read):
    def draw(canvas):
        write(canvas, 60, 700, ["Work", "Harbour Pilot", "Tollhaven Port"])
        write(canvas, 480, 688, ["2019 to 2024"])

    assert read(draw) == "Work\nHarbour Pilot | 2019 to 2024\nTollhaven Port"


def test_a_caption_stays_with_its_picture_beside_the_text(read):
    def draw(canvas):
        write(canvas, 60, 700, STORY)
        photo(canvas, 340, 660, 100, 50)
        write(canvas, 350, 648, ["The new fence"])

    story, picture, caption = read(draw).split("\n\n")
    assert (flat(story), picture[:8], caption) == (flat(*STORY), "[picture", "The new fence")


def test_the_running_head_and_foot_stay_out_of_the_columns(read):
    def draw(canvas):
        write(canvas, 60, 770, ["Marsh Notes"])
        write(canvas, 330, 770, ["Spring issue"])
        write(canvas, 60, 730, STORY)
        write(canvas, 330, 730, SEQUEL)
        write(canvas, 60, 40, ["Printed in Tollhaven"])

    expected = ["Marsh Notes | Spring issue", *STORY, *SEQUEL, "Printed in Tollhaven"]
    assert flat(read(draw)) == flat(*expected)


def test_the_authors_above_two_columns_come_before_both(read):
    def draw(canvas):
        write(canvas, 100, 700, ["Ida Bergman", "Tollhaven"])
        write(canvas, 380, 700, ["Bo Eklunden", "Northpier"])
        write(canvas, 60, 640, STORY)
        write(canvas, 330, 640, SEQUEL)

    text = flat(read(draw))
    assert text.endswith(flat(*STORY, *SEQUEL))
    assert "Bo Eklunden" in text


def test_bullets_that_are_drawn_keep_the_items_apart(read):
    items = [
        "rope of any length up to the whole ninety metres",
        "oars for a boat of up to five metres long",
    ]

    def draw(canvas):
        write(canvas, 80, 700, items)
        for y in (703, 691):
            canvas.circle(72, y, 1.6, stroke=0, fill=1)

    assert read(draw).splitlines() == [f"• {item}" for item in items]


def test_the_longest_line_of_a_list_is_no_wrapped_line(read):
    items = ["rope - any length", "oars - for small boats", "sail - the old one", "pump"]
    assert read(lambda canvas: write(canvas, 80, 700, items)).splitlines() == items


def test_code_keeps_its_lines_and_indents(read):
    code = [
        "for boat in boats if boats else list_of_default_boats:",
        "    total = total + boat.length * rate + boat.extra_fee",
        "    if total > limit:",
        "        break",
        "print(total)",
    ]
    assert read(lambda canvas: write(canvas, 60, 700, code, font="Courier")).splitlines() == code


def test_a_drop_capital_opens_its_word(read):
    def draw(canvas):
        write(canvas, 60, 688, ["W"], size=28)
        write(canvas, 88, 700, [STORY[0][1:], STORY[1]])
        write(canvas, 60, 676, STORY[2:])

    assert flat(read(draw)) == flat(*STORY)


def test_turned_texts_are_marked_and_kept_apart(read):
    def draw(canvas):
        write(canvas, 60, 700, STORY)
        canvas.rotate(90)
        write(canvas, 600, -30, ["Draft copy"])
        write(canvas, 200, -30, ["Room 4"])

    assert read(draw).endswith("\n\n[turned text: Draft copy | Room 4]")


def test_scattered_labels_get_a_note_and_columns_get_none(read):
    def scattered(canvas):
        write(canvas, 300, 693, ["North pier", "(closed)"])
        write(canvas, 60, 600, ["Slipway", "(steep)"])
        write(canvas, 60, 700, ["Fuel berth", "(diesel)"])
        write(canvas, 300, 593, ["Boat yard", "(private)"])

    def columns(canvas):
        write(canvas, 60, 700, STORY)
        write(canvas, 330, 695, SEQUEL)

    text = read(scattered)
    assert text.startswith("(This page has scattered texts")
    assert "Fuel berth\n(diesel)" in text
    assert "scattered" not in read(columns)


def test_values_that_are_drawn_after_all_their_labels_stay_beside_them(read):
    def draw(canvas):
        write(canvas, 60, 700, ["Vessel:", "Skipper:"])
        write(canvas, 200, 700, ["Kittiwake", "Ida Bergman"])

    assert read(draw) == "Vessel: Kittiwake\nSkipper: Ida Bergman"


def test_chinese_lines_are_joined_without_a_space(read):
    lines = [
        "我们在每年春天沿着海边的小路数一数所有鸟",
        "巢并且把它们的位置记在一张很大的地图上面",
        "以便明年再看。",
    ]
    registerFont(UnicodeCIDFont("STSong-Light"))
    assert read(lambda canvas: write(canvas, 60, 700, lines, font="STSong-Light")) == "".join(lines)


def test_a_posters_columns_of_boxes_are_read_in_turn(read):
    def draw(canvas):
        boxes = [(320, 690, "Third"), (40, 730, "First"), (320, 470, "Fourth"), (40, 560, "Second")]
        for x, top, heading in boxes:
            canvas.rect(x - 8, top - 150, 260, 165)
            write(canvas, x, top, [heading, *STORY])

    text = read(draw)
    headings = re.findall("First|Second|Third|Fourth", text)
    assert headings == ["First", "Second", "Third", "Fourth"]


def test_a_large_number_comes_before_the_text_beside_it(read):
    def draw(canvas):
        write(canvas, 60, 672, ["02."], size=40)
        write(canvas, 118, 700, STORY[:4])

    assert flat(read(draw)) == flat("02.", *STORY[:4])


def test_an_entry_after_a_long_line_starts_its_own(read):
    lines = [
        "Courses: Tides, Weather, Ropework, Engines, Pilotage and basic Harbour law",
        "Northpier College, Tollhaven",
        "Courses: Charts, Signals, Radio, First aid, Cargo stowage and simple Book keeping",
    ]
    assert read(lambda canvas: write(canvas, 60, 700, lines)).splitlines() == lines


def test_a_sparse_plot_is_marked_if_it_has_a_caption(read):
    def draw(canvas):
        write(canvas, 100, 700, ["Figure 9: Nests by marsh"])
        canvas.rect(100, 500, 300, 190)
        for y in (540, 600, 650):
            canvas.rect(y / 2, y, 12, 4, stroke=0, fill=1)
            canvas.line(96, y, 100, y)

    assert '[vector drawing] {"Figure 9: Nests by marsh"' in read(draw)


def test_numbered_notes_keep_their_numbers(read):
    def draw(canvas):
        for index in range(4):
            write(canvas, 60, 700 - 30 * index, [str(index + 1)])
            write(canvas, 100, 700 - 30 * index, SEQUEL[2 * index : 2 * index + 2])

    assert re.search(r"3\W+hatched", read(draw))


def draw_in_pieces(canvas, x, y, width, height, radius):
    """A rectangle with round corners, each of many straight pieces, as a browser draws it."""
    centres = [
        (width - radius, height - radius),
        (radius, height - radius),
        (radius, radius),
        (width - radius, radius),
    ]
    points = [
        (x + dx + radius * math.cos(angle), y + dy + radius * math.sin(angle))
        for corner, (dx, dy) in enumerate(centres)
        for angle in (math.pi / 2 * (corner + step / 12) for step in range(13))
    ]
    path = canvas.beginPath()
    path.moveTo(*points[0])
    for point in points[1:]:
        path.lineTo(*point)
    path.close()
    canvas.drawPath(path, stroke=0, fill=1)


def test_a_browsers_box_is_no_drawing_and_its_dots_are_bullets(read):
    def draw(canvas):
        canvas.setFillGray(0.95)
        draw_in_pieces(canvas, 50, 690, 400, 50, 4)
        canvas.setFillGray(0)
        write(canvas, 60, 710, ["harbour run"])
        draw_in_pieces(canvas, 68, 651, 3.4, 3.4, 1.7)
        write(canvas, 80, 650, ["Moor the boat"])

    assert read(draw) == "harbour run\n\n• Moor the boat"


def test_a_smooth_curve_of_tiny_steps_is_a_drawing(read):
    def draw(canvas):
        write(canvas, 60, 700, STORY)
        path = canvas.beginPath()
        path.moveTo(100, 450)
        for step in range(1, 500):
            path.lineTo(100 + step / 5, 450 + 40 * math.sin(step / 80))
        canvas.drawPath(path)

    assert "[vector drawing]" in read(draw)


def test_a_line_that_reaches_over_the_gutter_cuts_no_sentence(read):
    def draw(canvas):
        write(canvas, 60, 700, STORY[:5])
        write(canvas, 200, 628, ["A heading that is too wide for it"])
        write(canvas, 330, 700, SEQUEL)

    assert flat(*SEQUEL[:6]) in flat(read(draw))


def test_code_with_chinese_arguments_keeps_its_lines(read):
    code = ["plt.plot(x_axis, y_axis)", "plt.show(block)"]
    registerFont(UnicodeCIDFont("STSong-Light"))

    def draw(canvas):
        write(
            canvas,
            60,
            700,
            ["figure = make_figure(wide, tall) # for the plot", code[0]],
            font="Courier",
        )
        for y, name, argument in (
            (676, "title(", "每年春天海边小路上鸟巢的数量"),
            (664, "xlabel(", "每年春天海边小路上鸟巢的年份"),
        ):
            write(canvas, 60, y, [name], font="Courier")
            write(canvas, 60 + 6 * len(name), y, [argument], font="STSong-Light")
        write(canvas, 60, 652, code[1:], font="Courier")

    assert len(read(draw).splitlines()) == 5


def test_a_numbered_heading_is_no_row_of_the_table_above(read):
    def draw(canvas):
        for x, cells in (
            (60, ["Port", "Pier", "Quay"]),
            (100, ["North", "West", "East"]),
            (200, ["12", "7", "9"]),
        ):
            for index, cell in enumerate(cells):
                write(canvas, x, 700 - 12 * index, [cell])
        write(canvas, 60, 656, ["2"], size=15)
        write(canvas, 100, 656, ["Tides"], size=15)

    assert read(draw).endswith("\n\n2 | Tides")


def test_a_low_badge_is_marked(read):
    def draw(canvas):
        write(canvas, 60, 700, STORY)
        canvas.drawImage(ImageReader(Image.new("RGB", (80, 15), "grey")), 60, 560, 80, 15)

    assert "[picture" in read(draw)


def test_a_table_inside_another_keeps_its_place(read):
    def draw(canvas):
        canvas.grid([50, 200, 550], [720, 700, 680])
        canvas.grid([50, 550], [680, 620])
        canvas.grid([50, 200, 550], [620, 600, 580])
        canvas.grid([60, 300, 540], [670, 650, 630])
        cells = {
            705: ("Name", "Ida"),
            685: ("Boat", "Tern"),
            605: ("Paid", "Cash"),
            585: ("Day", "Monday"),
        }
        for y, (label, value) in cells.items():
            write(canvas, 55, y, [label])
            write(canvas, 205, y, [value])
        write(canvas, 65, 655, ["Fee", "Mooring"], leading=20)
        write(canvas, 305, 655, ["Amount", "120"], leading=20)

    assert re.findall("Tern|Mooring|Cash", read(draw)) == ["Tern", "Mooring", "Cash"]
