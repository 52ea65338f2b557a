"""What precedes the history in the solver's prompts, in the full and the compact profile."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from gaia_agent.agent.context.window import CHARS_PER_TOKEN
from gaia_agent.agent.prompts import example_turns, prompt
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.state import State
from gaia_agent.agent.steps.tool_choice import described_tools
from gaia_agent.models.prompt import EXAMPLE, estimate_tokens
from gaia_agent.tools.tool import Tool

_EXAMPLES_SHARE = 8  # they are left out rather than fill more than an eighth of a small window
_LEAST_ROOM = 400  # tokens for the question and a short result


@dataclass(frozen=True)
class Preamble:
    messages: Sequence[BaseMessage]
    tools: Sequence[Tool]

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.messages, [tool.schema for tool in self.tools])


def playbook(run: AgentRun) -> str:
    code_actions = ["code_actions"] if run.settings.tools.from_code else []
    return _instructions(run, "playbook", *_endings(run), *code_actions)


def _endings(run: AgentRun) -> list[str]:
    """The prompts on how a reply may end, other than with a short answer."""
    if run.reports:
        return []
    longer = [] if run.job.is_benchmark or run.job.output else ["longer_answers"]
    return [*longer, "always_answer" if run.question.must_answer else "not_found"]


def _instructions(run: AgentRun, *built_in: str) -> str:
    project = run.question.project
    base = [project.playbook] if project.playbook else map(run.prompt, built_in)
    own = [run.prompt(name) for name in run.prompts]
    if run.job.files_only:
        own.append(run.prompt("files_only"))
    users = [project.skills_prompt(run.tools), project.instructions]
    return "\n\n".join(filter(None, [*base, *own, *users]))


def preamble(run: AgentRun, worked_examples: str) -> Preamble:
    return _compact(run) if run.is_compact else _full(run, worked_examples)


def question_again(run: AgentRun, state: State) -> list[HumanMessage]:
    """Repeats the question after the previews, since a small model forgets its conditions."""
    is_due = run.is_compact and state["step"] == 0 and state["previews"]
    return [HumanMessage(_again(run.task))] if is_due else []


def _again(question: str) -> str:
    return prompt("question_again").format(question=question)


def _full(run: AgentRun, worked_examples: str) -> Preamble:
    """Every tool that fits the window. Those that the compact profile hides are the first to go."""
    if len(worked_examples) > run.window.tokens * CHARS_PER_TOKEN / _EXAMPLES_SHARE:
        worked_examples = ""
    messages = [SystemMessage(f"{playbook(run)}\n\n{worked_examples}".strip())]
    wanted = run.get_or_make("tools", partial(described_tools, run))
    tools = list(wanted)
    spare = [tool for tool in tools if tool.name in run.settings.compact.hidden_tools]
    while spare and Preamble(messages, tools).tokens + _LEAST_ROOM > run.window.tokens:
        tools.remove(spare.pop())
    if left_out := [tool.name for tool in wanted if tool not in tools]:
        run.meter.notice(f"The model's window has no room for these tools: {', '.join(left_out)}.")
    return Preamble(messages, tools)


def _compact(run: AgentRun) -> Preamble:
    tools = [tool for tool in run.tools if tool.name not in run.settings.compact.hidden_tools]
    system = SystemMessage(_instructions(run, "compact_playbook"))
    whole = Preamble([system, *_examples({tool.name for tool in tools})], tools)
    return whole if whole.tokens + _LEAST_ROOM <= run.window.tokens else Preamble([system], tools)


def _examples(offered: set[str]) -> Iterator[BaseMessage]:
    """The example turns that use no other tools than these."""
    for number, example in enumerate(example_turns()):
        if all(step["tool"] in offered for step in example["steps"]):
            asked, files = example["question"], example.get("attachments")
            text = f"{asked}\n\n{files}\n\n{_again(asked)}" if files else asked
            yield HumanMessage(text, name=EXAMPLE)
            for index, step in enumerate(example["steps"]):
                call = {"id": f"example{number}{index}", "name": step["tool"], "args": step["with"]}
                yield AIMessage(step["thought"], tool_calls=[call])
                yield ToolMessage(step["result"], tool_call_id=call["id"])
            yield AIMessage(example["reply"])
