"""CUDA kernels that Python compiles at run time, and takes by their names.

heat = cupy.RawKernel(source_text, "heat_rows")
cool = cupy.RawModule(code='__global__ void cool(float* clay) { … }').get_function("cool")

PyCUDA's `SourceModule` is used as `RawModule` is.
"""

from collections.abc import Iterator

import regex

from ...patterns.expression import pattern
from ...patterns.names import last_part
from ...patterns.python.nodes import String
from ..facts import Binding, Body, Fact, Lookup, Registry
from ..files import PythonFile
from ..provider import Provider

CONVENTION = "RawKernel"

_NAME_AT = {"RawKernel": 1, "get_function": 0}  # among the arguments
_KERNEL_NAME = pattern(r"(?P<name> \w++ (?: :: \w++ )*+ ) (?: < .* )?")  # heat<float>


def scan(file: PythonFile) -> Iterator[Fact]:
    for found in file.calls(_NAME_AT):
        string = found.call.argument(_NAME_AT[found.name], "name")
        if isinstance(string, String) and (written := _KERNEL_NAME.fullmatch(string.value)):
            symbol = written["name"]
            name = file.marks.word(last_part(symbol), string.at + written.end("name") - len(last_part(symbol)))
            registry = Registry(family=CONVENTION)
            body = _in_string(file, name.value, found.at) or Body(symbol)
            yield Binding(name, "function", CONVENTION, (registry,), bodies=(body,))
            yield Lookup(registry, name.value, name.mark, gives_binding=True)


def _in_string(file: PythonFile, name: str, call_at: int) -> Body | None:
    """The definition in this file that is nearest to the call."""
    head = pattern(rf"__global__ [^;{{}}]{{0,300}}? \b (?P<name> {regex.escape(name)} ) \s*+ \(")
    starts = [found.start("name") for found in head.finditer(file.text)]
    nearest = min(starts, key=lambda start: abs(start - call_at), default=None)
    return None if nearest is None else Body(name, file.marks.word(name, nearest).mark, is_kernel_in_string=True)


PROVIDER = Provider(CONVENTION, markers=("RawKernel(", "RawModule(", "SourceModule("), scan=scan)
