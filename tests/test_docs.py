import re
import shutil

import pytest

from docs.generate import pages
from tests.support.needs import PROJECT
from tests.support.scripted import Scripted, call, results

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
]


def test_the_references_are_current():
    generated = dict(pages())
    assert {path.name for path in generated} >= {"settings.md", "commands.md"}
    for path, text in generated.items():
        assert path.read_text(encoding="utf-8") == text, "run: make docs"


@pytest.mark.parametrize("code", EXAMPLES)
def test_a_python_example_runs(code, monkeypatch, capsys):
    def model(body):
        return results(body)[0] if results(body) else call("calculate", expression="6*7")

    shutil.copytree(PROJECT / "samples", "samples")
    with Scripted(always=model) as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        exec(code, {"__name__": "example"})
    assert ("42" in capsys.readouterr().out) is ("print(" in code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((.+?)\)", prose)):
        if not target.startswith("http"):
            path = page.parent / (target or page.name)
            assert path.exists()
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
