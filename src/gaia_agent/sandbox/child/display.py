"""Shows values as text, and plots and pictures as files in the workspace."""

import itertools
import sys
from functools import wraps
from pathlib import Path
from typing import Any
from weakref import WeakSet

from .after_import import adjust_after_import
from .protocol import PICTURE_SUFFIXES

# By default these fit a terminal: they hide the middle columns, and show 1234567.89 as 1.2346e6.
_PANDAS = {
    "max_columns": 100,
    "max_rows": 200,
    "max_colwidth": 200,
    "width": 10_000,
    "float_format": "{:.15g}".format,
}
_POLARS = {
    "tbl_cols": 100,
    "tbl_rows": 200,
    "fmt_str_lengths": 200,
    "tbl_width_chars": 10_000,
    "fmt_float": "full",
}


class Display:
    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._saved: WeakSet[Any] = WeakSet()
        self._for_script = False
        self._tables = {"pandas": self._adjust_pandas, "polars": self._adjust_polars}
        adjustments = {
            "matplotlib.pyplot": self._adjust_pyplot,
            "PIL.Image": self._adjust_pillow,
            **self._tables,
        }
        adjust_after_import(adjustments)

    def prepare(self, *, for_script: bool) -> None:
        """A script's output may be the answer, so its tables print as they would anywhere."""
        if for_script != self._for_script:
            self._for_script = for_script
            for name in self._tables.keys() & sys.modules.keys():
                self._tables[name](sys.modules[name])

    def value(self, value: Any) -> None:
        pillow = sys.modules.get("PIL.Image")
        if pillow and isinstance(value, pillow.Image):
            self._save_picture(value)
        elif isinstance(value, str):
            print(value or "''")
        elif type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
            print(value)  # 3.5, not np.float64(3.5)
        elif value is not None:
            print(repr(value))

    def figures(self, *_: object, **__: object) -> None:
        """Saves the open figures that code has not saved itself, and closes them."""
        if not (pyplot := sys.modules.get("matplotlib.pyplot")):
            return
        try:
            for figure in map(pyplot.figure, pyplot.get_fignums()):
                if figure.get_children()[1:] and figure not in self._saved:
                    figure.savefig(self._free_name("plot"), bbox_inches="tight")
        except Exception as error:  # raising would hide an error of the code's own
            print(f"[A figure could not be drawn: {error}]")
        finally:
            pyplot.close("all")

    def _save_picture(self, image: Any, *_: object, **__: object) -> None:
        fit = image if image.mode in ("1", "L", "P", "RGB", "RGBA") else image.convert("RGB")
        fit.save(self._free_name("picture"))

    def _free_name(self, stem: str) -> Path:
        paths = (self._workspace / f"{stem}-{number}.png" for number in itertools.count(1))
        return next(path for path in paths if not path.exists())

    def _adjust_pyplot(self, pyplot: Any) -> None:
        save = pyplot.Figure.savefig

        @wraps(save)
        def savefig(figure: Any, fname: object, **options: object) -> None:
            save(figure, fname, **options)
            path = Path(str(fname)).absolute()
            if path.suffix.lower() in PICTURE_SUFFIXES and path.is_relative_to(self._workspace):
                self._saved.add(figure)

        pyplot.Figure.savefig = savefig
        pyplot.Figure.show = lambda *_, **__: None  # it is saved when the run ends
        pyplot.show = lambda *_, **__: self.figures()

    def _adjust_pillow(self, pillow: Any) -> None:
        pillow.Image.show = lambda image, *_, **__: self._save_picture(image)

    def _adjust_pandas(self, pandas: Any) -> None:
        for name, value in _PANDAS.items():
            if self._for_script:
                pandas.reset_option(f"display.{name}")
            else:
                pandas.set_option(f"display.{name}", value)

    def _adjust_polars(self, polars: Any) -> None:
        if self._for_script:
            polars.Config.restore_defaults()
        else:
            polars.Config(**_POLARS)
