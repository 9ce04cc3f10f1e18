"""The names of native sources that stand near the making of a value.

def fire_module():
    return build("fire", ["fire.cu"]).load()      # whatever `build` does, the result is made of `fire.cu`
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.languages import defines_bindings
from ...patterns.python import nodes
from ...patterns.python.nodes import Expression
from ...patterns.python.scopes import Scope
from ..paths import is_test
from ..ranking import best
from ..resolver import attributes
from ..resolver.resolver import Resolver
from ..resolver.values import Instance, Module, PythonClass, PythonFunction, Unsure, Value

_MOST_STEPS = 12  # back from the use; a module that a cached function gets from a builder takes 7
_MOST_ORIGINS = 300


class _Origin(NamedTuple):
    path: str
    node: Expression


def sources_near(resolver: Resolver, path: str, node: Expression) -> Iterator[list[str]]:
    """Those that are one step back from the expression, then two steps, and so on."""
    level, seen = [_Origin(path, node)], set[_Origin]()
    for _ in range(_MOST_STEPS):
        level = [origin for origin in dict.fromkeys(level) if origin not in seen][: _MOST_ORIGINS - len(seen)]
        seen.update(level)
        if names := [
            each.value for _, each in level if isinstance(each, nodes.String) and defines_bindings(each.value)
        ]:
            yield names
        level = [earlier for origin in level for earlier in _before(resolver, *origin)]


def _before(resolver: Resolver, path: str, node: Expression) -> Iterator[_Origin]:
    match node:
        case nodes.Name(name, at):
            yield from (_Origin(path, each.value) for each in resolver.definitions(path, name, at).definitions)
        case nodes.Attribute(nodes.Import(), name):
            yield from _defined(resolver, path, node) or _classes_named(resolver, name)
        case nodes.Attribute(receiver, name):
            fields = list(_assigned(resolver, path, receiver, name))
            is_of_module = any(isinstance(value, Module) for value in resolver.evaluate(path, receiver))
            yield from (
                fields or _defined(resolver, path, node) or (_classes_named(resolver, name) if is_of_module else [])
            )
            if not fields and nodes.dotted(receiver) not in ("self", "cls"):
                yield _Origin(path, receiver)
        case nodes.Defined(at):
            yield from _inside(resolver, path, resolver.sources.chain_to(path, at)[-1])
        case nodes.Formatted(parts):
            yield from (_Origin(path, part) for part in parts)
        case _:
            yield from (_Origin(path, part) for part in nodes.parts(node))


def _defined(resolver: Resolver, path: str, node: Expression) -> list[_Origin]:
    statements = (value for value in resolver.evaluate(path, node) if isinstance(value, PythonFunction | PythonClass))
    return [_Origin(value.path, nodes.Defined(value.at)) for value in statements]


def _classes_named(resolver: Resolver, name: str) -> list[_Origin]:
    """For an import from a package that fills itself at run time. Of several, those least deep in the tree."""
    sketches, relative = resolver.store.sketches, resolver.store.listing.relative
    classes = [found for found in sketches.named(name).in_sources if not is_test(relative(found.path))]
    nearest_top = best(classes, lambda found: -len(relative(found.path).split("/")))
    return [_Origin(found.path, nodes.Defined(sketches.offset(found))) for found in nearest_top]


def _assigned(resolver: Resolver, path: str, receiver: Expression, name: str) -> Iterator[_Origin]:
    """What `x.name = …` gives a field of the receiver's class or of its bases, in their files."""
    classes = [entry for value in resolver.evaluate(path, receiver) for entry in _lineage(resolver, value)]
    for file in dict.fromkeys(class_.path for class_ in classes):
        for at in resolver.sources.occurrences(file, name):
            for holders, value in resolver.assignments_at(file, at):
                is_ours = any(entry in classes for holder in holders for entry in _lineage(resolver, holder)[:1])
                if (is_ours or Unsure.UNKNOWN in holders) and not isinstance(value, nodes.Constant):
                    yield _Origin(file, value)


def _lineage(resolver: Resolver, value: Value) -> list[PythonClass]:
    class_ = value.of if isinstance(value, Instance) else value
    entries = attributes.lineage(resolver, class_) if isinstance(class_, PythonClass) else ()
    return [entry for entry in entries if isinstance(entry, PythonClass)]


def _inside(resolver: Resolver, path: str, scope: Scope) -> Iterator[_Origin]:
    """The sources that a function or a class names anywhere, and the function's results or the class's bases."""
    methods = [resolver.sources.chain_to(path, child.at)[-1] for child in scope.body.children]
    for each in (scope, *methods):
        strings = (site for site in each.body.sites.values() if isinstance(site, nodes.String))
        yield from (_Origin(path, string) for string in strings if defines_bindings(string.value))
    yield from (_Origin(path, node) for node in (*scope.body.returns, *scope.bases))
