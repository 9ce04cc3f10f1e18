"""The functions and classes that the values in a table stand for."""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.python import nodes
from ....patterns.python.nodes import Expression
from ..resolver.values import Anonymous, Native, PythonClass, PythonFunction
from .flow import Flow
from .origins import Origin, Origins
from .tables import Table

_MOST_WRAPPINGS = 3  # `(key, Rule(partial(f, 1)))` has three around `f`
_MOST_PARTS = 8  # of a pair or a record; a longer list is data
_DEPTH_OF_PARTS = 4  # the steps back that a part is taken to have used, so that it is followed less far than a value

Runnable = PythonFunction | PythonClass | Anonymous | Native


class Handler(NamedTuple):
    """`key` is as the source spells it, and empty where it is computed."""

    key: str
    value: Runnable


class Handlers:
    def __init__(self, flow: Flow, origins: Origins) -> None:
        self._flow, self._resolver, self._origins = flow, flow.resolver, origins

    def within(self, table: Table, key: Expression | None = None) -> list[Handler]:
        """All the handlers in a table, or those under a constant key."""
        return self._handlers(self._origins.of_rows(table.rows, key, {}))

    def held_by(self, path: str, node: Expression) -> list[Handler]:
        """The handlers that a variable may have been given out of a table, as by `handler = table[kind]`."""
        origins = self._origins.of(Origin(path, node, {}))
        return self._handlers(origin for origin in origins if origin.key is not None)

    def _handlers(self, origins: Iterator[Origin]) -> list[Handler]:
        found = [Handler(origin.key or "", value) for origin in origins for value in self._runnables(origin, 0)]
        return list(dict.fromkeys(found))

    def _runnables(self, origin: Origin, wrappings: int) -> list[Runnable]:
        """The function itself, or the functions that a pair, a record or a wrapper was made of."""
        parts = self._parts(origin)
        if not parts or wrappings >= _MOST_WRAPPINGS:
            return [] if isinstance(origin.node, nodes.Call) else list(self._named(origin))
        found: list[Runnable] = []
        for part in parts:
            for inner in self._origins.of(origin._replace(node=part), _DEPTH_OF_PARTS):
                found += self._runnables(inner, wrappings + 1)
        return [value for value in found if not _is_likely_key(value)]

    def _parts(self, origin: Origin) -> list[Expression]:
        """`f` is among those of `(key, f)`, `Rule(key, run=f)` and `@wraps(f) def wrapper(): ...`."""
        match origin.node:
            case nodes.Collection(_, items):
                return list(items[:_MOST_PARTS])
            case nodes.Call(_, arguments, keywords):
                return [*arguments, *(value for _, value in keywords)][:_MOST_PARTS]
            case nodes.Defined(at):
                calls = [each for each in self._flow.scope(origin.path, at).decorators if isinstance(each, nodes.Call)]
                return [c.arguments[0] for c in calls if nodes.last_name(c.function) == "wraps" and c.arguments]
            case _:
                return []

    def _named(self, origin: Origin) -> Iterator[Runnable]:
        for value in self._resolver.evaluate(origin.path, origin.node):
            match value:
                case PythonFunction():  # a method is one handler, whatever it is bound to
                    yield PythonFunction(value.path, value.at)
                case PythonClass() | Anonymous():
                    yield value
                case Native() if value.links[0].binding.kind != "constant":
                    yield value
                case _:
                    pass


def _is_likely_key(part: Runnable) -> bool:
    """In `(Mug, pack_mug)`, a class or an op says what the function beside it is for."""
    if isinstance(part, Native):
        binding = part.links[0].binding
        return binding.value is not None or binding.kind == "op"
    return isinstance(part, PythonClass)
