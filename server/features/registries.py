"""Definition, implementation, references and hover for Python's own dispatch registries and monkey-patches."""

from collections.abc import Iterator

from ...patterns.expression import WORD, occurrences
from ...patterns.python import nodes
from ..dispatch.containers import Container, receiving
from ..dispatch.flow import Flow, Spot
from ..dispatch.handlers import Handler, Handlers
from ..dispatch.registrations import Registrations
from ..paths import Language, best, language
from ..project import Place, Project
from ..resolver import attributes
from ..resolver.values import Anonymous, Class, External, Function, Instance, Native, Value, Values
from .cursor import Subject


class Registries:
    """The registries around one subject, which is plain Python."""

    def __init__(self, project: Project, subject: Subject) -> None:
        self._project, self._resolver, self._subject = project, project.resolver, subject
        self._flow = Flow(project.resolver)
        self._handlers = Handlers(self._flow)
        in_python = language(subject.path) is Language.PYTHON and not subject.links
        self._spots = self._flow.spots(subject.path, subject.span[0]) if in_python else []
        self._defined = [
            v
            for v in subject.values
            if isinstance(v, Function | Class) and (v.path, v.at) == (subject.path, subject.span[0])
        ]
        self._in_python = in_python
        if in_python and not self._spots and not self._defined:  # the target of an assignment
            name = project.sources.text(subject.path)[slice(*subject.span)]
            history = self._resolver.chain(subject.path, subject.span[0])[-1].body.definitions.get(name, ())
            self._spots = [Spot(subject.path, nodes.Name(name, d.start)) for d in history if d.at == subject.span[0]]

    def table(self) -> list[Handler]:
        """The handlers of the container under the cursor, or the one that a constant key picks."""
        path = self._subject.path
        for spot in self._spots[:1]:
            parent, key = spot.parent, None
            if parent and isinstance(parent.node, nodes.Subscript) and parent.node.value is spot.node:
                key = parent.node.index
            elif (
                parent
                and nodes.last_name(parent.node) == "get"
                and parent.parent
                and isinstance(parent.parent.node, nodes.Call)
            ):
                key = parent.parent.node.argument(0)
            if table := self._handlers.container(path, spot.node):
                return self._handlers.within(table, key)
        return []

    def implementations(self) -> list[Place]:
        handlers = self.table() or [h for spot in self._spots[:1] for h in self._handlers.held_by(spot.path, spot.node)]
        places = [place for handler in handlers for place in self.places_of(handler)]
        called = [spot for spot in self._spots if _is_called(spot)]
        filled = (variable for spot in called for variable in Registrations(self._flow).filled_by(spot))
        return (
            list({p[:2]: p for p in places}.values())
            or self._patches()
            or _lookups(filter(None, map(self._handlers.container_of, filled)))
        )

    def lookups(self) -> list[Place]:
        """From a handler's registration, the places where it may be looked up."""
        registrations = Registrations(self._flow)
        decorators = [d for value in self._defined for d in self._resolver.scope(value).decorators]
        names = [
            name
            for d in decorators
            if isinstance(name := d.function if isinstance(d, nodes.Call) else d, nodes.Name | nodes.Attribute)
        ]
        registrars = [spot for name in names for spot in self._flow.spots(self._subject.path, name.at)]
        registrars += (spot for spot in self._spots if _is_called(spot))
        variables = [variable for spot in registrars for variable in registrations.filled_by(spot)]
        if any(isinstance(value, Function | Class | Anonymous) for value in self._subject.values):
            variables += (variable for spot in self._spots for variable in registrations.holding(spot))
        tables = filter(None, map(self._handlers.container_of, dict.fromkeys(variables)))
        return _lookups(table for table in tables if self._handlers.within(table))

    def keys(self) -> list[Place]:
        """For a string that is written as a value, the equal keys of tables of handlers."""
        path, offset, sources = self._subject.path, self._subject.span[0], self._project.sources
        sites = self._resolver.chain(path, offset)[-1].body.sites.values() if self._in_python else ()
        tag = next((s for s in sites if isinstance(s, nodes.String) and s.at <= offset <= s.at + len(s.value)), None)
        words: list[str] = WORD.findall(tag.value) if tag else []
        if not (tag and words and any(map(_is_written, self._flow.spots(path, tag.at)))):
            return []
        places: list[Place] = []
        for file in self._project.index.mentioners(max(words, key=len)):
            for at in occurrences(sources.text(file), tag.value):
                for spot in self._flow.spots(file, at) if self._flow.step() else ():
                    if spot.node == nodes.String(tag.value, at) and self._is_key(spot):
                        places.append(Place(file, (at, at + len(tag.value)), tag.value))
        return best(dict.fromkeys(places), lambda place: place.path == path)

    def places_of(self, handler: Handler) -> list[Place]:
        value = handler.value
        if isinstance(value, Native):
            return [Place(link.path, link.span, link.name) for link in self._project.linker.preferred(value.links)]
        name = "lambda" if isinstance(value, Anonymous) else self._resolver.scope(value).name
        return [Place(value.path, (value.at, value.at + len(name)), name)]

    def _is_key(self, spot: Spot) -> bool:
        parent = spot.parent
        match parent.node if parent else None:
            case nodes.Dictionary(keys, values) if spot.node in keys:
                handler = values[keys.index(spot.node)]
            case nodes.Subscript() as target if parent and parent.store and parent.store.target is target:
                handler = parent.store.value
            case nodes.Call() if parent and (parent.decorates or receiving(self._flow, spot) is None):
                tables = (self._handlers.container_of(v) for v in Registrations(self._flow).holding(spot))
                return any(table and self._handlers.within(table, spot.node) for table in tables)
            case _:
                return False
        return any(
            isinstance(value, Function | Anonymous | Class) for value in self._resolver.evaluate(spot.path, handler)
        )

    def _patches(self) -> list[Place]:
        """The functions that are assigned to the method under the cursor, as in `Class.method = function`."""
        resolver, (start, end) = self._resolver, self._subject.span
        name = self._project.sources.text(self._subject.path)[start:end]
        owners = [
            v
            for s in self._spots
            if isinstance(s.node, nodes.Attribute)
            for v in resolver.evaluate(s.path, s.node.value)
        ]
        owners += (
            Class(value.path, chain[-1].at)
            for value in self._defined
            if (chain := resolver.chain(value.path, value.at))[-1].kind == "class"
        )
        classes = {class_ for owner in owners for class_ in self._classes(owner)}
        places: list[Place] = []
        for path in self._project.index.mentioners(name) if classes else ():
            text = self._project.sources.text(path)
            for at in occurrences(text, name):
                is_assigned = text[at - 1] == "." and text[at + len(name) : at + len(name) + 3].lstrip().startswith("=")
                for holders, value in resolver.assignments_at(path, at) if is_assigned else ():
                    if not classes.isdisjoint(holders):
                        patches = (v for v in resolver.evaluate(path, value) if isinstance(v, Function | Anonymous))
                        places += (place for patch in patches for place in self.places_of(Handler("", patch)))
        return places

    def _classes(self, owner: Value) -> Values:
        if isinstance(owner, External):
            return (External(owner.name.removesuffix("()")),)
        return (
            attributes.lineage(self._resolver, owner.of if isinstance(owner, Instance) else owner)
            if isinstance(owner, Instance | Class)
            else ()
        )


def _is_called(spot: Spot) -> bool:
    return bool(spot.decorates) or (
        spot.parent is not None and isinstance(call := spot.parent.node, nodes.Call) and call.function is spot.node
    )


def _is_written(spot: Spot) -> bool:
    match spot.parent.node if spot.parent else None:
        case nodes.Dictionary(_, values):
            return spot.node in values
        case nodes.Call(_, _, keywords):
            return any(value == spot.node for _, value in keywords)
        case parent:
            return parent is None and bool(spot.store or spot.returned_by or spot.assigned)


def _lookups(tables: Iterator[Container]) -> list[Place]:
    sites = [(spot.path, spot.node) for table in tables for spot in table.lookups]
    return sorted(
        {Place(path, (n.at, n.at + len(n.name))) for path, n in sites if isinstance(n, nodes.Name | nodes.Attribute)}
    )
