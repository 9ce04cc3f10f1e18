"""Decorators that put a native function behind the Python one, or in its place.

@backed_by(_kiln.fire)
def fire(clay): ...

@use_native_if_built
def cool(clay): ...
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....patterns.expression import pattern
from ....patterns.python import nodes
from ....patterns.python.scopes import Scope
from . import imports
from .values import Module, Native, PythonFunction, Values, union

if TYPE_CHECKING:
    from .resolver import Resolver


# The name of such a decorator. Any other is not looked into, since plain Python would then wait for the index.
_MAY_SWAP = pattern(
    r"(?i) (?<! [a-z] ) (?: c | cext | cython | rust | native | accel\w* | speedups? | optimi[sz]ed ) (?! [a-z] )"
)


def natives_behind(resolver: Resolver, path: str, function: Scope, name: str = "") -> Values:
    """With a `name`, only what is spelled so, which spares evaluating the arguments of most decorators."""
    found: list[Native] = []
    for decorator, index, argument in _named_arguments(function):
        if name not in ("", nodes.last_name(argument)):
            continue
        # What is given an op, as in `@decomposes(ops.fire)`, is one more kernel of it.
        given = [each for each in resolver.evaluate(path, argument) if _is_function(each)]
        makers = resolver.evaluate(path, decorator.function) if given else ()
        if any(isinstance(maker, PythonFunction) and _builds_on(resolver.scope(maker), index) for maker in makers):
            found += (each for each in given if isinstance(each, Native))
    return tuple(found)


def native_twins(resolver: Resolver, path: str, defined: Scope) -> Values:
    """What a decorator takes from a native module under the name of what it is given, to use that instead."""
    named = (each for each in defined.decorators if _MAY_SWAP.search(nodes.dotted(each)))
    makers = (each for each in resolver.any_of(path, named) if isinstance(each, PythonFunction))
    modules = union(resolver.any_of(maker.path, _asked_by_name(resolver.scope(maker))) for maker in makers)
    native = (each for each in modules if isinstance(each, Module) and each.is_native)
    return tuple(
        each for module in native for each in imports.member(resolver, module, defined.name) if type(each) is Native
    )


def _asked_by_name(maker: Scope) -> Iterator[nodes.Expression]:
    """Each `module` of a `getattr(module, …)`, if the function also reads the `__name__` of its first parameter."""
    inside = [node for scope in maker.descendants() for node in scope.body.nodes]
    if any(nodes.dotted(node) == f"{first.name}.__name__" for first in maker.parameters[:1] for node in inside):
        calls = (node for node in inside if isinstance(node, nodes.Call) and nodes.dotted(node.function) == "getattr")
        yield from (call.arguments[0] for call in calls if call.arguments)


def _named_arguments(function: Scope) -> Iterator[tuple[nodes.Call, int, nodes.Expression]]:
    for decorator in function.decorators:
        if isinstance(decorator, nodes.Call):
            yield from ((decorator, *each) for each in enumerate(decorator.arguments) if nodes.dotted(each[1]))


def _is_function(value: object) -> bool:
    return isinstance(value, Native) and value.links[0].binding.kind == "function"


def _builds_on(maker: Scope, index: int) -> bool:
    """Whether a function inside it returns something that is made of this parameter. A registry only files it."""
    names = [parameter.name for parameter in maker.parameters[index : index + 1]]
    returned = nodes.walk(value for inner in maker.descendants() if inner is not maker for value in inner.body.returns)
    return any(isinstance(part, nodes.Name) and part.name in names for part in returned)
