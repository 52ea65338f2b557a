"""What the glyph names and codes of TeX's fonts stand for."""

import re

_SIZE = re.compile(r"(?:[bB]igg?|text|display|wide(?:r|st)?)$")
_PAIRS = """
    parenleft ( parenright ) bracketleft [ bracketright ] braceleft { braceright } slash /
    floorleft ⌊ floorright ⌋ ceilingleft ⌈ ceilingright ⌉ angbracketleft ⟨ angbracketright ⟩
    summation ∑ product ∏ coproduct ∐ integral ∫ contintegral ∮ radical √ union ⋃ intersection ⋂
    logicaland ⋀ logicalor ⋁ circleplus ⨁ circlemultiply ⨂ circledot ⊙ unionsq ⊔ unionmulti ⊎
    vextendsingle | vextenddouble ‖ bardbl ‖ hat ˆ tilde ˜ vector \u20d7 negationslash \u0338
    radicalbt ⎷ radicalvertex ⏐ radicaltp ⏐ prime ′ lessmuch ≪ greatermuch ≫ similarequal ≃
    epsilon1 ϵ rho1 ϱ pi1 ϖ lscript ℓ dotlessj ȷ planckover2pi1 ℏ Rfractur ℜ Ifractur ℑ
    owner ∋ mapsto ↦ arrowhookleft ↪ arrowhookright ↩ minusplus ∓ circleminus ⊖ circledivide ⊘
    diamondmath ⋄ star ⋆ latticetop ⊤ turnstileleft ⊢ turnstileright ⊣ triangle △ triangleinv ▽
    triangleright ▷ triangleleft ◁ follows ≻ precedesequal ⪯ followsequal ⪰ equivasymptotic ≍
    subsetsqequal ⊑ supersetsqequal ⊒ intersectionsq ⊓ arrowbothv ↕ arrownortheast ↗
    arrowsoutheast ↘ arrownorthwest ↖ arrowsouthwest ↙ circlecopyrt ○ square □ squaresolid ■
    trianglerightsld ▶ triangleleftsld ◀ trianglesolid ▲ triangledownsld ▼ diamondsolid ◆ check ✓
    lessorequalslant ⩽ greaterorequalslant ⩾ lessorsimilar ≲ greaterorsimilar ≳ defines ≜
    subsetnoteql ⊊ notexistential ∄ flat ♭ natural ♮ sharp ♯ visiblespace ␣
    intercal ⊺ wreathproduct ≀ circleasterisk ⊛ squareplus ⊞ squaremultiply ⊠ subsetsq ⊏
    bracehtipdownleft ⏜ bracehtipdownright ⏜ bracehtipupleft ⏝ bracehtipupright ⏝
""".split()  # noqa: SIM905
_NAMES = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))

# The font of large signs, whose names some programs drop.
EXTENSION_CODES = dict(
    enumerate(
        "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐"
        "⎝⎠⎜⎟⟨⟩⊔⊔∮∮⊙⊙⨁⨁⨂⨂∑∏∫⋃⋂⊎⋀⋁∑∏∫⋃⋂⊎⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√⎷⏐⏐‖↑↓⏜⏜⏝⏝⇑⇓"
    )
)
# A bitmap font names nothing. These are the codes of TeX's text fonts that differ from Latin-1.
BITMAP_CODES = {
    **dict(enumerate(["ff", "fi", "fl", "ffi", "ffl"], 0x0B)),
    **dict(enumerate("“”„«»–—", 0x10)),
    **dict(enumerate(["ff", "fi", "fl", "ffi", "ffl"], 0x1B)),
    0xF7: "œ",
    0xFF: "ß",
}
# From 0x80 on, by encoding: T1 for Latin letters, T2A for Cyrillic ones, and TS1 for signs.
LATIN_CODES = {
    **dict(enumerate("ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£", 0x80)),
    0x19: "ı",
    0xD7: "Œ",
    0xDF: "SS",
}
CYRILLIC_CODES = {
    **dict(enumerate("ҐҒЂЋҺҖҘЉЇҚҠҜӔҢҤЅӨҪЎҮҰҲЏҸҶЄӘЊЁ№¤§ґғђћһҗҙљїқҡҝӕңҥѕөҫўүұҳџҹҷєәњё„«»", 0x80)),
    **{code: chr(code + 0x350) for code in range(0xC0, 0x100)},
}
SIGN_CODES = {0x84: "†", 0x85: "‡", 0x87: "‰", 0x88: "•", 0x89: "℃", 0x97: "™", 0xBF: "€"}


def spell_tex_name(name: str) -> str:
    """Empty if it is not one of TeX's."""
    return _NAMES.get(_SIZE.sub("", name), "")
