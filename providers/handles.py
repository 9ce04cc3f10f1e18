"""Where a C or C++ expression gets its module, class, table or name from.

The C API and the binding libraries hand these to one another, so their providers share this reader:

    PyObject* raw = PyImport_ImportModule("kiln");
    auto m = py::handle(raw).cast<py::module>().def_submodule("clay");
    add_shelves(m, "Shelf");
"""

from bisect import bisect_left

from ..patterns.cpp.names import Name
from ..patterns.cpp.source import NativeSource
from ..patterns.expression import WORD, is_word, occurrences, pattern
from ..patterns.names import last_part
from ..patterns.outline import Function
from ..patterns.text import Span
from ..patterns.types import parse_type
from .facts import (
    FILE_SCOPE,
    Extension,
    Global,
    Handover,
    Joined,
    Made,
    Member,
    Named,
    Parameter,
    Registry,
    Term,
    Text,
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
_AFTER_VARIABLE = pattern(r"\s*+ (?: \[ [^\[\]]*+ \] \s*+ )? (?P<sign> =(?!=) | [({;] )")
_TYPE_END = pattern(r"(?r) (?P<type> \w++ | (?<!-)> ) [\s&*]*+ (?: const \s++ )?")
_NOT_A_TYPE = frozenset(("return", "else", "case", "new", "delete", "throw", "goto", "do"))
_DECLARED = pattern(r"(?r) (?P<name> \w++ ) \s*+ (?: = [^=]*+ )?")
_STATEMENT_START = pattern(r"(?r) [;{}]")
_CELL = pattern(r"(?: \( [\w\s*]++ \) \s*+ )? (?P<name> \w++ ) \s*+ (?: \[ [^\[\]]++ \] \s*+ \. | -> ) \s*+ \w++")
_PASTED = pattern(r"\b \w++ (?! \s*+ \( )")  # the parts of `CONCAT(a, b)`
_NOTHING = frozenset(("NULL", "nullptr", "Py_None", "true", "false"))
_LIBRARIES = ("py::", "pybind11::", "nb::", "nanobind::", "std::")
_DEEPEST = 40


class Handles:
    def __init__(self, source: NativeSource) -> None:
        self.source = source
        self._values: dict[int, Term | None] = {}
        self._assignments: dict[tuple[int, str], list[tuple[int, str, int]]] = {}
        self._depth = 0
        # What the terms given out so far refer to:
        self.handovers: dict[int, Handover] = {}
        self.parameters: set[Parameter] = set()
        self.globals: set[str] = set()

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
            history = [entry for scope in (None, function) for entry in self.history(name, scope) if entry[1] == "="]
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

    def handover(self, name: Name, opening: int) -> Handover:
        if opening not in self.handovers:
            source = self.source
            arguments = tuple(map(self.value, source.arguments(opening)))
            listed = source.brackets.split(*name.template) if name.template else []
            types = tuple(source.type_at(source[part], opening) for part in listed)
            self.handovers[opening] = Handover(name.text, opening, self.function_at(opening), arguments, types)
        return self.handovers[opening]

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
        return None if self.is_framework(name) else self.handover(name, opening)

    def _argument(self, opening: int, index: int) -> Term | None:
        arguments = self.source.arguments(opening)
        return self.value(arguments[index]) if index < len(arguments) else None

    def _variable(self, name: str, use: int) -> Term | None:
        function = self.source.function_at(use)
        while function:
            history = self.history(name, function)
            for at, sign, block in reversed(history[: bisect_left(history, (use,))]):
                declared = block >= 0
                if declared and self.source.brackets.closing[block] < use:
                    continue
                value = self.assigned(name, at, sign, use)
                if value or declared:
                    return value
            if parameter := self._parameter(name, function):
                return parameter
            function = self.source.function_at(function.opening)
        self.globals.add(name)
        return Global(name)

    def history(self, name: str, function: Function | None) -> list[tuple[int, str, int]]:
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

    def assigned(self, name: str, at: int, sign: str, use: int | None = None) -> Term | None:
        source, brackets = self.source, self.source.brackets
        start = self.statement_start(at - 1)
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
            is_module = type_ and type_.last in ("module", "module_")
            return self.extension(given.value) if is_module and isinstance(given, Text) else given
        enclosing = brackets.enclosing(at)
        end = brackets.expression_end(at, brackets.closing[enclosing] if enclosing >= 0 else len(source.code))
        return None if use is not None and use < end else self.value((value, brackets.trim(end)))

    def statement_start(self, at: int) -> int:
        found = _STATEMENT_START.search(self.source.code, max(0, at - 2000), at)
        return found.end() if found else max(0, at - 2000)

    def parameter_names(self, function: Function) -> list[tuple[str, str]]:
        listed = (self.source[part] for part in self.source.arguments(function.opening))
        return [(found["name"] if (found := _DECLARED.match(text)) else "", text) for text in listed]

    def _parameter(self, name: str, function: Function) -> Term | None:
        names = [name for name, _ in self.parameter_names(function)]
        if name not in names:
            return None
        if MODULE_BLOCK.fullmatch(last_part(function.name)):
            return self.extension(names[0])
        if "TORCH_LIBRARY" in function.name:
            namespace = self.source[self.source.arguments(function.opening)[0]]
            return Registry(f"torch.ops.{''.join(_PASTED.findall(namespace))}")
        parameter = Parameter(function.opening, names.index(name))
        self.parameters.add(parameter)
        return parameter

    def is_framework(self, callee: Name) -> bool:
        """Also true of the variable in `class_<T> variable(m, "T")`, which is no call."""
        before = _TYPE_END.match(self.source.code, max(0, callee.start - 200), callee.start)
        return bool(
            _FRAMEWORK.fullmatch(callee.last)
            or _PASSES_ON.fullmatch(callee.last)
            or callee.text.startswith(_LIBRARIES)
            or (before and before["type"] == ">")
            or self.makes_class(callee)
        )

    def offer(self, name: str) -> None:
        """Let other files reach this file's variable."""
        self.globals.add(name)
