"""Extension modules whose source is a string in Python.

TEXT = "at::Tensor fire(at::Tensor clay) { … }"
oven = load_inline(name="oven", cpp_sources=TEXT, functions=["fire"])
"""

from collections.abc import Iterator

import regex

from ...patterns.expression import pattern
from ...patterns.python.nodes import Collection, Dictionary, String
from ..facts import Binding, Body, Export, Fact, Registry
from ..files import FoundCall, PythonFile
from ..provider import Provider

CONVENTION = "load_inline"


def scan(file: PythonFile) -> Iterator[Fact]:
    for number, found in enumerate(file.calls(["load_inline"])):
        functions = _functions(file, found)
        if functions:
            module = Registry(file.string(found.call.argument(0, "name")) or f"module{number}", CONVENTION)
            yield Export(module, mark=file.marks.at((found.at, found.at)))
            for string in functions:
                name = file.marks.word(string.value, string.at)
                yield Binding(name, "function", CONVENTION, (module,), bodies=_definition(file, name.value, found.at))


def _functions(file: PythonFile, found: FoundCall) -> list[String]:
    """They are given as one name, a list of names, or a dict from names to doc strings."""
    match file.value(found.call.argument(3, "functions")):
        case String() as only:
            return [only]
        case Collection(_, items) | Dictionary(items):
            return [item for item in items if isinstance(item, String)]
        case _:
            return []


def _definition(file: PythonFile, name: str, call_at: int) -> tuple[Body, ...]:
    """The last `name(…) {` before the call, or else the first after it. Python itself has no such text."""
    definition = pattern(rf"\b {regex.escape(name)} (?= \s*+ \( [^;{{}}]*? \) \s*+ \{{ )")
    starts = [found.start() for found in definition.finditer(file.text)]
    chosen = [start for start in starts if start < call_at][-1:] or starts[:1]
    return tuple(Body(name, file.marks.word(name, start).mark) for start in chosen)


PROVIDER = Provider(CONVENTION, markers=("load_inline",), scan=scan)
