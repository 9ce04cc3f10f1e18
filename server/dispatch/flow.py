"""The structure that values flow along: variables, the places that name them, and the calls of a function."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...patterns.expression import occurrences
from ...patterns.python import nodes
from ...patterns.python.nodes import Expression
from ...patterns.python.scopes import Scope, Store
from ..resolver import attributes
from ..resolver.resolver import Resolver
from ..resolver.values import Class, Function, Instance, Module

_STEPS = 100_000
_DEEPEST = 5
_FEW_FILES = 60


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

    def outwards(self) -> Iterator["Spot"]:
        spot: Spot | None = self
        while spot:
            yield spot
            spot = spot.parent


Choices = Mapping[object, "Invocation | int"]
Given = tuple[str, Expression]


class Invocation(NamedTuple):
    """One call of a function: its arguments by parameter, its spot, and the calls that it took to get there."""

    arguments: Mapping[str, Given]
    spot: Spot
    choices: Choices


class Flow:
    """Serves one question. It gives up, the same way each time, after a fixed number of steps."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self._steps = _STEPS
        self._spots: dict[tuple[str, int], dict[int, list[Spot]]] = {}
        self._sites: dict[Variable, list[Spot]] = {}

    def step(self) -> bool:
        self._steps -= 1
        return self._steps > 0

    def scope(self, path: str, at: int) -> Scope:
        return self.resolver.scope(Function(path, at))

    def spots(self, path: str, at: int) -> list[Spot]:
        """Where the name or string at this offset stands."""
        scope = self.resolver.chain(path, at)[-1]
        if (path, scope.at) not in self._spots:
            found = self._spots[path, scope.at] = {}
            pending = list(self._roots(path, scope))
            while pending:
                spot = pending.pop()
                if isinstance(spot.node, nodes.Name | nodes.Attribute | nodes.String | nodes.Lambda):
                    found.setdefault(spot.node.at, []).append(spot)
                pending += (Spot(path, part, spot) for part in nodes.parts(spot.node))
        return self._spots[path, scope.at].get(at, [])

    def variable(self, path: str, node: Expression) -> Variable | None:
        resolver = self.resolver
        if isinstance(node, nodes.Name):
            scope, found, _ = resolver.definitions(path, node.name, node.at)
            return Variable(path, scope.at, node.name) if found else None
        for receiver in resolver.evaluate(path, node.value) if isinstance(node, nodes.Attribute) else ():
            name = nodes.last_name(node)
            if (
                isinstance(receiver, Module)
                and receiver.source
                and name in resolver.sources.summary(receiver.source).body.definitions
            ):
                return Variable(receiver.source, -1, name)
            if isinstance(receiver, Instance | Class):
                for class_ in reversed(
                    attributes.lineage(resolver, receiver.of if isinstance(receiver, Instance) else receiver)
                ):
                    if isinstance(class_, Class) and (
                        resolver.fields(class_, name) or name in resolver.scope(class_).body.definitions
                    ):
                        return Variable(class_.path, class_.at, name)
        return None

    def values(self, variable: Variable) -> list[Expression]:
        """All that the variable's own scope gives it."""
        scope = self.scope(variable.path, variable.scope)
        body = scope.body
        given = [
            *(definition.value for definition in body.definitions.get(variable.name, ())),
            *(self.resolver.fields(Class(variable.path, scope.at), variable.name) if scope.kind == "class" else ()),
        ]
        return [value.value or value if isinstance(value, nodes.Typed) else value for value in given]

    def sites(self, variable: Variable) -> list[Spot]:
        if variable not in self._sites:
            scope, resolver = self.scope(variable.path, variable.scope), self.resolver
            local = scope.kind == "function"
            files = [variable.path] if local else resolver.index.mentioners(variable.name)
            if len(files) > _FEW_FILES:  # a common name is looked for only where its module or class is named too
                home = f" {scope.name or resolver.modules.of_file(variable.path).name.rpartition('.')[2]} "
                files = [path for path in files if path == variable.path or home in resolver.index.words_of(path)]
            self._sites[variable] = [
                spot
                for path in sorted(files, key=lambda path: path != variable.path)
                for at in occurrences(
                    resolver.sources.text(path), variable.name, *((scope.start, scope.end) if local else ())
                )
                if self.step()
                for spot in self.spots(path, at)
                if (path == variable.path or isinstance(spot.node, nodes.Attribute))
                and self.variable(path, spot.node) == variable
            ]
        return self._sites[variable]

    def invocations(self, path: str, at: int, depth: int = 0) -> Iterator[Invocation]:
        """The calls of a function: direct, as a decorator, through `partial`, or on what another function returns."""
        *_, outer, function = self.resolver.sources.summary(path).chain_to(at)
        names = [p.name for p in function.parameters if not p.stars]
        is_method = outer.kind == "class" and "staticmethod" not in function.decorator_names
        for site in self.sites(Variable(path, outer.at, function.name)):
            for given, spot, choices in self._applications(site, {}, depth):
                yield from self._completed(function, names[is_method:], given, spot, choices, depth)

    def _completed(
        self, function: Scope, names: list[str], call: "_Arguments", spot: Spot, choices: Choices, depth: int
    ) -> Iterator[Invocation]:
        arguments = dict(zip(names, call.positional, strict=False)) | dict(call.keywords)
        lacking = [p.name for p in function.parameters if p.name in names and p.name not in arguments and not p.default]
        # A decorator can let a registrar be called in two steps: `register(key)(handler)`.
        later = list(self._applications(spot, choices, depth)) if lacking and function.decorators else []
        for rest, last, more in later:
            yield Invocation(arguments | dict(zip(lacking[::-1], rest.positional[::-1], strict=False)), last, more)
        if not later:
            yield Invocation(arguments, spot, choices)

    def applications(self, spot: Spot) -> Iterator[tuple[Given, ...]]:
        """The arguments of each call of what stands at `spot`."""
        return (call.positional for call, _, _ in self._applications(spot, {}, 0))

    def _applications(self, spot: Spot, choices: Choices, depth: int) -> Iterator[tuple["_Arguments", Spot, Choices]]:
        parent = spot.parent
        if depth > _DEEPEST or not self.step():
            return
        if parent and isinstance(call := parent.node, nodes.Call):
            given = _Arguments(
                tuple((spot.path, a) for a in call.arguments), tuple((k, (spot.path, v)) for k, v in call.keywords)
            )
            if call.function is spot.node:
                yield given, parent, choices
            elif nodes.last_name(call.function) == "partial" and call.arguments[:1] == (spot.node,):
                for rest, last, more in self._applications(parent, choices, depth + 1):
                    yield _Arguments(given.positional[1:] + rest.positional, given.keywords + rest.keywords), last, more
        elif spot.decorates:
            yield _Arguments(((spot.path, nodes.Defined(spot.decorates.at)),), ()), spot, choices
        elif spot.returned_by:
            for outer in self.invocations(spot.path, spot.returned_by.at, depth + 1):
                yield from self._applications(
                    outer.spot, {**choices, **outer.choices, (spot.path, spot.returned_by.at): outer}, depth + 1
                )
        elif spot.assigned:
            for site in self.sites(spot.assigned):
                if site.node is not spot.node:
                    yield from self._applications(site, choices, depth + 1)

    def _roots(self, path: str, scope: Scope) -> Iterator[Spot]:
        body = scope.body
        yield from (Spot(path, node) for node in (*body.expressions, *body.yields))
        yield from (Spot(path, node, returned_by=scope if scope.kind == "function" else None) for node in body.returns)
        for name, history in body.definitions.items():
            for definition in history:
                value = definition.value.value if isinstance(definition.value, nodes.Typed) else definition.value
                if value:
                    yield Spot(path, value, assigned=Variable(path, scope.at, name))
        for store in body.stores:
            value = store.value.value if isinstance(store.value, nodes.Typed) else store.value
            yield from (Spot(path, node, store=store) for node in (store.target, value) if node)
        for child in body.children:
            yield from (Spot(path, decorator, decorates=child) for decorator in child.decorators)


class _Arguments(NamedTuple):
    positional: tuple[Given, ...]
    keywords: tuple[tuple[str, Given], ...]
