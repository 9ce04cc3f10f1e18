"""Decorators that put a native function behind the Python one, which then only gives it a signature or a check.

@backed_by(_kiln.fire)
def fire(clay): ...
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....patterns.python import nodes
from ....patterns.python.scopes import Scope
from .values import Native, PythonFunction, Values

if TYPE_CHECKING:
    from .resolver import Resolver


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
