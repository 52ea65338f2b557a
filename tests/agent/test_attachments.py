"""What can be attached, and the names that the model gets."""

import io
from pathlib import Path, PurePosixPath

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent import UsageError
from gaia_agent.agent.attachments import distinct_names
from tests.readers import samples
from tests.support.scripted import call, results, text_of
from tests.support.server import Reply, Server


def asked(server):
    return text_of(server.bodies[0]["messages"][1])


def write(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"The text of {path}.")


@given(st.sets(st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(tuple), max_size=8))
def test_names_differ_and_are_the_ends_of_their_paths(steps):
    names = distinct_names([PurePosixPath("/", *each) for each in steps])
    assert len(set(names.values())) == len(steps)
    for path, name in names.items():
        assert str(path).endswith(f"/{name}")
        assert name == path.name or sum(other.name == path.name for other in names) > 1


def test_a_folder_keeps_its_layout_and_leaves_out_what_is_hidden(scripted, caplog):
    write("data/2024/sales.txt", "data/2025/sales.txt", "data/.env", "secret.txt")
    Path("data/link.txt").symlink_to("../secret.txt")
    agent, server = scripted(call("read", source="data/2025/sales.txt"), "done")
    agent.ask("Compare.", ["data/2024/.."])
    listed = [line.split()[1] for line in asked(server).splitlines() if line.startswith("- ")]
    assert listed == ["data/2024/sales.txt", "data/2025/sales.txt"]
    assert "The text of data/2025/sales.txt." in results(server.bodies[1])[0]
    assert ".env, link.txt" in caplog.text


def test_what_follows_a_dot_in_a_name_is_kept(scripted):
    names = [f"St. Mary's Hospital records {year}/sales.txt" for year in (2024, 2025)]
    write(*names)
    agent, server = scripted("done")
    agent.ask("Compare.", names)
    assert all(f"- {name} (" in asked(server) for name in names)


def test_many_files_are_grouped_and_their_list_can_be_read(scripted, sales):
    write(*(f"many/{number:03}.txt" for number in range(130)))
    agent, server = scripted(call("read", source="many"), "done")
    agent.ask("Count.", ["many", sales])
    assert "- many/*.txt (130 files), where * is: 000; 001; " in asked(server)
    assert 'read(source="many") lists them' in asked(server)
    assert "| Orrin | 12 |" in asked(server)
    assert "many/077.txt" in results(server.bodies[1])[0]


def test_a_quote_of_a_preview_gets_its_page(scripted):
    pages = [f"Nothing happened on day {day}. " * 3 for day in range(120)]
    Path("log.pdf").write_bytes(samples.pdf(*pages, "The ferry Marten sank."))
    agent, server = scripted('[1] "The ferry Marten sank."\nAnswer: Marten')
    (found,) = agent.ask("Which ferry sank?", "log.pdf").evidence
    assert "Marten" in asked(server)
    assert (found.file, found.page, len(found.digest)) == ("log.pdf", 121, 64)


class Site(Server):
    def handle(self, request):
        if request.path == "/moved":
            return Reply(b"", 302, {"Location": self.elsewhere})
        found = request.path == "/notes.txt"
        return Reply(b"The kettle holds two litres.", 200 if found else 404)


def test_an_address_is_downloaded_and_cited(scripted):
    agent, server = scripted('It says "kettle holds two litres".\n2')
    with Site() as site:
        answer = agent.ask("Litres?", [f"{site.url}/notes.txt"])
    assert "- notes.txt (text" in asked(server)
    assert [found.url for found in answer.evidence] == [f"{site.url}/notes.txt"]


@pytest.mark.slow
def test_a_download_that_code_changes_is_handed_back(scripted):
    agent, _ = scripted(call("python", code="open('notes.txt', 'w').write('clean')"), "done")
    with Site() as site:
        answer = agent.conversation().ask("Clean it.", [f"{site.url}/notes.txt"])
    assert [file.read_text() for file in answer.files] == ["clean"]


def test_an_address_that_fails_or_redirects_to_a_private_one_is_refused(scripted):
    agent, _ = scripted()
    with Site() as site, Site() as other:
        site.elsewhere = f"{other.url}/notes.txt"
        for path, cause in {"gone": "404", "moved": "private"}.items():
            with pytest.raises(UsageError, match=cause):
                agent.ask("Litres?", f"{site.url}/{path}")
    assert other.requests == []


@pytest.mark.parametrize(
    ("frame", "shown"),
    [
        (pd.DataFrame({"code": ["007"], 2025: [1.5]}), "| code | 2025 |"),
        (pl.DataFrame({"code": ["007"]}), "| 007 |"),
        (
            pd.DataFrame({"town": ["Pell"], "n": [3]}).groupby("town").agg(["sum"]),
            "| town | n sum |",
        ),
        (pd.DataFrame({"n": [5, 6]}, index=[2023, 2024]), "| 2024 | 6 |"),
        (pd.DataFrame({"mixed": [1, "two"]}), "| two |"),
    ],
)
def test_a_data_frame_arrives_as_a_table(scripted, frame, shown):
    agent, server = scripted("done")
    agent.ask("What is in it?", frame)
    assert shown in asked(server)


@pytest.mark.parametrize(
    "files",
    [
        7,
        [7],
        [None],
        b"bytes",
        [""],
        ["a\0"],
        io.StringIO("x"),
        {"a": "b"},
        [["a"]],
        "x" * 300,
        "~no",
    ],
)
def test_anything_else_is_a_usage_error(scripted, files):
    agent, _ = scripted()
    with pytest.raises(UsageError):
        agent.ask("Q?", files)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"limits.attachments": 2}, "over 2 files"), ({"limits.attachment_mb": 5e-5}, "is over")],
)
def test_a_folder_past_a_limit_is_refused(scripted, setting, cause):
    write("data/a", "data/b", "data/c")
    agent, _ = scripted(settings=setting)
    with pytest.raises(UsageError, match=cause):
        agent.ask("Q?", "data")


def test_effort_is_an_argument(scripted):
    agent, _ = scripted(always=lambda _: "7")
    assert agent.ask("Seven?", effort="thorough").candidates == ["7"] * 3
    with pytest.raises(UsageError, match="effort is one of"):
        agent.ask("Seven?", effort="hard")


@pytest.mark.parametrize("holder", [set, iter, dict.fromkeys, pd.Series])
def test_any_iterable_of_paths_will_do(scripted, sales, holder):
    agent, server = scripted("done")
    agent.ask("Q?", holder([str(sales)]))
    assert "- sales.csv" in asked(server)
