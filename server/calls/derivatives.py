"""What runs in the backward pass for an op: what is registered as its derivative, or else the op that is named so."""

from collections.abc import Iterator

from ...providers import TRAITS
from ...providers.facts import Registry
from ..bindings.bodies import Bodies
from ..bindings.linker import Linker
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction, Symbols
from . import ops, roles
from .choosing import is_telling
from .nodes import Bound, Edge, Formula


class Derivatives:
    def __init__(self, linker: Linker, symbols: Symbols, bodies: Bodies) -> None:
        self._linker, self._symbols, self._bodies = linker, symbols, bodies

    def called_by(self, formula: Formula) -> Iterator[Edge]:
        for name in formula.calls:
            if links := self._general_ops(name):
                yield from [] if all(map(ops.is_minor, links)) else [Edge(Bound(tuple(links)))]
            else:
                yield from map(Edge, self._functions(name, formula.path))

    def with_formula_of(self, callee: NativeFunction | Bound, name: str) -> list[Link]:
        """The ops whose formulas call it. An op such as `mul` serves too many for that to say anything."""
        if isinstance(callee, Bound):
            is_meant = roles.is_derivative(name) and ops.is_general(callee.links[0])
            return self._bodies.derived_with(name) if is_meant else []
        forward = self._bodies.derived_with(name)
        is_meant = forward and not self._general_ops(name) and callee in self._functions(name, forward[0].path)
        return forward if is_meant else []

    def backward_namesakes(self, op: Link) -> list[Link]:
        """`fire_bwd` for `fire`, where no derivative is seen to be registered."""
        return [] if self._has_derivative(op) else self._siblings(op, roles.backward_names(op.name))

    def forward_namesakes(self, op: Link) -> list[Link]:
        return [each for each in self._siblings(op, roles.forward_names(op.name)) if not self._has_derivative(each)]

    def _has_derivative(self, op: Link) -> bool:
        return any(found.role == "derivative" for found in self._bodies.of([op]))

    def _siblings(self, op: Link, names: list[str]) -> list[Link]:
        if op.binding.kind != "op" or not isinstance(op.owner, Registry) or ops.is_general(op):
            return []
        return [link for name in names for link in self._linker.members(op.owner, name)]

    def _general_ops(self, name: str) -> list[Link]:
        found = ((calls, link) for calls in TRAITS.op_calls for link in self._linker.members(calls.registry, name))
        return self._linker.preferred(link for calls, link in found if link.binding.convention == calls.convention)

    def _functions(self, name: str, near: str) -> list[NativeFunction]:
        """A formula also calls the methods of arrays, so only a free function with a telling name counts."""
        found = self._symbols.functions(name, near) if is_telling(name) else []
        return [each for each in found if not self._symbols.is_method(each)]
