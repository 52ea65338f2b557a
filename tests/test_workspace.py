import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError


@pytest.fixture(params=["held folders", "plain paths"])
def workspace(request, tmp_path, monkeypatch):
    if request.param == "plain paths":  # as on Windows
        monkeypatch.setattr(os, "supports_dir_fd", set())
    return Workspace(tmp_path / "question")


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "secret").write_text("secret")
    return tmp_path / "outside"


def test_a_taken_name_is_numbered(workspace, outside):
    assert workspace.save("sub/a.txt", b"one") == "sub/a.txt"
    assert workspace.save("sub/a.txt", outside / "secret") == "sub/a-2.txt"
    assert workspace.names() == ["sub/a-2.txt", "sub/a.txt"]
    for name in ("sub/a.txt", "./sub/a.txt", str(workspace.root / "sub" / "a.txt")):
        with workspace.open(name) as file:
            assert file.read() == b"one"


def test_a_missing_file_is_answered_with_those_there_are(workspace):
    workspace.save("a.txt", b"")
    with pytest.raises(ToolError, match=r"no file 'b\.txt'.*Files: a\.txt"):
        workspace.open("b.txt")


@pytest.mark.parametrize("name", ["", ".", "../private/x", "a/../../x", "/x"])
def test_other_places_cannot_be_named(workspace, name):
    for action in (workspace.open, workspace.snapshot, lambda name: workspace.save(name, b"")):
        with pytest.raises(ToolError, match="not a file in the workspace"):
            action(name)


@pytest.mark.parametrize("name", ["a\0b", "a\udce9b"])
def test_a_name_that_is_not_text_is_mended_on_saving(workspace, name):
    assert workspace.save(name, b"") == "a_b"
    with pytest.raises(ToolError, match="not a file in the workspace"):
        workspace.open(name)


def test_links_pipes_and_folders_are_not_read(workspace, outside):
    (workspace.root / "link").symlink_to(outside / "secret")
    (workspace.root / "door").symlink_to(outside)
    (workspace.root / "loop").symlink_to("loop")
    (workspace.root / "folder").mkdir()
    os.mkfifo(workspace.root / "pipe")
    assert workspace.names() == []
    for name in ("link", "door/secret", "loop", "folder", "pipe"):
        for action in (workspace.open, workspace.snapshot):
            with pytest.raises(ToolError, match="not a regular file"):
                action(name)


def test_nothing_is_saved_through_a_link(workspace, outside):
    (workspace.root / "new").symlink_to(outside / "new")
    (workspace.root / "door").symlink_to(outside)
    assert workspace.save("new", b"x") == "new-2"
    with pytest.raises(ToolError, match="Cannot save"):
        workspace.save("door/new", b"x")
    assert [path.name for path in outside.iterdir()] == ["secret"]


def test_a_failed_save_leaves_no_file(workspace, outside, monkeypatch):
    def fill_the_disk(source, target):
        target.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfileobj", fill_the_disk)
    with pytest.raises(ToolError, match="No space left"):
        workspace.save("a.txt", b"whole")
    with pytest.raises(ToolError, match="Cannot save"):
        workspace.save("a.txt", outside / "missing")
    assert workspace.names() == []


def test_a_snapshot_is_private_and_follows_changes(workspace):
    workspace.save("a.txt", b"one")
    first = workspace.snapshot("a.txt")
    assert first.is_relative_to(workspace.private)
    assert workspace.snapshot("a.txt") == first
    (workspace.root / "a.txt").write_bytes(b"three")
    assert (first.read_bytes(), workspace.snapshot("a.txt").read_bytes()) == (b"one", b"three")


def test_any_name_is_saved_readably_or_refused(tmp_path):
    workspace = Workspace(tmp_path)

    @given(st.one_of(st.text(), st.text("é.😀/ ", min_size=100, max_size=400)))
    def saved(name):
        try:
            given_name = workspace.save(name, b"data")
        except ToolError:
            return
        assert given_name in workspace.names()
        assert workspace.snapshot(given_name).read_bytes() == b"data"

    saved()


def test_what_a_reader_saves_while_code_runs_is_not_the_codes_work(tmp_path):
    workspace = Workspace(tmp_path / "work")

    def unpack():
        for number in range(200):
            workspace.save(f"report_files/logo-{number}.png", bytes(50_000))

    with ThreadPoolExecutor() as pool:
        reader = pool.submit(unpack)
        while not reader.done():
            workspace.note_changes(workspace.contents())
    before = workspace.contents()
    (workspace.root / "chart.png").write_bytes(b"x")
    assert workspace.note_changes(before) == workspace.made() == ["chart.png"]
