"""Office's equations on one line."""

from gaia_agent.readers.office.package import Element, attribute

_FORMS = {
    "f": "({num})/({den})",
    "sSup": "{e}^({sup})",
    "sSub": "{e}_({sub})",
    "sSubSup": "{e}_({sub})^({sup})",
    "rad": "root({deg})({e})",
    "nary": "{sign}_({sub})^({sup}) {e}",
    "func": "{fName} {e}",
    "limLow": "{e}_({lim})",
}
_SLOTS = ("num", "den", "e", "sup", "sub", "deg", "fName", "lim")


def linear(element: Element | None) -> str:
    if element is None:
        return ""
    if element.tag == "t":
        return element.text or ""
    if form := _FORMS.get(str(element.tag)):
        slots = {slot: linear(element.find(slot)) for slot in _SLOTS}
        text = form.format(sign=attribute(element, "naryPr/chr", default="∫"), **slots)
        return text.replace("root()", "sqrt").replace("_()", "").replace("^()", "")
    if element.tag == "d":
        inside = ", ".join(map(linear, element.iterfind("e")))
        opening = attribute(element, "dPr/begChr", default="(")
        return f"{opening}{inside}{attribute(element, 'dPr/endChr', default=')')}"
    joint = {"m": "; ", "eqArr": "; ", "mr": ", "}.get(str(element.tag), "")
    return joint.join(filter(None, map(linear, element)))
