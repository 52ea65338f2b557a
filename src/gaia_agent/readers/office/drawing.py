"""Office's drawings: pictures, charts, diagrams and embedded files, wherever they stand."""

import itertools

from gaia_agent.readers.office.equations import from_omml
from gaia_agent.readers.office.package import Element, Package, attribute, text_in
from gaia_agent.readers.office.values import formatter
from gaia_agent.readers.tables import DocumentTables

_THEME_ORDER = "lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6 hlink folHlink"
_OFFICE_THEME = (
    "FFFFFF 000000 EEECE1 1F497D 4F81BD C0504D 9BBB59 8064A2 4BACC6 F79646 0000FF 800080"
)


def theme_colours(package: Package, part: str) -> dict[str, str]:
    """By name, in the order in which sheets number them."""
    colours = dict(zip(_THEME_ORDER.split(), _OFFICE_THEME.split(), strict=True))
    for name in package.linked_parts(part, "theme"):
        for slot in package.xml(name).iterfind("themeElements/clrScheme/*"):
            rgb = attribute(slot, "srgbClr") or attribute(slot, "sysClr", "lastClr")
            if rgb and slot.tag in colours:
                colours[slot.tag] = rgb.upper()
    return colours


def paragraphs(element: Element | None) -> list[str]:
    found = [] if element is None else element.iter("p")
    return [line for p in found if (line := "".join(map(_run_text, p)).strip())]


def _run_text(run: Element) -> str:
    if run.tag == "m":
        return from_omml(run)
    return "".join(piece.text or " " for piece in run.iter("t", "br"))


def graphics(package: Package, part: str, element: Element) -> list[str]:
    """Whatever the element refers to in other parts, as text."""
    found = []
    described = attribute(element, ".//docPr", "descr") or attribute(element, ".//cNvPr", "descr")
    for item in element.iter("blip", "imagedata", "chart", "relIds", "oleObj", "OLEObject"):
        reference = next(filter(None, map(item.get, ("r_embed", "r_id", "r_dm", "r_link"))), None)
        if not (name := package.target(part, reference)):
            continue
        if item.tag in ("blip", "imagedata"):
            found.append(package.picture(name, described))
        elif item.tag == "chart" and name in package:
            found.append(chart(package.xml(name), package.source.tables))
        elif item.tag == "relIds" and name in package:
            found.append(f"[diagram: {'; '.join(paragraphs(package.xml(name)))}]")
        else:
            found.append(package.read_embedded(name))
    return list(dict.fromkeys(found))


def chart(root: Element, tables: DocumentTables) -> str:
    plots = [plot.tag.removesuffix("Chart") for plot in root.iterfind(".//plotArea/*")]
    kinds = [kind for kind in plots if root.find(f".//plotArea/{kind}Chart") is not None]
    titles = [" ".join(paragraphs(t)) or text_in(t.find(".//v")) for t in root.iter("title")]
    names = [" ".join(_points(series.find("tx"))) for series in root.iter("ser")]
    if len(names) == 1 and root.find("chart/title") is not None:
        titles[0] = titles[0] or names[0]  # a title without text shows the only series' name
    lines = [f"[{' and '.join(kinds)} chart: {'; '.join(filter(None, titles)) or 'untitled'}]"]
    groups: dict[tuple[str, ...], list[list[str]]] = {}
    for index, series in enumerate(root.iter("ser")):
        name = names[index] or f"series {index + 1}"
        categories = _points(series.find("cat")) or _points(series.find("../ser/cat"))
        labels = tuple(categories or _points(series.find("xVal")))
        lines += (_trend_line(trend, name) for trend in series.iterfind("trendline"))
        columns = groups.setdefault(labels, [["", *labels]])
        columns.append([name, *(_points(series.find("val")) or _points(series.find("yVal")))])
        if sizes := _points(series.find("bubbleSize")):
            columns.append([f"{name} size", *sizes])
    for level in root.iterfind("chartData/data"):  # the newer kinds, such as waterfalls
        groups[(level.get("id", ""),)] = [["", *map(text_in, lvl)] for lvl in level.iter("lvl")]
    lines += (tables.add(itertools.zip_longest(*c, fillvalue="")) for c in groups.values())
    return "\n".join(lines)


def _trend_line(trend: Element, series: str) -> str:
    """The file holds no equation, unless its label was edited."""
    label = " ".join(paragraphs(trend))
    if not label and "1" in (attribute(trend, "dispEq"), attribute(trend, "dispRSqr")):
        label = "its equation or R² is drawn, but not stored"
    kind = attribute(trend, "trendlineType")
    return f"[{kind} trend line of {series}{label and ': '}{label}]"


def _points(element: Element | None) -> list[str]:
    if element is None:
        return []
    code = element.findtext(".//formatCode", "")
    points: dict[int, str] = {}
    for point in next(element.iter("lvl"), element).iter("pt"):
        index, value = int(point.get("idx", 0)), point.findtext("v", "")
        if code and value.lstrip("-").replace(".", "", 1).isdigit():
            value = formatter(code, bare_dates=True)(float(value))
        points[index] = value
    if not points:
        return [text for text in (element.findtext("v"), element.findtext(".//f")) if text]
    labels = [points.get(index, "") for index in range(min(max(points) + 1, 2**20))]
    for level in list(element.iter("lvl"))[1:]:  # a group's name is stored at its first member
        starts = {int(point.get("idx", 0)): point.findtext("v", "") for point in level}
        group = ""
        for index, label in enumerate(labels):
            group = starts.get(index, group)
            labels[index] = f"{group} {label}".strip()
    return labels
