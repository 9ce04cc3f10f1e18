"""The three forms in which a provider can be given a file."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ..patterns.cpp.callables import Callee, callee
from ..patterns.cpp.source import NativeSource
from ..patterns.expression import occurrences
from ..patterns.python.nodes import Call, Defined, Entered, Expression, Lambda, Name, String, Typed, dotted, last_name
from ..patterns.python.scopes import Scope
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
    """A call of the function `name`, which stands at `at`, perhaps under an alias."""

    name: str
    call: Call
    at: int
    decorated: Scope | None


class PythonFile(NamedTuple):
    text: str
    module: Scope

    def calls(self, names: Iterable[str]) -> list[FoundCall]:
        """The calls of functions with these names, in the file's order. A bare decorator is a call of no arguments."""
        spellings = {name: name for name in names}
        for alias, history in self.module.body.definitions.items():
            for original in sorted(spellings.keys() & {last_name(definition.value) for definition in history}):
                spellings.setdefault(alias, spellings[original])
        found: list[FoundCall] = []
        for at, name in sorted((at, name) for word, name in spellings.items() for at in occurrences(self.text, word)):
            body = self.module.chain(at)[-1].body
            site, call = body.sites.get(at), body.calls.get(at)
            following = body.children[bisect_right(body.children, at, key=lambda child: child.at) :][:1]
            decorated = next((child for child in following if (call or site) in child.decorators), None)
            if call := call or (Call(site) if decorated and site else None):
                found.append(FoundCall(name, call, at, decorated))
        return found

    def targets(self, found: FoundCall) -> list[str]:
        """The dotted names that the call's result is assigned to."""
        body = self.module.chain(found.at)[-1].body
        assigned = [(name, definition.value) for name, history in body.definitions.items() for definition in history]
        assigned += [(dotted(store.target), store.value) for store in body.stores]
        return [name for name, value in assigned if _unwrapped(value) == found.call]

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
