"""An attached archive reaches the workspace without its hidden files and files of secrets."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import py7zr
import pytest

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.saving.attached_files import AttachedFiles
from gaia_agent.common.workspace import Workspace
from gaia_agent.settings import Settings
from tests.readers import samples
from tests.readers.samples import unzipped, zipped

OPEN = {"app/a.txt": b"open", "app/Köln.csv": b"n\n1\n"}
ALL = {"app/.env": b"HUSH", **OPEN, "app/.git/config": b"HUSH", "keys\\id_rsa": b"HUSH"}


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def untarred(content):
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return {m.name.removeprefix("./"): archive.extractfile(m).read() for m in archive}


def seven_zipped(members, **options):
    with py7zr.SevenZipFile(buffer := io.BytesIO(), "w", **options) as archive:
        for name, content in members.items():
            archive.writestr(content, name)
    return buffer.getvalue()


def seven_unzipped(content):
    files = py7zr.io.BytesIOFactory(10**6)
    with py7zr.SevenZipFile(io.BytesIO(content)) as archive:
        archive.extractall(factory=files)
    return {name: file.read() for name, file in files.products.items()}


KINDS = {
    "zip": (zipped, unzipped),
    "tar": (tarred, untarred),
    "tar.gz": (lambda members: gzip.compress(tarred(members)), untarred),
    "tar.bz2": (lambda members: bz2.compress(tarred(members)), untarred),
    "tar.xz": (lambda members: lzma.compress(tarred(members)), untarred),
    "7z": (seven_zipped, seven_unzipped),
}


@pytest.fixture
def attach(tmp_path):
    """Gives what the workspace gets, if anything, and the notices."""
    settings = Settings.load(environ={}).readers

    def add(content, **limits):
        workspace = Workspace(tmp_path / "work")
        files = [Attachment(content, "given.bin")]
        attached = AttachedFiles(workspace).add(files, settings.model_copy(update=limits))
        got = [(workspace.root / name).read_bytes() for name in attached.files]
        return got[0] if got else None, " ".join(attached.notes)

    return add


@pytest.mark.parametrize("kind", KINDS)
def test_private_members_are_left_out_and_named(attach, kind):
    pack, unpack = KINDS[kind]
    got, notice = attach(pack(ALL))
    assert unpack(got) == OPEN
    assert notice.endswith("as hidden or for secrets: app/.env, app/.git, keys/id_rsa.")


@pytest.mark.parametrize("outer", ["zip", "tar.gz", "7z"])
@pytest.mark.parametrize("inner", ["zip", "tar.gz", "7z"])
def test_an_archive_inside_is_cleaned_too(attach, outer, inner):
    got, notice = attach(KINDS[outer][0]({"backup": KINDS[inner][0](ALL)}))
    assert KINDS[inner][1](KINDS[outer][1](got)["backup"]) == OPEN
    assert "backup/app/.env" in notice


@pytest.mark.parametrize("kind", KINDS)
def test_any_other_archive_stays_byte_for_byte(attach, kind):
    macs = {"__MACOSX/app/._a.txt": b"x", "app/.DS_Store": b"x"}
    content = KINDS[kind][0](OPEN | macs | {"report.docx": samples.word_file("")})
    assert attach(content) == (content, "")


def test_an_office_file_stays_byte_for_byte(attach):
    content = samples.sales_book()
    assert "_rels/.rels" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    assert attach(content) == (content, "")


@pytest.mark.parametrize(
    ("make", "limits", "cause"),
    [
        (lambda: zipped(ALL)[:-30], {}, "encrypted or damaged"),
        (lambda: seven_zipped(ALL, password="x"), {}, "encrypted or damaged"),
        (lambda: gzip.compress(tarred({"a": bytes(10**6)})), {"unpacked_mb": 0.5}, "unpacked_mb"),
        (lambda: zipped({"a": zipped({"b": zipped(ALL)})}), {"nesting": 1}, "readers.nesting"),
    ],
)
def test_what_cannot_be_cleaned_is_not_attached(attach, make, limits, cause):
    got, notice = attach(make(), **limits)
    assert got is None
    assert cause in notice


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_archive_never_raises(attach, kind):
    content, chance = KINDS[kind][0](ALL), random.Random(0)
    for _ in range(25):
        damaged = bytearray(content[: chance.randrange(len(content) // 2, len(content) + 1)])
        for _ in range(chance.choice([0, 3])):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        got, notice = attach(bytes(damaged))
        assert got == damaged or notice
