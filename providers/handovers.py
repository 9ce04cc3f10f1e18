"""How modules, classes and tables pass between functions, so that the linker can follow them across files.

void add_shelves(py::module& m) { add_pots(m.def_submodule("pots")); }
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from ..patterns.expression import occurrences, pattern
from ..patterns.names import last_part
from ..patterns.outline import Function
from ..patterns.types import parse_type
from .facts import FILE_SCOPE, Fact, Routine, Term, Variable
from .handles import MODULE_BLOCK, Handles

_HANDLE_TYPE = pattern(r"(?i) module | class_ | enum_ | PyMethodDef | Library | ^auto\b")
_OBJECT_TYPE = pattern(r"\b (?: PyObject | PyTypeObject | handle | object ) \b")
_HANDLE_NAME = pattern(r"(?i) m | mod | \w*module\w* | parent | scope | cls | \w+_m(?:od)?")
_SETS_UP = pattern(r"(?i) init | bind | regist | setup | exec | export | add | populate | wrap_")
_SOURCE_OF_HANDLE = pattern(r"""
    def_submodule | import_? \s*+ \( | class_ | enum_ | PyModule_(?:Create|New) | PyImport_(?:Import|Add)Module
    | PyType_From | vector \s*+ < \s*+ PyMethodDef
""")
_RECEIVES = pattern(r"(?P<name> \w++ ) \s*+ (?: =(?!=) | \( | ; )")
_RETURN = pattern(r"\b return \b")
_GIVES_HANDLE = pattern(r"PyMethodDef | class_ | enum_ | module | \bchar\b | \bauto\b | PyObject | PyTypeObject")


def scan(handles: Handles) -> Iterator[Fact]:
    """Runs after the providers, since it also explains the terms that they were given."""
    return _Scanner(handles).facts()


class _Scanner:
    def __init__(self, handles: Handles) -> None:
        self.handles, self.source = handles, handles.source

    def facts(self) -> Iterator[Fact]:
        functions = [function for function in self.source.outline.functions if self._concerns_handles(function)]
        for function in functions:
            self._find_handovers(function)
        returns = {function.opening: self._returns(function) for function in functions}
        self._find_callers()
        yield from self._variables()
        yield from self.handles.handovers.values()
        handed = {parameter.function for parameter in self.handles.parameters}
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
            return [name for name, text in self.handles.parameter_names(function)[1:] if name == text]
        if not (
            function.template or _HANDLE_TYPE.search(function.parameters) or _OBJECT_TYPE.search(function.parameters)
        ):
            return []
        sets_up = _SETS_UP.search(last_part(function.name))
        if not (sets_up or _HANDLE_TYPE.search(function.parameters)):
            return []
        return [
            name
            for name, text in self.handles.parameter_names(function)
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
            if callee and not self.handles.is_framework(callee):
                self.handles.handover(callee, opening)
            for receiving in _RECEIVES.finditer(
                code, self.handles.statement_start(at), min(at + 200, function.body[1])
            ):
                name, end = receiving["name"], receiving.end()
                if name not in names and any(
                    sign_end == end for sign_end, _, _ in self.handles.history(name, function)
                ):
                    names.add(name)
                    pending += occurrences(code, name, end, function.body[1])
                if receiving.start() > at or receiving[0].endswith(";"):
                    break

    def _find_callers(self) -> None:
        """This file's calls of each function whose parameter has been given out as a term."""
        source, done = self.source, set[int]()
        functions = {function.opening: function for function in source.outline.functions}
        while pending := sorted({parameter.function for parameter in self.handles.parameters} - done):
            done.update(pending)
            for name in (last_part(functions[opening].name) for opening in pending):
                for at in occurrences(source.code, name):
                    opening = source.brackets.skip_space(at + len(name))
                    is_call = source.code.startswith("(", opening) and opening not in functions
                    if is_call and source.function_at(at) and (callee := source.name_before(opening)):
                        self.handles.handover(callee, opening)

    def _returns(self, function: Function) -> tuple[Term, ...]:
        if not _GIVES_HANDLE.search(function.returns or "auto"):
            return ()
        brackets = self.source.brackets
        statements = list(_RETURN.finditer(self.source.code, *function.body))
        terms = (
            self.handles.value(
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
        while pending := sorted(self.handles.globals - done):
            done.update(pending)
            for name in pending:
                for at, sign, block in self.handles.history(name, None):
                    function = self.handles.function_at(at)
                    local = block >= 0 and function != FILE_SCOPE
                    if not local and sign != "(" and (value := self.handles.assigned(name, at, sign)):
                        yield Variable(name, value, function)
