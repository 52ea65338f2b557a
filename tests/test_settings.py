from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent import Settings, UsageError
from gaia_agent.settings.layers import merge, nest, save_choice


def test_later_sources_win(monkeypatch):
    def steps(overrides=None):
        return Settings.load(overrides).limits.steps

    assert steps() == 40
    save_choice(Settings.load().home, "limits.steps", 1)
    assert steps() == 1
    Path("config.yaml").write_text("limits:\n  steps: 2\n")
    assert steps() == 2
    Path(".env").write_text("GAIA_LIMITS__STEPS=3\n")
    assert steps() == 3
    monkeypatch.setenv("GAIA_LIMITS__STEPS", "4")
    assert steps() == 4
    assert steps({"limits": {"steps": 5}}) == steps({"limits.steps": 5}) == 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_are_read(encoding):
    Path("config.yaml").write_bytes("# café\r\nlimits:\r\n  steps: 7\r\nweb:\r\n".encode(encoding))
    Path(".env").write_bytes('GAIA_LIMITS__USD="0.5"\r\nGAIA_LIMITS__STEPS=\r\n'.encode(encoding))
    limits = Settings.load().limits
    assert (limits.steps, limits.usd) == (7, 0.5)


@pytest.mark.parametrize("value", ['["look", "watch"]', "look, watch"])
def test_a_list_is_json_or_has_commas(monkeypatch, value):
    monkeypatch.setenv("GAIA_TOOLS__DISABLED", value)
    assert Settings.load().tools.disabled == ["look", "watch"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limits:\n  stepz: 3", "Unknown setting limits.stepz. Did you mean limits.steps?"),
        ("limit:\n  steps: 3", "Did you mean limits?"),
        ("limits:\n  steps: many", "limits.steps is wrong"),
        ("limits:\n  steps: 0", "greater than 0"),
        ("limits: 3", "limits is a section"),
        ("limits:\n\tsteps: 3", "line 2"),
        ("- 1", "must hold settings"),
        ("format_version: 2", "upgrade"),
    ],
)
def test_a_mistake_is_one_line(text, message):
    Path("config.yaml").write_text(text)
    with pytest.raises(UsageError) as caught:
        Settings.load()
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_changed_copy_keeps_its_keys_hidden(monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "gsk-made-up-0123456789")
    settings = Settings.load()
    changed = settings.changed({"limits.steps": 2})
    assert changed.models == settings.models
    assert "made-up" not in repr(changed) + changed.model_dump_json()


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), st.integers(), st.integers())
def test_the_later_of_two_values_wins_at_any_depth(path, earlier, later):
    key = ".".join(path)
    assert merge(nest({key: earlier}), nest({key: later})) == nest({key: later})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("limits:\n  steps: 3\nlimits:\n  usd: 1\n", "line 3, .* limits is given twice"),
        ("home: 2024-13-45\n", "impossible date"),
        ("models:\n  groq.rpm: 3\n", "indented line"),
    ],
)
def test_a_slip_in_the_file_is_named_rather_than_passed_over(tmp_path, text, cause):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        Settings.load()


def test_a_variable_with_one_underscore_too_few_is_named():
    assert Settings.load(environ={"GAIA_DATASET_OF_ANOTHER_PROGRAM": "x"})
    with pytest.raises(UsageError, match="GAIA_LIMITS__STEPS"):
        Settings.load(environ={"GAIA_LIMITS_STEPS": "3"})
