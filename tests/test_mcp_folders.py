import pytest

from gaia_agent.errors import UsageError
from gaia_agent.mcp.folders import Folders


@pytest.mark.parametrize("name", [".env", "id_rsa", ".ssh/notes.txt", "secrets/a.txt"])
def test_a_client_cannot_name_a_hidden_file_or_a_file_of_secrets(tmp_path, name):
    root = tmp_path / ".documents"  # the allowed folder may itself be hidden
    for each in (name, "plain.txt"):
        (root / each).parent.mkdir(parents=True, exist_ok=True)
        (root / each).write_text("x")
    (root / "link.txt").symlink_to(root / name)
    folders = Folders([root])
    assert folders.get("plain.txt") == root / "plain.txt"
    for given in (name, "link.txt"):
        with pytest.raises(UsageError, match="hidden or holds secrets"):
            folders.get(given)
