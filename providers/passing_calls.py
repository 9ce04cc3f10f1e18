"""How modules, classes and tables pass between functions, so that the linker can follow them across files.

In `void add_shelves(Module& m) { add_pots(m); }`, `add_shelves` is a `Routine` and its call is a `PassingCall`.
Where a handle goes to code that has no name to follow, that is an `Escape`.
"""

from bisect import bisect_left
from collections.abc import Container, Iterator

from ..patterns.cpp.variables import DeclaredParameter
from ..patterns.expression import is_word, occurrences, pattern
from ..patterns.names import last_part
from ..patterns.outline import Function
from ..patterns.types import parse_type
from .facts import FILE_SCOPE, Escape, Fact, GlobalValue, Routine, Term, Text
from .handles import Handles

_HANDLE_NAME = pattern(r"(?i) m | mod | \w*module\w* | parent | scope | cls | \w+_m(?:od)?")  # a parameter's, in full
_SETS_UP = pattern(r"init | bind | regist | setup | exec | export | add | populate | wrap_")  # in `init_shelves`
_MAY_RECEIVE = pattern(r"\b (?P<name> \w++ ) \s*+ (?P<sign> =(?!=) | \( | ; )")  # shelf = …   shelf(…)   shelf;
_MACRO = pattern(r"[A-Z] [A-Z\d_]++")
_MACRO_AFTER_CALL = pattern(r"\) (?= \s*+ [A-Z] [A-Z\d_]++ \s*+ [(;.] )")  # .def(…) MORE_METHODS(Shelf);
_ONLY_NAMES = pattern(r"\{ [\w\s,&]++ \}")  # {m, flags}
_CONDITIONS = ("if", "while")
_PROJECT_CLASS = "Module"  # projects call their networks and programs so; a library's handle is spelled otherwise
_FARTHEST_RECEIVER = 200  # characters after a handle's source, as `shelf` stands after it in `maker<…> shelf(…)`


def scan(handles: Handles) -> Iterator[Fact]:
    """Runs after the providers, since it also explains the terms that they were given."""
    return _Scanner(handles).facts()


class _Scanner:
    def __init__(self, handles: Handles) -> None:
        self.handles, self.source, self.words = handles, handles.source, handles.vocabulary
        self._escapes: list[Escape] = []
        self._sources = [found.start() for found in self.words.handle_sources.find(self.source.code)]

    def facts(self) -> Iterator[Fact]:
        functions = self.source.outline.functions
        concerned: list[Function] = []
        for function in functions:
            sources, parameters = self._sources_in(function), self._handle_parameters(function)
            if sources or parameters or self._is_getter(function):
                concerned.append(function)
                self._follow(function, sources, parameters)
        returns = {function.opening: self._returns(function) for function in concerned}
        self._find_callers()
        yield from self._variables()
        yield from self.handles.passing_calls.values()
        yield from dict.fromkeys(self._escapes)
        handed = self._handed_functions()
        for function in functions:
            returned = returns.get(function.opening, ())
            if returned or function.opening in handed:
                yield _routine(function, self.handles.place(function.opening), returned)

    def _sources_in(self, function: Function) -> list[int]:
        start, end = function.body
        return self._sources[bisect_left(self._sources, start) : bisect_left(self._sources, end)]

    def _is_getter(self, function: Function) -> bool:
        """Whether it may be there to return a table, an object that is kept somewhere, or a type's name."""
        takes_nothing = function.parameters in ("", "void")
        gives_object = takes_nothing and self.words.object_types.occur_in(function.returns)
        names_type = function.specialisation != "" and "char" in function.returns  # const char* name<Shelf>()
        return gives_object or names_type or self.words.table_result_types.occur_in(function.returns)

    def _handle_parameters(self, function: Function) -> list[str]:
        if self.handles.is_block(function):
            after_name = self.handles.variables.parameters(function)[1:]
            return [parameter.name for parameter in after_name if parameter.name == parameter.text]
        sets_up = _SETS_UP.search(last_part(function.name).lower()) is not None
        if not (sets_up or self.words.handle_types.occur_in(function.parameters.lower())):
            return []
        return [
            parameter.name
            for parameter in self.handles.variables.parameters(function)
            if self._has_handle_type(parameter) or (sets_up and self._may_be_set_up(parameter, function))
        ]

    def _has_handle_type(self, parameter: DeclaredParameter) -> bool:
        type_ = parse_type(parameter.text)
        return type_.last != _PROJECT_CLASS and self.words.handle_types.occur_in(str(type_).lower())

    def _may_be_set_up(self, parameter: DeclaredParameter, function: Function) -> bool:
        """`template <class T> void bind(T& shelf)`, `void init(Object* anything)`, `void add(Object* m, int n)`"""
        if parse_type(parameter.text).name in function.template:
            return True
        is_alone = "," not in function.parameters
        is_named_so = _HANDLE_NAME.fullmatch(parameter.name) is not None
        return (is_alone or is_named_so) and self.words.object_types.occur_in(parameter.text)

    def _follow(self, function: Function, sources: list[int], parameters: list[str]) -> None:
        """Follow each handle from where the function gets it, through variables, into the calls that are given it."""
        code, (start, end) = self.source.code, function.body
        followed = set(parameters)
        pending = sources + [at for name in parameters for at in occurrences(code, name, start, end)]
        if self.source.includes_within(function.body):
            self._note_all_escape(function, sources, parameters)
        self._note_chains_with_macros(function)
        while pending:
            at = pending.pop()
            self._note_call_around(at)
            for name, assigned_at in self._receivers(at, end):
                if name not in followed:
                    followed.add(name)
                    pending += occurrences(code, name, assigned_at, end)

    def _note_chains_with_macros(self, function: Function) -> None:
        """A macro that is not expanded and that goes on with a chain of calls may add anything."""
        source = self.source
        for closing in _MACRO_AFTER_CALL.finditer(source.code, *function.body):
            callee = source.name_before(source.brackets.opening.get(closing.start(), 0))
            if callee and callee.text not in _CONDITIONS:
                chain = self.handles.value_before(closing.end())
                self._note_escapes([chain], "goes on with a macro that is not defined here", closing.start())

    def _note_call_around(self, at: int) -> None:
        opening = self.source.brackets.enclosing(at)
        callee = self.source.name_before(opening) if self.source.code[opening] == "(" else None
        if callee and self.handles.may_be_own_function(callee):
            self.handles.passing_call(callee, opening)
        elif callee and self.handles.passes_on(callee):  # add_shelves(wrap(m))
            self._note_call_around(callee.start)
        elif callee and _MACRO.fullmatch(callee.text):  # one that is not expanded; it may be defined somewhere
            self.handles.passing_call(callee, opening)
        elif (callee and callee.last in self.words.filling_calls) or self._is_unnamed_call(opening):
            self._note_escapes(self.handles.arguments(opening), "gives it to code that is not followed", at)

    def _is_unnamed_call(self, opening: int) -> bool:
        """`(*fill)(m)`, `fillers[0](m)`, or a constructor's `Filler{m}`."""
        code, brackets = self.source.code, self.source.brackets
        if code[opening] == "{":
            return _ONLY_NAMES.match(code, opening) is not None and self.source.name_before(opening) is not None
        before = brackets.opening.get(brackets.trim(opening) - 1)
        if code[opening] != "(" or before is None:
            return False
        return code.startswith("(*", before) or (code[before] == "[" and is_word(code[before - 1]))

    def _note_all_escape(self, function: Function, sources: list[int], parameters: list[str]) -> None:
        """An `#include` in a function's body may add members to every module or class that it is given or makes."""
        source, end = self.source, function.body[1]
        given = (self.handles.variable(name, end) for name in parameters)
        openings = (source.code.find("(", at, end) for at in sources)
        made = (self.handles.value_before(source.brackets.closing[at] + 1) for at in openings if at >= 0)
        variables = (self.handles.variable(name, end) for at in sources for name, _ in self._receivers(at, end))
        self._note_escapes([*given, *made, *variables], "includes a file among its members", end - 1)

    def _note_escapes(self, values: list[Term | None], cause: str, at: int) -> None:
        handles = (value for value in values if value and not isinstance(value, Text))
        self._escapes += (Escape(handle, cause, self.handles.function_at(at)) for handle in handles)

    def _receivers(self, at: int, end: int) -> Iterator[tuple[str, int]]:
        """The variables that the statement around `at` sets, each with the offset from which it is set."""
        variables = self.handles.variables
        start, end = variables.statement_start(at), min(at + _FARTHEST_RECEIVER, end)
        for found in _MAY_RECEIVE.finditer(self.source.code, start, end):
            if variables.assignment(found["name"], found.start()):
                yield found["name"], found.end()
            if found.start() > at or found["sign"] == ";":
                return

    def _handed_functions(self) -> set[int]:
        """The functions of which a parameter has been given out as a term."""
        return {function.opening for function in self.handles.handed}

    def _find_callers(self) -> None:
        """Note this file's calls of the handed functions. Their arguments may bring up more such functions."""
        functions = {function.opening: function for function in self.source.outline.functions}
        done: set[int] = set()
        while pending := sorted(self._handed_functions() - done):
            done.update(pending)
            for opening in pending:
                self._note_calls_of(last_part(functions[opening].name), definitions=functions)

    def _note_calls_of(self, name: str, definitions: Container[int]) -> None:
        source = self.source
        for at in occurrences(source.code, name):
            opening = source.brackets.skip_space(at + len(name))
            is_call = source.code.startswith("(", opening) and opening not in definitions
            if is_call and source.function_at(at) and (callee := source.name_before(opening)):
                self.handles.passing_call(callee, opening)

    def _returns(self, function: Function) -> tuple[Term, ...]:
        if not self.words.result_types.occur_in(function.returns or "auto"):
            return ()
        return tuple(term for part in self.source.returned(function.body) if (term := self.handles.value(part)))

    def _variables(self) -> Iterator[GlobalValue]:
        """The values of the globals that this file uses. Finding them may bring up more."""
        done: set[str] = set()
        while pending := sorted(self.handles.globals - done):
            done.update(pending)
            for name in pending:
                yield from self._values_of(name)

    def _values_of(self, name: str) -> Iterator[GlobalValue]:
        for assignment in self.handles.variables.history(name, None):
            function = self.handles.function_at(assignment.end)
            is_shadowed = assignment.is_local_declaration and function != FILE_SCOPE
            may_be_prototype = assignment.sign == "("
            if not (is_shadowed or may_be_prototype) and (value := self.handles.assigned(name, assignment)):
                yield GlobalValue(name, value, function)


def _routine(function: Function, place: int, returns: tuple[Term, ...]) -> Routine:
    return Routine(function.name, place, function.private, function.template, function.specialisation, returns)
