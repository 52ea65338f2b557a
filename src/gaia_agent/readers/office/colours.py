"""Names a colour by its hex code and its everyday name."""

import colorsys
from functools import lru_cache

# Excel's default palette, from index 8 on; 0 to 7 repeat its first eight.
_PALETTE = (
    "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF 800000 008000 000080 808000 800080 "
    "008080 C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF 000080 FF00FF "
    "FFFF00 00FFFF 800080 800000 008080 0000FF 00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF "
    "FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696 003366 339966 003300 333300 "
    "993300 993366 333399 333333"
)
INDEXED = _PALETTE.split()[:8] + _PALETTE.split()
# Each name holds up to this hue, in degrees.
_HUES = {14: "red", 43: "orange", 70: "yellow", 165: "green", 188: "cyan", 252: "blue"}
_HUES |= {292: "purple", 318: "magenta", 344: "pink", 361: "red"}


def _hls(rgb: str) -> tuple[float, float, float]:
    red, green, blue = (part / 255 for part in bytes.fromhex(rgb))
    return colorsys.rgb_to_hls(red, green, blue)


def apply_tint(rgb: str, tint: float) -> str:
    """Office's lighter (above 0) or darker variant of a colour."""
    if not tint:
        return rgb
    hue, light, saturation = _hls(rgb)
    light = light * (1 + tint) if tint < 0 else light * (1 - tint) + tint
    parts = colorsys.hls_to_rgb(hue, min(max(light, 0), 1), saturation)
    return bytes(round(part * 255) for part in parts).hex().upper()


@lru_cache(maxsize=4096)
def describe_colour(rgb: str) -> str:
    """Such as `#FF0000 (red)`."""
    try:
        return f"#{rgb.upper()} ({_name(rgb)})"
    except ValueError:
        return rgb


def _name(rgb: str) -> str:
    hue, light, saturation = _hls(rgb)
    if light < 0.07 or light > 0.98:
        return "black" if light < 0.5 else "white"
    shade = "dark " if light < 0.24 else "light " if light > 0.72 else ""
    if saturation < 0.12:
        return f"{shade}grey"
    name = next(name for limit, name in _HUES.items() if hue * 360 < limit)
    if light < 0.36:
        name = {"orange": "brown", "yellow": "olive", "cyan": "teal", "magenta": "purple"}.get(
            name, name
        )
    if name == "red" and light > 0.8:
        return "light red or pink"
    return shade + name
