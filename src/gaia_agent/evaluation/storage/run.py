"""A snapshot of a run's folder: its tasks, their tries, and what is missing from it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gaia_agent.answer import Answer
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.storage.manifest import Manifest, Setup, upgrade_setup
from gaia_agent.evaluation.tasks import Task, accepted_answers, find_task
from gaia_agent.events import Event, Finished, Started
from gaia_agent.util.listing import listing

REPAIR = "Repeat the gaia run command: it takes lost results back from the traces, at no cost."
ANSWERING_STATUSES = ("answered", "guessed", "not_found")


class TaskResult(Answer, frozen=True):
    """How a try ended. Its usage covers the whole try, across resumes.

    `try_number` rises with each redo. `known_usd` leaves out models of unknown price. `departure`
    says where a replay left its recording. `setup` is an index into the manifest's setups.
    `hint` is what the user added to the question for this try.
    """

    task_id: str
    try_number: int = 1
    hint: str | None = None
    setup: int | None = None
    known_usd: float = 0.0
    finished_at: str = ""
    departure: str | None = None

    @property
    def has_answer(self) -> bool:
        """True for an answer, a guess or `not_found`, right or wrong. A resumed run keeps it."""
        return self.status in ANSWERING_STATUSES

    @property
    def scored_answer(self) -> str | None:
        """What a grader or a user's scorer is given."""
        if self.status == "not_found":
            return "NOT FOUND"
        return self.answer if self.has_answer else None

    @property
    def interrupted(self) -> bool:
        """Whether the run stopped it, so that it says nothing about the agent."""
        return self.status in ("cancelled", "out_of_quota")


@dataclass(frozen=True)
class Run:
    """A run, which may still be in progress.

    `listed` is all that the source had, and `tasks` the ones selected. `history` has every line
    of the results file. `damaged_results` has the numbers of its unreadable lines, and
    `damaged_source` says what could not be read of the questions and expected answers.
    """

    folder: RunFolder
    manifest: Manifest
    listed: list[Task]
    tasks: list[Task]
    history: list[TaskResult]
    damaged_results: list[int]
    damaged_source: list[str]

    @property
    def name(self) -> str:
        return self.folder.path.resolve().name

    @cached_property
    def results(self) -> dict[str, TaskResult]:
        """The result that is scored for each task. A later failure does not replace an answer.

        A replay repeats the same try, so there a failure does replace an answer.
        """
        results: dict[str, TaskResult] = {}
        for result in self.history:
            earlier = results.get(result.task_id, result)
            if (
                result.has_answer
                or not earlier.has_answer
                or earlier.try_number == result.try_number
            ):
                results[result.task_id] = result
        return results

    @cached_property
    def latest(self) -> dict[str, TaskResult]:
        """Each task's last result, whether or not it counts."""
        return {result.task_id: result for result in self.history}

    @cached_property
    def tries(self) -> dict[str, list[TaskResult]]:
        """Each task's tries, oldest first."""
        latest = {(result.try_number, result.task_id): result for result in self.history}
        tries = defaultdict(list)
        for (_, task_id), result in sorted(latest.items(), key=lambda item: item[0][0]):
            tries[task_id].append(result)
        return dict(tries)

    @cached_property
    def pending(self) -> dict[str, int]:
        """The number of each new try that a redo asked for and that has no result yet."""
        asked = {k: number for redo in self.manifest.redos for k, number in redo.tries.items()}
        ended = {(result.task_id, result.try_number) for result in self.history}
        return {key: number for key, number in asked.items() if (key, number) not in ended}

    @cached_property
    def hints(self) -> dict[tuple[str, int], str | None]:
        """The hint that a redo asked for, by task id and try number."""
        return {key: redo.hint for redo in self.manifest.redos for key in redo.tries.items()}

    @property
    def hinted(self) -> list[str]:
        """The tasks whose scored result was made with a hint."""
        return [task_id for task_id, result in self.results.items() if result.hint]

    @cached_property
    def answered(self) -> set[str]:
        """The tasks that have an answer."""
        return {key for key, result in self.results.items() if result.has_answer}

    @cached_property
    def kept(self) -> set[str]:
        """The tasks that a resume keeps: those with an answer, and no newer try to finish."""
        return {key for key, result in self.latest.items() if result.has_answer} - set(self.pending)

    @cached_property
    def redoing(self) -> list[str]:
        """The tasks whose earlier answer counts, since their new try has none yet."""
        return [key for key in self.results if key in self.answered and key not in self.kept]

    @cached_property
    def finished(self) -> set[str]:
        """The tasks that have an answer or have failed."""
        ended = {key for key, result in self.results.items() if not result.interrupted}
        return ended.intersection(self.manifest.task_ids)

    @property
    def redone(self) -> list[str]:
        return [task_id for task_id, tries in self.tries.items() if tries[-1].try_number > 1]

    @property
    def models(self) -> set[str]:
        """The models that made the answers which count."""
        return {model for key in self.answered for model in self.results[key].models}

    @cached_property
    def accepted(self) -> dict[str, list[str]]:
        """Each task's accepted answers."""
        return {key: accepted_answers(each) for key, each in self.folder.expected().items()}

    @cached_property
    def _in_use(self) -> bool:
        return self.folder.in_use

    @cached_property
    def running(self) -> bool:
        has_work = len(self.finished) < len(self.tasks) or bool(self.pending or self.redoing)
        return self._in_use and (has_work or bool(self.active))

    @cached_property
    def active(self) -> set[str]:
        """The tasks that a process is working on now."""
        if not self._in_use:
            return set()
        written = set(self.folder.traces_since_start())
        return {
            key
            for key in set(self.manifest.task_ids) - self.kept
            if self.folder.trace(key, number := self.current_try(key)).path in written
            and not self._read_ending(key, number)
        }

    def find_lost_results(self) -> list[TaskResult]:
        """The results that the traces have and the results file lacks, rebuilt from the traces."""
        lost = []
        for key in self.manifest.task_ids:
            recorded = {result.try_number: result for result in self.tries.get(key, [])}
            for number in range(max(recorded, default=1), self.current_try(key) + 1):
                known = recorded.get(number)
                # A replay records a departure in place of the answer that its trace has.
                if known and (known.has_answer or self.manifest.replay_of):
                    continue
                result = self._result_from_trace(key, number)
                if result and not result.interrupted and (result.has_answer or not known):
                    lost.append(result)
        return lost

    @cached_property
    def loss(self) -> str | None:
        """Describes any loss from the results file, which would make the score wrong."""
        path = self.folder.results.path
        if self._in_use:  # a trace ends a moment before its result is written
            return None
        if not path.exists():
            return f"{path.name} is missing"
        if self.damaged_results:
            return _damaged_lines(path.name, self.damaged_results)
        if lost := list(dict.fromkeys(result.task_id for result in self.find_lost_results())):
            return (
                f"{path.name} lacks the results of {len(lost)} tasks that ended ({listing(lost)})"
            )
        return None

    @property
    def damage(self) -> list[str]:
        """What could not be read of the results, the questions and the expected answers."""
        return [self.loss, *self.damaged_source] if self.loss else self.damaged_source

    @cached_property
    def setup_of(self) -> dict[tuple[str, int], int]:
        """For each try that has an answer, the index of the setup that made it."""
        indexes: dict[tuple[str, int], int] = {}
        for result in (result for result in self.history if result.has_answer):
            # Older results name no setup, but each resume says how many answers preceded it.
            by_order = sum(one.finished_before <= len(indexes) for one in self.manifest.resumes)
            index = by_order if result.setup is None else result.setup
            indexes.setdefault((result.task_id, result.try_number), index)
        return indexes

    def setups_used(self) -> list[Setup]:
        """The setups that made the answers which count. A resume may have made none."""
        setups = list(map(upgrade_setup, self.manifest.setups()))
        used = {self.setup_of.get((key, one.try_number)) for key, one in self.results.items()}
        latest = {"revision": setups[-1]["revision"]}  # the answers are scored against it
        return [one | latest for index, one in enumerate(setups) if index in used] or setups[-1:]

    @cached_property
    def problems(self) -> list[str]:
        """Why the run's figures are incomplete. This reads every trace."""
        found = list(filter(None, map(self.trace_damage, self.results)))
        traces = [f"{listing(found, 3)}, so leak flags may be missing"] if found else []
        return [*self._describe_unfinished(), *self.damage, *traces]

    @property
    def warnings(self) -> list[str]:
        """The one notice that the figures are incomplete, or nothing."""
        notices = incomplete_notice({"": self.problems})
        return [f"{notice} {REPAIR}" for notice in notices] if self.loss else notices

    def task(self, name: str) -> Task:
        return find_task(self.tasks, name)

    def current_try(self, task_id: str) -> int:
        """The number of the try that is running, or that a resume would continue."""
        result = self.latest.get(task_id)
        return self.pending.get(task_id, result.try_number if result else 1)

    def events(self, task_id: str, try_number: int | None = None) -> list[Event]:
        """The trace of one try, by default of the one whose result counts."""
        result = self.results.get(task_id)
        return self.folder.trace(task_id, try_number or (result.try_number if result else 1)).read()

    def trace_damage(self, task_id: str) -> str | None:
        """What is wrong with the trace of the try that counts, if anything."""
        if not (result := self.results.get(task_id)):
            return None
        trace = self.folder.trace(task_id, result.try_number)
        name = f"traces/{trace.path.name}"
        try:
            events, damaged = trace.read_checked()
        except OSError as error:
            return f"{name} cannot be read ({error.strerror})"
        if damaged:
            return _damaged_lines(name, damaged)
        ended = any(
            isinstance(e, Finished) and e.answer.status in ANSWERING_STATUSES for e in events
        )
        if result.has_answer and not ended:
            return f"{name} is {'cut short' if trace.path.exists() else 'missing'}"
        return None

    def _read_ending(self, task_id: str, try_number: int) -> Answer | None:
        """How the try's trace ends, unless it was started again since."""
        events = self.folder.trace(task_id, try_number).read()
        marks = [event for event in events if isinstance(event, Started | Finished)]
        return marks[-1].answer if marks and isinstance(marks[-1], Finished) else None

    def _result_from_trace(self, task_id: str, try_number: int) -> TaskResult | None:
        if not (answer := self._read_ending(task_id, try_number)):
            return None
        return TaskResult(
            **dict(answer),
            task_id=task_id,
            try_number=try_number,
            hint=self.hints.get((task_id, try_number)),
            known_usd=answer.usage.cost_usd or 0.0,
        )

    def _describe_unfinished(self) -> Iterator[str]:
        if self.loss:  # which tasks are unfinished is not known until it is repaired
            return
        done, total, results = len(self.finished), len(self.tasks), self.folder.results.path
        if done < total and self.running:
            yield f"the run is still going, and {results.name} has {done} of {total} tasks"
        elif done < total:
            yield f"{results.name} has no finished result for {total - done} of {total} tasks"


def incomplete_notice(problems: Mapping[str, Sequence[str]]) -> list[str]:
    """One notice for the problems of any number of runs, by name; none if they have none."""
    texts = {name: "; ".join(found) for name, found in problems.items() if found}
    parts = [f"in {name}, {text}" if name else text for name, text in texts.items()]
    return [f"The figures are incomplete: {'; '.join(parts)}."] if parts else []


def open_run(path: str | Path) -> Run:
    folder = RunFolder(Path(path).expanduser())
    manifest = folder.manifest()
    try:
        listed, bad_questions = folder.questions.read(Task.model_validate)
        history, bad_results = folder.results.read(TaskResult.model_validate)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from None
    # A task whose question was lost still counts.
    known = {task.task_id: task for task in listed}
    tasks = [known.get(name) or Task(task_id=name, question="") for name in manifest.task_ids]
    damage = []
    if bad_questions:
        damage.append(_damaged_lines(folder.questions.path.name, bad_questions))
    elif len(listed) < (manifest.listed_count or 0) or not known.keys() >= {*manifest.task_ids}:
        damage.append(f"{folder.questions.path.name} is {'cut short' if listed else 'missing'}")
    if not folder.expected_file.exists():
        damage.append(f"{folder.expected_file.name} is missing")
    return Run(folder, manifest, listed, tasks, history, bad_results, damage)


def _damaged_lines(name: str, numbers: Sequence[int]) -> str:
    if len(numbers) == 1:
        return f"{name}, line {numbers[0]}, is damaged"
    return f"{name}, lines {listing(list(map(str, numbers)))}, are damaged"
