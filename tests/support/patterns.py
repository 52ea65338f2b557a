"""Finds the regular expressions in a package, and the texts that make them slow.

    python -m tests.support.patterns [PACKAGE]

This prints each pattern whose time grows faster than its text, and then exits with 1.
"""

import ast
import itertools
import random
import re
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from re import _parser
from typing import NamedTuple
from unittest import mock

# Where each function of `re` takes its flags.
FLAGS_AT = {"compile": 1, "split": 3, "sub": 4, "subn": 4} | dict.fromkeys(
    ["match", "fullmatch", "search", "findall", "finditer"], 2
)
CHARACTERS = "a1 \n.,-_A0\t\r<>[](){}\"'\\/|*#=:;&%$^`~+?@!é中\0"
# A text may take so long for each of its characters and repeats. That is less than the quickest
# quadratic scan needs, and at the last size some thirty times what a linear pattern does.
SECONDS_PER_STEP = 0.05e-9
REPEATS = (1000, 8000, 64_000)
STOP_AT_ONE = ("match", "fullmatch", "search")
# By file, and a piece of the pattern.
NO_LONG_OUTSIDE_TEXT = [
    ("evaluation/practice/wiki.py", r"\{\{(.+?)"),  # pages that we generate
    ("evaluation/practice/wiki.py", "<h2>(.*?)"),
    ("models/clients/addresses.py", "/projects"),  # an address in the settings
    ("models/requests/replies.py", "let me|"),  # a reply's last 300 characters
    ("ui/space/package.py", "extra == "),  # our own requirements
]


class Use(NamedTuple):
    place: str
    pattern: re.Pattern
    method: str  # one of STOP_AT_ONE, or findall for all that go on to the end


class Text(NamedTuple):
    start: str
    repeated: str
    end: str

    def repeat(self, times):
        return self.start + self.repeated * times + self.end


def find_uses(package) -> Iterator[Use]:
    root = Path(import_module(package).__file__).parent
    trees = {path: ast.parse(path.read_bytes()) for path in sorted(root.rglob("*.py"))}
    users = [path for path, tree in trees.items() if any(map(is_call_of_re, ast.walk(tree)))]
    imported = import_modules(root, users)
    methods = {path: methods_by_name(tree) for path, tree in trees.items()}
    for path in users:
        tree, relative = trees[path], path.relative_to(root.parent)
        names = vars(import_module(module_name(root, path)))
        parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        for call in filter(is_call_of_re, parents):
            called = {call.func.attr}
            match next(each for each in ancestors(call, parents) if isinstance(each, ast.stmt)):
                case ast.Assign(targets=[ast.Name(id=name)]) if called == {"compile"}:
                    files = [path] if name.startswith("_") else trees
                    called = set().union(*(methods[file][name] for file in files)) or called
            ways = {each if each in STOP_AT_ONE else "findall" for each in called}
            for pattern in imported[path, call.lineno] or compile_call(call, parents, names):
                for way in sorted(ways):
                    yield Use(f"{relative.as_posix()}:{call.lineno}", pattern, way)


def module_name(root, path):
    return ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__")


def import_modules(root, paths):
    """Gives the patterns that were compiled meanwhile, by file and line."""
    compiled, original = defaultdict(list), re.compile

    def record(*arguments, **options):
        caller, pattern = sys._getframe(1), original(*arguments, **options)
        compiled[Path(caller.f_code.co_filename), caller.f_lineno].append(pattern)
        return pattern

    with mock.patch("re.compile", record):
        for path in paths:
            import_module(module_name(root, path))
    return compiled


def is_call_of_re(node):
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=function)):
            return function in FLAGS_AT
    return False


def methods_by_name(tree):
    """The methods that are called on each name. One that is passed on may be searched with."""
    methods, loops = defaultdict(set), []
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            match node:
                case ast.Name(id=name) if isinstance(parent, ast.For) and node is parent.iter:
                    loops.append((name, ast.unparse(parent.target)))
                case ast.Name(id=name, ctx=ast.Load()) | ast.Attribute(attr=name):
                    methods[name].add(getattr(parent, "attr", "findall"))
    for name, item in loops:
        methods[name] |= methods[item]
    return methods


def ancestors(node, parents):
    while node := parents.get(node):
        yield node


def compile_call(call, parents, names) -> Iterator[re.Pattern]:
    given = dict(enumerate(call.args)) | {each.arg: each.value for each in call.keywords}
    flags = given.get("flags") or given.get(FLAGS_AT[call.func.attr])
    flags = evaluate(flags, names) if flags else 0
    written = given.get(0) or given["pattern"]
    for scope in scopes_of(call, parents, names):
        if isinstance(written, ast.Name) and written.id not in scope:
            patterns = texts_in_tables(names)  # it is passed in, so it may be any of these
        else:
            patterns = [evaluate(written, scope)]
        for pattern in patterns:
            with suppress(re.error):
                yield pattern if isinstance(pattern, re.Pattern) else re.compile(pattern, flags)


def texts_in_tables(names):
    tables = [each for name, each in names.items() if name.isupper() and isinstance(each, dict)]
    return [text for table in tables for text in table.values() if isinstance(text, str | bytes)]


def scopes_of(call, parents, names):
    """The module's names, with the variables set before the call and those of each loop's turn."""
    scopes = [dict(names)]
    for node in reversed(list(ancestors(call, parents))):
        body = node.body if isinstance(node, ast.FunctionDef) else []
        for line in body:
            if isinstance(line, ast.Assign) and line.lineno < call.lineno and is_text(line.value):
                for scope in scopes:
                    scope[ast.unparse(line.targets[0])] = evaluate(line.value, scope)
        for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
            scopes = [turn for scope in scopes for turn in turns_of(loop, scope)]
    return scopes


def is_text(node):
    return isinstance(node, ast.Constant | ast.JoinedStr)


def turns_of(loop, scope):
    target, items = ast.unparse(loop.target), ast.unparse(loop.iter)
    if any(isinstance(node, ast.Call) and node.args for node in ast.walk(loop.iter)):
        return [scope]  # only a constant table is safe to evaluate
    try:
        return [scope | turn for turn in eval(f"[locals().copy() for {target} in {items}]", scope)]
    except NameError:
        return [scope]


def evaluate(node, scope):
    """What is known only at run time, such as an escaped word, is stood in for by a digit."""
    try:
        return eval(ast.unparse(node), scope)
    except (NameError, AttributeError, TypeError):
        match node:
            case ast.JoinedStr(values=parts):
                return "".join(str(evaluate(part, scope)) for part in parts)
            case ast.FormattedValue(value=value):
                return evaluate(value, scope)
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return evaluate(left, scope) + evaluate(right, scope)
        return "2"


class Sampler:
    """Walks one random way through a pattern, and gives the pieces of a text that it matches."""

    def __init__(self, pattern, rng):
        self.tree = _parser.parse(pattern.pattern, pattern.flags)
        self.rng = rng
        self.groups = {}
        self.members = {}
        source = pattern.pattern
        self.own = set(source.decode("latin1") if isinstance(source, bytes) else source)

    def pieces(self, tree) -> Iterator[str]:
        for kind, value in tree:
            match kind.name:
                case "LITERAL":
                    yield chr(value)
                case "IN" | "ANY" | "NOT_LITERAL":
                    yield self.character(kind, value)
                case "BRANCH":
                    yield from self.pieces(self.rng.choice(value[1]))
                case "SUBPATTERN":
                    self.groups[value[0]] = list(self.pieces(value[-1]))
                    yield from self.groups[value[0]]
                case "GROUPREF":
                    yield from self.groups.get(value, [])
                case "ATOMIC_GROUP":
                    yield from self.pieces(value)
                case "ASSERT":
                    yield from self.pieces(value[1])
                case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                    least, most, body = value
                    for _ in range(min(least + self.rng.randrange(3), most, 40)):
                        yield from self.pieces(body)

    def character(self, kind, value):
        key = repr((kind, value))
        if key not in self.members:
            one = re._compiler.compile(_parser.SubPattern(_parser.State(), [(kind, value)]), re.U)
            ranges = value if kind.name == "IN" else []
            starts = {chr(span[0]) for each, span in ranges if each.name == "RANGE"}
            listed = {chr(code) for each, code in ranges if each.name == "LITERAL"}
            found = [c for c in sorted({*CHARACTERS, *self.own, *starts, *listed}) if one.match(c)]
            # Trouble comes where two parts of a pattern take the same character.
            self.members[key] = [c for c in "a1 \n" if c in found], found or ["a"]
        common, found = self.members[key]
        return self.rng.choice(self.rng.choice([common or found, found]))


def make_texts(pattern) -> list[Text]:
    """Runs of one character, and near matches of which one stretch is repeated."""
    rng = random.Random(repr(pattern.pattern))
    sampler = Sampler(pattern, rng)
    stretches = {("", character) for character in CHARACTERS}
    for _ in range(10 + len(pattern.pattern) // 2):
        sample = "".join(sampler.pieces(sampler.tree))
        for cut in rng.sample(range(len(sample)), min(len(sample), 6)):
            start, size = sample[:cut], rng.randint(2, 4)
            stretches |= {(start, sample[cut]), (start, sample[cut : cut + size])}
            stretches |= {(start, rng.choice("a1 \n")), ("", sample[: cut + 1])}
            stretches.add(("", start + rng.choice("a1 \n")))
    # An end that the pattern does not expect makes it try every other way.
    ends = itertools.cycle(["\0", "!", "x\n\0", "\n\0"])
    return [Text(*stretch, next(ends)) for stretch in sorted(stretches)]


def is_slow(use, text, repeats) -> bool:
    """By processor time, so that a busy machine does not count. The alarm stops a long match."""
    subject = text.repeat(repeats)
    if isinstance(use.pattern.pattern, bytes):
        subject = subject.encode("latin1", "replace")
    allowed = SECONDS_PER_STEP * repeats * len(subject)
    started = time.thread_time()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, allowed + 0.05)
        getattr(use.pattern, use.method)(subject)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return True
    return time.thread_time() - started > allowed


def find_slow_text(use) -> Text | None:
    if "MAXREPEAT" not in repr(_parser.parse(use.pattern.pattern, use.pattern.flags)):
        return None  # it looks only so far from each position
    for text in make_texts(use.pattern):
        # The small sizes clear most texts quickly; only the last can fail a pattern.
        if all(is_slow(use, text, repeats) for repeats in REPEATS):
            return text
    return None


def is_exempt(use):
    file, source = use.place.partition("/")[2].partition(":")[0], str(use.pattern.pattern)
    return any(file == name and piece in source for name, piece in NO_LONG_OUTSIDE_TEXT)


def stop_match(*_):
    raise TimeoutError


def main(package="gaia_agent"):
    signal.signal(signal.SIGVTALRM, stop_match)
    uses = [use for use in find_uses(package) if not is_exempt(use)]
    slow = 0
    for use in uses:
        if text := find_slow_text(use):
            slow += 1
            print(f"{use.place} {use.method} {use.pattern.pattern!r} is slow on {text}", flush=True)
    print(f"{slow} of {len(uses)} are slow")
    return 1 if slow else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
