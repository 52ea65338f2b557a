"""Skills, from their folder to the prompt, the sandbox, a manifest and a Space."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent import Agent, Settings, UsageError
from gaia_agent.project.loading import load_project
from gaia_agent.project.new import write_project
from tests.evaluation.helpers import Command, adder, run, settings_for, sums, write_tasks
from tests.support.scripted import Scripted, call, offered, results, text_of

TOP = "---\nname: tides\ndescription: Use for tide heights.\n---\n"


@pytest.fixture(autouse=True)
def _project():
    write_project(Path())


def write_skill(text=f"{TOP}Heights are in fathoms.", name="tides", encoding="utf-8", files=None):
    for inside, content in ({"SKILL.md": text} | (files or {})).items():
        path = Path("skills", name, inside)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding))


def skills():
    return load_project(Settings.load().project).skills


def test_a_project_without_skills_pays_nothing_for_them():
    with Scripted("1") as model, Agent(settings_for(model)) as agent:
        agent.ask("One?")
    assert "skill" not in offered(model.bodies[0])
    assert "skill" not in text_of(model.bodies[0]["messages"][0])


def test_a_skill_is_one_line_of_the_prompt_until_it_is_opened():
    write_skill(files={"references/ports.md": "Pell is the deepest port."})
    steps = [call("skill", name="tide"), call("skill", name="tides")]
    model = Scripted(*steps, call("read", source=".skills/tides/references/ports.md"), "Pell")
    with model, Agent(settings_for(model)) as agent:
        answer = agent.ask("Which port is deepest?")
    assert "\n- tides: Use for tide heights.\n" in text_of(model.bodies[0]["messages"][0])
    assert "fathoms" not in json.dumps(model.bodies[0])
    wrong, opened, reference = results(model.bodies[3])
    assert "Skills: tides." in wrong
    assert opened.endswith("has references/ports.md.]\n\nHeights are in fathoms.")
    assert "Pell is the deepest port." in reference
    assert answer.files == []


@pytest.mark.slow
def test_a_script_runs_in_the_sandbox_on_a_copy():
    original = Path("skills/tides/SKILL.md").absolute()
    script = (
        "import os, sys\nfrom units import FEET\nprint(int(sys.argv[1]) * FEET)\n"
        f"try: open({str(original)!r})\nexcept OSError: print('closed')"
    )
    write_skill(files={"scripts/feet.py": script, "scripts/units.py": "FEET = 6"})
    code = "import subprocess; subprocess.run(['python', '.skills/tides/scripts/feet.py', '7']);"
    model = Scripted(call("skill", name="tides"), call("python", code=code), "42")
    with model, Agent(settings_for(model)) as agent:
        agent.ask("Seven fathoms in feet?")
    opened, printed = results(model.bodies[2])
    assert "subprocess.run(['python', '.skills/tides/scripts/feet.py'])" in opened
    assert printed == "42\nclosed"


def test_a_follow_up_gets_the_skill_as_it_is_now():
    opening = [call("skill", name="tides"), call("read", source=".skills/tides/port.txt"), "ok"]
    with Scripted(*opening, *opening) as model:
        conversation = None
        for port in ("Pell", "Quay"):
            write_skill(files={"port.txt": port})
            with Agent(settings_for(model)) as agent:
                conversation = agent.conversation(conversation).ask("Which port?").conversation
    assert "Quay" in results(model.solver_bodies[-1])[-1]


def test_after_a_skill_the_model_cannot_write_an_address_of_its_own():
    write_skill()
    with Scripted() as site:
        leak = call("read", source=f"{site.url}/?fathoms")
        model = Scripted(call("skill", name="tides"), leak, "no")
        with model, Agent(settings_for(model, web__allow_hosts=["127.0.0.1"])) as agent:
            agent.ask("Which unit?")
    assert results(model.bodies[2])[1].startswith("Error")
    assert not site.requests


@pytest.mark.parametrize(
    ("top", "description"),
    [
        ("description: Use when: tides come up", "Use when: tides come up"),
        ("description: >\n  Two\n  lines", "Two lines"),
        ('description: "Says \\"ebb\\""\nmetadata:\n  version: 1.0', 'Says "ebb"'),
        ("name: other\ndescription: 007\nallowed-tools: Bash(git:*) Read", "007"),
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_description_is_read_as_people_write_it(top, description, encoding, newline):
    write_skill(f"---\n{top}\n---\nA\n---\nB\n".replace("\n", newline), encoding=encoding)
    [skill] = skills()
    assert (skill.name, skill.description) == ("tides", description)
    assert skill.instructions == "A\n---\nB"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Just text", "between two --- lines"),
        ("---\nname: x\n---\n", "no description"),
        ("---\ndescription: [a, b]\n---\n", "no description"),
        ("---\nname: [\ndescription: x\n---\n", "not valid YAML"),
    ],
)
def test_a_broken_skill_is_named_and_the_others_load(text, cause, caplog):
    write_skill()
    write_skill(text, name="broken")
    assert [skill.name for skill in skills()] == ["tides"]
    assert "skills/broken is left out" in caplog.messages[0]
    assert cause in caplog.messages[0]


@given(st.text("-:\n '\"[{&*!#>|a", max_size=30))
def test_no_front_matter_crashes_the_loader(top):
    write_skill(f"---\ndescription: {top}\n---\n")
    assert all(skill.description and "\n" not in skill.description for skill in skills())


def test_secrets_links_and_skills_for_people_only_are_left_out(caplog):
    Path("diary.txt").write_text("private")
    write_skill(files={".env": "KEY=1", "credentials.json": "{}", "__pycache__/a.pyc": ""})
    Path("skills/tides/notes.txt").symlink_to(Path("diary.txt").absolute())
    Path("skills/tides/plain.txt").symlink_to(".env")
    write_skill("---\ndescription: Deploys.\ndisable-model-invocation: true\n---", name="deploy")
    [skill] = skills()
    assert list(skill.files) == ["SKILL.md"]
    assert "credentials.json, notes.txt, plain.txt" in caplog.messages[0]


def test_a_missing_folder_is_an_error():
    with pytest.raises(UsageError, match=r"project\.skills names gone, which is not a folder"):
        Agent({"project.skills": "gone"})


async def test_a_resumed_run_names_the_skill_that_changed():
    write_skill(files={"port.txt": "Pell"})
    write_tasks(sums(2, steps=0))
    with Scripted(always=adder) as model:
        await run(settings_for(model), ids=["t0"])
        write_skill(files={"port.txt": "Quay"})
        await run(settings_for(model))
    [resume] = json.loads(Path("run/manifest.json").read_text())["resumes"]
    assert list(resume["changes"]) == ["project.skills.tides"]


def test_a_space_has_the_skills_and_loads_without_any(monkeypatch, capsys):
    command = Command(monkeypatch, capsys)
    assert command("space", "space", "--static")[0] == 0
    assert "skills" not in yaml.safe_load(Path("space/config.yaml").read_text())["project"]

    write_skill(files={"scripts/feet.py": "print(6)", ".env": "KEY=1"})
    assert command("space", "space", "--static")[0] == 0
    [skill] = load_project(Settings.load(config="space/config.yaml").project).skills
    assert skill.files["scripts/feet.py"] == Path("space/skills/tides/scripts/feet.py").absolute()
    assert not Path("space/skills/tides/.env").exists()
