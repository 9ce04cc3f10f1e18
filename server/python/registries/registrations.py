"""Following values forwards, from a registration into the tables that it fills."""

from collections.abc import Iterator

from ....patterns.python import nodes
from ..resolver.values import PythonClass, PythonFunction
from .flow import Flow, Spot, Variable
from .tables import receiving

_MOST_HANDOFFS = 6  # variables that a value passes on its way to a table; each registrar in a chain adds one or two


class Registrations:
    """Each variable is followed only once, so a table that one call has given may be left out by the next."""

    def __init__(self, flow: Flow) -> None:
        self._flow, self._resolver = flow, flow.resolver
        self._seen: set[Variable] = set()

    def filled_by(self, spot: Spot) -> Iterator[Variable]:
        """The tables that a call of the function at `spot` stores something in."""
        for callee in self._resolver.evaluate(spot.path, spot.node):
            if isinstance(callee, PythonFunction):
                for parameter in self._parameters_within(callee):
                    yield from self._holding_variable(parameter, depth=1)
        match spot.node:
            case nodes.Attribute(receiver, "register") if dispatcher := self._flow.variable(spot.path, receiver):
                yield dispatcher
            case _:
                pass

    def holding(self, spot: Spot, depth: int = 0) -> Iterator[Variable]:
        """The tables that the value at `spot` ends up in, alone or as part of a pair or a record."""
        if depth > _MOST_HANDOFFS or not self._flow.step():
            return
        for current in spot.outwards():
            table = receiving(self._flow, current)
            if table and not self._rewraps_parameter(current, table):
                yield table
                return
            if current.assigned and depth > 0:  # an alias is followed only inside a registrar
                yield from self._holding_variable(current.assigned, depth + 1)
            if current.parent and (call := current.passed_to):
                for parameter in self._flow.parameters_for(current):
                    yield from self._holding_variable(parameter, depth + 1)
                if nodes.last_name(call.function) in ("partial", "wraps"):
                    yield from self._through_wrapper(current.parent, call, depth)
                elif not self._may_keep_arguments(spot.path, call):
                    return
            elif not isinstance(current.around, nodes.Collection | nodes.Dictionary | nodes.Either):
                return

    def _parameters_within(self, function: PythonFunction) -> Iterator[Variable]:
        """Those of inner functions too: `@register(key)` gives the handler to one of them."""
        for scope in self._resolver.scope(function).descendants():
            for parameter in scope.parameters:
                if parameter.name not in ("self", "cls"):
                    yield Variable(function.path, scope.at, parameter.name)

    def _rewraps_parameter(self, spot: Spot, variable: Variable) -> bool:
        """`keys = [keys]` in `def register(keys):` makes no table."""
        if variable != spot.assigned:
            return False
        first_value = next(iter(self._flow.values(variable)), None)
        return isinstance(first_value, nodes.Argument)

    def _may_keep_arguments(self, path: str, call: nodes.Call) -> bool:
        """The results of `Rule(f)`, `cached(f)` and `dict.fromkeys(keys, f)` may hold `f`. That of `id(f)` does not."""
        if nodes.last_name(call.function) == "fromkeys":
            return True
        callees = self._resolver.evaluate(path, call.function)
        return any(isinstance(callee, PythonClass | PythonFunction) for callee in callees)

    def _through_wrapper(self, spot: Spot, call: nodes.Call, depth: int) -> Iterator[Variable]:
        """`partial(register, key)` calls `register` later, and `@wraps(handler)` makes a stand-in for the handler."""
        if spot.decorates:
            outer = self._resolver.chain(spot.path, spot.decorates.at)[-1]
            yield from self._holding_variable(Variable(spot.path, outer.at, spot.decorates.name), depth + 1)
        elif call.arguments:
            yield from self.filled_by(Spot(spot.path, call.arguments[0]))

    def _holding_variable(self, variable: Variable, depth: int) -> Iterator[Variable]:
        if variable not in self._seen:
            self._seen.add(variable)
            for mention in self._flow.mentions(variable):
                yield from self.holding(mention, depth)
