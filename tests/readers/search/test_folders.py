"""`find` and `about` in a folder, a glob or an archive."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from gaia_agent.agent.engine import Engine
from gaia_agent.cli import app
from gaia_agent.common.globs import Glob
from gaia_agent.errors import ToolError, UsageError
from gaia_agent.events import ToolCall
from gaia_agent.mcp.folders import Folders
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.read import read
from gaia_agent.tools.sources.files import note_origin
from gaia_agent.tools.toolbox import Toolbox
from tests.readers import samples

FILES = {
    "logs/a.pdf": samples.pdf("Calm", "A tern flew by"),
    "logs/b.txt": "tern\ngull\nanother tern",
    "logs/old/c.csv": "bird,count\ntern,4\n",
    "logs/d.txt": "gulls only",
    "logs/.env": "KEY=tern-secret",
    "logs/.git/config": "tern-secret",
    "logs/credentials.json": '{"tern-secret": 1}',
    "other.txt": "tern",
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


async def test_hits_are_counted_by_file_before_any_is_shown(asker):
    result = await asker(FILES).result("logs", find="tern")
    summary, counts, *_ = result.text.split("\n\n")
    assert summary.startswith('4 hits for "tern" in 3 of 4 files.')
    assert counts.split("\n") == ["logs/b.txt: 2", "logs/a.pdf: 1 on page 2", "logs/old/c.csv: 1"]
    assert "[logs/a.pdf, page 2, line 1] A tern flew by" in result.text
    assert ("logs/a.pdf", 2, "A tern flew by") in [
        (e.file, e.page, e.text) for e in result.excerpts
    ]


@pytest.mark.parametrize("source", ["logs", "logs/", ".", "logs/*", "**/*", "logs/.*", "*.json"])
@pytest.mark.parametrize("search", [{"find": "tern"}, {"about": "tern secret key"}, {}])
async def test_hidden_files_and_secrets_stay_out(asker, source, search):
    try:
        text = await asker(FILES)(source, **search)
    except ToolError as error:
        text = str(error)
    assert "tern-secret" not in text
    assert "Left out" in text


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("logs/*.txt", {"logs/b.txt"}),
        ("*.txt", {"other.txt"}),
        ("*.PDF", {"logs/a.pdf"}),
        ("logs/**/*.csv", {"logs/old/c.csv"}),
        ("logs/o*", {"logs/old/c.csv"}),
    ],
)
async def test_a_glob_picks_files(asker, source, files):
    result = await asker(FILES).result(source, find="tern")
    assert {excerpt.file for excerpt in result.excerpts} == files


@given(st.lists(st.text("ab", min_size=1, max_size=2), min_size=1, max_size=4))
def test_a_glob_that_matches_a_file_reaches_into_its_folders(steps):
    name = "/".join(steps)
    for pattern in (name, "**", f"**/{steps[-1]}", "/".join("*" * len(steps)), steps[0]):
        assert Glob(pattern).matches(name)
        assert all(Glob(pattern).reaches_into("/".join(steps[:n])) for n in range(1, len(steps)))
    assert not Glob(f"{name}/*").matches(name)


async def test_a_file_with_brackets_in_its_name_is_no_glob(asker):
    ask = asker({"a[1].txt": "tern", "a1.txt": "gull", "b[2]/c.txt": "tern"})
    assert await ask("a[1].txt") == "tern"
    assert (await ask("b[2]", find="tern")).startswith("1 hit")


@pytest.mark.parametrize("source", ["..", "../*", "/", "/etc/*", "none/*"])
async def test_no_folder_outside_the_workspace_is_searched(asker, source):
    with pytest.raises(ToolError, match=r"not in the workspace|There is no file"):
        await asker(FILES)(source, find="root")


async def test_what_a_reader_unpacked_is_searched_once(asker):
    ask = asker({"in/a.zip": samples.zipped({"n.txt": "tern"}), "in/b.docx": samples.report()})
    first = await ask("in", find="tern")
    assert "in/a/n.txt: 1" in first
    assert await ask("in", find="tern") == first
    assert (await ask("in/a", find="tern")).startswith('1 hit for "tern" in in/a/n.txt')


async def test_absence_is_evidence_only_when_everything_was_searched(asker):
    ask = asker({"in/a.txt": "gull", "in/b.txt": "gull"})
    (absent,) = (await ask.result("in", find="tern")).excerpts
    assert (absent.kind, absent.text, absent.file) == ("absent", "tern", "in")
    ask.context.workspace.save("in/c.pdf", samples.pdf("tern", encrypt="key"))
    result = await ask.result("in", find="tern")
    assert "Not searched: 1 file. in/c.pdf is encrypted" in result.text
    assert result.excerpts == []
    assert (await ask("in", find="tern", password="key")).startswith("1 hit")


async def test_a_search_that_runs_out_of_time_goes_on_when_it_is_repeated(asker, monkeypatch):
    ask = asker({"in/a.txt": "tern", "in/b.txt": "tern"})
    await ask("in/a.txt", find="tern")
    toolbox = Toolbox([read], ask.context, "main")
    call = ToolCall(name="read", arguments={"source": "in", "find": "tern"})
    with monkeypatch.context() as patch:
        patch.setattr("gaia_agent.tools.sources.searched._TIME_SHARE", -1)
        text = (await toolbox.answer("main/1/0", call, 4000)).text
    assert text.startswith("1 hit")
    assert "Time ran out before 1 file (in/b.txt). Repeat this call" in text
    assert (await toolbox.answer("main/2/0", call, 4000)).text.startswith("2 hits")


async def test_every_file_with_a_hit_is_counted_on_some_page(asker):
    ask = asker({f"in/{n}.txt": "tern\n" * (n + 1) for n in range(14)}, page_chars=1500)
    pages = [await ask("in", find="tern")]
    while "Next: page=" in pages[-1]:
        pages.append(await ask("in", find="tern", page=len(pages) + 1))
    counts = re.findall(r"^in/(\d+).txt: (\d+)$", "\n".join(pages), re.M)
    assert counts == [(str(n), str(n + 1)) for n in reversed(range(14))]
    assert max(map(len, pages)) <= 1500
    whole = replace(ask.context, page_chars=None)
    ask.context = whole
    assert (await ask("in", find="tern")).count("] tern") == 105


async def test_a_download_in_a_folder_is_screened_and_is_material(asker):
    ask = asker({"a.txt": "tern leak", "b.txt": "tern"}, withholds=lambda url, text: "leak" in text)
    for name in ("a.txt", "b.txt"):
        note_origin(ask.context, name, f"https://example.org/{name}")
    result = await ask.result(".", find="tern")
    assert "leak" not in result.text
    assert result.material
    assert [excerpt.url for excerpt in result.excerpts] == ["https://example.org/b.txt"]


async def test_about_prefers_the_file_that_the_question_names(asker):
    files = {f"in/{port}.md": "# Fees\nThe mooring fee is {fee}." for port in ("alder", "birch")}
    files |= {f"in/{n}.md": "# Fees\nThe mooring fee, like any fee, is due." for n in range(9)}
    result = await asker(files, {"retrieval.passages": 1}).result(
        "in", about="Birch's mooring fee?"
    )
    assert "Passages by file, of 11 searched: in/birch.md (1)." in result.text
    assert "[in/birch.md > Fees]" in result.text


def test_the_command_searches_a_folder_a_glob_or_what_the_shell_made_of_one(tmp_path):
    write(tmp_path, FILES)
    (tmp_path / "logs" / "out.txt").symlink_to(tmp_path / "other.txt")

    def run(*sources):
        words = ["read", *sources, "--find", "tern"]
        return CliRunner().invoke(app, words, catch_exceptions=False)

    assert run("logs").stdout.startswith('4 hits for "tern" in 3 of 4 files.')
    assert "[a.pdf, page 2, line 1]" in run("logs/*.pdf").stdout
    expanded = run("logs/b.txt", "logs/old/c.csv", "logs/credentials.json")
    assert expanded.stdout.startswith('3 hits for "tern" in 2 of 2 files.')
    assert "credentials.json" in expanded.stderr
    with pytest.raises(UsageError, match="There is no file to read"):
        run("logs/*.doc")


async def test_an_mcp_client_searches_a_folder_as_it_is_now(tmp_path):
    from mcp import types

    from gaia_agent.mcp.server import _Handlers

    write(tmp_path / "shared", FILES)
    write(tmp_path, {"private/diary.txt": "tern-secret"})
    (tmp_path / "shared" / "door").symlink_to(tmp_path / "private")
    async with Engine(Settings.load()) as engine, engine.toolbox() as toolbox:
        handlers = _Handlers(engine, toolbox, Folders([tmp_path / "shared"]), lambda event: None)

        async def find(source):
            arguments = {"source": str(source), "find": "tern"}
            call = types.CallToolRequestParams(name="read", arguments=arguments)
            return (await handlers.call_tool(None, call)).content[0].text

        assert (await find("logs")).startswith('4 hits for "tern" in 3 of 4 files.')
        (tmp_path / "shared/logs/a.pdf").unlink()
        (tmp_path / "shared/logs/b.txt").write_text("a tern")
        assert (await find(tmp_path / "shared/logs")).startswith('2 hits for "tern" in 2 of 3')
        assert (await find("logs/*.txt")).startswith('1 hit for "tern" in 1 of 2 files.')
        for source in (".", "door", "door/*", "../private", tmp_path / "*/*", "logs/.git"):
            assert "tern-secret" not in await find(source)


@pytest.mark.parametrize("word", ["load", "table", "sales"])
async def test_our_advice_on_loading_a_table_is_no_hit(asker, word):
    files = {"logs/sales.csv": "bird,count\ntern,4\n", "logs/b.txt": "Load the sales table"}
    result = await asker(files).result("logs", find=word)
    assert result.text.startswith(f'1 hit for "{word}" in 1 of 2 files.')
