"""Submodules that register themselves, so that the module's own code need not name them.

void fill_glaze(py::module_& m) { … }
static Part glaze("glaze", fill_glaze);
"""

from collections.abc import Iterator

from ....patterns.expression import occurrences
from ....patterns.names import last_part
from ....patterns.text import Span
from ...facts import FILE_SCOPE, Binding, Fact, Host, Member, PassingCall, Term, Text
from ...files import NativeFile


def enrolled(file: NativeFile, convention: str) -> Iterator[Fact]:
    """An object outside any function that is given a function of one module, with a name for it or without."""
    source = file.source
    for function in source.outline.functions:
        if "module" not in function.parameters or "," in function.parameters:
            continue
        name = last_part(function.name)
        for at in occurrences(source.code, name):
            opening = source.brackets.enclosing(at)
            arguments = _arguments_of_object(file, opening)
            if any(source[part].lstrip("&") == name for part in arguments):
                yield from _submodule(file, name, opening, arguments, convention)


def _arguments_of_object(file: NativeFile, opening: int) -> list[Span]:
    source = file.source
    variable = source.name_before(opening) if opening >= 0 and not source.function_at(opening) else None
    is_declared = variable and file.handles.variables.type_end_before(variable.start) not in ("", "namespace")
    return source.arguments(opening) if is_declared else []


def _submodule(file: NativeFile, filler: str, opening: int, arguments: list[Span], convention: str) -> Iterator[Fact]:
    given = (file.handles.value(part) for part in arguments if file.source.literal(part))
    name = next((each for each in given if isinstance(each, Text) and each.value.isidentifier()), None)
    variable = file.source.name_before(opening)
    host = Host(file.handles.variables.type_end_before(variable.start) if variable else "")
    module: Term = Member(host, name, submodule=True) if name else host
    if name:
        yield Binding(name, "module", convention, (host,), value=module)
    yield PassingCall(filler, file.handles.place(opening), FILE_SCOPE, (module,))
