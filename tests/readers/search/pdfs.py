"""Draws the pages of a report."""

from tests.readers import samples

FILLER = [f"The harbour was calm on day {day} and the boats stayed in." for day in range(8)]


def page(*lines, number=None):
    """A line with tabs is a table's row."""

    def draw(canvas):
        for index, line in enumerate(lines):
            first, *cells = line.split("\t")
            canvas.drawString(50, 740 - 16 * index, first)
            for column, cell in enumerate(cells):
                canvas.drawRightString(380 + 90 * column, 740 - 16 * index, cell)
        if number is not None:
            canvas.drawString(300, 30, str(number))

    return draw


def report(count, special, front=0):
    """`special` has the lines of some pages. Numbering starts after `front` pages."""
    pages = (
        page(*special.get(n, FILLER), number=n - front if n > front else None)
        for n in range(1, count + 1)
    )
    return samples.pdf(*pages)
