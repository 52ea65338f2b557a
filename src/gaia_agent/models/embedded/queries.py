"""The common questions to a table, as a grammar: for when the model's own pandas has failed."""

import re

from gaia_agent.models.embedded.grammar import either, literal

_COLUMN = re.compile(r'^(".*?"): (number|datetime|text)(.*)', re.MULTILINE)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_COMPARE = '" " ("==" | "!=" | ">" | ">=" | "<" | "<=") " "'


def query_grammar(description: str) -> str:
    """Only real columns and values fit it. `description` is what `tables.open_tables` printed."""
    columns = _COLUMN.findall(description)
    frames = re.findall(r"^(df\d*) is ", description, re.MULTILINE)
    ordered = [name for name, kind, _ in columns if kind != "text"]
    return rf"""root ::= "```python\n" query "\n```"
query ::= {either(_QUERIES)}
rows ::= frame | filtered
filtered ::= frame "[" (test | "(" test (") " [&|] " (" test)+ ")") "]"
test ::= frame "[" {either(_test(*column) for column in columns)}
frame ::= {either(map(literal, frames))}
column ::= {either(literal(name) for name, _, _ in columns)}
amount ::= {either(map(literal, ordered)) if ordered else "column"}
total ::= "." ("sum" | "mean" | "median" | "max" | "min") "()"
where ::= ".idx" ("max" | "min") "()"
"""


_QUERIES = [
    'rows "[" amount "]" total',
    '"len(" rows ")"',
    'rows "[" column "]" (".nunique()" | ".value_counts()" where)',
    'filtered "[" column "].tolist()"',
    'frame ".loc[" rows "[" amount "]" where ", " column "]"',
    'rows ".groupby(" column ")[" amount "]" total (where | total)',
    '"(" rows "[" amount "] " [-+*/] " " rows "[" amount "])" total',
]


def _test(name: str, kind: str, examples: str) -> str:
    column = literal(f"{name}]")
    if kind == "number":
        return f'{column} {_COMPARE} "-"? [0-9]+ ("." [0-9]+)?'
    if kind == "datetime":
        part = f'".dt." ("year" | "month" | "day") {_COMPARE} [0-9]+'
        return rf'{column} ({part} | {_COMPARE} "\"" [-0-9]+ "\"")'
    values = _STRING.findall(examples) or ['""']
    return f'{column} (" == " | " != ") {either(map(literal, values))}'
