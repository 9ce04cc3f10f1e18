"""What code adds at run time: members to a module, and tables to a vector of rows."""

from collections.abc import Iterator

from ....patterns.expression import WORD, occurrences, pattern
from ....patterns.text import Span
from ...facts import UNREADABLE, Binding, Fact, Global, Ownership, Term, Text, Title
from ...files import NativeFile
from ...rows import rows_read_by
from .results import Results
from .vocabulary import CONVENTION

_ADD = pattern(r"""
    \b (?P<function> Py (?:
          Module_Add (?: Object(?:Ref)? | (?:Int|String)(?:Constant|Macro) | Type | Functions )?
        | Object_SetAttrString | Dict_SetItemString
    ) ) \s*+ (?=\()
""")
_VECTOR_OF_ROWS = pattern(r"vector \s*+ < \s*+ PyMethodDef \s*+ > [\s&]*+ (\w++)")  # vector<PyMethodDef>& methods


def to_modules(file: NativeFile, results: Results) -> Iterator[Fact]:
    for call in _ADD.finditer(file.source.code):
        arguments = file.source.arguments(call.end())
        around = file.source.function_at(call.end() + 1)
        is_backport_of_api = around is not None and around.name.startswith("PyModule_")
        if len(arguments) >= 2 and not is_backport_of_api:
            function, result = file.handles.function_at(call.end()), _type_added(call["function"], arguments, results)
            yield from _addition(file, call["function"], arguments, function, result)


def _type_added(called: str, arguments: list[Span], results: Results) -> str:
    if called.startswith(("PyModule_AddInt", "PyModule_AddString")):
        return "int" if "Int" in called else "str"
    return results.of_value(arguments[2]) if len(arguments) > 2 else ""


def _addition(file: NativeFile, called: str, arguments: list[Span], function: int, result: str) -> Iterator[Fact]:
    source, handles = file.source, file.handles
    target, added, *rest = arguments
    owner = handles.value(target)
    is_named_as_macro = called.endswith("Macro")  # PyModule_AddIntMacro(module, HOT)
    name = file.name(source[added], source.span(*added)) if is_named_as_macro else (handles.value(added) or UNREADABLE)
    takes_any_object = not called.startswith("PyModule_")
    if takes_any_object and owner is None:
        return
    owners = (owner,) if owner else ()

    def constant(name: Term, value: Term | None) -> Binding:
        return Binding(
            name, "constant", CONVENTION, owners, function, value, result=result, needs_owner=takes_any_object
        )

    if called == "PyModule_AddFunctions":
        if owner:
            yield Ownership(name, owner, function)
    elif called == "PyModule_AddType":
        yield Binding(Title(name, file.marks.at(source.span(*added))), "class", CONVENTION, owners, function, name)
    elif rows := rows_read_by(file, added):
        for row in rows:
            cells = [handles.value(cell) for cell in source.arguments(row)]
            if text := next((cell for cell in cells if isinstance(cell, Text)), None):
                yield constant(text, next((cell for cell in cells if isinstance(cell, Global)), None))
    else:
        is_object = rest and not called.endswith("Constant")
        yield constant(name, (handles.value(rest[0]) or UNREADABLE) if is_object else None)


def to_vectors(file: NativeFile) -> Iterator[Ownership]:
    """`append_all(methods, table)` and `methods.insert(end, table, table + n)` add a table to a vector of rows."""
    code = file.source.code
    for vector in sorted(set(_VECTOR_OF_ROWS.findall(code))):
        for at in occurrences(code, vector):
            yield from _tables_added(file, at, at + len(vector))


def _tables_added(file: NativeFile, start: int, end: int) -> Iterator[Ownership]:
    """The other arguments of the call that the vector from `start` to `end` takes part in."""
    source = file.source
    method = WORD.match(source.code, end + 1) if source.code.startswith(".", end) else None
    opening = method.end() if method and method[0] != "data" else source.brackets.enclosing(start)
    function = source.function_at(start)
    if function is None or not source.code.startswith("(", opening):
        return
    body_start, _ = function.body
    if opening < body_start:  # it is a parameter
        return
    vector = file.handles.value_before(end)
    for part in source.arguments(opening):
        table = file.handles.value(part)
        if vector and table and table != vector:
            yield Ownership(table, vector, file.handles.place(function.opening))
