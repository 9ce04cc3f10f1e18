"""The names of native sources that stand near the making of a value.

def fire_module():
    return build("fire", ["fire.cu"]).load()      # whatever `build` does, the result is made of `fire.cu`
"""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.expression import pattern
from ....patterns.languages import defines_bindings
from ....patterns.python import nodes
from ....patterns.python.nodes import Expression
from ....patterns.python.scopes import Scope
from ...ranking import best
from ..resolver import attributes
from ..resolver.resolver import Resolver
from ..resolver.values import Instance, Module, PythonClass, PythonFunction, Unsure, Value

_MOST_STEPS = 12  # back from the use; a module that a cached function gets from a builder takes 7
_MOST_EXPRESSIONS = 300  # in all steps together, which bounds the work on each unknown receiver
_LOADING = pattern(r"(?i) load | build | compile | jit")  # in the name of a function that may make a module


class _Step(NamedTuple):
    path: str
    node: Expression


class Source(NamedTuple):
    """The `name` of a native source, and the Python file that spells it."""

    name: str
    spelled_in: str


def sources_near(resolver: Resolver, path: str, node: Expression) -> Iterator[list[Source]]:
    """Those that are one step back from the expression, then two steps, and so on. None unless something is loaded."""
    level, seen, is_loaded = [_Step(path, node)], set[_Step](), False
    for _ in range(_MOST_STEPS):
        level = [step for step in dict.fromkeys(level) if step not in seen][: _MOST_EXPRESSIONS - len(seen)]
        seen.update(level)
        calls = (each for _, each in level if isinstance(each, nodes.Call))
        is_loaded = is_loaded or any(_LOADING.search(nodes.last_name(call.function)) for call in calls)
        strings = (Source(each.value, file) for file, each in level if isinstance(each, nodes.String))
        if is_loaded and (sources := [source for source in strings if defines_bindings(source.name)]):
            yield sources
        level = [earlier for step in level for earlier in _before(resolver, *step)]


def _before(resolver: Resolver, path: str, node: Expression) -> Iterator[_Step]:
    match node:
        case nodes.Name(name, at):
            yield from (_Step(path, each.value) for each in resolver.definitions(path, name, at).definitions)
        case nodes.Attribute(nodes.Import(), name):
            yield from _defined(resolver, path, node) or _classes_named(resolver, name)
        case nodes.Attribute(receiver, name):
            fields = list(_assigned(resolver, path, receiver, name))
            is_of_module = any(isinstance(value, Module) for value in resolver.evaluate(path, receiver))
            yield from (
                fields or _defined(resolver, path, node) or (_classes_named(resolver, name) if is_of_module else [])
            )
            if not fields and nodes.dotted(receiver) not in ("self", "cls"):
                yield _Step(path, receiver)
        case nodes.Defined(at):
            yield from _inside(resolver, path, resolver.sources.chain_to(path, at)[-1])
        case nodes.Formatted(parts):
            yield from (_Step(path, part) for part in parts)
        case _:
            yield from (_Step(path, part) for part in nodes.parts(node))


def _defined(resolver: Resolver, path: str, node: Expression) -> list[_Step]:
    statements = (value for value in resolver.evaluate(path, node) if isinstance(value, PythonFunction | PythonClass))
    return [_Step(value.path, nodes.Defined(value.at)) for value in statements]


def _classes_named(resolver: Resolver, name: str) -> list[_Step]:
    """For an import from a package that fills itself at run time. Of several, those least deep in the tree."""
    outlines, relative = resolver.store.python_index, resolver.store.listing.relative
    classes = [found for found in outlines.named(name).in_sources if not resolver.store.listing.is_test(found.path)]
    nearest_top = best(classes, lambda found: -len(relative(found.path).split("/")))
    return [_Step(found.path, nodes.Defined(outlines.offset(found))) for found in nearest_top]


def _assigned(resolver: Resolver, path: str, receiver: Expression, name: str) -> Iterator[_Step]:
    """What `x.name = …` gives a field of the receiver's class or of its bases, in their files."""
    classes = [entry for value in resolver.evaluate(path, receiver) for entry in _lineage(resolver, value)]
    for file in dict.fromkeys(class_.path for class_ in classes):
        for at in resolver.sources.occurrences(file, name):
            for targets, value in resolver.assignments_at(file, at):
                is_ours = any(entry in classes for target in targets for entry in _lineage(resolver, target)[:1])
                if (is_ours or Unsure.UNKNOWN in targets) and not isinstance(value, nodes.Constant):
                    yield _Step(file, value)


def _lineage(resolver: Resolver, value: Value) -> list[PythonClass]:
    class_ = value.of if isinstance(value, Instance) else value
    entries = attributes.lineage(resolver, class_) if isinstance(class_, PythonClass) else ()
    return [entry for entry in entries if isinstance(entry, PythonClass)]


def _inside(resolver: Resolver, path: str, scope: Scope) -> Iterator[_Step]:
    """The sources that a function or a class names anywhere, and the function's results or the class's bases."""
    methods = [resolver.sources.chain_to(path, child.at)[-1] for child in scope.body.children]
    for each in (scope, *methods):
        strings = (site for site in each.body.sites.values() if isinstance(site, nodes.String))
        yield from (_Step(path, string) for string in strings if defines_bindings(string.value))
    yield from (_Step(path, node) for node in (*scope.body.returns, *scope.bases))
