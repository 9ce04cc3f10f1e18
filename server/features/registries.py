"""Definition, implementation, references and hover for Python's own dispatch tables and monkey-patches."""

from collections.abc import Iterable, Iterator

from ...patterns.expression import WORD, occurrences
from ...patterns.languages import only_uses_bindings
from ...patterns.python import nodes
from ...patterns.python.nodes import Expression
from ..project import Place, Project
from ..python.registries.flow import Flow, Spot, Variable
from ..python.registries.handlers import Handler, Handlers, Runnable
from ..python.registries.origins import Origins
from ..python.registries.patches import patches
from ..python.registries.registrations import Registrations
from ..python.registries.tables import Table, receiving
from ..python.resolver.values import Anonymous, Native, PythonClass, PythonFunction, Value, Values
from ..ranking import best
from .cursor import Subject


class Registries:
    """The tables around one subject, which is plain Python."""

    def __init__(self, project: Project, subject: Subject) -> None:
        self._project, self._resolver, self._subject = project, project.resolver, subject
        self._path, (self._start, self._end) = subject.path, subject.span
        self._flow = Flow(project.resolver)
        self._origins = Origins(self._flow)
        self._handlers = Handlers(self._flow, self._origins)
        self._is_plain_python = only_uses_bindings(subject.path) and not subject.links
        self._defined = self._defined_here()
        self._spots = self._spots_here()

    def table(self) -> list[Handler]:
        """The handlers of the table under the cursor, or the one that a constant key picks."""
        if not self._spots:
            return []
        spot = self._spots[0]
        table = self._origins.table_at(spot.path, spot.node)
        return self._handlers.within(table, _key_asked_of(spot)) if table else []

    def implementations(self) -> list[Place]:
        """A table's handlers, a method's patches or, for a registrar, the lookups in the tables that it fills."""
        return self._handler_places() or self._patch_places() or self._registrar_lookups()

    def lookups(self) -> list[Place]:
        """From a handler's registration, the places where it may be looked up."""
        registrations = Registrations(self._flow)
        registrars = [*self._decorators(), *(spot for spot in self._spots if spot.is_called)]
        variables = [variable for spot in registrars for variable in registrations.filled_by(spot)]
        if _may_be_handler(self._subject.values):
            variables += (variable for spot in self._spots for variable in registrations.holding(spot))
        return _lookup_places(table for table in self._tables(variables) if self._handlers.within(table))

    def keys(self) -> list[Place]:
        """For a string that is written as a value, the equal keys of tables of handlers."""
        tag = self._string_here()
        if tag is None or not any(map(_is_written_as_value, self._flow.spots(self._path, tag.at))):
            return []
        words: list[str] = WORD.findall(tag.value)
        if not words:
            return []
        files = self._project.store.python_index.mentioners(max(words, key=len))
        places = [place for path in files for place in self._keys_in(path, tag.value)]
        return best(dict.fromkeys(places), lambda place: place.path == self._path)

    def places_of(self, handler: Handler) -> list[Place]:
        return self._places_of(handler.value)

    def _defined_here(self) -> list[PythonFunction | PythonClass]:
        """What the `def` or `class` statement under the cursor makes."""
        named = [value for value in self._subject.values if isinstance(value, PythonFunction | PythonClass)]
        return [value for value in named if value.path == self._path and value.at == self._start]

    def _spots_here(self) -> list[Spot]:
        if not self._is_plain_python:
            return []
        spots = self._flow.spots(self._path, self._start)
        if spots or self._defined:
            return spots
        # The target of `table = {}` is no expression, so it counts as the name just after the assignment.
        name = self._name()
        history = self._resolver.chain(self._path, self._start)[-1].body.definitions.get(name, ())
        return [Spot(self._path, nodes.Name(name, each.start)) for each in history if each.at == self._start]

    def _string_here(self) -> nodes.String | None:
        if not self._is_plain_python:
            return None
        for site in self._resolver.chain(self._path, self._start)[-1].body.sites.values():
            if isinstance(site, nodes.String) and site.at <= self._start <= site.at + len(site.value):
                return site
        return None

    def _name(self) -> str:
        return self._project.sources.text(self._path)[self._start : self._end]

    def _decorators(self) -> Iterator[Spot]:
        """`register` in `@register` and `@register(key)`, above the definition under the cursor."""
        for value in self._defined:
            for decorator in self._resolver.scope(value).decorators:
                name = decorator.function if isinstance(decorator, nodes.Call) else decorator
                if isinstance(name, nodes.Name | nodes.Attribute):
                    yield from self._flow.spots(self._path, name.at)

    def _tables(self, variables: Iterable[Variable]) -> Iterator[Table]:
        for variable in dict.fromkeys(variables):
            if table := self._origins.table_in(variable):
                yield table

    def _handler_places(self) -> list[Place]:
        handlers = self.table()
        if not handlers and self._spots:
            handlers = self._handlers.held_by(self._path, self._spots[0].node)
        places = [place for handler in handlers for place in self.places_of(handler)]
        return list({(place.path, place.span): place for place in places}.values())

    def _patch_places(self) -> list[Place]:
        """For the method that is taken or defined under the cursor."""
        receivers: list[Value] = []
        for spot in self._spots:
            if isinstance(spot.node, nodes.Attribute):
                receivers += self._resolver.evaluate(spot.path, spot.node.value)
        for value in self._defined:
            outer = self._resolver.chain(value.path, value.at)[-1]
            if outer.kind == "class":
                receivers.append(PythonClass(value.path, outer.at))
        found = patches(self._resolver, receivers, self._name(), self._path)
        return [place for patch in found for place in self._places_of(patch)]

    def _registrar_lookups(self) -> list[Place]:
        called = [spot for spot in self._spots if spot.is_called]
        filled = [variable for spot in called for variable in Registrations(self._flow).filled_by(spot)]
        # A list that is a function's own variable or parameter is mere data, unless it holds functions.
        lasting = [variable for variable in filled if not self._flow.is_local(variable)]
        with_handlers = (table for table in self._tables(filled) if self._handlers.within(table))
        return _lookup_places([*self._tables(lasting), *with_handlers])

    def _places_of(self, value: Runnable) -> list[Place]:
        if isinstance(value, Native):
            return [self._project.place(link, link.name) for link in self._project.linker.preferred(value.links)]
        name = "lambda" if isinstance(value, Anonymous) else self._resolver.scope(value).name
        return [Place(value.path, (value.at, value.at + len(name)), name)]

    def _keys_in(self, path: str, tag: str) -> Iterator[Place]:
        for at in occurrences(self._project.sources.text(path), tag):
            if not self._flow.step():
                return
            for spot in self._flow.spots(path, at):
                if spot.node == nodes.String(tag, at) and self._is_key_of_handler(spot):
                    yield Place(path, (at, at + len(tag)), tag)

    def _is_key_of_handler(self, spot: Spot) -> bool:
        """`"mug"` in `{"mug": read_mug}`, `table["mug"] = read_mug` and `register("mug", read_mug)`."""
        if spot.parent is None:
            return False
        match spot.around:
            case nodes.Dictionary(keys, values) if spot.node in keys:
                return _may_be_handler(self._resolver.evaluate(spot.path, values[keys.index(spot.node)]))
            case nodes.Subscript() if value := spot.parent.assigned_value:
                return _may_be_handler(self._resolver.evaluate(spot.path, value))
            case nodes.Call() if spot.parent.decorates or receiving(self._flow, spot) is None:
                tables = self._tables(Registrations(self._flow).holding(spot))
                return any(self._handlers.within(table, spot.node) for table in tables)
            case _:
                return False


def _may_be_handler(values: Values) -> bool:
    return any(isinstance(value, PythonFunction | PythonClass | Anonymous) for value in values)


def _key_asked_of(table: Spot) -> Expression | None:
    """`key` in `table[key]` and `table.get(key)`."""
    if table.subscript:
        return table.subscript.index
    method = table.parent
    if method and nodes.last_name(method.node) == "get" and isinstance(call := method.around, nodes.Call):
        return call.argument(0)
    return None


def _is_written_as_value(spot: Spot) -> bool:
    """`"mug"` in `{"type": "mug"}`, `Ware(type="mug")`, `kind = "mug"` and `return "mug"`."""
    match spot.around:
        case nodes.Dictionary(_, values):
            return spot.node in values
        case nodes.Call(_, _, keywords):
            return any(value == spot.node for _, value in keywords)
        case None:
            return bool(spot.store or spot.returned_by or spot.assigned)
        case _:
            return False


def _lookup_places(tables: Iterable[Table]) -> list[Place]:
    places = set[Place]()
    for table in tables:
        for spot in table.lookups:
            if isinstance(name := spot.node, nodes.Name | nodes.Attribute):
                places.add(Place(spot.path, (name.at, name.at + len(name.name))))
    return sorted(places)
