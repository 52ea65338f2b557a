import pytest

from gaia_agent.util.atomic import replacing, write_atomically


def test_a_write_that_fails_leaves_the_old_content_and_no_draft(tmp_path):
    path = tmp_path / "new" / "notes.txt"
    write_atomically(path, b"o", b"ld")

    def write_half():
        with replacing(path) as draft:
            draft.write_bytes(b"ha")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        write_half()
    assert [(file.name, file.read_bytes()) for file in path.parent.iterdir()] == [
        ("notes.txt", b"old")
    ]


def test_two_writers_of_one_file_do_not_share_a_draft(tmp_path):
    path = tmp_path / "notes.txt"
    with replacing(path) as first:
        first.write_bytes(b"first")
        write_atomically(path, b"second", mode=0o600)
        assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"second", 0o600)
    assert path.read_bytes() == b"first"
