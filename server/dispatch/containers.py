"""What is put into a container and where it is read, under all the names that it goes by."""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.python import nodes
from ...patterns.python.nodes import Expression
from ..resolver.values import Function
from .flow import Flow, Spot, Variable

_ADDS = ("append", "add", "appendleft", "insert", "setdefault", "register")
_MERGES = ("update", "extend")
_READS = ("get", "items", "values", "pop", "dispatch")
_CONSTRUCTORS = ("dict", "list", "set", "defaultdict", "OrderedDict", "deque", "WeakKeyDictionary", "field")
_MOST_NAMES = 60


class Stored(NamedTuple):
    path: str
    key: Expression | None
    value: Expression


class Container(NamedTuple):
    stored: list[Stored]
    lookups: list[Spot]


def container(flow: Flow, variable: Variable) -> Container | None:
    """None if the variable does not begin as a table, a list, or a function that dispatches."""
    names = _origins(flow, variable)
    dispatcher = any(_is_dispatcher(flow, name) for name in names)
    if not dispatcher and not any(_is_collection(value) for name in names for value in flow.values(name)):
        return None
    found = Container([item for name in names for value in flow.values(name) for item in written(name.path, value)], [])
    for name in names:
        for site in flow.sites(name):
            holder = site
            while (
                holder.parent and isinstance(item := holder.parent.node, nodes.Subscript) and item.value is holder.node
            ):
                holder = holder.parent  # a table of tables counts as one
            stored = list(_stored_at(flow, holder, holder is not site))
            found.stored.extend(stored)
            if (
                not stored
                and (holder is not site or _is_read(site, dispatcher))
                and site.node not in [s.node for s in found.lookups]
            ):
                found.lookups.append(site)
            names += [
                alias
                for alias in _aliases(flow, holder, holder is site)
                if alias not in names and len(names) < _MOST_NAMES
            ]
    return None if dispatcher and len(found.stored) < 2 else found


def written(path: str, value: Expression) -> Iterator[Stored]:
    """The entries of a table or a list that is written out."""
    match value:
        case nodes.Dictionary(keys, values):
            yield from (Stored(path, key, item) for key, item in zip(keys, values, strict=True))
        case nodes.Collection(_, items):
            yield from (Stored(path, None, item) for item in items)
        case nodes.Call(nodes.Attribute(_, "fromkeys"), (keys, item)):
            yield Stored(path, keys, item)
        case nodes.Call(nodes.Name("dict"), _, keywords):
            yield from (Stored(path, nodes.String(key, -1), item) for key, item in keywords)
        case nodes.Defined():
            yield Stored(path, None, value)
        case _:
            pass


def receiving(flow: Flow, spot: Spot) -> Variable | None:
    """The container that the expression at `spot` is put into, as a key or as a value."""
    parent = spot.parent.node if spot.parent else None
    target = spot.store.target if spot.store else None
    if (
        isinstance(parent, nodes.Call)
        and nodes.last_name(parent.function) in (*_ADDS, *_MERGES)
        and parent.function is not spot.node
    ):
        target = parent.function
    elif spot.assigned and _is_collection(spot.node):
        return spot.assigned
    elif not isinstance(target, nodes.Subscript):
        return flow.variable(spot.path, target) if target and _is_collection(spot.node) else None
    holder = target.value if isinstance(target, nodes.Subscript | nodes.Attribute) else None
    while isinstance(holder, nodes.Subscript):
        holder = holder.value
    return holder and flow.variable(spot.path, holder)


def parameter_for(flow: Flow, spot: Spot) -> Iterator[Variable]:
    """The parameter that the argument at `spot` is passed as."""
    call = spot.parent.node if spot.parent else None
    for callee in (
        flow.resolver.evaluate(spot.path, call.function)
        if isinstance(call, nodes.Call) and call.function is not spot.node
        else ()
    ):
        if isinstance(callee, Function) and isinstance(call, nodes.Call):
            parameters = flow.resolver.scope(callee).parameters[bool(callee.receiver) :]
            names = (p.name for index, p in enumerate(parameters) if call.argument(index, p.name) is spot.node)
            yield from (Variable(callee.path, callee.at, name) for name in names)


def _origins(flow: Flow, variable: Variable) -> list[Variable]:
    """The variable, and those that it is an alias, an import, a part or a parameter for."""
    names = [variable]
    for name in names:
        for value in flow.values(name):
            given = [(name.path, value)]
            if isinstance(value, nodes.Argument) and len(names) < 4:
                given = [
                    call.arguments[name.name]
                    for call in flow.invocations(name.path, name.scope)
                    if name.name in call.arguments
                ]
            for path, origin in given:
                origin = (
                    origin.value
                    if isinstance(origin, nodes.Subscript)
                    and isinstance(origin.index, nodes.String | nodes.Name)
                    and _is_nested(flow, path, origin.value)
                    else origin
                )
                if (found := flow.variable(path, origin)) and found not in names and len(names) < _MOST_NAMES:
                    names.append(found)
    return names


def _is_nested(flow: Flow, path: str, table: Expression) -> bool:
    """Whether the table's items are tables again."""
    variable = flow.variable(path, table)
    for value in flow.values(variable) if variable else ():
        if isinstance(value, nodes.Call) and any(
            nodes.dotted(argument) in _CONSTRUCTORS for argument in value.arguments
        ):
            return True
        if isinstance(value, nodes.Dictionary) and any(map(_is_collection, value.values[:1])):
            return True
    return False


def _is_collection(value: Expression) -> bool:
    return isinstance(value, nodes.Dictionary | nodes.Collection) or (
        isinstance(value, nodes.Call) and nodes.last_name(value.function) in _CONSTRUCTORS
    )


def _is_dispatcher(flow: Flow, variable: Variable) -> bool:
    """A decorator such as `singledispatch` has made the function an object that others are registered with."""
    functions = (
        flow.scope(variable.path, value.at) for value in flow.values(variable) if isinstance(value, nodes.Defined)
    )
    return any(f.kind == "function" and any("dispatch" in name for name in f.decorator_names) for f in functions)


def _stored_at(flow: Flow, holder: Spot, subscripted: bool) -> Iterator[Stored]:
    path, parent = holder.path, holder.parent
    if subscripted and holder.store and holder.store.target is holder.node and isinstance(holder.node, nodes.Subscript):
        yield Stored(path, holder.node.index, holder.store.value)
    if not (parent and isinstance(method := parent.node, nodes.Attribute) and method.name in (*_ADDS, *_MERGES)):
        return
    for arguments in flow.applications(parent):
        later = list(flow.applications(parent.parent)) if parent.parent and method.name == "register" else []
        for given in [[*arguments, *rest] for rest in later] or [list(arguments)]:
            if given and method.name in _MERGES:
                yield from written(*given[0])
            elif given:
                yield Stored(
                    given[-1][0], given[0][1] if len(given) > 1 and method.name != "insert" else None, given[-1][1]
                )


def _is_read(site: Spot, dispatcher: bool) -> bool:
    match site.parent.node if site.parent else None:
        case nodes.Attribute(_, method):
            return method in _READS
        case nodes.Call(function):
            return (
                dispatcher if function is site.node else nodes.dotted(function) in ("reversed", "sorted", "enumerate")
            )
        case parent:
            return isinstance(parent, nodes.Element)


def _aliases(flow: Flow, holder: Spot, whole: bool) -> Iterator[Variable]:
    if not (whole or (isinstance(holder.node, nodes.Subscript) and _is_nested(flow, holder.path, holder.node.value))):
        return
    if holder.assigned:
        yield holder.assigned
    yield from parameter_for(flow, holder)
