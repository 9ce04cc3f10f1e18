"""Compare the types in stubs with those that built pybind11 and nanobind modules write into their doc strings.

    python stub_types.py STUBS MODULE ... [--misses]

Run it with a Python that can import the modules. A type agrees if the two are the same, but for packages' names, the
element types of arrays, and the abstract classes that stand for `int`, `float`, `list` and `dict`.
"""

from __future__ import annotations

import argparse
import ast
import importlib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

SAME = {
    **dict.fromkeys(("SupportsInt", "SupportsIndex"), "int"),
    **dict.fromkeys(("Sequence", "List"), "list"),
    **dict.fromkeys(("ArrayLike", "NDArray"), "ndarray"),
    **dict.fromkeys(("Buffer", "ReadableBuffer"), "buffer"),
    **dict.fromkeys(("Any", "handle"), "object"),
    "SupportsFloat": "float",
    "Mapping": "dict",
    "MaybeNone": "None",
}
WITHOUT_ARGUMENTS = ("ndarray", "Callable")
UNKNOWN = "Incomplete"
VALUE = re.compile(r"<[^<>]*>")  # a default such as <Glaze.Matt: 0>

Tree = tuple[str, tuple["Tree", ...]]


def tree_of(node: ast.expr | None) -> Tree:
    match node:
        case ast.BinOp(left, _, right):
            options = {each for side in map(tree_of, (left, right)) for each in (side[1] if side[0] == "|" else [side])}
            options -= {("int", ())} if ("float", ()) in options else set()
            return ("|", tuple(sorted(options))) if len(options) > 1 else options.pop()
        case ast.Subscript(generic, index):
            name, _ = tree_of(generic)
            inner = tuple(map(tree_of, index.elts if isinstance(index, ast.Tuple) else [index]))
            return inner[0] if name == "Annotated" else (name, () if name in WITHOUT_ARGUMENTS else inner)
        case _:
            name = ast.unparse(node).rpartition(".")[2] if node else UNKNOWN
            return SAME.get(name, name), ()


def verdict(ours: Tree, built: Tree) -> str:
    if ours == built or (ours[0] == UNKNOWN and built[0] == "object"):
        return "agree"
    if ours[0] == built[0] and not built[1] and all(name == UNKNOWN for name, _ in ours[1]):
        return "agree"
    if ours[0] == UNKNOWN or (ours[0] == built[0] and not (ours[1] and built[1])):
        return "unknown"
    if ours[0] == built[0] and len(ours[1]) == len(built[1]):
        inner = set(map(verdict, ours[1], built[1]))
        return next(each for each in ("contradict", "unknown", "agree") if each in inner)
    return "contradict"


def types_of(function: ast.FunctionDef) -> list[Tree]:
    """Of the parameters, and then of the result."""
    listed = function.args.posonlyargs + function.args.args + function.args.kwonlyargs
    return [*(tree_of(each.annotation) for each in listed if each.arg != "self"), tree_of(function.returns)]


def built_overloads(name: str, value: object) -> Iterator[list[Tree]]:
    """Without those that spell a C++ type, which says nothing of Python's."""
    lines = re.findall(rf"(?m)^(?:\d+\. )?({re.escape(name)}\(.*\) -> .*)$", str(getattr(value, "__doc__", "")))
    for line in dict.fromkeys(lines):
        try:
            (function,) = ast.parse(f"def {VALUE.sub('...', line)}: ...").body
        except SyntaxError:
            continue
        assert isinstance(function, ast.FunctionDef)
        yield types_of(function)


def compare(holder: object, body: list[ast.stmt], dotted: str, classes: set[str]) -> Iterator[tuple[str, str]]:
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    for name in dict.fromkeys(
        each.name for each in functions if not each.name.startswith("_") or each.name == "__init__"
    ):
        written = [types_of(each) for each in functions if each.name == name]
        for built in built_overloads(name, getattr(holder, name, None)):
            alike = [each for each in written if len(each) == len(built)] or [[(UNKNOWN, ())] * len(built)]
            ours = max(alike, key=lambda each: list(map(verdict, each, built)).count("agree"))
            for one, other in zip(ours, built, strict=True):
                if is_pythons(other, classes):
                    yield verdict(one, other), f"{dotted}.{name}: {one} and {other}"
    for node in body:
        if isinstance(node, ast.ClassDef) and hasattr(holder, node.name):
            yield from compare(getattr(holder, node.name), node.body, f"{dotted}.{node.name}", classes)


def is_pythons(type_: Tree, classes: set[str]) -> bool:
    """A class that is bound after the function has its C++ name in the doc string."""
    name, inner = type_
    is_known = not name[0].isupper() or name in classes or name in ("None", "Callable", "Iterator", "Iterable")
    return is_known and all(is_pythons(each, classes) for each in inner)


def classes_in(holder: object, seen: set[int]) -> Iterator[str]:
    for name, value in vars(holder).items():
        is_inner = isinstance(value, ModuleType) and value.__name__.startswith(getattr(holder, "__name__", "")[:4])
        if (isinstance(value, type) or is_inner) and id(value) not in seen:
            seen.add(id(value))
            yield from (name, *classes_in(value, seen))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stubs", type=Path)
    parser.add_argument("modules", nargs="+")
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    for name in args.modules:
        module, stem, found = importlib.import_module(name), args.stubs.joinpath(*name.split(".")), []
        for file in [*stem.glob("*.pyi"), *stem.parent.glob(f"{stem.name}.pyi")]:
            holder = getattr(module, file.stem, module) if file.parent == stem and file.stem != "__init__" else module
            found += compare(holder, ast.parse(file.read_text()).body, name, set(classes_in(module, set())))
        counts = Counter(outcome for outcome, _ in found)
        print(
            f"{name}: {len(found)} types;",
            *(f"{each} {100 * counts[each] / len(found):.1f}%" for each in sorted(counts)),
        )
        print(
            *(f"  {outcome} {text}\n" for outcome, text in found if args.misses and outcome != "agree"), sep="", end=""
        )


if __name__ == "__main__":
    main()
