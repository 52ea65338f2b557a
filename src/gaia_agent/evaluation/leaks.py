"""Hides a task's id from the model, and withholds pages that leak its answer."""

import glob
import html
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import chain, count
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.tasks import Task
from gaia_agent.events import Listener, Withheld, ignore
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.evaluation import LeaksSettings

# Scripts without spaces are taken a character at a time.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_NOT_OWN_WORDING = re.compile(
    r"""(?<!\d)["“„][^"“”„]*["”“] | «[^«»]*» | 「[^「」]*」 | https?://\S+
      | (?<!\w)['‘] (?:[^'‘’\n] | (?<=\w)['’](?=\w))+ ['’](?!\w)""",
    re.VERBOSE,
)
_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")
# A copy of a question may be up to this many times its length, to allow for inserted remarks.
_SPREAD = 4


def attachment_names(task: Task) -> dict[str, str]:
    """The name that the model sees for each of the task's files: distinct, and without the id."""
    names: dict[str, str] = {}
    for file_name in task.file_names:
        stem, dot, suffix = _neutral_name(file_name, task.task_id).partition(".")
        stems = chain([stem], (f"{stem}-{n}" for n in count(2)))
        options = (f"{each}{dot}{suffix}" for each in stems)
        taken = {name.casefold() for name in names.values()}
        names[file_name] = next(name for name in options if name.casefold() not in taken)
    return names


def _neutral_name(file_name: str, task_id: str) -> str:
    path, wanted = PurePosixPath(file_name), re.escape(task_id)
    if len(task_id) < 4 and (task_id.isalpha() or task_id.isdigit()):
        wanted = rf"(?<![^\W_]){wanted}(?![^\W_])"  # `data.csv` does not hold the id `a`
    if not re.search(wanted, path.name, re.IGNORECASE):
        return path.name
    suffix = "".join(path.suffixes[-2:]) if ".tar" in path.suffixes else path.suffix
    return "attachment" + ("" if task_id.lower() in suffix.lower()[:-1] else suffix)


def shown_question(task: Task) -> str:
    """The question as the model sees it, with the attachments renamed and the id removed."""
    question, names = task.question, attachment_names(task)
    names = {PurePosixPath(name).name: shown for name, shown in reversed(names.items())} | names
    if written := [re.escape(name) for name in names if "." in name or _is_serial(name)]:
        pattern = rf"(?<![\w/])(?:{'|'.join(sorted(written, key=len, reverse=True))})(?!\w)"
        question = re.sub(pattern, lambda found: names[found[0]], question)
    if _is_serial(task.task_id):
        question = re.sub(re.escape(task.task_id), "[id]", question, flags=re.IGNORECASE)
    return question


def check_run_path(folder: Path, tasks: Iterable[Task]) -> None:
    """Refuses a folder whose path has a task's id, since the model's code can see the path."""
    path = str(folder.resolve()).lower()
    if any(_is_serial(task.task_id) and task.task_id.lower() in path for task in tasks):
        raise UsageError(
            f"{folder} holds a task's id, which the model's code would see. Give another --out."
        )


def _is_serial(text: str) -> bool:
    return len(text) >= 16 and any(map(str.isdigit, text))


class Fingerprint:
    """Detects a text that copies one task's id or wording."""

    def __init__(self, task: Task, settings: LeaksSettings) -> None:
        self._settings = settings
        self._id = _id_pattern(task)
        question = _normalise(task.question)
        passages = [_WORD.findall(part) for part in _NOT_OWN_WORDING.split(question)]
        whole = _WORD.findall(question)
        size = settings.phrase_words
        # If it is mostly quotation, as in `Who wrote "…"?`, only the whole question counts as a
        # copy.
        self._whole = f" {' '.join(whole)} " if len(whole) >= size and any(passages) else None
        self._spread = _SPREAD * len(whole)
        self._phrases: dict[tuple[str, ...], list[int]] = {}
        self._own = 0
        for words in (words for words in passages if len(words) >= size):
            for start in range(len(words) - size + 1):
                places = self._phrases.setdefault(tuple(words[start : start + size]), [])
                places.extend(range(self._own + start, self._own + start + size))
            self._own += len(words)

    def has_id(self, text: str) -> bool:
        return bool(self._id and self._id.search(_normalise(text)))

    def has_wording(self, text: str) -> bool:
        words = _WORD.findall(_normalise(text))
        if self._whole and self._whole in f" {' '.join(words)} ":
            return True
        own, rule = self._own, self._settings
        enough = max(rule.share * own, min(rule.short_words - 1, rule.short_share * own))
        return own > rule.phrase_words and self._most_shared(words) > min(enough, own - 1)

    def _most_shared(self, words: list[str]) -> int:
        """The most of the question's own words that any one stretch of the text holds."""
        openers = {phrase[0] for phrase in self._phrases}
        size, most = self._settings.phrase_words, 0
        near: deque[tuple[int, list[int]]] = deque()
        shared: Counter[int] = Counter()
        for at, word in enumerate(words):
            if word in openers and (places := self._phrases.get(tuple(words[at : at + size]))):
                near.append((at, places))
                shared.update(places)
                while at - near[0][0] > self._spread:
                    shared -= Counter(near.popleft()[1])
                most = max(most, len(shared))
        return most


class LeakFilter:
    """Withholds pages that may leak one task's answer, and reports each of them once."""

    def __init__(self, task: Task, settings: Settings, emit: Listener = ignore) -> None:
        self._fingerprint = Fingerprint(task, settings.runs.leaks)
        course = urlsplit(settings.course.url)
        routes = ("questions", "random-question", "files/", "submit")
        blocked = [
            *settings.runs.leaks.blocked,
            f"datasets/{settings.dataset.repo}",
            *(f"{course.netloc}{course.path.rstrip('/')}/{route}" for route in routes),
        ]
        self._blocked = [_address_pattern(entry) for entry in blocked if entry.strip()]
        self._emit = emit
        self._withheld: set[str] = set()

    def __call__(self, url: str, text: str) -> bool:
        if url and url in self._withheld:
            return True
        if reason := self._reason(url, text):
            self._withheld.add(url)
            self._emit(Withheld(url=url, reason=reason))
        return reason is not None

    def _reason(self, url: str, text: str) -> str | None:
        address = unquote(unquote(url)).lower()
        if any(fnmatchcase(address, pattern) for pattern in self._blocked):
            return "its address is a known copy of the dataset"
        if self._fingerprint.has_id(f"{address}\n{text}"):
            return "it holds the task's id"
        if self._fingerprint.has_wording(text):
            return "it holds most of the question's wording"
        return None


def _address_pattern(entry: str) -> str:
    """For `fnmatch`: the entry anywhere in an address, with `*` as its only wildcard."""
    parts = re.sub("^https?://", "", entry.strip().lower()).split("*")
    return f"*{'*'.join(map(glob.escape, parts))}*"


def _id_pattern(task: Task) -> re.Pattern[str] | None:
    """None for an id such as `7`, `q1` or `capital`, which unrelated pages contain too."""
    name = _normalise(task.task_id)
    if _is_serial(name):
        return re.compile(r"[\s\\_-]{0,3}".join(map(re.escape, re.split("[-_]", name))))
    ordinary = len(name) < 4 or re.fullmatch(r"[^\W\d_]{1,15}|[\d.-]{1,10}|[^ ]* .*", name)
    if ordinary or name in _normalise(shown_question(task)):
        return None
    return re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])")


def _normalise(text: str) -> str:
    """Undoes the escapes of JSON and HTML, in which copies are often kept."""
    text = _JSON_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    return unicodedata.normalize("NFKC", html.unescape(text)).casefold().replace("\xad", "")
