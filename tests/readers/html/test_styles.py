"""What CSS does to text, and the tables outside a page's article."""

import pytest

from gaia_agent.readers.html.markdown import html_to_markdown


@pytest.mark.parametrize(
    ("css", "body", "text"),
    [
        ("", '<span style="text-decoration: red line-through">4</span> 3', "~~4~~ 3"),
        ("/* a */ .x, .old {text-decoration-line:line-through}", '<i class="a old">4</i>', "~~4~~"),
        ("ul > .done {text-decoration:line-through}", '<ul><li class="done">Oar</ul>', "- ~~Oar~~"),
        ("#a p {text-decoration:line-through}", '<div id="a"><p>x</p></div><p>y', "~~x~~\n\ny"),
        (".a:hover {text-decoration:line-through}", '<p class="a">x', "x"),
        ("@media print {.a {text-decoration:line-through}}", '<p class="a">x', "x"),
        ("del {text-decoration:line-through}", "<del>x</del>", "~~x~~"),
        (".up {vertical-align: super}", '10<span class="up">6</span>', "10^6"),
        (".up {position: relative; top: -.5em}", '10<span class="up">6</span>', "10^6"),
        (".up {position: absolute; top: -.5em}", '10<span class="up">6</span>', "106"),
        (".up {margin-top: -0.5em; top: -0.1em}", '10<span class="up">6</span>', "106"),
        ("", '101<span style="vertical-align:sub">2</span>', "101_2"),
        ("sup {vertical-align: super}", "10<sup>6</sup>", "10^6"),
    ],
)
def test_styles_that_change_the_meaning(css, body, text):
    assert html_to_markdown(f"<style>{css}</style>{body}") == text


def test_a_table_outside_the_article_is_named(parser):
    rows = "".join(
        f'<tr><td><a href="/{n}">Pier {n}</a><td><a href="/b">Berths</a>' for n in range(9)
    )
    article = "<p>The harbour was dredged again in the spring, after the storms.</p>" * 20
    page = f"<aside><table><tr><th>Pier<th>Use{rows}</table></aside><article>{article}</article>"
    main = parser.parse("a.html", page).parts[0].text
    assert "Pier 3" not in main
    assert main.endswith('where find reaches: table 1 (10 rows, "Pier, Use").]')
