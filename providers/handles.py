"""Where a C or C++ expression gets its module, class, table or name from.

The C API and the binding libraries hand these to one another, so their providers share this reader:

    PyObject* raw = PyImport_ImportModule("kiln");
    auto m = py::handle(raw).cast<py::module>().def_submodule("clay");
    add_shelves(m, "Shelf");
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from ..patterns.cpp.names import Name, last_part
from ..patterns.cpp.outline import Function
from ..patterns.cpp.source import NativeSource
from ..patterns.cpp.types import parse_type
from ..patterns.expression import WORD, is_word, occurrences, pattern
from ..patterns.text import Span
from .facts import (
    FILE_SCOPE,
    Extension,
    Fact,
    Global,
    Handover,
    Joined,
    Made,
    Member,
    Named,
    Parameter,
    Registry,
    Routine,
    Term,
    Text,
    Variable,
)

CLASS_MAKER = pattern(r"""
    class_ | enum_ | native_enum | bind_vector | bind_map | exception | register_(?:local_)?exception
""")
MODULE_BLOCK = pattern(r"PYBIND11_(?:EMBEDDED_)?MODULE | PYBIND11_PLUGIN | NB_MODULE")
_PASSES_ON = pattern(r"""
      \w*cast | handle | object | module_? | move | forward | ref | string | \w*Ptr | \w*(?:borrow|steal) | PyDoc_STR
    | Py_X?NewRef | PyModule_Create2? | PyModuleDef_Init | PyModule_FromDefAndSpec | PyModule_GetDict
    | PyType_FromSpec\w* | PyType_GenericNew | PyObject_Call\w*
""")
_SPEC_ARGUMENT = {"PyType_FromModuleAndSpec": 1, "PyType_FromMetaclass": 2}
_IMPORTS = frozenset(("import", "import_", "PyImport_ImportModule", "PyImport_AddModule", "PyModule_New"))
_FRAMEWORK = pattern(
    r"_?Py[A-Z_]\w* | def(?:_\w+)? | if | while | for | switch | return | sizeof | new | attr | value | [A-Z\d_]+"
)
_TABLE_TYPE = pattern(r"Py(?:Method|GetSet|Member|Module)Def | PyTypeObject | PyType_S(?:pec|lot) | PyModuleDef_Slot")
_HANDLE_TYPE = pattern(r"(?i) module | class_ | enum_ | PyMethodDef | Library | ^auto\b")
_OBJECT_TYPE = pattern(r"\b (?: PyObject | PyTypeObject | handle | object ) \b")
_HANDLE_NAME = pattern(r"(?i) m | mod | \w*module\w* | parent | scope | cls | \w+_m(?:od)?")
_SETS_UP = pattern(r"(?i) init | bind | regist | setup | exec | export | add | populate | wrap_")
_SOURCE_OF_HANDLE = pattern(r"""
    def_submodule | import_? \s*+ \( | class_ | enum_ | PyModule_(?:Create|New) | PyImport_(?:Import|Add)Module
    | PyType_From | vector \s*+ < \s*+ PyMethodDef
""")
_AFTER_VARIABLE = pattern(r"\s*+ (?: \[ [^\[\]]*+ \] \s*+ )? (?P<sign> =(?!=) | [({;] )")
_TYPE_END = pattern(r"(?r) (?P<type> \w++ | (?<!-)> ) [\s&*]*+ (?: const \s++ )?")
_NOT_A_TYPE = frozenset(("return", "else", "case", "new", "delete", "throw", "goto", "do"))
_DECLARED = pattern(r"(?r) (?P<name> \w++ ) \s*+ (?: = [^=]*+ )?")
_RECEIVES = pattern(r"(?P<name> \w++ ) \s*+ (?: =(?!=) | \( | ; )")
_STATEMENT_START = pattern(r"(?r) [;{}]")
_RETURN = pattern(r"\b return \b")
_GIVES_HANDLE = pattern(r"PyMethodDef | class_ | enum_ | module | \bchar\b | \bauto\b | PyObject | PyTypeObject")
_CELL = pattern(r"(?: \( [\w\s*]++ \) \s*+ )? (?P<name> \w++ ) \s*+ (?: \[ [^\[\]]++ \] \s*+ \. | -> ) \s*+ \w++")
_NOTHING = frozenset(("NULL", "nullptr", "Py_None", "true", "false"))
_LIBRARIES = ("py::", "pybind11::", "nb::", "nanobind::", "std::")
_DEEPEST = 40


class Handles:
    def __init__(self, source: NativeSource) -> None:
        self.source = source
        self._values: dict[int, Term | None] = {}
        self._assignments: dict[tuple[int, str], list[tuple[int, str, int]]] = {}
        self._depth = 0
        self._handovers: dict[int, Handover] = {}
        self._parameters: set[Parameter] = set()
        self._globals: set[str] = set()

    def function_at(self, offset: int) -> int:
        function = self.source.function_at(offset)
        return function.opening if function else FILE_SCOPE

    def value(self, part: Span) -> Term | None:
        if literal := self.source.literal(part):
            return Text(literal.value, self.source.place(literal))
        if "+" in self.source[part] and len(operands := self._operands(part)) > 1:
            terms = [term for operand in operands if (term := self.value(operand))]
            return Joined(tuple(terms)) if len(terms) == len(operands) else None
        # Of a forwarded pack, the first argument is the one that may be a name.
        return self.value_before(part[1] - 3 * self.source.code.endswith("...", *part))

    def value_before(self, end: int) -> Term | None:
        """The value of the expression that ends at `end`. Casts and `&` stand before it, and are never reached."""
        if end not in self._values:
            self._values[end] = None
            if self._depth < _DEEPEST:
                self._depth += 1
                self._values[end] = self._read(end)
                self._depth -= 1
        return self._values[end]

    def receiver(self, start: int) -> Term | None:
        """The value of `x`, where `x.` stands before `start`."""
        end = self.source.receiver_end(start)
        return None if end is None else self.value_before(end)

    def rows_read_by(self, part: Span) -> list[list[Span]]:
        """The cells of each row of the table that a loop reads with `table[i].name` or `row->name`."""
        source = self.source
        cell = _CELL.fullmatch(source.code, *part)
        name, function = cell["name"] if cell else "", source.function_at(part[0])
        for _ in range(2):
            history = [entry for scope in (None, function) for entry in self._history(name, scope) if entry[1] == "="]
            values = (source.brackets.skip_space(at) for at, _, _ in history if at < part[0])
            value = max(values, default=-1)
            if source.code.startswith("{", value) and value >= 0:
                return [source.arguments(row) for row, _ in source.arguments(value) if source.code[row] == "{"]
            name = word[0] if value >= 0 and (word := WORD.search(source.code, value, value + 80)) else ""
        return []

    def made(self, at: int) -> Made:
        return Made(at, self.function_at(at))

    def extension(self, name: str) -> Extension:
        """A name such as TORCH_EXTENSION_NAME is a macro that the build defines."""
        return Extension("" if name.isupper() and "_" in name.strip("_") else name)

    def makes_class(self, name: Name) -> bool:
        maker = parse_type(self.source.type_at(name.last, name.start)).last
        return CLASS_MAKER.fullmatch(maker) is not None or (maker.endswith("class_") and name.template is not None)

    def facts(self) -> Iterator[Fact]:
        """What the linker needs to follow the terms given out so far, and the handles that pass through this file."""
        functions = [function for function in self.source.outline.functions if self._concerns_handles(function)]
        for function in functions:
            self._find_handovers(function)
        returns = {function.opening: self._returns(function) for function in functions}
        self._find_callers()
        yield from self._variables()
        yield from self._handovers.values()
        handed = {parameter.function for parameter in self._parameters}
        for function in self.source.outline.functions:
            returned = returns.get(function.opening, ())
            if returned or function.opening in handed:
                yield Routine(
                    function.name,
                    function.opening,
                    function.private,
                    function.template,
                    function.specialisation,
                    returned,
                )

    def handover(self, name: Name, opening: int) -> Handover:
        if opening not in self._handovers:
            source = self.source
            arguments = tuple(map(self.value, source.arguments(opening)))
            listed = source.brackets.split(*name.template) if name.template else []
            types = tuple(source.type_at(source[part], opening) for part in listed)
            self._handovers[opening] = Handover(name.text, opening, self.function_at(opening), arguments, types)
        return self._handovers[opening]

    def _operands(self, part: Span) -> list[Span]:
        code, brackets = self.source.code, self.source.brackets
        cuts = (
            [at for at in range(*part) if code[at] == "+" and brackets.enclosing(at) < part[0]]
            if part[1] - part[0] < 200
            else []
        )
        bounds = zip([part[0] - 1, *cuts], [*cuts, part[1]], strict=True)
        return [(brackets.skip_space(start + 1), brackets.trim(end)) for start, end in bounds]

    def _read(self, end: int) -> Term | None:
        source = self.source
        last = source.code[end - 1 : end]
        if last in (")", "}"):
            opening = source.brackets.opening.get(end - 1)
            return None if opening is None else self._call(opening)
        name = source.name_before(end) if is_word(last) else None
        if name is None or name.text in _NOTHING or name.text[0].isdigit():
            return None
        return self.receiver(name.start) if name.text == "tp_dict" else self._variable(name.text, name.start)

    def _call(self, opening: int) -> Term | None:
        source = self.source
        name = source.name_before(opening)
        if name and source.receiver_end(name.start) is not None and not self.makes_class(name):
            if name.last not in ("def_submodule", "attr"):
                return self.receiver(name.start)
            member = self._argument(opening, 0)
            return member and Member(self.receiver(name.start), member, name.last == "def_submodule")
        if name is None or name.text == "return" or _PASSES_ON.fullmatch(name.last):
            return self._argument(opening, 0)
        if self.makes_class(name) or name.last.startswith("PyErr_NewException"):
            return self.made(opening)
        if name.last in _SPEC_ARGUMENT:
            return self._argument(opening, _SPEC_ARGUMENT[name.last])
        if name.last in _IMPORTS:
            module = self._argument(opening, 0)
            return Named(module.value) if isinstance(module, Text) else None
        if name.last == "PyObject_GetAttrString":
            member = self._argument(opening, 1)
            return member and Member(self._argument(opening, 0), member)
        return None if self._is_framework(name) else self.handover(name, opening)

    def _argument(self, opening: int, index: int) -> Term | None:
        arguments = self.source.arguments(opening)
        return self.value(arguments[index]) if index < len(arguments) else None

    def _variable(self, name: str, use: int) -> Term | None:
        function = self.source.function_at(use)
        while function:
            history = self._history(name, function)
            for at, sign, block in reversed(history[: bisect_left(history, (use,))]):
                declared = block >= 0
                if declared and self.source.brackets.closing[block] < use:
                    continue
                value = self._assigned(name, at, sign, use)
                if value or (declared and sign != "itself"):
                    return value
            if parameter := self._parameter(name, function):
                return parameter
            function = self.source.function_at(function.opening)
        self._globals.add(name)
        return Global(name)

    def _history(self, name: str, function: Function | None) -> list[tuple[int, str, int]]:
        """Where `name` is declared or assigned: the offset after the sign, the sign, and a declaration's block."""
        key = function.opening if function else FILE_SCOPE, name
        if key not in self._assignments:
            code = self.source.code
            found = self._assignments[key] = []
            for at in occurrences(code, name, *(function.body if function else (0, None))):
                if after := _AFTER_VARIABLE.match(code, at + len(name)):
                    before = _TYPE_END.match(code, max(0, at - 200), at)
                    declared = before is not None and before["type"] not in _NOT_A_TYPE
                    if declared or after["sign"] == "=":
                        found.append(
                            (after.end(), after["sign"], self.source.brackets.enclosing(at) if declared else -1)
                        )
        return self._assignments[key]

    def _assigned(self, name: str, at: int, sign: str, use: int | None = None) -> Term | None:
        source, brackets = self.source, self.source.brackets
        start = self._statement_start(at - 1)
        value = brackets.skip_space(at) if sign == "=" else at - 1
        if source.code[value : value + 1] in ("{", ";") and _TABLE_TYPE.search(source.code, start, at):
            # A type that is neither initialised nor named here is declared ahead of another file's definition.
            header = source.code[start:at]
            is_ahead = source.code[value] == ";" and "PyTypeObject" in header and f"{name}.tp_name" not in source.code
            return None if is_ahead or "extern" in header else self.made(value)
        if sign == ";":
            return None
        if sign != "=":
            type_ = source.name_before(source.code.rfind(name, 0, at))
            if type_ and self.makes_class(type_):
                return self.made(value)
            given = self._argument(value, 0)
            is_new_module = isinstance(given, Text) and type_ and type_.last in ("module", "module_")
            return self.extension(given.value) if is_new_module and isinstance(given, Text) else given
        enclosing = brackets.enclosing(at)
        end = brackets.expression_end(at, brackets.closing[enclosing] if enclosing >= 0 else len(source.code))
        return None if use is not None and use < end else self.value((value, brackets.trim(end)))

    def _statement_start(self, at: int) -> int:
        found = _STATEMENT_START.search(self.source.code, max(0, at - 2000), at)
        return found.end() if found else max(0, at - 2000)

    def _parameter_names(self, function: Function) -> list[tuple[str, str]]:
        listed = (self.source[part] for part in self.source.arguments(function.opening))
        return [(found["name"] if (found := _DECLARED.match(text)) else "", text) for text in listed]

    def _parameter(self, name: str, function: Function) -> Term | None:
        names = [name for name, _ in self._parameter_names(function)]
        if name not in names:
            return None
        if MODULE_BLOCK.fullmatch(last_part(function.name)):
            return self.extension(names[0])
        if "TORCH_LIBRARY" in function.name:
            return Registry(f"torch.ops.{names[0]}")
        parameter = Parameter(function.opening, names.index(name))
        self._parameters.add(parameter)
        return parameter

    @cached_property
    def _sources(self) -> list[int]:
        return [found.start() for found in _SOURCE_OF_HANDLE.finditer(self.source.code)]

    def _sources_in(self, function: Function) -> list[int]:
        return self._sources[
            bisect_left(self._sources, function.body[0]) : bisect_left(self._sources, function.body[1])
        ]

    def _concerns_handles(self, function: Function) -> bool:
        return bool(
            self._sources_in(function)
            or self._handle_parameters(function)
            or "PyMethodDef" in function.returns
            or ("Object" in function.returns and function.parameters in ("", "void"))
            or (function.specialisation and "char" in function.returns)
        )

    def _handle_parameters(self, function: Function) -> list[str]:
        if MODULE_BLOCK.fullmatch(last_part(function.name)) or "TORCH_LIBRARY" in function.name:
            return [name for name, text in self._parameter_names(function)[1:] if name == text]
        if not (
            function.template or _HANDLE_TYPE.search(function.parameters) or _OBJECT_TYPE.search(function.parameters)
        ):
            return []
        sets_up = _SETS_UP.search(last_part(function.name))
        if not (sets_up or _HANDLE_TYPE.search(function.parameters)):
            return []
        return [
            name
            for name, text in self._parameter_names(function)
            if (
                _HANDLE_TYPE.search(parse_type(text).name + str(parse_type(text).arguments))
                and parse_type(text).last != "Module"
            )
            or (
                _OBJECT_TYPE.search(text)
                and sets_up
                and (_HANDLE_NAME.fullmatch(name) or "," not in function.parameters)
            )
            or (parse_type(text).name in function.template and sets_up)
        ]

    def _find_handovers(self, function: Function) -> None:
        """Follow each handle from where the function gets it, through variables, into the calls that are given it."""
        code = self.source.code
        names = set(self._handle_parameters(function))
        pending = [
            *self._sources_in(function),
            *(at for name in names for at in occurrences(code, name, *function.body)),
        ]
        while pending:
            at = pending.pop()
            opening = self.source.brackets.enclosing(at)
            callee = self.source.name_before(opening) if code[opening] == "(" else None
            if callee and not self._is_framework(callee):
                self.handover(callee, opening)
            for receiving in _RECEIVES.finditer(code, self._statement_start(at), min(at + 200, function.body[1])):
                name, end = receiving["name"], receiving.end()
                if name not in names and any(sign_end == end for sign_end, _, _ in self._history(name, function)):
                    names.add(name)
                    pending += occurrences(code, name, end, function.body[1])
                if receiving.start() > at or receiving[0].endswith(";"):
                    break

    def _find_callers(self) -> None:
        """This file's calls of each function whose parameter has been given out as a term."""
        source, done = self.source, set[int]()
        functions = {function.opening: function for function in source.outline.functions}
        while pending := sorted({parameter.function for parameter in self._parameters} - done):
            done.update(pending)
            for name in (last_part(functions[opening].name) for opening in pending):
                for at in occurrences(source.code, name):
                    opening = source.brackets.skip_space(at + len(name))
                    is_call = source.code.startswith("(", opening) and opening not in functions
                    if is_call and source.function_at(at) and (callee := source.name_before(opening)):
                        self.handover(callee, opening)

    def _is_framework(self, callee: Name) -> bool:
        """Also true of the variable in `class_<T> variable(m, "T")`, which is no call."""
        before = _TYPE_END.match(self.source.code, max(0, callee.start - 200), callee.start)
        return bool(
            _FRAMEWORK.fullmatch(callee.last)
            or _PASSES_ON.fullmatch(callee.last)
            or callee.text.startswith(_LIBRARIES)
            or (before and before["type"] == ">")
            or self.makes_class(callee)
        )

    def _returns(self, function: Function) -> tuple[Term, ...]:
        if not _GIVES_HANDLE.search(function.returns or "auto"):
            return ()
        brackets = self.source.brackets
        statements = list(_RETURN.finditer(self.source.code, *function.body))
        terms = (
            self.value(
                (
                    brackets.skip_space(found.end()),
                    brackets.trim(brackets.expression_end(found.end(), function.body[1])),
                )
            )
            for found in statements
        )
        return tuple(filter(None, terms))

    def _variables(self) -> Iterator[Variable]:
        """The values of the globals that this file uses; finding them may bring up more."""
        done: set[str] = set()
        while pending := sorted(self._globals - done):
            done.update(pending)
            for name in pending:
                for at, sign, block in self._history(name, None):
                    function = self.function_at(at)
                    local = block >= 0 and function != FILE_SCOPE
                    if not local and sign != "(" and (value := self._assigned(name, at, sign)):
                        yield Variable(name, value, function)

    def offer(self, name: str) -> None:
        """Let other files reach this file's variable."""
        self._globals.add(name)
