import gzip
import io
import lzma
import tarfile

import py7zr
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.errors import ToolError
from gaia_agent.readers.archives import xz
from gaia_agent.tools.builtin.read import read
from tests.readers.samples import zipped
from tests.support.documents import open_document


def tarred(members, mode="w:gz"):
    """A member whose content is text is a link to that path."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def seven_zipped(members, **options):
    with py7zr.SevenZipFile(file := io.BytesIO(), "w", **options) as archive:
        for name, content in members.items():
            archive.writestr(content, "placeholder")
            archive.header.files_info.files[-1]["filename"] = name  # it refuses unsafe names
    return file.getvalue()


@pytest.mark.parametrize(
    "pack", [zipped, tarred, seven_zipped, lambda members: tarred(members, "w")]
)
def test_a_member_that_leaves_the_folder_is_skipped_and_named(parser, pack):
    outside = ["../up.txt", "/root.txt", "a/../../b.txt", "..\\back.txt", "C:/drive.txt"]
    parsed = parser.parse("box.bin", pack(dict.fromkeys([*outside, "in/ok.txt"], b"x")))
    assert parsed.members == ["box/in/ok.txt"]
    assert parsed.parts[0].text.count("its path leaves the folder") == len(outside)
    assert "Skipped '../up.txt'" in parsed.parts[0].text


def test_links_are_not_made(parser):
    parsed = parser.parse("box.tar.gz", tarred({"door": "/tmp", "door/a.txt": b"x"}))
    assert parsed.members == ["box/door/a.txt"]
    assert "Skipped 'door': it is a link" in parsed.parts[0].text


@pytest.mark.parametrize("pack", [zipped, tarred, seven_zipped])
def test_limits(parser, pack):
    with pytest.raises(ToolError, match=r"readers\.members"):
        parser.parse("a.bin", pack(dict.fromkeys("abc", b"x")), members=2)
    with pytest.raises(ToolError, match=r"readers\.unpacked_mb"):
        parser.parse("a.bin", pack({"a": bytes(2_000_000)}), unpacked_mb=1)


def test_a_gz_bomb_is_stopped(parser):
    with pytest.raises(ToolError, match=r"readers\.unpacked_mb"):
        parser.parse("a.gz", gzip.compress(bytes(5_000_000)), unpacked_mb=1)


def test_an_oversized_xz_is_refused_before_anything_is_unpacked(parser, monkeypatch):
    monkeypatch.setattr(lzma.LZMAFile, "read", None)
    with pytest.raises(ToolError, match=r"readers\.unpacked_mb"):
        parser.parse("a.xz", lzma.compress(bytes(600_000), preset=0) * 2, unpacked_mb=1)


@pytest.mark.slow
def test_an_xz_states_its_size(tmp_path):
    @given(st.lists(st.tuples(st.integers(0, 40_000), st.integers(0, 3)), min_size=1, max_size=3))
    def check(streams):
        packed = (lzma.compress(bytes(size), preset=0) + bytes(4 * pad) for size, pad in streams)
        (tmp_path / "a.xz").write_bytes(b"".join(packed))
        assert xz.stated_size(tmp_path / "a.xz") == sum(size for size, _ in streams)

    check()


@pytest.mark.slow
def test_7z_with_a_password(parser):
    locked = seven_zipped({"in/ä.txt": b"tern", "empty.txt": b""}, password="key")
    files = parser.parse("box.7z", locked, password="key").files
    contents = {name: path.read_bytes() for name, path in files.items()}
    assert contents == {"box/in/ä.txt": b"tern", "box/empty.txt": b""}
    with pytest.raises(ToolError, match="give its password"):
        parser.parse("box.7z", locked)
    with pytest.raises(ToolError, match="another password"):
        parser.parse("box.7z", locked, password="other")


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "Größe.txt"),
        ("cp437", "Größe.txt"),
        ("cp437", "café.txt"),
        ("cp850", "relatório_ação.txt"),
        ("cp852", "zażółć.txt"),
        ("cp866", "Отчёт за март.txt"),
        ("cp866", "данные.txt"),
        ("cp932", "売上表.txt"),
        ("cp932", "日本語のファイル.txt"),
        ("gbk", "销售报告.txt"),
        ("gbk", "数据.txt"),
        ("big5", "會議記錄.txt"),
        ("cp949", "보고서.txt"),
    ],
)
def test_zip_names_in_legacy_encodings(parser, encoding, name):
    raw = name.encode(encoding)
    archive = zipped({"x" * len(raw): "a"}).replace(b"x" * len(raw), raw)
    assert parser.parse("box.zip", archive).members == [f"box/{name}"]


def test_a_tar_that_breaks_off_says_so(parser):
    whole = tarred({"a.txt": b"1", "b.txt": b"2"}, "w")
    assert "damaged" not in parser.text("a.tar", whole)
    for broken in (whole[:1024], whole[:1024] + b"?" + whole[1025:]):
        assert "later files are lost" in parser.text("a.tar", broken)


@pytest.mark.slow
async def test_a_listing_first_and_members_like_any_file(make_context):
    context = make_context(page_chars=4000)
    inner = gzip.compress(b"port,fee\nQuay,8\n")
    context.workspace.save("box.zip", zipped({"fees.csv.gz": inner, "junk": bytes(range(256))}))
    listing = (await read.run(context, {"source": "box.zip"})).text
    assert "box/fees.csv.gz" in listing
    assert "Quay" not in listing
    hits = (await read.run(context, {"source": "box.zip", "find": "quay"})).text
    assert "[box/fees.csv, row 2, column port] | Quay | 8 |" in hits
    assert "| Quay | 8 |" in (await read.run(context, {"source": "box/fees.csv"})).text
    assert "| Quay | 8 |" in (await read.run(context, {"source": "box.zip", "page": 1})).text
    assert "(Not read: box/junk is of an unknown" in (await open_document(context, "box.zip")).text


async def test_nesting_has_a_limit(make_context):
    context = make_context({"readers.nesting": 2})
    deep = zipped({"b.zip": zipped({"near.txt": "shallow", "c.zip": zipped({"far.txt": "abyss"})})})
    text = (await open_document(context, context.workspace.save("a.zip", deep))).text
    assert "shallow" in text
    assert "abyss" not in text
    assert "readers.nesting" in text


async def test_a_member_never_replaces_another_file(make_context):
    context = make_context()
    context.workspace.save("box/a.txt", b"mine")
    context.workspace.save("box.zip", zipped({"a.txt": "theirs"}))
    text = (await open_document(context, "box.zip")).text
    assert "- box/a-2.txt (6 bytes)" in text
    assert "[box/a-2.txt]\ntheirs" in text
    assert (context.workspace.root / "box/a.txt").read_text() == "mine"
