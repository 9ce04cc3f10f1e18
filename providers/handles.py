"""Which module, class, table or name a C or C++ expression stands for, as a term.

All native providers share this reader, and teach it their words through a `Vocabulary`. With those of CPython and
pybind11, `m` here is the submodule `clay` of the module `kiln`:

    PyObject* raw = PyImport_ImportModule("kiln");
    auto m = py::handle(raw).cast<py::module>().def_submodule("clay");
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from ..patterns.cpp.names import Name
from ..patterns.cpp.source import NativeSource
from ..patterns.cpp.variables import Assignment, Variables
from ..patterns.expression import is_word, pattern
from ..patterns.names import last_part
from ..patterns.outline import Function
from ..patterns.text import Span
from ..patterns.types import parse_type
from .facts import (
    FILE_SCOPE,
    Extension,
    Global,
    Handed,
    Joined,
    Made,
    Member,
    Named,
    PassingCall,
    Registry,
    Term,
    Text,
)
from .marks import Marks
from .vocabulary import Vocabulary

_PASTED_PART = pattern(r"\b \w++ (?! \s*+ \( )")  # `a` and `b` in `CONCAT(a, b)`
# Variables, calls and links of a chain that lead to one another. It keeps within Python's own limit on recursion.
# In the corpora, 999 expressions in 1,000 need 22 or fewer.
_MOST_STEPS = 40
_MOST_IN_PACK = 3  # an owner, a name and a base; what follows those binds nothing
_LONGEST_SUM = 200  # characters, as in `prefix + "Shelf"`; the corpora reach 164


class Handles:
    """Gives out terms, and notes the `passing_calls`, the `handed` functions and the `globals` that they refer to.

    `passing_calls.py` later states the facts that explain those.
    """

    def __init__(self, source: NativeSource, vocabulary: Vocabulary, marks: Marks) -> None:
        self.source, self.vocabulary, self.marks = source, vocabulary, marks
        self.variables = Variables(source)
        self.passing_calls: dict[int, PassingCall] = {}
        self.handed: set[Function] = set()
        self.globals: set[str] = set()
        self._values: dict[int, Term | None] = {}
        self._places: dict[int, int] = {}
        self._steps = 0

    def value(self, part: Span) -> Term | None:
        if literal := self.source.literal(part):
            return Text(literal.value, self.marks.at(self.source.place(literal)))
        if operands := self._operands_of_sum(part):
            terms = [term for operand in operands if (term := self.value(operand))]
            return Joined(tuple(terms)) if len(terms) == len(operands) else None
        start, end = part
        if self.source.code.endswith("...", start, end):  # of a forwarded pack, the first may be a name
            end -= len("...")
        return self.value_before(end)

    def value_before(self, end: int) -> Term | None:
        """The value of the expression that ends at `end`. Casts and `&` stand before it, and are never reached."""
        if end not in self._values:
            self._values[end] = None  # for an expression that leads back to itself
            if self._steps < _MOST_STEPS:
                self._steps += 1
                self._values[end] = self._read(end)
                self._steps -= 1
        return self._values[end]

    def receiver(self, start: int) -> Term | None:
        """The value of `x`, where `x.` stands before `start`."""
        end = self.source.receiver_end(start)
        return None if end is None else self.value_before(end)

    def argument(self, opening: int, index: int) -> Term | None:
        part = self.source.argument(opening, index)
        return part and self.value(part)

    def arguments(self, opening: int) -> list[Term | None]:
        """A pack that is forwarded last counts as the first few of the arguments that it holds."""
        parts = self.source.arguments(opening)
        values = list(map(self.value, parts))
        if parts and self.source[parts[-1]].endswith("...") and isinstance(pack := values[-1], Handed):
            values += (Handed(pack.function, pack.index + number) for number in range(1, _MOST_IN_PACK))
        return values

    def assigned(self, name: str, assignment: Assignment, use: int | None = None) -> Term | None:
        """The value that `name` gets there. In `x = f(x)`, a `use` of the second `x` does not see it yet."""
        source, brackets = self.source, self.source.brackets
        start = brackets.skip_space(assignment.end) if assignment.sign == "=" else assignment.end - 1
        if source.code.startswith(("{", ";"), start):
            declaration = source.code[self.variables.statement_start(assignment.end - 1) : assignment.end]
            if self.vocabulary.table_types.occur_in(declaration):
                return None if self._is_defined_elsewhere(name, declaration, start) else self.made(start)
        if assignment.sign == ";":
            return None
        if assignment.sign != "=":
            return self._constructed(name, start)
        block = brackets.enclosing(assignment.end)
        start, end = brackets.expression(start, brackets.closing.get(block))
        return None if use is not None and use < end else self.value((start, end))

    def place(self, offset: int) -> int:
        """A number for what stands at this offset, which stays the same when text is typed above it."""
        return self._places.setdefault(offset, len(self._places))

    def made(self, at: int) -> Made:
        return Made(self.place(at), self.function_at(at))

    def passing_call(self, callee: Name, opening: int) -> PassingCall:
        if opening not in self.passing_calls:
            arguments = tuple(self.arguments(opening))
            types = self.template_arguments(callee, opening)
            self.passing_calls[opening] = PassingCall(
                callee.text, self.place(opening), self.function_at(opening), arguments, types
            )
        return self.passing_calls[opening]

    def offer(self, name: str) -> None:
        """Let other files reach this file's variable."""
        self.globals.add(name)

    def function_at(self, offset: int) -> int:
        function = self.source.function_at(offset)
        return self.place(function.opening) if function else FILE_SCOPE

    def template_arguments(self, name: Name, at: int) -> tuple[str, ...]:
        listed = self.source.brackets.split(*name.template) if name.template else []
        return tuple(self.source.type_at(self.source[part], at) for part in listed)

    def makes_class(self, name: Name) -> bool:
        """Also true of `Bound`, after `using Bound = library::maker<Shelf>`."""
        maker = parse_type(self.source.type_at(name.last, name.start)).last
        if maker in self.vocabulary.make_class:
            return True
        return name.template is not None and maker in self.vocabulary.make_class_if_template

    def may_be_own_function(self, callee: Name) -> bool:
        """Whether `callee(…)` may call the project's code. `maker<T> variable(…)` is no call at all."""
        words = self.vocabulary
        namespace, qualified, _ = callee.text.partition("::")
        is_library_call = (
            callee.last in words.library_calls
            or self.passes_on(callee)
            or (qualified and namespace in words.library_namespaces)
        )
        is_library_call = is_library_call and callee.text not in self._defined_here
        return not (is_library_call or self.variables.type_end_before(callee.start) == ">" or self.makes_class(callee))

    def is_block(self, function: Function) -> bool:
        """Whether this is a macro that opens a module or a registry, which the outline takes for a function."""
        return last_part(function.name) in self.vocabulary.module_blocks or self.registry_of(function) is not None

    def registry_of(self, block: Function) -> Registry | None:
        """The one that this macro opens, if it does."""
        for word, registry in self.vocabulary.registry_blocks.items():
            if word in block.name and (declared := self.variables.parameters(block)):
                return Registry(f"{registry}.{''.join(_PASTED_PART.findall(declared[0].text))}")
        return None

    def passes_on(self, callee: Name) -> bool:
        words = self.vocabulary
        return callee.last in words.pass_on or (
            callee.template is not None and callee.last in words.pass_on_if_template
        )

    @cached_property
    def _defined_here(self) -> set[str]:
        """The functions of this file are the project's, whatever they are called. A block is none."""
        return {function.name for function in self.source.outline.functions if function.returns}

    def _operands_of_sum(self, part: Span) -> list[Span]:
        """`a` and `f(b + c)` for `a + f(b + c)`. An expression that is no sum has none."""
        start, end = part
        code, brackets = self.source.code, self.source.brackets
        if end - start >= _LONGEST_SUM or code.find("+", start, end) < 0:
            return []
        signs = [at for at in range(start, end) if code[at] == "+" and brackets.enclosing(at) < start]
        if not signs:
            return []
        bounds = zip([start - 1, *signs], [*signs, end], strict=True)
        return [(brackets.skip_space(before + 1), brackets.trim(after)) for before, after in bounds]

    def _read(self, end: int) -> Term | None:
        source = self.source
        last = source.code[end - 1 : end]
        if last in (")", "}"):
            opening = source.brackets.opening.get(end - 1)
            return None if opening is None else self._call(opening)
        name = source.name_before(end) if is_word(last) else None
        if name is None or name.text in self.vocabulary.nothing or name.text[0].isdigit():
            return None
        if name.text in self.vocabulary.namespace_fields:
            return self.receiver(name.start)
        return self.variable(name.text, name.start)

    def _call(self, opening: int) -> Term | None:
        words, name = self.vocabulary, self.source.name_before(opening)
        if name is None:  # mere parentheses
            return self.argument(opening, 0)
        if self.makes_class(name):
            return self.made(opening)
        if (receiver_end := self.source.receiver_end(name.start)) is not None:
            return self._method_call(name.last, receiver_end, opening)
        if name.text == "return" or self.passes_on(name):
            return self.argument(opening, 0)
        if name.last in words.pass_on_argument:
            return self.argument(opening, words.pass_on_argument[name.last])
        if name.last in words.import_module:
            module = self.argument(opening, 0)
            return Named(module.value) if isinstance(module, Text) else None
        if name.last in words.take_member:
            member = self.argument(opening, 1)
            return member and Member(self.argument(opening, 0), member)
        if self._wraps_new_handle(name, opening):
            return self.argument(opening, 0)
        return self.passing_call(name, opening) if self.may_be_own_function(name) else None

    def _wraps_new_handle(self, callee: Name, opening: int) -> bool:
        """`owned(make_module(…))`, where `owned` is of another file, is as a rule a smart pointer or a cast."""
        arguments = self.source.arguments(opening)
        if len(arguments) != 1 or callee.text in self._defined_here:
            return False
        inner = self.source[arguments[0]].partition("(")[0]
        return self.vocabulary.handle_sources.occur_in(inner) and inner.strip().isidentifier()

    def _method_call(self, method: str, receiver_end: int, opening: int) -> Term | None:
        makes_submodule = method in self.vocabulary.submodule_methods
        if makes_submodule or method in self.vocabulary.member_methods:
            member = self.argument(opening, 0)
            return member and Member(self.value_before(receiver_end), member, makes_submodule)
        return self.value_before(receiver_end)

    def variable(self, name: str, use: int) -> Term | None:
        """A local variable or a parameter, also of a function around a lambda; or else a global."""
        function = self.source.function_at(use)
        while function:
            for assignment in self._assignments_seen_from(name, function, use):
                value = self.assigned(name, assignment, use)
                if value or assignment.is_local_declaration:
                    return value
            if parameter := self._parameter(name, function):
                return parameter
            function = self.source.function_at(function.opening)
        self.globals.add(name)
        return Global(name)

    def _assignments_seen_from(self, name: str, function: Function, use: int) -> Iterator[Assignment]:
        """The latest first, without the declarations whose block has ended."""
        history = self.variables.history(name, function)
        for assignment in reversed(history[: bisect_left(history, use, key=lambda entry: entry.end)]):
            if not assignment.is_local_declaration or use <= self.source.brackets.closing[assignment.block]:
                yield assignment

    def _parameter(self, name: str, function: Function) -> Term | None:
        declared = self.variables.parameters(function)
        index = next((index for index, parameter in enumerate(declared) if parameter.name == name), None)
        if index is None:
            return None
        if last_part(function.name) in self.vocabulary.module_blocks:
            return extension(declared[0].name)
        if registry := self.registry_of(function):
            return registry
        self.handed.add(function)
        return Handed(self.place(function.opening), index)

    def _constructed(self, name: str, opening: int) -> Term | None:
        """The value of `Type name(…)` or `Type name{…}`. Most types merely wrap their first argument."""
        type_ = self.source.name_before(self.source.code.rfind(name, 0, opening + 1))
        if type_ and self.makes_class(type_):
            return self.made(opening)
        given = self.argument(opening, 0)
        if type_ and type_.last in self.vocabulary.module_types and isinstance(given, Text):
            return extension(given.value)
        return given

    def _is_defined_elsewhere(self, name: str, declaration: str, value_start: int) -> bool:
        """A table that this file neither initialises nor gives a name is declared ahead of another's definition."""
        if "extern" in declaration:
            return True
        code = self.source.code
        fields = (field for type_, field in self.vocabulary.name_fields.items() if type_ in declaration)
        return code[value_start] == ";" and any(f"{name}.{field}" not in code for field in fields)


def extension(name: str) -> Extension:
    """A name such as `KILN_MODULE_NAME` is a macro that the build defines, and so tells us nothing."""
    is_macro = name.isupper() and "_" in name.strip("_")
    return Extension("" if is_macro else name)
