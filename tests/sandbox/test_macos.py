"""What can be checked of the macOS sandbox without a Mac."""

import json
import mimetypes
import sys

import pytest

from gaia_agent.sandbox import consent, isolation, kinds, seatbelt
from gaia_agent.settings import Settings

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a POSIX script")

# As sandbox-exec(1): [-D key=value]... -p profile command [arguments]
STAND_IN = """#!{python}
import json, os, sys
start = sys.argv.index("-p") + 2
json.dump(sys.argv, open({record!r}, "w"))
if {strict} and "(allow default)" not in sys.argv[start - 1]:
    sys.exit("Operation not permitted")
os.execv(sys.argv[start], sys.argv[start:])
"""


@pytest.fixture
def install_stand_in(tmp_path, monkeypatch):
    def install(*, strict):
        program, record = tmp_path / "sandbox-exec", tmp_path / "arguments.json"
        script = STAND_IN.format(python=sys.executable, record=str(record), strict=strict)
        program.write_text(script)
        program.chmod(0o755)
        monkeypatch.setattr(seatbelt, "PROGRAM", str(program))
        return record

    kinds._seatbelt_works.cache_clear()
    yield install
    kinds._seatbelt_works.cache_clear()


def test_the_trial_runs_python_under_the_real_profile(install_stand_in):
    record = install_stand_in(strict=False)
    assert isolation(["sandbox-exec"]) == "sandbox-exec"
    words = json.loads(record.read_text())
    profile, program = words[words.index("-p") + 1 :][:2]
    assert "(deny default)" in profile
    assert '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))' in profile
    assert program == sys.executable


def test_a_python_that_fails_under_the_profile_leads_to_the_question(install_stand_in):
    install_stand_in(strict=True)
    assert consent.is_needed(Settings.load({"sandbox.kinds": ["sandbox-exec"]}))


async def test_the_systems_lists_of_file_types_can_be_read(
    make_session, isolated_kind, tmp_path, monkeypatch
):
    """A Mac has one in /etc/apache2, which openpyxl's import reads."""
    (known := tmp_path / "mime.types").write_text("text/x-ledger ldg")
    monkeypatch.setattr(mimetypes, "knownfiles", [str(known)])
    code = f"""import mimetypes; mimetypes.knownfiles = [{str(known)!r}]
import openpyxl; mimetypes.guess_type("a.ldg")[0]"""
    assert await make_session(isolated_kind).run(code) == "text/x-ledger"
