"""The forms in which a provider can be given a file."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from ..patterns.cpp.callables import Callee, callee
from ..patterns.cpp.deduction import derivation
from ..patterns.cpp.source import NativeSource
from ..patterns.expression import occurrences
from ..patterns.python.nodes import (
    Attribute,
    Call,
    Defined,
    Entered,
    Expression,
    Formatted,
    Lambda,
    Name,
    Operation,
    String,
    Typed,
    dotted,
    last_name,
)
from ..patterns.python.scopes import Scope
from ..patterns.python.summary import Summary
from ..patterns.text import Span
from ..patterns.types import Derivation
from .facts import Body, Text
from .handles import Handles
from .helpers import Helper
from .interfaces import Wrapping
from .marks import Marks

Source = TypeVar("Source")

_MOST_JOINS = 4  # of strings inside one another; `name = prefix + name` would have no end


class TextFile(NamedTuple):
    """A file that is neither native nor Python. `name` is without its folder."""

    name: str
    text: str
    marks: Marks


class ParsedFile(NamedTuple, Generic[Source]):
    """A file as its language's `parse` gives it. `name` is without its folder."""

    name: str
    source: Source
    marks: Marks
    wrappings: tuple[Wrapping, ...] = ()


class NativeFile(NamedTuple):
    source: NativeSource
    handles: Handles
    wrappings: tuple[Wrapping, ...] = ()

    @property
    def marks(self) -> Marks:
        return self.handles.marks

    def name(self, value: str, span: Span) -> Text:
        """A name that stands at this span of the file."""
        return Text(value, self.marks.at(span))

    def callee(self, part: Span) -> Callee | None:
        """The function or lambda that this expression stands for."""
        return callee(self.source, part, self.handles.vocabulary.wrappers)

    def returns(self, called: Callee | None) -> Derivation | None:
        return called and derivation(self.source, called, self.handles.vocabulary.type_words)

    def bodies(self, called: Callee | None, backend: str = "") -> tuple[Body, ...]:
        """`called` as a binding's implementation."""
        backends = (backend,) if backend else ()
        if called is None:
            return ()
        if called.body:
            mark = self.marks.at(self.source.span(called.start, called.start + 1))
            return (Body("lambda", mark, called.parameters, backends, is_direct=not called.is_adapted),)
        return (Body(called.symbol, None, called.parameters, backends, is_direct=not called.is_adapted),)


class FoundCall(NamedTuple):
    """A call of the function `name`, which stands at `at`, perhaps under an alias and perhaps as a decorator."""

    name: str
    call: Call
    at: int
    decorated: Scope | None


class PythonFile(NamedTuple):
    summary: Summary
    marks: Marks
    helpers: tuple[Helper, ...] = ()  # those of the workspace whose names the file holds

    @property
    def text(self) -> str:
        return self.summary.text

    @property
    def module(self) -> Scope:
        return self.summary.module

    def calls(self, names: Iterable[str]) -> list[FoundCall]:
        """The calls of functions with these names, in the file's order. A bare decorator is a call of no arguments."""
        spellings = self._spellings(names)
        mentions = sorted((at, name) for word, name in spellings.items() for at in occurrences(self.text, word))
        return [found for at, name in mentions if (found := self._call_at(at, name))]

    def targets(self, found: FoundCall) -> list[str]:
        """The dotted names that the call's result is assigned to."""
        body = self.module.chain(found.at)[-1].body
        assigned = [(name, definition.value) for name, history in body.definitions.items() for definition in history]
        assigned += [(dotted(store.target), store.value) for store in body.stores]
        return [name for name, value in assigned if _unwrapped(value) == found.call]

    def value(self, node: Expression | None) -> Expression | None:
        """The expression itself, or what it was assigned if it is a name."""
        return self._value(node) if isinstance(node, Name) else node

    def string(self, node: Expression | None) -> str:
        """The text of a string, or of a constant that holds one."""
        value = self.value(node)
        return value.value if isinstance(value, String) else ""

    def pieces(self, node: Expression, depth: int = 0) -> list[Expression]:
        """What a string is joined from: strings as far as the file tells, and otherwise the expressions."""
        match self.value(node):
            case Formatted(parts) | Operation("+", parts) if depth < _MOST_JOINS:
                return [piece for part in parts for piece in self.pieces(part, depth + 1)]
            case String() | Call() | Attribute(Name(), "__name__") as value:
                return [value]
            case _:
                return [node]

    def body(self, node: Expression | Scope | None) -> Body | None:
        """The function that `node` is. One from another file is given by the name that stands for it here."""
        match node, None if isinstance(node, Scope) else self.value(node):
            case Scope() as function, _:
                return self.body_of(function)
            case Lambda(at), _:
                return self._body("lambda", at)
            case Name(name), Defined(at):
                return self._body(name, at)
            case Name(name, at) | Attribute(_, name, at), Attribute():
                return Body(name, self.marks.word(name, at).mark, is_reference=True)
            case _:
                return None

    def body_of(self, function: Scope) -> Body:
        return self._body(function.name, function.at)

    def _body(self, name: str, at: int) -> Body:
        return Body(name, self.marks.word(name, at).mark)

    def _spellings(self, names: Iterable[str]) -> dict[str, str]:
        """The names and their aliases, each with the name that it stands for: `from kiln import fire as bake`."""
        spellings = {name: name for name in names}
        for alias, history in self.module.body.definitions.items():
            originals = spellings.keys() & {last_name(definition.value) for definition in history}
            if originals:
                spellings.setdefault(alias, spellings[min(originals)])
        return spellings

    def _call_at(self, at: int, name: str) -> FoundCall | None:
        body = self.module.chain(at)[-1].body
        call, site = body.calls.get(at), body.sites.get(at)
        decorated = _decorated_by(call or site, body.children, at)
        if call is None and site and decorated:
            call = Call(site)
        return FoundCall(name, call, at, decorated) if call else None

    def _value(self, name: Name) -> Expression | None:
        """What `name` was last assigned before it stands here, or else what it is assigned last of all."""
        for scope in reversed(self.module.chain(name.at)):
            if history := scope.body.definitions.get(name.name):
                earlier = [definition for definition in history if definition.start <= name.at]
                return _unwrapped((earlier or history)[-1].value)
        return None


def _decorated_by(decorator: Expression | None, scopes: list[Scope], at: int) -> Scope | None:
    """The first of `scopes` after `at`, if it has this decorator."""
    index = bisect_right(scopes, at, key=lambda scope: scope.at)
    return scopes[index] if index < len(scopes) and decorator in scopes[index].decorators else None


def _unwrapped(value: Expression) -> Expression | None:
    """The `f()` of `x: T = f()` and of `with f() as x`."""
    return value.value if isinstance(value, Typed | Entered) else value
