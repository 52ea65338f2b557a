"""Code gets no hidden files or files of secrets out of an archive or a mail."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile
from contextlib import closing
from email.message import EmailMessage

import py7zr
import pypdfium2
import pytest

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.saving.attached_files import AttachedFiles
from gaia_agent.common.workspace import Workspace
from gaia_agent.readers.archives.read import zstd
from gaia_agent.readers.archives.withholding import save_without_secrets
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.read import read
from tests.readers import samples
from tests.readers.samples import compound_file, unzipped, zipped
from tests.readers.test_mail import storage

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


def mailed(members):
    message = EmailMessage()
    message["Subject"] = "Files"
    message.set_content("Here they are.")
    for name, content in members.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


def in_a_mailbox(members):
    separator = b"From ida@example.org Tue Mar  4 08:00:00 2031\n"
    return separator + mailed({}) + b"\n" + separator + mailed(members)


def forwarded(members):
    return b"MIME-Version: 1.0\nContent-Type: message/rfc822\n\n" + mailed(members)


def in_outlook(members):
    attachments = {
        f"__attach_version1.0_#{number:08}": storage(8, p3707001F=name, p37010102=content)
        for number, (name, content) in enumerate(members.items())
    }
    return compound_file(storage(32, p1000001F="Here they are.") | attachments)


def marked_encrypted(content):
    """Sets the flag in the zip's table of contents."""
    flags = content.index(b"PK\x01\x02") + 8
    return content[:flags] + bytes([content[flags] | 1]) + content[flags + 1 :]


def is_withheld(content):
    return content.startswith(b"This file is withheld from code.")


RAR = b"Rar!\x1a\x07\x01\0.env HUSH"
MAILS = [mailed, in_a_mailbox, forwarded, in_outlook]
KINDS = {
    "zip": (zipped, unzipped),
    "tar": (tarred, untarred),
    "tar.gz": (lambda members: gzip.compress(tarred(members)), untarred),
    "tar.bz2": (lambda members: bz2.compress(tarred(members)), untarred),
    "tar.xz": (lambda members: lzma.compress(tarred(members)), untarred),
    "tar.zst": (
        lambda members: zstd.compress(tarred(members)),
        lambda content: untarred(zstd.decompress(content)),
    ),
    "7z": (seven_zipped, seven_unzipped),
}


@pytest.fixture
def attach(tmp_path):
    """Gives what the workspace gets, and the notices."""
    settings = Settings.load(environ={}).readers

    def add(content, **limits):
        workspace = Workspace(tmp_path / "work")
        files = [Attachment(content, "given.bin")]
        attached = AttachedFiles(workspace).add(files, settings.model_copy(update=limits))
        (name,) = attached.files
        return (workspace.root / name).read_bytes(), " ".join(attached.notes)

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
        (lambda: seven_zipped(ALL, password="x", header_encryption=True), {}, "encrypted"),
        (lambda: seven_zipped({"old": zipped(ALL)}, password="x"), {}, "encrypted"),
        (lambda: marked_encrypted(zipped({"old": zipped(ALL)})), {}, "encrypted"),
        (lambda: zipped({"old": zipped(ALL)})[:-30], {}, "encrypted or damaged"),
        (lambda: mailed({"a.txt": bytes(2000)}), {"text_mb": 0.001}, "readers.text_mb"),
        (lambda: RAR, {}, "is a RAR archive, which cannot be checked"),
        (lambda: zipped({"old.rar": RAR}), {}, "holds old.rar, which is a RAR archive"),
        (lambda: b"\x04\x22\x4d\x18.env HUSH", {}, "LZ4"),
        (lambda: zipped({"a.eml": mailed({".env": b"HUSH"})}), {}, "a.eml, which holds hidden"),
        (lambda: gzip.compress(tarred({"a": bytes(10**6)})), {"unpacked_mb": 0.5}, "unpacked_mb"),
        (lambda: zipped({"a": zipped({"b": zipped(ALL)})}), {"nesting": 1}, "readers.nesting"),
    ],
)
def test_what_cannot_be_cleaned_is_withheld_from_code(attach, make, limits, cause):
    got, notice = attach(make(), **limits)
    assert is_withheld(got)
    assert cause in notice
    assert "unpack it and attach the folder" in notice


@pytest.mark.parametrize("pack", MAILS)
@pytest.mark.parametrize(
    "members",
    [{"app.zip": zipped(ALL)}, {"id_rsa": b"HUSH"}, {"old.rar": RAR}],
    ids=["zip", "key", "rar"],
)
def test_a_mail_that_may_hold_secrets_is_withheld_from_code(attach, pack, members):
    got, notice = attach(pack(members))
    assert is_withheld(got)
    assert next(iter(members)) in notice


@pytest.mark.parametrize("pack", MAILS)
def test_any_other_mail_stays_byte_for_byte(attach, pack):
    content = pack({"app.zip": zipped(OPEN), "a.txt": b"open"})
    assert attach(content) == (content, "")


def test_read_leaves_out_a_file_of_secrets_that_is_embedded_in_a_pdf(parser):
    with closing(pypdfium2.PdfDocument(samples.pdf("Notes"))) as pdf:
        pdf.new_attachment("prod.env").set_data(b"KEY=HUSH")
        pdf.save(content := io.BytesIO())
    parsed = parser.parse("a.pdf", content.getvalue())
    assert "prod.env, which is left out" in parsed.parts[0].text
    assert not parsed.files


def test_a_compressed_table_stays_byte_for_byte(attach):
    content = zstd.compress(b"a,b\n1,2\n")
    assert attach(content) == (content, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    "pack", [mailed, lambda members: seven_zipped(members, password="x", header_encryption=True)]
)
async def test_read_opens_a_withheld_file_and_code_gets_its_checked_members(make_context, pack):
    context = make_context()
    workspace = context.workspace
    inner = zstd.compress(tarred(ALL | {"fees.txt": b"The quay costs 8."}))
    content = pack({"id_rsa": b"HUSH", "app.tar.zst": inner, "old.rar": RAR})
    save_without_secrets(workspace, "box.bin", content, context.services.settings.readers)
    found = await read.run(context, {"source": "box.bin", "password": "x", "find": "quay"})
    assert "The quay costs 8." in found.text
    seen = {path.name: path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()}
    assert {name for name in seen if not is_withheld(seen[name])} == {
        "Köln.csv",
        "a.txt",
        "fees.txt",
    }
    assert not any(b"HUSH" in each for each in seen.values())


def test_a_withheld_file_lasts_through_follow_ups_until_it_is_removed(tmp_path):
    first, second = Workspace(tmp_path / "1"), Workspace(tmp_path / "2")
    first.save_withheld("old.rar", RAR)
    second.reset_to(first)
    assert is_withheld((second.root / "old.rar").read_bytes())
    assert second.snapshot("old.rar").read_bytes() == RAR
    (second.root / "old.rar").write_bytes(b"written by code")
    assert second.snapshot("old.rar").read_bytes() == b"written by code"
    first.remove("old.rar")
    assert not any(RAR in path.read_bytes() for path in first.private.iterdir())


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_archive_never_raises(attach, kind):
    content, chance = KINDS[kind][0](ALL), random.Random(0)
    for _ in range(25):
        damaged = bytearray(content[: chance.randrange(len(content) // 2, len(content) + 1)])
        for _ in range(chance.choice([0, 3])):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        got, notice = attach(bytes(damaged))
        assert got == damaged or notice
