"""Following a value backwards, from a lookup through the table and its registrars to where it is written."""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.python import nodes
from ....patterns.python.nodes import Expression
from ..resolver.values import PythonClass
from .flow import Flow, Variable
from .invocations import Choices, Invocation, invocations
from .tables import Row, Table, table_in, without_subscripts, written_rows

_MOST_STEPS_BACK = 16  # ends a cycle such as `f = g; g = f`; each registrar on the way takes about two
_MOST_KEYS_SHOWN = 8  # for one handler, so that they fit a line of a hover


class Origin(NamedTuple):
    """An expression that a value comes from, given these `choices` of callers and of rows."""

    path: str
    node: Expression
    choices: Choices
    key: str | None = None  # in the table that it was taken out of on the way


class Origins:
    """Serves one question. `depth` counts the steps back that have been taken."""

    def __init__(self, flow: Flow) -> None:
        self._flow, self._resolver = flow, flow.resolver
        self._tables: dict[Variable, Table | None] = {}
        # `Choices` knows rows by the id of their list, so each list is made once and kept.
        self._written: dict[tuple[str, Expression], list[Row]] = {}

    def table_at(self, path: str, node: Expression) -> Table | None:
        variable = self._flow.variable(path, node)
        return self.table_in(variable) if variable else None

    def table_in(self, variable: Variable) -> Table | None:
        if variable not in self._tables:
            self._tables[variable] = table_in(self._flow, variable)
        return self._tables[variable]

    def of(self, origin: Origin, depth: int = 0, is_key: bool = False) -> Iterator[Origin]:
        """The expressions from which no step leads further back. A key is followed only until it has a good name."""
        if depth > _MOST_STEPS_BACK or not self._flow.step():
            return
        earlier = list(self._one_step_back(origin, depth, is_key))
        for found in earlier:
            yield from self.of(found, depth + 1, is_key)
        if not earlier and not isinstance(origin.node, nodes.Argument | nodes.Element | nodes.Unknown):
            yield origin

    def of_rows(self, rows: list[Row], wanted: Expression | None, choices: Choices, depth: int = 0) -> Iterator[Origin]:
        """Of the values that may be under the key `wanted`."""
        chosen = choices.get(id(rows))
        for number, row in enumerate(rows):
            if chosen is not None and chosen != number:
                continue
            for origin in self.of(Origin(row.path, row.value, {**choices, id(rows): number}), depth + 1):
                keys = self._keys(row, origin, depth)
                if _may_pick(wanted, keys):
                    yield origin._replace(key=", ".join(filter(None, keys)))

    def _keys(self, row: Row, value: Origin, depth: int) -> list[str]:
        """As the source spells them."""
        match row.key, value.node:
            case None, nodes.Collection(_, (first, *_)):  # table.append((key, f))
                return [_spelled(first)]
            case None, _:
                return []
            case nodes.Attribute(_, "__name__"), nodes.Defined(at):  # table[f.__name__] = f, in a decorator
                return [f'"{self._flow.scope(value.path, at).name}"']
            case nodes.Attribute(_, "__name__"), function:
                return [f'"{nodes.last_name(function)}"']
            case key, _:
                origins = self.of(Origin(row.path, key, value.choices), depth + 1, is_key=True)
                return list(dict.fromkeys(_spelled(origin.node) for origin in origins))[:_MOST_KEYS_SHOWN]

    def _one_step_back(self, origin: Origin, depth: int, is_key: bool) -> Iterator[Origin]:
        match origin.node:
            case nodes.Name() as name:
                yield from self._assigned(origin, name, is_key)
            case nodes.Typed(_, value) if value:
                yield origin._replace(node=value)
            case nodes.Either(options):
                yield from (origin._replace(node=option) for option in options)
            case nodes.Argument() as parameter if origin.choices:  # only a registrar's callers are looked for
                yield from self._passed(origin, parameter)
            case nodes.Element() as element if table := _iterated_table(element):
                yield from self._taken(origin, table, None, depth)
            case nodes.Element(pair, int(index)):  # key, f = pair
                for found in self.of(origin._replace(node=pair), depth + 1):
                    if isinstance(found.node, nodes.Collection) and index < len(found.node.items):
                        yield found._replace(node=found.node.items[index])
            case nodes.Subscript(table, key) | nodes.Call(nodes.Attribute(table, "get" | "pop"), (key, *_)):
                yield from self._taken(origin, table, key, depth)
            case nodes.Attribute(record, name) if not is_key and not isinstance(record, nodes.Import):
                for found in self.of(origin._replace(node=record), depth + 1):
                    if found.key is not None and (field := self._field(found, name)):
                        yield found._replace(node=field)
            case _:
                pass

    def _assigned(self, origin: Origin, name: nodes.Name, is_key: bool) -> Iterator[Origin]:
        """What the name is given in its own file. A global key such as `MUG = Kind(1)` is best shown as `MUG`."""
        reach = self._resolver.definitions(origin.path, name.name, name.at)
        is_global_key = is_key and reach.scope.kind == "module"
        for definition in reach.definitions:
            value = definition.value
            is_imported = isinstance(value, nodes.Attribute) and isinstance(value.value, nodes.Import)
            is_better_named = is_global_key and not isinstance(value, nodes.Element | nodes.String)
            if not is_imported and not is_better_named:
                yield origin._replace(node=value)

    def _passed(self, origin: Origin, parameter: nodes.Argument) -> Iterator[Origin]:
        """The argument in each call of the parameter's function, or in the call that was chosen before."""
        name = self._flow.scope(origin.path, parameter.function).parameters[parameter.index].name
        function = origin.path, parameter.function
        chosen = origin.choices.get(function)
        calls = [chosen] if isinstance(chosen, Invocation) else invocations(self._flow, *function)
        for call in calls:
            if given := call.arguments.get(name):
                yield Origin(given.path, given.node, {**origin.choices, **call.choices, function: call}, origin.key)

    def _taken(self, origin: Origin, source: Expression, key: Expression | None, depth: int) -> Iterator[Origin]:
        """What `source[key]` may give. The key that is shown is that of the table nearest to the question."""
        source = without_subscripts(source)
        if table := self.table_at(origin.path, source):
            rows = table.rows
        else:
            rows = self._written.setdefault((origin.path, source), list(written_rows(origin.path, source)))
        for found in self.of_rows(rows, key, origin.choices, depth):
            yield found if origin.key is None else found._replace(key=origin.key)

    def _field(self, record: Origin, name: str) -> Expression | None:
        """The argument that becomes this field of a dataclass or a named tuple, as `f` does in `Rule(key, f)`."""
        if not isinstance(record.node, nodes.Call):
            return None
        for class_ in self._resolver.evaluate(record.path, record.node.function):
            if isinstance(class_, PythonClass):
                fields = list(self._resolver.scope(class_).body.definitions)
                if name in fields:
                    return record.node.argument(fields.index(name), name)
        return None


def _iterated_table(element: nodes.Element) -> Expression | None:
    """The table whose values a loop's variable `f` takes."""
    match element:
        case nodes.Element(nodes.Element(nodes.Call(nodes.Attribute(table, "items"))), 1):  # for _, f in table.items()
            return table
        case nodes.Element(nodes.Call(nodes.Attribute(table, "values"))):  # for f in table.values()
            return table
        case nodes.Element(nodes.Call(nodes.Name("reversed" | "sorted" | "list"), (table, *_)), None):
            return table
        case nodes.Element(table, None):  # for f in table
            return table
        case _:
            return None


def _may_pick(wanted: Expression | None, keys: list[str]) -> bool:
    """`table["mug"]` does not pick the row of `"vase"`. It may pick that of `MUG`, and `table[kind]` any."""
    if not isinstance(wanted, nodes.String | nodes.Constant):
        return True
    has_literal = any(key.startswith(tuple('"0123456789')) for key in keys)
    return _spelled(wanted) in keys or not has_literal


def _spelled(key: Expression) -> str:
    """Empty for a key that is computed."""
    match key:
        case nodes.Collection(_, items):
            return ", ".join(filter(None, map(_spelled, items[:_MOST_KEYS_SHOWN])))
        case nodes.String(value):
            return f'"{value}"'
        case nodes.Constant(_, text):
            return text
        case _:
            return nodes.dotted(key)
