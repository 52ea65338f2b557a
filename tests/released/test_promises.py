"""What programs and files of the released commit rely on. Its code wrote the folder beside this.

The run there was killed during the third step of its second task.
"""

import json
import shutil
from functools import reduce
from pathlib import Path

import pytest
import typer
import yaml

import gaia_agent
from gaia_agent import Settings, answer, events
from gaia_agent.cli import app
from gaia_agent.evaluation.storage.run import open_run
from gaia_agent.settings import VARIABLES
from tests.support.scripted import Scripted, gaia, results

RELEASED = Path(__file__).with_name("93488f6")
INTERFACE = yaml.safe_load((RELEASED / "interface.yaml").read_bytes())


@pytest.fixture
def stored(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True, ignore=lambda *_: ["config.yaml"])


@pytest.mark.parametrize(("command", "flags"), INTERFACE["commands"].items())
def test_every_command_keeps_its_flags(command, flags):
    found = reduce(lambda c, word: c.commands[word], command.split(), typer.main.get_command(app))
    assert set(flags) <= {flag for p in found.params for flag in p.opts + p.secondary_opts}


@pytest.mark.parametrize(("name", "fields"), INTERFACE["fields"].items())
def test_answers_and_events_keep_their_fields(name, fields):
    model = getattr(events, name, None) or getattr(answer, name)
    assert set(fields) <= set(model.model_fields)
    assert all(key in fields for key, field in model.model_fields.items() if field.is_required())


def test_exports_and_variables_are_kept():
    assert all(getattr(gaia_agent, name) for name in INTERFACE["exports"])
    assert set(INTERFACE["variables"]) <= set(VARIABLES)


def leaves(values, path=()):
    for key, value in values.items():
        if isinstance(value, dict) and value and key != "catalog":
            yield from leaves(value, (*path, key))
        elif key != "catalog":
            yield (*path, key), value


def test_a_file_of_every_setting_loads():
    settings = Settings.load(config=RELEASED / "config.yaml")

    stored = yaml.safe_load((RELEASED / "config.yaml").read_bytes())
    old = stored["embedded"]
    del old["history_tokens"], old["retry_temperature"]
    stored["compact"] = {key: old.pop(key) for key in ("result_chars", "hidden_tools")}
    stored["compact"]["steps"] = old.pop("tool_calls")
    given = dict(leaves(stored)) | {("ui", "runs_folder"): Path("runs")}
    assert {path: reduce(getattr, path, settings) for path in given} == given


def test_a_renamed_key_is_migrated_only_in_a_file_where_its_new_name_wins():
    Path("config.yaml").write_text("embedded: {tool_calls: 2, result_chars: 700}\ncompact.steps: 9")
    compact = Settings.load().compact
    assert (compact.steps, compact.result_chars) == (9, 700)
    with pytest.raises(gaia_agent.UsageError, match=r"Unknown setting embedded\.tool_calls"):
        Settings.load({"embedded.tool_calls": 2})


@pytest.mark.slow
def test_an_interrupted_task_goes_on_from_its_checkpoint(stored):
    with Scripted(lambda body: str(int(results(body)[-1]) * 2)) as server:
        environ = server.environ | {"GAIA_EXAMPLES__ENABLED": "false"}
        done = gaia("run", "tasks.jsonl", "--out", "run", environ=environ)
    assert done.returncode == 0, done.stderr

    first, second = results(server.bodies[0])
    assert ("Orrin" in first, second) == (True, "42")
    assert json.loads(gaia("score", "run", "--json").stdout)["correct"] == 2


def test_prices_that_a_run_recorded_as_defaults_are_no_change_of_settings(stored):
    run = open_run(Path("run"))
    recorded = {key for key in run.manifest.setups()[0] if key.endswith(".input_usd")}
    compared = {key for key, value in run.setups_used()[0].items() if value}
    assert [key for key in recorded if ".catalog." in key]
    assert not recorded & compared


@pytest.mark.slow
def test_the_example_store_opens(stored):
    keywords_only = {"GAIA_RETRIEVAL__DENSE": "false", "GAIA_RETRIEVAL__RERANK": "false"}
    found = gaia("examples", "search", "spring tide at a harbour", environ=keywords_only)
    assert "find the greatest range" in found.stdout, found.stderr
