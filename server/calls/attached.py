"""The uses of what a module's own code attaches to a class, or takes from one.

Oven.heat = lambda self: fire(self.clay)
fire = Firing.apply
"""

from collections.abc import Iterator

from ...patterns.python import nodes
from ...patterns.python.specials import is_special
from ..python.resolver import attributes, natives
from ..python.resolver.resolver import Resolver
from ..python.resolver.values import External, Instance, NativeObject, PythonClass, Value, Values, known, union
from . import layers
from .choosing import is_telling

_MOST_FILES = 50  # that spell an attached method's name, each of which is resolved


def uses(resolver: Resolver, path: str, at: int) -> Iterator[tuple[str, int]]:
    """The files and offsets that may call the name in whose value this offset of a module's own code lies."""
    body = resolver.sources.module(path).body
    for name, value in body.named_after.get(at, ()):
        if isinstance(value, nodes.Attribute) and layers.is_entry(value) and name.isidentifier():
            calls = ((file, site) for file, site in _sites_named(resolver, name) if _is_called(resolver, file, site))
            yield from (
                (file, site.at) for file, site in calls if layers.aliased_entry(resolver, file, site) == (path, value)
            )
    for store in body.stores:
        if (
            isinstance(store.target, nodes.Attribute)
            and _holds(store.value, at)
            and _is_rare(resolver, store.target.name)
        ):
            targets = natives.opened(resolver, resolver.evaluate(path, store.target.value))
            if classes := {each for each in targets if isinstance(each, PythonClass | NativeObject | External)}:
                found = _attributes_named(resolver, store.target.name, classes)
                yield from (place for place in found if place != (path, store.target.at))


def _is_rare(resolver: Resolver, name: str) -> bool:
    return not is_special(name) and len(resolver.store.python_index.mentioners(name)) <= _MOST_FILES


def _holds(value: nodes.Expression, at: int) -> bool:
    return any(isinstance(part, nodes.Name | nodes.Attribute) and part.at == at for part in nodes.walk([value]))


def _attributes_named(
    resolver: Resolver, name: str, classes: set[PythonClass | NativeObject | External]
) -> Iterator[tuple[str, int]]:
    """Those of the classes or their instances, and those of unknown receivers if few things have such a name."""
    is_unique = is_telling(name) and not resolver.store.python_index.declaring(name).in_sources
    for path, site in _sites_named(resolver, name):
        if isinstance(site, nodes.Attribute):
            receivers = known(natives.opened(resolver, resolver.evaluate(path, site.value)))
            own = union(_classes_of(resolver, each) for each in receivers)
            if not classes.isdisjoint(own) or (is_unique and not receivers):
                yield path, site.at


def _sites_named(resolver: Resolver, name: str) -> Iterator[tuple[str, nodes.Name | nodes.Attribute]]:
    for path in resolver.store.python_index.mentioners(name):
        for at in resolver.sources.occurrences(path, name):
            site = resolver.chain(path, at)[-1].body.sites.get(at)
            if isinstance(site, nodes.Name | nodes.Attribute):
                yield path, site


def _is_called(resolver: Resolver, path: str, site: nodes.Name | nodes.Attribute) -> bool:
    return site.at in resolver.chain(path, site.at)[-1].body.calls


def _classes_of(resolver: Resolver, receiver: Value) -> Values:
    if isinstance(receiver, External):
        return (External(receiver.name.removesuffix("()")),)
    return attributes.lineage(resolver, receiver.of if isinstance(receiver, Instance) else receiver)
