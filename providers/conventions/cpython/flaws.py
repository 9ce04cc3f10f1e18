"""The faults that C's compiler cannot see: a format that is at odds with its call, and flags that cannot be.

PyArg_ParseTuple(args, "ii", &heat);
{"fire", (PyCFunction)fire, METH_KEYWORDS}
"""

from collections.abc import Iterator

from ....patterns.expression import pattern
from ....patterns.outline import Function
from ....patterns.text import Span
from ...facts import Flaw, Mark, Text
from ...files import NativeFile
from .formats import Parsing, addresses_for, format_of, has_branches, keyword_table, parsings_in, units_in

# The flags that choose a way of calling, each with the number of arguments that the function then gets.
_ARITIES = {
    frozenset(f"METH_{flag}" for flag in flags.split()): arity
    for flags, arity in {
        "NOARGS": 2,
        "O": 2,
        "VARARGS": 2,
        "VARARGS KEYWORDS": 3,
        "FASTCALL": 3,
        "FASTCALL KEYWORDS": 4,
        "METHOD FASTCALL KEYWORDS": 5,
    }.items()
}
_WAYS_OF_CALLING = frozenset[str]().union(*_ARITIES)
_WAYS_OF_BINDING = frozenset(("METH_CLASS", "METH_STATIC"))
_FLAGS = _WAYS_OF_CALLING | _WAYS_OF_BINDING | {"METH_COEXIST"}

_MAY_BE_SEVERAL = pattern(r"[A-Z_][A-Z\d_]++ (?: \s*+ \( .* )? | .* \.\.\.")  # a macro or a pack among the addresses
_END_OF_LIST = pattern(r"(?: \( [^()]*+ \) \s*+ )? (?: NULL | nullptr | 0 )")
# The units that write a number, and the types of variables, by their sizes where a `long` has 64 bits.
_WRITTEN = {
    **dict.fromkeys("bBc", "char"),
    **dict.fromkeys("hH", "short"),
    **dict.fromkeys("iIpC", "int"),
    **dict.fromkeys("lkLKn", "long"),
    "f": "float",
    "d": "double",
}
_DECLARED = {
    **{name: name for name in ("char", "short", "int", "long", "float", "double")},
    "bool": "char",
    "size_t": "long",
    "Py_ssize_t": "long",
    "int32_t": "int",
    "int64_t": "long",
}
# `unsigned long ` at the start of a statement
_DECLARATION = pattern(rf"""
    (?<= [;{{}}] \s* ) (?: (?: un )? signed \s++ )?
    (?P<type> {" | ".join(_DECLARED)} ) (?: \s++ (?: long | int ) \b )*+ \s++ (?! double \b )
""")
_BEFORE_FORMAT = {"Py_BuildValue": 0, "PyObject_CallFunction": 1, "PyObject_CallMethod": 2}  # arguments
_BUILDING = pattern(r"\b (?P<name> Py (?: _BuildValue | Object_Call (?: Function | Method ) ) ) \s*+ (?=\()")
_NULLS = ("NULL", "nullptr")  # a needless end of the values, which is common and harmless
_TAKES_INTEGER = "bBhHiIlkLKncCp#"
_TAKES_VALUE = pattern(r"[A-Za-z\#&]")  # `s#` and `O&` take two
_BUILT_FORMAT = pattern(r"[bBhHiIlkLKncCpfdDszyuUOSN\#&()\[\]{}:,\s]*+")
_AS_READ = {"floating": "a `double`", "integer": "an integer", "pointer": "a pointer"}
_PLAIN_VARIABLE = pattern(r"(?P<name> \w++ ) \s*+ (?: = .* )?")  # `heat = 0`, and not `*heat` or `heats[2]`


def arity_of(flags: str) -> int:
    """0 if the flags are not all known, or make no sense."""
    return _ARITIES.get(_WAYS_OF_CALLING & _known_flags(flags), 0)


def _known_flags(written: str) -> set[str]:
    """Nothing if one of them is a number, or a macro of the project's."""
    flags = {flag.strip(" \t\n()") for flag in written.split("|")}
    return flags if flags <= _FLAGS else set()


def in_flags(file: NativeFile, part: Span, function: Function | None) -> Iterator[Flaw]:
    written = " ".join(file.source[part].split())
    flags = _known_flags(written)
    if not flags or has_branches(file, *part):
        return
    if not arity_of(written) or flags >= _WAYS_OF_BINDING:
        advice = "; add METH_VARARGS" if flags & _WAYS_OF_CALLING == {"METH_KEYWORDS"} else ""
        yield Flaw("flags-mismatch", f"Python refuses the flags `{written}`{advice}", _mark(file, part))
    elif function and "METH_NOARGS" in flags:
        second = [each.name for each in file.handles.variables.parameters(function)[1:2]]
        for parsing in parsings_in(file, function):
            if [file.source[parsing.given[0]]] == second:
                message = f"`{written}` gives `{function.name}` no arguments, and it parses some"
                yield Flaw(
                    "flags-mismatch", message, _mark(file, part), Text("it parses here", _mark(file, parsing.name))
                )


def in_formats(file: NativeFile) -> Iterator[Flaw]:
    for function in file.source.outline.functions if "PyArg_Parse" in file.source.code else ():
        for parsing in parsings_in(file, function):
            format_ = format_of(file, parsing)
            end = max(end for _, end in (parsing.format, *parsing.addresses))
            if not has_branches(file, parsing.name[0], end):
                yield from _against_keywords(file, function, parsing, format_)
                yield from _against_addresses(file, function, parsing, format_) if format_ is not None else ()


def _against_keywords(file: NativeFile, function: Function, parsing: Parsing, format_: str | None) -> Iterator[Flaw]:
    source = file.source
    table = parsing.keyword_list and keyword_table(file, function, parsing.keyword_list)
    if not table or has_branches(file, table, source.brackets.closing[table]):
        return
    items = source.arguments(table)
    is_ended = bool(items) and _END_OF_LIST.fullmatch(source[items[-1]]) is not None
    keywords = items[:-1] if is_ended else items
    if not all(isinstance(file.handles.value(part), Text) for part in keywords):
        return
    count, other_side = len(list(units_in(format_ or ""))), Text("the keywords", _mark(file, (table, table + 1)))
    if format_ is not None and len(keywords) != count:
        message = f"{_named(file, parsing)} needs {_counted(count, 'keyword')}, and the list has {len(keywords)}"
        yield Flaw("format-mismatch", message, _mark(file, parsing.format), other_side)
    elif (
        keywords and not is_ended and source.code[:table].rstrip("= \n").endswith("[]")
    ):  # a longer array is filled with zeros
        message = f"the keywords for {_named(file, parsing)} do not end in NULL, so Python reads past them; add it"
        yield Flaw(
            "format-mismatch", message, _mark(file, parsing.format), other_side, Text(", NULL", _mark(file, items[-1]))
        )


def _against_addresses(file: NativeFile, function: Function, parsing: Parsing, format_: str) -> Iterator[Flaw]:
    source, addresses, needed = file.source, parsing.addresses, addresses_for(format_)
    if any(_MAY_BE_SEVERAL.fullmatch(source[part]) for part in addresses):
        return
    if len(addresses) != needed:
        message = f"{_named(file, parsing)} needs {_counted(needed, 'address')}, and the call has {len(addresses)}"
        other_side = Text("the last address", _mark(file, addresses[-1])) if addresses else None
        yield Flaw("format-mismatch", message, _mark(file, parsing.format), other_side)
        return
    variables = _numbers_declared(file, function, parsing.name[0])
    for unit in units_in(format_.replace("(", "").replace(")", "")):
        has_length = unit.text.endswith("#")  # which goes to the address after the text's
        address = addresses[unit.address + 1 if has_length else unit.address]
        written = "Py_ssize_t" if has_length else _WRITTEN.get(unit.text)
        variable = source[address].removeprefix("&").strip()
        if written and source[address].startswith("&") and variable in variables:
            type_, declaration = variables[variable]
            if _DECLARED[type_] != _DECLARED[written]:
                message = f"the unit `{unit.text}` writes a `{written}`, and `{variable}` is declared `{type_}`"
                other_side = Text("its declaration", _mark(file, declaration))
                yield Flaw("format-mismatch", message, _mark(file, address), other_side)


def in_built_values(file: NativeFile) -> Iterator[Flaw]:
    """`Py_BuildValue("ii", heat)`"""
    source = file.source
    for call in _BUILDING.finditer(source.code):
        given = source.arguments(call.end())[_BEFORE_FORMAT[call["name"]] :]
        function, literal = source.function_at(call.end()), source.literal(given[0]) if given else None
        if (
            function
            and literal
            and _BUILT_FORMAT.fullmatch(literal.value)
            and not has_branches(file, call.start(), given[-1][1])
        ):
            yield from _against_values(file, function, literal.value, given[0], given[1:])


def _against_values(file: NativeFile, function: Function, format_: str, at: Span, values: list[Span]) -> Iterator[Flaw]:
    source, units = file.source, _TAKES_VALUE.findall(format_)
    macros = [source[part] for part in values if _MAY_BE_SEVERAL.fullmatch(source[part])]
    message = f"the format `{format_}` takes {_counted(len(units), 'value')}, and the call has {len(values)}"
    if len(values) < len(units) and all(map(str.isidentifier, macros)):
        names = (source[part].partition("(")[0].strip() for part in values)  # a macro may be in lower case too
        constants = tuple(filter(str.isidentifier, names))
        yield Flaw("format-mismatch", f"{message}; pass the rest", _mark(file, at), constants=constants)
    elif len(values) > len(units) and not any(source[part] in _NULLS or "<" in source[part] for part in values):
        yield Flaw(
            "surplus-argument",
            f"{message}; add a unit for each",
            _mark(file, at),
            Text("this is dropped", _mark(file, values[-1])),
        )
    variables = _numbers_declared(file, function, at[0]) if len(values) == len(units) else {}
    for unit, value in zip(units, values, strict=False):
        type_, declaration = variables.get(source[value], ("", value))
        wanted = "floating" if unit in "fd" else "integer" if unit in _TAKES_INTEGER else "pointer"
        if type_ and wanted != ("floating" if type_ in ("float", "double") else "integer"):
            message = f"the unit `{unit}` reads {_AS_READ[wanted]}, and `{source[value]}` is declared `{type_}`"
            yield Flaw(
                "format-mismatch", message, _mark(file, value), Text("its declaration", _mark(file, declaration))
            )


def _numbers_declared(file: NativeFile, function: Function, at: int) -> dict[str, tuple[str, Span]]:
    """The function's variables of plain numeric types that are in force at `at`. None, if an `#if` may choose."""
    source, found = file.source, dict[str, tuple[str, Span]]()
    if has_branches(file, function.body[0], at):
        return found
    for declaration in _DECLARATION.finditer(source.code, function.body[0], at):
        if source.brackets.closing.get(source.brackets.enclosing(declaration.start()), 0) > at:
            for part in source.brackets.split(declaration.end(), at):
                if variable := _PLAIN_VARIABLE.fullmatch(source.code, *part):
                    found[variable["name"]] = declaration["type"], variable.span("name")
    return found


def _named(file: NativeFile, parsing: Parsing) -> str:
    start, end = parsing.format
    return f"the format `{' '.join(file.source.text[start:end].split())}`"


def _counted(number: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    return f"{number} {noun if number == 1 else plural}"


def _mark(file: NativeFile, part: Span) -> Mark:
    return file.marks.at(file.source.span(*part))
