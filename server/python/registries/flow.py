"""The structure that values flow along: variables, and the places that name them."""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.expression import occurrences
from ....patterns.python import nodes
from ....patterns.python.nodes import Expression
from ....patterns.python.scopes import Scope, Store
from ...db.jobs.job import Job
from ..resolver import attributes
from ..resolver.resolver import Resolver
from ..resolver.values import Instance, Module, PythonClass, PythonFunction, Value

_MOST_STEPS = 100_000  # for one question; unlike a limit on time, it gives the same answer on every machine
_MOST_FILES_OF_RARE_NAME = 60  # each must be parsed; a name in more is a common word, such as `handlers`
_MODULE_SCOPE = -1


class Variable(NamedTuple):
    """A name in the scope that is named at `scope`. A class's variables include its instances' fields."""

    path: str
    scope: int
    name: str


class Spot(NamedTuple):
    """An expression, and what it stands in. The outermost is assigned, stored, returned, or a decorator."""

    path: str
    node: Expression
    parent: "Spot | None" = None
    assigned: Variable | None = None
    store: Store | None = None
    returned_by: Scope | None = None
    decorates: Scope | None = None

    @property
    def around(self) -> Expression | None:
        """`f(x)` for `f` and for `x`."""
        return self.parent.node if self.parent else None

    @property
    def is_called(self) -> bool:
        """`f` in `f(x)` and in `@f`."""
        return bool(self.decorates) or (isinstance(call := self.around, nodes.Call) and call.function is self.node)

    @property
    def passed_to(self) -> nodes.Call | None:
        """`f(x)` for `x`."""
        call = self.around
        return call if isinstance(call, nodes.Call) and call.function is not self.node else None

    @property
    def subscript(self) -> nodes.Subscript | None:
        """`table[key]` for `table`."""
        item = self.around
        return item if isinstance(item, nodes.Subscript) and item.value is self.node else None

    @property
    def assigned_value(self) -> Expression | None:
        """`f` for `table[key]` in `table[key] = f`."""
        return self.store.value if self.store and self.store.target is self.node else None

    def outwards(self) -> Iterator["Spot"]:
        spot: Spot | None = self
        while spot:
            yield spot
            spot = spot.parent


class Flow:
    """Serves one question. It gives up, the same way each time, after a fixed number of steps."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self._steps_left = _MOST_STEPS
        self._spots: dict[tuple[str, int], dict[int, list[Spot]]] = {}
        self._mentions: dict[Variable, list[Spot]] = {}

    def step(self) -> bool:
        """Counts one step, and says whether it may be taken. A more urgent question stops this one here."""
        self.resolver.store.require(Job.LISTING)
        self._steps_left -= 1
        return self._steps_left > 0

    def is_local(self, variable: Variable) -> bool:
        return variable.scope != _MODULE_SCOPE and self.scope(variable.path, variable.scope).kind == "function"

    def scope(self, path: str, at: int) -> Scope:
        return self.resolver.scope(PythonFunction(path, at))

    def spots(self, path: str, at: int) -> list[Spot]:
        """Where the name or string at this offset stands."""
        scope = self.resolver.chain(path, at)[-1]
        if (path, scope.at) not in self._spots:
            self._spots[path, scope.at] = _spots_by_offset(path, scope)
        return self._spots[path, scope.at].get(at, [])

    def variable(self, path: str, node: Expression) -> Variable | None:
        """The one that `TABLE`, `shapes.TABLE` or `self.table` names."""
        if isinstance(node, nodes.Name):
            reach = self.resolver.definitions(path, node.name, node.at)
            return Variable(path, reach.scope.at, node.name) if reach.definitions else None
        if isinstance(node, nodes.Attribute):
            for receiver in self.resolver.evaluate(path, node.value):
                if variable := self._member(receiver, node.name):
                    return variable
        return None

    def values(self, variable: Variable) -> list[Expression]:
        """All that the variable's own scope gives it."""
        scope = self.scope(variable.path, variable.scope)
        given = [definition.value for definition in scope.body.definitions.get(variable.name, ())]
        if scope.kind == "class":
            given += self.resolver.fields(PythonClass(variable.path, scope.at), variable.name)
        return [_without_annotation(value) or value for value in given]

    def mentions(self, variable: Variable) -> list[Spot]:
        """The spots that name the variable, those in its own file first."""
        if variable not in self._mentions:
            self._mentions[variable] = list(self._find_mentions(variable))
        return self._mentions[variable]

    def parameters_for(self, spot: Spot) -> Iterator[Variable]:
        """The parameter that the argument at `spot` is passed as, in each function that may be called."""
        call = spot.passed_to
        if call is None:
            return
        for callee in self.resolver.evaluate(spot.path, call.function):
            if not isinstance(callee, PythonFunction):
                continue
            parameters = self.resolver.scope(callee).parameters
            if callee.receiver:
                parameters = parameters[1:]
            for index, parameter in enumerate(parameters):
                if call.argument(index, parameter.name) is spot.node:
                    yield Variable(callee.path, callee.at, parameter.name)

    def _member(self, receiver: Value, name: str) -> Variable | None:
        """A field belongs to the farthest base that has it, so that a class and its heirs share one variable."""
        resolver = self.resolver
        if isinstance(receiver, Module) and receiver.source:
            is_defined = name in resolver.sources.module(receiver.source).body.definitions
            return Variable(receiver.source, _MODULE_SCOPE, name) if is_defined else None
        if not isinstance(receiver, Instance | PythonClass):
            return None
        class_ = receiver.of if isinstance(receiver, Instance) else receiver
        for base in reversed(attributes.lineage(resolver, class_)):
            if not isinstance(base, PythonClass):
                continue
            if resolver.fields(base, name) or name in resolver.scope(base).body.definitions:
                return Variable(base.path, base.at, name)
        return None

    def _find_mentions(self, variable: Variable) -> Iterator[Spot]:
        for path, at in self._spellings(variable):
            if not self.step():
                return
            for spot in self.spots(path, at):
                # In another file, a bare name is a variable of that file, even if it is imported.
                may_name_it = path == variable.path or isinstance(spot.node, nodes.Attribute)
                if may_name_it and self.variable(path, spot.node) == variable:
                    yield spot

    def _spellings(self, variable: Variable) -> Iterator[tuple[str, int]]:
        """The files and offsets at which the variable's name stands, as far as it can be seen."""
        scope, sources = self.scope(variable.path, variable.scope), self.resolver.sources
        if scope.kind == "function":
            for at in occurrences(sources.text(variable.path), variable.name, scope.start, scope.end):
                yield variable.path, at
            return
        for path in self._files_to_search(variable, scope):
            for at in occurrences(sources.text(path), variable.name):
                yield path, at

    def _files_to_search(self, variable: Variable, scope: Scope) -> list[str]:
        """A common name is looked for only where its module or class is named too."""
        outlines = self.resolver.store.python_index
        files = outlines.mentioners(variable.name)
        if len(files) > _MOST_FILES_OF_RARE_NAME:
            home = scope.name or self.resolver.modules.last_name(variable.path)
            files = [path for path in files if path == variable.path or outlines.words_among(path, home)]
        return sorted(files, key=lambda path: path != variable.path)


def _spots_by_offset(path: str, scope: Scope) -> dict[int, list[Spot]]:
    found: dict[int, list[Spot]] = {}
    pending = list(_outermost_spots(path, scope))
    while pending:
        spot = pending.pop()
        if isinstance(spot.node, nodes.Name | nodes.Attribute | nodes.String | nodes.Lambda):
            found.setdefault(spot.node.at, []).append(spot)
        pending += (Spot(path, part, spot) for part in nodes.parts(spot.node))
    return found


def _outermost_spots(path: str, scope: Scope) -> Iterator[Spot]:
    body = scope.body
    yield from (Spot(path, node) for node in (*body.expressions, *body.yields))
    yield from (Spot(path, node, returned_by=scope if scope.kind == "function" else None) for node in body.returns)
    for name, history in body.definitions.items():
        for definition in history:
            if value := _without_annotation(definition.value):
                yield Spot(path, value, assigned=Variable(path, scope.at, name))
    for store in body.stores:
        yield Spot(path, store.target, store=store)
        if value := _without_annotation(store.value):
            yield Spot(path, value, store=store)
    for child in body.children:
        yield from (Spot(path, decorator, decorates=child) for decorator in child.decorators)


def _without_annotation(value: Expression) -> Expression | None:
    """`{}` for `table: dict = {}`, and None for `table: dict`."""
    return value.value if isinstance(value, nodes.Typed) else value
