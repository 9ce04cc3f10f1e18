"""What a file says about the C functions in its tables: which one does the work, and which struct it returns."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from ....patterns.expression import occurrences, pattern
from ....patterns.names import last_part
from ....patterns.outline import Function
from ....patterns.types import Derivation
from ...facts import FIRST_ARGUMENT, Body, Gives, Signature
from ...files import NativeFile
from . import clinic
from .results import Results
from .signatures import first_variable, signature_of

# Backwards: `struct Shelf *`, but not `PyObject *`.
_OWN_POINTER = pattern(r"(?r) (?: struct \s+ )? \b (?! PyObject \b ) (?P<type> \w+ ) \s* \* \s*")
_SIGN_OF_RESULT = pattern(r"""
      PyObject_(?:GC_)?N(?:ew|EW)\w*+ \s*+ \( \s*+ (?P<type> \w++ )                 # PyObject_New(Shelf
    | \( \s*+ (?P<type> \w++ ) \s*+ \* \s*+ \) \s*+
      [\w.>-]*? (?: tp_alloc | PyType_Generic | PyObject_Call )                     # (Shelf*)type->tp_alloc
    | \b return \b \s*+ (?! NULL | nullptr ) (?: \( [\w\s*]++ \) \s*+ )? (?: \w++:: )*+ (?! PyObject_ )
      (?: (?P<type> \w+ ) _ (?: Wrap | New ) \s*+ \(                                # return Shelf_New(
        | (?P<function> \w++ ) \s*+ \(                                              # return make_shelf(
        | (?P<variable> \w++ ) \s*+ ; )                                             # return (PyObject*)shelf;
""")
_TAKES_NO_INSTANCE = pattern(r"\b METH_(?: CLASS | STATIC ) \b")
_FAILURE = pattern(r"NULL | nullptr | PyErr_")
_NEW_REFERENCE = pattern(r"Py_NewRef \( (\w++) \)")
_SIGNS_TRIED = 6  # from the last one back, since early returns tend to be for failures
_MOST_CALLS_FOLLOWED = 2  # `return make_shelf(…)`; each step may branch `_SIGNS_TRIED` times


class Functions:
    def __init__(self, file: NativeFile) -> None:
        self._file, self._source = file, file.source
        self._uses_clinic = "[clinic input]" in file.source.text

    def signature(self, symbol: str, flags: str, doc: str) -> Signature | None:
        described = self.described(symbol)
        signature = described.signature if described else signature_of(self._file, self.named(symbol), flags, doc)
        return replace(signature, is_static=True) if signature and _TAKES_NO_INSTANCE.search(flags) else signature

    def described(self, symbol: str) -> clinic.Described | None:
        function = self.named(symbol) if self._uses_clinic else None
        return function and clinic.described(self._file, function)

    def result(self, symbol: str) -> str:
        """As Python would annotate it."""
        function, described = self.named(symbol), self.described(symbol)
        return (described and described.result) or (self.results.of_function(function) if function else "")

    def for_other_files(self) -> Iterator[Gives]:
        for function in self._source.outline.functions:
            if not function.private and "PyObject" in function.returns and (result := self.result(function.name)):
                yield Gives(function.name, result)

    @cached_property
    def results(self) -> Results:
        return Results(self._file, self._by_name)

    def named(self, symbol: str) -> Function | None:
        return self._by_name.get(last_part(symbol))

    def doing_the_work(self, body: Body) -> Body:
        """Argument Clinic puts a generated wrapper in the row, and the work in a function that ends in `_impl`."""
        written = f"{body.symbol}_impl"
        return Body(written) if written in self._by_name else body

    def returns(self, symbol: str) -> Derivation | None:
        """The C struct of the object that a function makes. Of another file's, only the declared type counts."""
        if last_part(symbol) not in self._by_name:
            return Derivation("", (symbol,), is_guess=True)
        if struct := self._struct_made_by(symbol, 0):
            return Derivation(struct, is_guess=True)
        return Derivation(FIRST_ARGUMENT) if self._gives_back(self._by_name[last_part(symbol)]) else None

    def _gives_back(self, function: Function) -> bool:
        """Like a function that sets a doc string: unless it fails, it returns the object that it is given first."""
        returned = {self._source[part] for part in self._source.returned(function.body)}
        names = {_NEW_REFERENCE.sub(r"\1", value) for value in returned if not _FAILURE.match(value)}
        if len(names) != 1 or (name := names.pop()) != first_variable(self._file, function):
            return False
        return all(each.is_local_declaration for each in self._file.handles.variables.history(name, function))

    def _struct_made_by(self, symbol: str, depth: int) -> str | None:
        function = self._by_name.get(last_part(symbol))
        if function is None or depth > _MOST_CALLS_FOLLOWED:
            return None
        if declared := _OWN_POINTER.fullmatch(function.returns):
            return declared["type"]
        signs = list(_SIGN_OF_RESULT.finditer(self._source.code, *function.body))
        for sign in reversed(signs[-_SIGNS_TRIED:]):
            if sign["variable"]:
                struct = self._struct_of(sign["variable"], function)
            else:
                struct = sign["type"] or self._struct_made_by(sign["function"], depth + 1)
            if struct:
                return struct
        return None

    def _struct_of(self, variable: str, function: Function) -> str | None:
        """`Shelf`, if the function has a `Shelf* variable`."""
        code, (_, end) = self._source.code, function.body
        mentions = occurrences(code, variable, function.opening, end)
        declared = _OWN_POINTER.match(code, function.opening, mentions[0]) if mentions else None
        return declared["type"] if declared else None

    @cached_property
    def _by_name(self) -> dict[str, Function]:
        return {last_part(function.name): function for function in self._source.outline.functions}
