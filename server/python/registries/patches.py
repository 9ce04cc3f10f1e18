"""Monkey-patches: the functions that are assigned to a method, as in `Oven.heat = hotter`."""

from collections.abc import Iterable, Iterator

from ....patterns.expression import occurrences, pattern
from ..resolver import attributes
from ..resolver.resolver import Resolver
from ..resolver.values import Anonymous, External, Instance, PythonClass, PythonFunction, Value, Values

# What follows `heat` in `Oven.heat = hotter`
_EQUALS_SIGN = pattern(r"\s{0,2} =")


def patches(
    resolver: Resolver, receivers: Iterable[Value], method: str, asking: str
) -> Iterator[PythonFunction | Anonymous]:
    """Those that may run for this method of the receivers in the file `asking`. A test's mocks count only in itself."""
    classes = {class_ for receiver in receivers for class_ in _classes(resolver, receiver)}
    if not classes:
        return
    for path, at in _assignments(resolver, method):
        if path != asking and resolver.store.listing.is_test(path):
            continue
        for targets, assigned in resolver.assignments_at(path, at):
            if not classes.isdisjoint(targets):
                values = resolver.evaluate(path, assigned)
                yield from (value for value in values if isinstance(value, PythonFunction | Anonymous))


def _assignments(resolver: Resolver, name: str) -> Iterator[tuple[str, int]]:
    """The files and offsets at which the text reads `.name =`."""
    for path in resolver.store.python_index.mentioners(name):
        text = resolver.sources.text(path)
        for at in occurrences(text, name):
            if text.endswith(".", 0, at) and _EQUALS_SIGN.match(text, at + len(name)):
                yield path, at


def _classes(resolver: Resolver, receiver: Value) -> Values:
    match receiver:
        case External(name):
            return (External(name.removesuffix("()")),)
        case Instance():
            return attributes.lineage(resolver, receiver.of)
        case PythonClass():
            return attributes.lineage(resolver, receiver)
        case _:
            return ()
