"""The three forms in which a provider can be given a file."""

from collections.abc import Iterable
from typing import NamedTuple

from ..patterns.cpp.callables import Callee, callee
from ..patterns.cpp.source import NativeSource
from ..patterns.expression import occurrences
from ..patterns.python.nodes import Call, Defined, Entered, Expression, Lambda, Name, String, Typed, dotted
from ..patterns.python.summary import Scope
from ..patterns.text import Span
from .facts import Body
from .handles import Handles


class TextFile(NamedTuple):
    name: str
    text: str


class NativeFile(NamedTuple):
    source: NativeSource
    handles: Handles

    def callee(self, part: Span) -> Callee | None:
        return callee(self.source, part)

    def bodies(self, called: Callee | None, backend: str = "") -> tuple[Body, ...]:
        if called is None:
            return ()
        if called.body:
            return (Body("lambda", self.source.span(called.start, called.start + 1), backend=backend),)
        return (Body(called.symbol, None, called.parameters, backend),)


class FoundCall(NamedTuple):
    """`at` is the offset of the function's name. `targets` are the dotted names that the result is assigned to."""

    call: Call
    at: int
    decorated: Scope | None
    targets: list[str]


class PythonFile(NamedTuple):
    text: str
    module: Scope

    def calls(self, names: Iterable[str]) -> list[FoundCall]:
        """The calls of functions with these names, in the file's order. A bare decorator is a call with no arguments."""
        found: list[FoundCall] = []
        for at in sorted(at for name in names for at in occurrences(self.text, name)):
            body = self.module.chain(at)[-1].body
            site, call = body.sites.get(at), body.calls.get(at)
            following = next((child for child in body.children if child.at > at), None)
            decorated = following if following and (call or site) in following.decorators else None
            if call is None and decorated and site:
                call = Call(site)
            if call:
                assigned = (
                    [(name, d.value) for name, history in body.definitions.items() for d in history if d.start > at]
                    if not decorated
                    else []
                )
                assigned += [(dotted(store.target), store.value) for store in body.stores]
                targets = [name for name, value in assigned if _unwrapped(value) == call]
                found.append(FoundCall(call, at, decorated, targets))
        return found

    def string(self, node: Expression | None) -> str:
        """The text of a string, or of a constant that holds one."""
        if isinstance(node, Name):
            node = self._value(node)
        return node.value if isinstance(node, String) else ""

    def body(self, node: Name | Lambda) -> Body | None:
        """The function of this file that `node` is."""
        if isinstance(node, Lambda):
            return Body("lambda", (node.at, node.at + len("lambda")))
        value = self._value(node)
        return Body(node.name, (value.at, value.at + len(node.name))) if isinstance(value, Defined) else None

    def _value(self, name: Name) -> Expression | None:
        for scope in reversed(self.module.chain(name.at)):
            if history := scope.body.definitions.get(name.name):
                return _unwrapped(next((d for d in reversed(history) if d.start <= name.at), history[-1]).value)
        return None


def body_of(function: Scope) -> Body:
    return Body(function.name, (function.at, function.at + len(function.name)))


def _unwrapped(value: Expression) -> Expression | None:
    return value.value if isinstance(value, Typed | Entered) else value
