"""Following values backwards, from a lookup through the container and its registrars to the handlers."""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.python import nodes
from ...patterns.python.nodes import Expression
from ..resolver.values import Anonymous, Class, Function, Native, Value
from .containers import Container, Stored, container, written
from .flow import Choices, Flow, Invocation, Variable

_DEEPEST = 16


class Handler(NamedTuple):
    """`key` is as the source spells it, and empty where it is computed."""

    key: str
    value: Function | Class | Anonymous | Native


class Origin(NamedTuple):
    """An expression that a value comes from, given these `choices` of callers and of rows."""

    path: str
    node: Expression
    choices: Choices
    key: str | None = None  # of the container that it was taken out of on the way


class Handlers:
    def __init__(self, flow: Flow) -> None:
        self._flow, self._resolver = flow, flow.resolver
        self._containers: dict[Variable, Container | None] = {}
        self._written: dict[tuple[str, Expression], list[Stored]] = {}

    def container(self, path: str, node: Expression) -> Container | None:
        variable = self._flow.variable(path, node)
        return variable and self.container_of(variable)

    def container_of(self, variable: Variable) -> Container | None:
        if variable not in self._containers:
            self._containers[variable] = container(self._flow, variable)
        return self._containers[variable]

    def within(self, table: Container, key: Expression | None = None) -> list[Handler]:
        """All the handlers in a container, or those under a constant key."""
        return self._handlers(self._entries(table.stored, key, {}, 0))

    def held_by(self, path: str, node: Expression) -> list[Handler]:
        """The handlers that a variable may have been given out of a container."""
        return self._handlers(origin for origin in self._origins(Origin(path, node, {}), 0) if origin.key is not None)

    def _handlers(self, origins: Iterator[Origin]) -> list[Handler]:
        found = [Handler(origin.key or "", value) for origin in origins for value in self._callables(origin, 0)]
        return list(dict.fromkeys(found))

    def _callables(self, origin: Origin, depth: int) -> Iterator[Function | Class | Anonymous | Native]:
        """The function itself, or the functions that a pair, a record or a wrapper was made of."""
        path, node = origin.path, origin.node
        parts: tuple[Expression, ...] = ()
        if isinstance(node, nodes.Defined):
            decorators = self._flow.scope(path, node.at).decorators
            parts = tuple(
                d.arguments[0]
                for d in decorators
                if isinstance(d, nodes.Call) and nodes.last_name(d.function) == "wraps" and d.arguments
            )
        elif isinstance(node, nodes.Call | nodes.Collection):
            parts = tuple(nodes.parts(node))[isinstance(node, nodes.Call) :][:8]
        if parts and depth < 3:
            inner = (found for part in parts for found in self._origins(origin._replace(node=part), 4))
            values = [value for found in inner for value in self._callables(found, depth + 1)]
            yield from [value for value in values if not isinstance(value, Class) and not _is_native_class(value)]
        elif not isinstance(node, nodes.Call):
            for value in self._resolver.evaluate(path, node):
                if isinstance(value, Function | Class | Anonymous) or (
                    isinstance(value, Native) and value.links[0].binding.kind != "constant"
                ):
                    yield Function(value.path, value.at) if isinstance(value, Function) else value

    def _entries(
        self, stored: list[Stored], wanted: Expression | None, choices: Choices, depth: int
    ) -> Iterator[Origin]:
        constant = _spelled(wanted) if isinstance(wanted, nodes.String | nodes.Constant) else None
        for number, entry in enumerate(stored):
            if choices.get(id(stored), number) != number:
                continue
            for origin in self._origins(Origin(entry.path, entry.value, {**choices, id(stored): number}), depth + 1):
                keys = self._keys(entry, origin, depth)
                if constant is None or constant in keys or not any(key[:1] in '"0123456789' for key in keys if key):
                    yield origin._replace(key=", ".join(filter(None, keys)))

    def _keys(self, entry: Stored, value: Origin, depth: int) -> list[str]:
        if entry.key is None:
            return (
                [_spelled(value.node.items[0])] if isinstance(value.node, nodes.Collection) and value.node.items else []
            )
        if isinstance(entry.key, nodes.Attribute) and entry.key.name == "__name__":
            name = (
                self._flow.scope(value.path, value.node.at).name
                if isinstance(value.node, nodes.Defined)
                else nodes.last_name(value.node)
            )
            return [f'"{name}"']
        origins = self._origins(Origin(entry.path, entry.key, value.choices), depth + 1, to_names=True)
        return list(dict.fromkeys(_spelled(origin.node) for origin in origins))[:8]

    def _origins(self, origin: Origin, depth: int, to_names: bool = False) -> Iterator[Origin]:
        if depth > _DEEPEST or not self._flow.step():
            return
        earlier = list(self._one_step_back(origin, depth, to_names))
        for found in earlier:
            yield from self._origins(found, depth + 1, to_names)
        if not earlier and not isinstance(origin.node, nodes.Argument | nodes.Element | nodes.Unknown):
            yield origin

    def _one_step_back(self, origin: Origin, depth: int, to_names: bool) -> Iterator[Origin]:
        path, node = origin.path, origin.node
        match node:
            case nodes.Name(name, at):
                scope, definitions, _ = self._resolver.definitions(path, name, at)
                for value in (definition.value for definition in definitions):
                    named_elsewhere = isinstance(value, nodes.Attribute) and isinstance(value.value, nodes.Import)
                    if not named_elsewhere and not (
                        to_names and scope.kind == "module" and not isinstance(value, nodes.Element | nodes.String)
                    ):
                        yield origin._replace(node=value)
            case nodes.Typed(_, value) if value:
                yield origin._replace(node=value)
            case nodes.Either(options):
                yield from (origin._replace(node=option) for option in options)
            case nodes.Argument(function, index) if origin.choices:  # only a registrar's callers are looked for
                yield from self._passed(origin, function, self._flow.scope(path, function).parameters[index].name)
            case nodes.Element(nodes.Element(nodes.Call(nodes.Attribute(table, "items"))), 1) | nodes.Element(
                nodes.Call(nodes.Attribute(table, "values"))
            ):
                yield from self._taken(origin, table, None, depth)
            case nodes.Element(
                nodes.Call(nodes.Name("reversed" | "sorted" | "list"), (table, *_)), None
            ) | nodes.Element(table, None):
                yield from self._taken(origin, table, None, depth)
            case nodes.Element(row, int(index)):
                for found in self._origins(origin._replace(node=row), depth + 1):
                    if isinstance(found.node, nodes.Collection) and index < len(found.node.items):
                        yield found._replace(node=found.node.items[index])
            case nodes.Subscript(table, key) | nodes.Call(nodes.Attribute(table, "get" | "pop"), (key, *_)):
                yield from self._taken(origin, table, key, depth)
            case nodes.Attribute(record, name) if not to_names and not isinstance(record, nodes.Import):
                for found in self._origins(origin._replace(node=record), depth + 1):
                    if (
                        found.key is not None
                        and isinstance(found.node, nodes.Call)
                        and (field := self._field(found.path, found.node, name))
                    ):
                        yield found._replace(node=field)
            case _:
                pass

    def _passed(self, origin: Origin, function: int, parameter: str) -> Iterator[Origin]:
        chosen = origin.choices.get((origin.path, function))
        for call in [chosen] if isinstance(chosen, Invocation) else self._flow.invocations(origin.path, function):
            if parameter in call.arguments:
                yield Origin(
                    *call.arguments[parameter],
                    {**origin.choices, **call.choices, (origin.path, function): call},
                    origin.key,
                )

    def _taken(self, origin: Origin, table: Expression, key: Expression | None, depth: int) -> Iterator[Origin]:
        while isinstance(table, nodes.Subscript):
            table = table.value
        found = self.container(origin.path, table)
        stored = (
            found.stored if found else self._written.setdefault((origin.path, table), list(written(origin.path, table)))
        )
        for entry in self._entries(stored, key, origin.choices, depth):
            yield entry if origin.key is None else entry._replace(key=origin.key)

    def _field(self, path: str, construction: nodes.Call, name: str) -> Expression | None:
        """The argument that becomes this field of a dataclass or a named tuple."""
        for class_ in self._resolver.evaluate(path, construction.function):
            fields = list(self._resolver.scope(class_).body.definitions) if isinstance(class_, Class) else []
            if name in fields:
                return construction.argument(fields.index(name), name)
        return None


def _is_native_class(value: Value) -> bool:
    return isinstance(value, Native) and (
        value.links[0].binding.value is not None or value.links[0].binding.kind == "op"
    )


def _spelled(key: Expression) -> str:
    if isinstance(key, nodes.Collection):
        return ", ".join(filter(None, map(_spelled, key.items[:8])))
    return (
        f'"{key.value}"'
        if isinstance(key, nodes.String)
        else key.text
        if isinstance(key, nodes.Constant)
        else nodes.dotted(key)
    )
