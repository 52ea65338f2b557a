"""Lists the commands in groups in `gaia --help`."""

from typing import Any

from typer.core import TyperGroup

GROUPS = {
    "Ask": ("ask", "chat", "ui", "history"),
    "Set up": ("doctor", "init", "trust", "examples"),
    "Use the tools": ("read", "tool", "mcp"),
    "Run a benchmark": ("run", "merge", "restore"),
    "Study a run": ("score", "show", "compare", "audit", "report"),
    "Publish": ("submit", "export", "space"),
}


class GroupedCommands(TyperGroup):
    """Typer can group commands only in its boxed help, which is slow to load and poor in a pipe."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        ungrouped = dict(self.commands)
        for title, names in {**GROUPS, "Other": tuple(self.commands)}.items():
            rows = [
                (name.ljust(width), ungrouped.pop(name).get_short_help_str(limit=200))
                for name in names
                if name in ungrouped
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
