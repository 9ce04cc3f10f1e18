"""Plant each kind of bug in real sources, and count those that `check` reports.

python planted.py TREE ... [--count N] [--seed N] [--kinds KIND ...]

Places are found by their text, without bindnav. Each tree is copied, and a run has at most one bug in a file.
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import regex

NATIVE, PYTHON = (".c", ".cc", ".cpp", ".cu"), (".py",)
NOT_CHECKED = regex.compile(r"(?i)(^|/)(third.?party|_?vendor\w*|extern\w*|deps|subprojects|tests?|\.\w+)/")


class Tree(NamedTuple):
    root: Path
    texts: dict[Path, str]

    def has(self, expression: str, suffixes: tuple[str, ...]) -> bool:
        compiled = regex.compile(expression)
        return any(compiled.search(text) for file, text in self.texts.items() if file.suffix in suffixes)


class Kind(NamedTuple):
    """The group `at` of `place` is replaced by `bug`, in the matches for which it `is_bug`."""

    rule: str
    suffixes: tuple[str, ...]
    place: str
    bug: str
    is_bug: Callable[[Tree, regex.Match], bool] = lambda tree, found: True


class Bug(NamedTuple):
    kind: str
    root: Path
    file: Path
    line: int
    text: str


def is_defined(tree: Tree, found: regex.Match) -> bool:
    return tree.has(rf"\b{found['name']}\s*\([^;{{}}]*\)\s*\{{", NATIVE)


def is_called(tree: Tree, found: regex.Match) -> bool:
    return tree.has(rf"\.{found['name']}\(", PYTHON) and is_defined(tree, found)


def is_bound_and_defined(tree: Tree, found: regex.Match) -> bool:
    return bool(regex.search(rf'def\(\s*"\w+",\s*&?(\w+::)*{found["name"]}\b', found.string)) and is_defined(
        tree, found
    )


def is_native_module(tree: Tree, found: regex.Match) -> bool:
    if f"\nimport {found['module']}\n" not in found.string:
        return False
    return tree.has(rf'def\(\s*"{found["name"]}"', NATIVE) and tree.has(rf"name=.{found['module']}\b", PYTHON)


KINDS = {
    "table": Kind(
        "missing-sentinel",
        NATIVE,
        r"\b Py(MethodDef|GetSetDef|MemberDef|Type_Slot) \s+ \w+ \[\] \s* = [^;]*? \" [^;]*? \} \s* ,"
        r" (?P<at> \s* \{ \s* (NULL|0) [^{}]* \} ,? ) [^;{}]* \} ;",
        "",
    ),
    "keywords": Kind(
        "format-mismatch",
        NATIVE,
        r"\[\] \s* = \s* \{ [^{}]* \" (?P<at> , \s* NULL ) \s* \} ; [^{}]* PyArg_ParseTupleAndKeywords",
        "",
    ),
    "built value": Kind(
        "format-mismatch", NATIVE, r"(Py_BuildValue \( | PyObject_CallFunction \( \w+ , ) \s* \" \(? (?P<at>)", "i"
    ),
    "caster": Kind(
        "missing-caster",
        NATIVE,
        r"(?m) ^ \ + (?P<at>) m\.def \(",
        'm.def("planted", [](std::filesystem::path file) {{}}); ',
        lambda tree, found: not tree.has(r"stl/filesystem\.h|<torch/", (*NATIVE, ".h", ".hpp")),
    ),
    "base": Kind(
        "bound-too-early",
        NATIVE,
        r"(?m) ^ \ + (?P<at>) (?P<binder> (py|nb)::class_ ) < (?P<base> [\w:]+ ) > [\w\ ]* \( m, \ \"",
        '{binder}<Planted, {base}>(m, "Planted"); ',
    ),
    "duplicate": Kind(
        "duplicate-binding",
        NATIVE,
        r"\{ \s* (?P<name> \"\w+\" ) , [^{}\#]* METH_ [^{}\#]* \} , \s* \{ \s* (?P<at> \"\w+\" ) , [^{}]* METH_",
        "{name}",
    ),
    "declaration": Kind(
        "undefined-function",
        NATIVE,
        r"(?m) ^ \w [\w:<>,\ ]* \ (?P<name> \w+ ) \( (?P<at>) [^;{}()]+ \) ;",
        "int planted, ",
        is_bound_and_defined,
    ),
    "structure": Kind(
        "struct-mismatch",
        PYTHON,
        r"class \ (?P<name> \w+ ) \( (ctypes\.)? Structure \) : ((?!class\ ).)*? _fields_ \s* = \s* [\[(] \s*"
        r" (?P<at> (?P<one> \( [^\n]* \) , ) (?P<gap> \s+ ) (?P<other> \( [^\n]* \) , ) )",
        "{other}{gap}{one}",
        lambda tree, found: tree.has(rf"struct {found['name']}\s*\{{|\}}\s*{found['name']};", (*NATIVE, ".h")),
    ),
    "misspelling": Kind("misspelt-attribute", PYTHON, r"\w \. \w+ \. (?P<at> argtypes | restype ) \ =", "{at}_"),
    "result type": Kind(
        "missing-restype",
        PYTHON,
        r"(?m) ^ \ * (?P<at> [\w.]+ \. (?P<name> \w+ ) \.restype \ = \ (ctypes\.)? c_(char_p|void_p|double) ) $",
        "pass",
        is_called,
    ),
    "cdef lacks": Kind(
        "undeclared-function",
        PYTHON,
        r"(?<= cdef \( .* ) (?P<at> (?<= \n \ * ) \w [\w\ *]* [\ *] (?P<name> \w+ ) \( [^;()]* \) ; )",
        "",
        lambda tree, found: tree.has(rf"\.{found['name']}\(", PYTHON),
    ),
    "cdef differs": Kind(
        "declaration-mismatch",
        PYTHON,
        r"(?<= cdef \( .* ) \n \ * \w [\w\ *]* [\ *] (?P<name> \w+ ) \( (?P<at>) (?! void \) ) [^;()]+ \) ;",
        "int planted, ",
        lambda tree, found: tree.has(rf"\b{found['name']}\s*\([^;{{}}]*\)\s*\{{", NATIVE),
    ),
    "launch": Kind(
        "launch-mismatch",
        PYTHON,
        r"(?m) ^ \ + (?P<name> \w+ ) \[ [^\n]* \] \( (?P<at> \s* \w+ , )",
        "",
        lambda tree, found: tree.has(rf"@triton\.jit.*\ndef {found['name']}\(", PYTHON),
    ),
    "conditional import": Kind(
        "call-mismatch",
        PYTHON,
        r"\b (?P<module> \w+ _ (cuda | C) ) \. (?P<name> \w+ ) \( (?= (?P<at> (?P<rest> .* ) ) )",
        "0, 0, 0, {rest}\nif PLANTED:\n    import planted as {module}\n",
        is_native_module,
    ),
}


def read_tree(root: Path) -> Tree:
    files = (file for file in root.rglob("*") if file.suffix in (*NATIVE, *PYTHON, ".h", ".hpp") and file.is_file())
    return Tree(root, {file.relative_to(root): file.read_text("latin-1") for file in sorted(files)})


def chosen_bugs(name: str, trees: list[Tree], seed: int) -> Iterator[Bug]:
    """At random, and from each tree in turn, so that a large one does not crowd out the others."""
    kind, chance = KINDS[name], random.Random(seed)
    place, places = regex.compile(kind.place, regex.VERBOSE | regex.DOTALL), []
    for tree in trees:
        files = [each for each in tree.texts if each.suffix in kind.suffixes and not NOT_CHECKED.search(str(each))]
        files = [each for each in files if "cdef" not in name or "cdef(" in tree.texts[each]]
        own = [(tree, file, found) for file in files for found in place.finditer(tree.texts[file])]
        places += enumerate(chance.sample(own, len(own)))
    for _, (tree, file, found) in sorted(places, key=lambda each: each[0]):
        if kind.is_bug(tree, found):
            before, after = found.string[: found.start("at")], found.string[found.end("at") :]
            text = before + kind.bug.format(**found.groupdict()) + after
            yield Bug(name, tree.root, file, before.count("\n") + 1, text)


def check(root: Path, *options: str | Path) -> list[dict]:
    command = ["bindnav", "check", root, "--select", "recommended", "--format", "json", *options]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def in_runs(bugs: list[Bug]) -> list[list[Bug]]:
    """No run has two bugs in one file, or two for one rule: each finding is then one bug's."""
    runs: list[list[Bug]] = []
    for bug in bugs:
        is_apart = (all(bug.file != each.file and rule_of(bug) != rule_of(each) for each in run) for run in runs)
        number = next((number for number, fits in enumerate(is_apart) if fits), len(runs))
        runs[number : number + 1] = [[*runs[number], bug] if number < len(runs) else [bug]]
    return runs


def rule_of(bug: Bug) -> str:
    return KINDS[bug.kind].rule


def reported(root: Path, bugs: list[Bug]) -> Iterator[Bug]:
    with tempfile.TemporaryDirectory() as scratch:
        copy, baseline = Path(scratch, root.name), Path(scratch, "baseline.json")
        shutil.copytree(root, copy, symlinks=True)
        baseline.write_text(json.dumps(check(copy)))
        for run in in_runs(bugs):
            for bug in run:
                (copy / bug.file).write_text(bug.text, "latin-1")
            rules = {finding["rule"] for finding in check(copy, "--baseline", baseline)}
            for bug in run:
                shutil.copy(root / bug.file, copy / bug.file)
                if rule_of(bug) in rules:
                    yield bug
                else:
                    print(f"missed: {bug.kind}: {root.name}/{bug.file}:{bug.line}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    args = parser.parse_args()
    trees, by_tree = [read_tree(root) for root in args.trees], defaultdict(list)
    for kind in args.kinds:
        for _, bug in zip(range(args.count), chosen_bugs(kind, trees, args.seed), strict=False):
            by_tree[bug.root].append(bug)
    planted = Counter(bug.kind for bugs in by_tree.values() for bug in bugs)
    found = Counter(bug.kind for root, bugs in by_tree.items() for bug in reported(root, bugs))
    for kind in args.kinds:
        print(f"{kind}: {found[kind]} of {planted[kind]}")


if __name__ == "__main__":
    main()
