"""What is put into a table and where it is read, under all the names that it goes by."""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.python import nodes
from ....patterns.python.nodes import Expression
from .flow import Flow, Spot, Variable
from .invocations import Given, applications, invocations

_ADDS = ("append", "add", "appendleft", "insert", "setdefault", "register")
_MERGES = ("update", "extend")
_WRITES = (*_ADDS, *_MERGES)
_READS = ("get", "items", "values", "pop", "dispatch")
_ITERATORS = ("reversed", "sorted", "enumerate")
_CONSTRUCTORS = ("dict", "list", "set", "defaultdict", "OrderedDict", "deque", "WeakKeyDictionary", "field")

_MOST_NAMES = 60  # of one table; each costs a search for its mentions
_MOST_NAMES_TO_SEEK_CALLERS = 3  # farther from the question, a parameter's callers mostly pass other tables


class Row(NamedTuple):
    """`table[key] = value`. A list's rows have no key."""

    path: str
    key: Expression | None
    value: Expression


class Table(NamedTuple):
    rows: list[Row]
    lookups: list[Spot]


def table_in(flow: Flow, variable: Variable) -> Table | None:
    """None if the variable does not begin as a dict, a list, a set, or a function that dispatches."""
    names = _earlier_names(flow, variable)
    initial = [Given(name.path, value) for name in names for value in flow.values(name)]
    is_dispatcher = any(_is_dispatcher(flow, path, value) for path, value in initial)
    if not is_dispatcher and not any(_is_collection(value) for _, value in initial):
        return None
    rows = [row for path, value in initial for row in written_rows(path, value)]
    lookups: dict[Expression, Spot] = {}
    for name in names:  # which grows on the way
        for mention in flow.mentions(name):
            item = _with_subscripts(mention)
            added = list(_rows_added_at(flow, item))
            rows += added
            if not added and _is_lookup(mention, is_dispatcher):
                lookups.setdefault(mention.node, mention)
            if len(names) < _MOST_NAMES:
                names += [alias for alias in _later_names(flow, item) if alias not in names]
    has_only_itself = is_dispatcher and len(rows) <= 1
    return None if has_only_itself else Table(rows, list(lookups.values()))


def written_rows(path: str, value: Expression) -> Iterator[Row]:
    """The rows of a table that is written out. A function that dispatches is its own first row."""
    match value:
        case nodes.Dictionary(keys, values):
            yield from (Row(path, key, item) for key, item in zip(keys, values, strict=True))
        case nodes.Collection(_, items):
            yield from (Row(path, None, item) for item in items)
        case nodes.Call(nodes.Attribute(_, "fromkeys"), (keys, item)):
            yield Row(path, keys, item)
        case nodes.Call(nodes.Name("dict"), _, keywords):
            yield from (Row(path, nodes.String(key, -1), item) for key, item in keywords)
        case nodes.Defined():
            yield Row(path, None, value)
        case _:
            pass


def receiving(flow: Flow, spot: Spot) -> Variable | None:
    """The table that the expression at `spot` is put into, as a key or as a value."""
    call, target = spot.passed_to, spot.store.target if spot.store else None
    if call and nodes.last_name(call.function) in _WRITES:  # table.append(x)
        if isinstance(call.function, nodes.Attribute):
            return flow.variable(spot.path, without_subscripts(call.function.value))
    elif spot.assigned and _is_collection(spot.node):  # table = [x]
        return spot.assigned
    elif isinstance(target, nodes.Subscript):  # table[key] = x
        return flow.variable(spot.path, without_subscripts(target))
    elif target and _is_collection(spot.node):  # self.table = [x]
        return flow.variable(spot.path, target)
    return None


def without_subscripts(node: Expression) -> Expression:
    """`table` for `table[device][key]`: a table of tables counts as one."""
    while isinstance(node, nodes.Subscript):
        node = node.value
    return node


def _with_subscripts(mention: Spot) -> Spot:
    """`table[device][key]` for `table`."""
    while mention.parent and mention.subscript:
        mention = mention.parent
    return mention


def _earlier_names(flow: Flow, variable: Variable) -> list[Variable]:
    """The variable, and those that it is an alias, an import, a part or a parameter for."""
    names = [variable]
    for name in names:  # which grows on the way
        for value in flow.values(name):
            sources = [Given(name.path, value)]
            if isinstance(value, nodes.Argument) and len(names) <= _MOST_NAMES_TO_SEEK_CALLERS:
                calls = invocations(flow, name.path, name.scope)
                sources = [call.arguments[name.name] for call in calls if name.name in call.arguments]
            for path, source in sources:
                found = flow.variable(path, _outer_table(flow, path, source) or source)
                if found and found not in names and len(names) < _MOST_NAMES:
                    names.append(found)
    return names


def _later_names(flow: Flow, item: Spot) -> Iterator[Variable]:
    """`other` in `other = table` and `other = tables[device]`, and the parameter in `fill(table)`."""
    if isinstance(item.node, nodes.Subscript) and not _holds_tables(flow, item.path, item.node.value):
        return
    if item.assigned:
        yield item.assigned
    yield from flow.parameters_for(item)


def _outer_table(flow: Flow, path: str, node: Expression) -> Expression | None:
    """`tables` for `tables["cpu"]` and `tables[device]`."""
    match node:
        case nodes.Subscript(outer, nodes.String() | nodes.Name()) if _holds_tables(flow, path, outer):
            return outer
        case _:
            return None


def _holds_tables(flow: Flow, path: str, table: Expression) -> bool:
    variable = flow.variable(path, table)
    return variable is not None and any(map(_is_table_of_tables, flow.values(variable)))


def _is_table_of_tables(value: Expression) -> bool:
    """`defaultdict(dict)` or `{"cpu": {}}`"""
    match value:
        case nodes.Call(_, arguments):
            return any(nodes.dotted(argument) in _CONSTRUCTORS for argument in arguments)
        case nodes.Dictionary(_, (first, *_)):
            return _is_collection(first)
        case _:
            return False


def _is_collection(value: Expression) -> bool:
    """`{}`, `[a, b]` or `defaultdict(list)`"""
    if isinstance(value, nodes.Call):
        return nodes.last_name(value.function) in _CONSTRUCTORS
    return isinstance(value, nodes.Dictionary | nodes.Collection)


def _is_dispatcher(flow: Flow, path: str, value: Expression) -> bool:
    """A decorator such as `singledispatch` has made the function an object that others are registered with."""
    if not isinstance(value, nodes.Defined):
        return False
    scope = flow.scope(path, value.at)
    return scope.kind == "function" and any("dispatch" in name for name in scope.decorator_names)


def _rows_added_at(flow: Flow, item: Spot) -> Iterator[Row]:
    """By `table[key] = f`, `table.append(f)`, `table.update({key: f})` or `@table.register(key)`."""
    if isinstance(item.node, nodes.Subscript) and item.assigned_value:
        yield Row(item.path, item.node.index, item.assigned_value)
    method = item.around
    if not (item.parent and isinstance(method, nodes.Attribute) and method.name in _WRITES):
        return
    for arguments in _arguments_of(flow, item.parent, method.name):
        if not arguments:
            continue
        first, last = arguments[0], arguments[-1]
        if method.name in _MERGES:
            yield from written_rows(first.path, first.node)
        else:
            has_key = len(arguments) > 1 and method.name != "insert"
            yield Row(last.path, first.node if has_key else None, last.node)


def _arguments_of(flow: Flow, method: Spot, name: str) -> Iterator[tuple[Given, ...]]:
    """For each call of a table's method. `register(key)(f)` counts as `register(key, f)`."""
    for call in applications(flow, method):
        second_calls = list(applications(flow, method.parent)) if method.parent and name == "register" else []
        for second in second_calls:
            yield call.positional + second.positional
        if not second_calls:
            yield call.positional


def _is_lookup(mention: Spot, is_dispatcher: bool) -> bool:
    """`table[key]`, `table.get(key)`, `sorted(table)`, `for f in table`, or a call of a function that dispatches."""
    match mention.around:
        case nodes.Attribute(_, method):
            return method in _READS
        case nodes.Call(function) if function is mention.node:
            return is_dispatcher
        case nodes.Call(function):
            return nodes.dotted(function) in _ITERATORS
        case nodes.Element():
            return True
        case _:
            return mention.subscript is not None
