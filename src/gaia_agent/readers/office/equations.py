"""Office's equations, and MathML, on one line."""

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
_MATHML = {
    "mfrac": "({})/({})",
    "msup": "{}^({})",
    "msub": "{}_({})",
    "munder": "{}_({})",
    "msubsup": "{}_({})^({})",
    "munderover": "{}_({})^({})",
    "mroot": "root({1})({0})",
}


def from_mathml(element: Element) -> str:
    tag = str(element.tag).rpartition(":")[2]
    inner = [from_mathml(child) for child in element if "annotation" not in str(child.tag)]
    if (form := _MATHML.get(tag)) and len(inner) == form.count("{"):
        return form.format(*inner)
    joint = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}.get(tag, "")
    text = (element.text or "").strip() + joint.join(inner)
    return {"msqrt": f"sqrt({text})", "mfenced": f"({text})"}.get(tag, text)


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
