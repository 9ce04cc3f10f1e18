"""Following values forwards, from a registration into the containers that it fills."""

from collections.abc import Iterator

from ...patterns.python import nodes
from ..resolver.values import Class, Function
from .containers import parameter_for, receiving
from .flow import Flow, Spot, Variable

_DEEPEST = 6


class Registrations:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._seen: set[Variable] = set()

    def filled_by(self, spot: Spot) -> Iterator[Variable]:
        """The containers that a call of the function at `spot` stores something in."""
        for callee in self._flow.resolver.evaluate(spot.path, spot.node):
            for scope in self._flow.resolver.scope(callee).descendants() if isinstance(callee, Function) else ():
                for parameter in scope.parameters:
                    if isinstance(callee, Function) and parameter.name not in ("self", "cls"):
                        yield from self._of_variable(Variable(callee.path, scope.at, parameter.name), 1)
        if isinstance(spot.node, nodes.Attribute) and spot.node.name == "register":
            yield from filter(None, [self._flow.variable(spot.path, spot.node.value)])

    def holding(self, spot: Spot, depth: int = 0) -> Iterator[Variable]:
        """The containers that the value at `spot` ends up in, alone or as part of a pair or a record."""
        flow = self._flow
        for current in spot.outwards() if depth <= _DEEPEST and flow.step() else ():
            parent = current.parent.node if current.parent else None
            container = receiving(flow, current)
            if container and not any(
                isinstance(value, nodes.Argument) for value in flow.values(container)[: container == current.assigned]
            ):
                yield container
                return
            if current.assigned and depth:
                yield from self._of_variable(current.assigned, depth + 1)
            if isinstance(parent, nodes.Call) and parent.function is not current.node:
                for parameter in parameter_for(flow, current):
                    yield from self._of_variable(parameter, depth + 1)
                if nodes.last_name(parent.function) in ("partial", "wraps") and current.parent:
                    yield from self._through(current.parent, parent, depth)
                elif (
                    not any(
                        isinstance(callee, Class | Function)
                        for callee in flow.resolver.evaluate(spot.path, parent.function)
                    )
                    and nodes.last_name(parent.function) != "fromkeys"
                ):
                    return
            elif not isinstance(parent, nodes.Collection | nodes.Dictionary | nodes.Either):
                return

    def _through(self, spot: Spot, call: nodes.Call, depth: int) -> Iterator[Variable]:
        """`partial(register, key)` calls `register` later, and `@wraps(handler)` makes a stand-in for the handler."""
        if spot.decorates:
            outer = self._flow.resolver.chain(spot.path, spot.decorates.at)[-1]
            yield from self._of_variable(Variable(spot.path, outer.at, spot.decorates.name), depth + 1)
        elif call.arguments:
            yield from self.filled_by(Spot(spot.path, call.arguments[0]))

    def _of_variable(self, variable: Variable, depth: int) -> Iterator[Variable]:
        if variable not in self._seen:
            self._seen.add(variable)
            for site in self._flow.sites(variable):
                yield from self.holding(site, depth)
