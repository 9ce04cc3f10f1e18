"""NumPy's universal functions, each of which is a list of loops, one for each type.

static PyUFuncGenericFunction loops[] = {&fire_double, &fire_float};
PyUFunc_FromFuncAndData(loops, data, types, 2, 1, 1, PyUFunc_None, "fire", "Heats it.", 0);
PyUFunc_FromFuncAndData(row->loops, data, row->types, 2, 1, 1, PyUFunc_None, row->name, row->doc, 0);

NumPy's own are the entries of a table in Python, from which its build writes the C function that adds them to a module:

'fire': Ufunc(1, 1, None, doc, None, TD('fd'), TD('g', f='fire')),

SciPy's are those of a table in JSON, with the functions of each header:

"fire": {"kiln.h": {"fire_float": "f->f", "fire_double": "d->d"}},
"""

from collections.abc import Iterable, Iterator
from functools import partial

from ...patterns.cpp.source import Literal
from ...patterns.expression import WORD, pattern
from ...patterns.python import nodes
from ...patterns.python.summary import Summary
from ...patterns.text import Span
from ..facts import Binding, Body, Fact, Handed, Routine
from ..files import NativeFile, TextFile
from ..provider import Provider
from ..rows import rows_read_by

CONVENTION = "ufunc"

_TYPE = "PyUFuncObject"
_MAKER = pattern(r"\b PyUFunc_FromFuncAndData \w*+ \s*+ (?=\()")
_HELPER = pattern(r"ufunc (?= (?P<list> \( \s*+ \{ ) )")
_LOOPS, _DATA, _NAME, _DOC = 0, 1, 7, 8  # the places of the maker's arguments
_GENERIC_LOOP = "PyUFunc_"  # such as `PyUFunc_d_d`, which calls the function that it is given as its data
_ADDING_FUNCTION = pattern(r"\b (?P<name> \w++ ) \( PyObject [ ]*+ \* \w++ \) \s*+ \{")  # add_all(PyObject *names) {
_ENTRY = pattern(r"""" (?P<name> \w++ ) " \s*+ : \s*+ \{ (?P<headers> (?: [^{}]++ | \{ [^{}]*+ \} )*+ ) \}""")
_SCALAR_FUNCTION = pattern(r'''" (\w++) [^"]*+ " \s*+ : \s*+ " [\w*]++ -> [\w*]*+ "''')  # "fire_double": "dd->d"
_ADDING = 0  # the number of that function, which is the only one that the generator's facts stand in
_MOST_USED_TYPES = ("DOUBLE", "FLOAT", "LONG", "BOOL", "CDOUBLE")  # all twenty would bury these
_OF_OBJECTS = ("O", "P")  # the types whose `f` names a function or a method of Python's


def scan_native(file: NativeFile) -> Iterator[Binding]:
    """Each is a function with no owner, as a lone row of a method table is: what adds it to a module leads to it."""
    source = file.source
    yield from _made_by_helpers(file)
    for call in _MAKER.finditer(source.code):
        arguments = source.arguments(call.end())
        if len(arguments) <= _DOC:
            continue
        ufunc = partial(_ufunc, file, file.handles.function_at(call.end()))
        if name := source.literal(arguments[_NAME]):
            loops = (body for place in (_LOOPS, _DATA) for body in _functions_in(file, arguments[place]))
            yield ufunc(name, loops, source.literal(arguments[_DOC]))
        for cells in map(source.arguments, rows_read_by(file, arguments[_NAME])):
            if name := next(filter(None, map(source.literal, cells)), None):
                yield ufunc(name, _loops_among(file, cells), None)


def _made_by_helpers(file: NativeFile) -> Iterator[Binding]:
    """`kiln::ufunc({fire_float, fire_double}, "fire", doc)`"""
    source = file.source
    for call in _HELPER.finditer(source.code):
        name = next(filter(None, map(source.literal, source.arguments(call.end()))), None)
        loops = (body for part in source.arguments(call.end("list") - 1) for body in file.bodies(file.callee(part)))
        if name:
            yield _ufunc(file, file.handles.function_at(call.end()), name, (Body(each.symbol) for each in loops), None)


def _ufunc(file: NativeFile, function: int, name: Literal, loops: Iterable[Body], doc: Literal | None) -> Binding:
    return Binding(
        file.name(name.value, file.source.place(name)),
        "function",
        CONVENTION,
        (),
        function,
        bodies=tuple(body for body in dict.fromkeys(loops) if not body.symbol.startswith(_GENERIC_LOOP)),
        doc=doc.value if doc else "",
        object_type=_TYPE,
    )


def _loops_among(file: NativeFile, cells: list[Span]) -> list[Body]:
    """The first cell of a row that names functions of this file: in an array, or to a macro as in `LOOPS_OF(fire)`."""
    defined = {function.name for function in file.source.outline.functions}
    for cell in cells:
        named = [*_functions_in(file, cell), *map(Body, WORD.findall(file.source[cell]))]
        if loops := [body for body in named if body.symbol in defined]:
            return loops
    return []


def _functions_in(file: NativeFile, array: Span) -> Iterator[Body]:
    """Those that the array is initialised with, and those that are assigned to its elements."""
    source, variable = file.source, file.callee(array)
    if variable is None:
        return
    given = pattern(rf"\b {variable.symbol} \s*+ \[ [^\[\]]*+ \] \s*+ =(?!=) \s*+")  # loops[2] =
    for found in given.finditer(source.code) if variable.symbol.isidentifier() else ():
        is_list = source.code.startswith("{", found.end())
        for part in source.arguments(found.end()) if is_list else [source.brackets.expression(found.end())]:
            yield from file.bodies(file.callee(part))


def scan_generator(file: TextFile) -> Iterator[Fact]:
    adding = _ADDING_FUNCTION.search(file.text)
    owners = (Handed(_ADDING, 0),) if adding else ()
    if adding:
        yield Routine(adding["name"], _ADDING, private=False)
    for table in Summary(file.text).module.body.nodes:
        if not isinstance(table, nodes.Dictionary):
            continue
        for key, entry in zip(table.keys, table.values, strict=False):
            match key, entry:
                case nodes.String(name, at), nodes.Call(nodes.Name("Ufunc")):
                    text, loops = file.marks.word(name, at), tuple(map(Body, _loops(name, entry)))
                    yield Binding(text, "function", CONVENTION, owners, _ADDING, bodies=loops, object_type=_TYPE)
                case _:
                    pass


def scan_table(file: TextFile) -> Iterator[Binding]:
    """They have no owner, since only the generator knows their module."""
    for entry in _ENTRY.finditer(file.text):
        if loops := tuple(map(Body, _SCALAR_FUNCTION.findall(entry["headers"]))):
            name = file.marks.word(entry["name"], entry.start("name"))
            yield Binding(name, "function", CONVENTION, (), bodies=loops, object_type=_TYPE)


def _loops(name: str, entry: nodes.Call) -> Iterator[str]:
    """A loop is named after its type, perhaps once for each kind of CPU. Some types have a scalar function instead."""
    for type_ in _MOST_USED_TYPES:
        yield from (f"{type_}_{name}", f"NPY_CPU_DISPATCH_CURFX({type_}_{name})")
    for described in entry.arguments:
        match described:
            case nodes.Call(_, (types, *_)) if nodes.dotted(types) not in _OF_OBJECTS:
                if isinstance(scalar := described.argument(1, "f"), nodes.String):
                    yield f"npy_{scalar.value}"
            case _:
                pass


NATIVE_PROVIDER = Provider(CONVENTION, markers=("PyUFunc_FromFuncAndData", "ufunc({"), scan=scan_native)
GENERATOR_PROVIDER = Provider(CONVENTION, markers=("Ufunc(",), scan=scan_generator, names=("generate_umath.py",))
TABLE_PROVIDER = Provider(CONVENTION, markers=("->",), scan=scan_table, names=("functions.json",))
