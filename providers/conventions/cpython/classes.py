"""What calls say about a type: its bases, and the description of a struct sequence.

PyType_FromModuleAndSpec(module, &pot_spec, ware);
PyStructSequence_InitType(&ReadingType, &reading_description);
"""

import builtins
from collections.abc import Iterator

from ....patterns.expression import pattern
from ....patterns.text import Span
from ...facts import Fact, NativeClass, Term
from ...files import NativeFile

# The places of the new type and of its bases among each function's arguments.
_WITH_BASES = {
    "PyType_FromSpecWithBases": (0, 1),
    "PyType_FromModuleAndSpec": (1, 2),
    "PyType_FromMetaclass": (2, 3),
    "PyStructSequence_InitType": (0, 1),
    "PyStructSequence_InitType2": (0, 1),
}
_CALL = pattern(r"\b (?P<function> Py (?: Type_From | StructSequence_InitType ) \w*+ ) \s*+ (?=\()")
_OF_PYTHON = pattern(r"\b Py (?: Exc_ (?P<exception> \w++ ) | (?P<type> [A-Za-z]++ ) _Type \b )")
_TUPLE = pattern(r"(?: PyTuple_Pack | Py_BuildValue ) \s*+ (?=\()")  # whose items follow the first argument


def derived(file: NativeFile) -> Iterator[Fact]:
    for call in _CALL.finditer(file.source.code):
        if call["function"] not in _WITH_BASES:
            continue
        new, given = (file.source.argument(call.end(), index) for index in _WITH_BASES[call["function"]])
        if new and given and (class_ := file.handles.value(new)) and (bases := bases_in(file, given)):
            yield NativeClass(class_, file.handles.function_at(call.end()), bases=bases)


def bases_in(file: NativeFile, part: Span) -> tuple[Term, ...]:
    """One type, or a tuple of them, which may be in a variable."""
    source = file.source
    start, end = part
    history = file.handles.variables.history(source[part], source.function_at(start))
    for assignment in history:
        if assignment.sign == "=" and assignment.end < part[0]:
            start, end = source.brackets.expression(assignment.end)
    packed = _TUPLE.search(source.code, start, end)
    parts = source.arguments(packed.end())[1:] if packed else [part]
    return tuple(base for each in parts if (base := file.handles.value(each)))


def python_class(code: str) -> str:
    """`ValueError` for `PyExc_ValueError`, and `dict` for `&PyDict_Type`."""
    found = _OF_PYTHON.search(code)
    name = (
        (found["exception"] or found["type"].lower().replace("unicode", "str").replace("long", "int")) if found else ""
    )
    return name if isinstance(getattr(builtins, name, None), type) else ""


def base_of_exception(file: NativeFile, opening: int) -> str:
    """Of `PyErr_NewException("kiln.Cracked", base, NULL)`, as far as it is Python's."""
    arguments = file.source.arguments(opening)
    return (python_class(file.source[arguments[-2]]) if len(arguments) > 2 else "") or "Exception"
