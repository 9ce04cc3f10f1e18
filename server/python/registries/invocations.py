"""The calls of a function: direct, as a decorator, through `partial`, or on what another function returns."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....patterns.python import nodes
from ....patterns.python.nodes import Expression
from ....patterns.python.scopes import Scope
from .flow import Flow, Spot, Variable

_MOST_DETOURS = 5  # aliases, `partial`s and returns from a function to its call; `@register(key)` takes one

# The call that was chosen for each function on the way, by its file and offset, and the row for each table, by the id
# of its rows. They keep a key with its handler: of `add(1, a)` and `add(2, b)`, `b` is not under `1`.
Choices = Mapping[object, "Invocation | int"]


class Given(NamedTuple):
    """An argument, with the file that it stands in."""

    path: str
    node: Expression


class Application(NamedTuple):
    """A call as it is written, before its arguments are matched with parameters."""

    positional: tuple[Given, ...]
    keywords: dict[str, Given]
    spot: Spot
    choices: Choices


class Invocation(NamedTuple):
    """One call of a function: its arguments by parameter, its spot, and the calls that it took to get there."""

    arguments: Mapping[str, Given]
    spot: Spot
    choices: Choices


def invocations(flow: Flow, path: str, at: int, depth: int = 0) -> Iterator[Invocation]:
    """Of the function whose name stands at `at`."""
    *_, outer, function = flow.resolver.sources.chain_to(path, at)
    names = [parameter.name for parameter in function.parameters if not parameter.stars]
    if outer.kind == "class" and "staticmethod" not in function.decorator_names:
        names = names[1:]
    for mention in flow.mentions(Variable(path, outer.at, function.name)):
        for call in _applications(flow, mention, {}, depth):
            yield from _matched(flow, function, names, call, depth)


def applications(flow: Flow, spot: Spot) -> Iterator[Application]:
    """The calls of what stands at `spot`."""
    return _applications(flow, spot, {}, 0)


def _matched(flow: Flow, function: Scope, names: list[str], call: Application, depth: int) -> Iterator[Invocation]:
    arguments = dict(zip(names, call.positional, strict=False)) | call.keywords
    required = [parameter.name for parameter in function.parameters if not parameter.default]
    lacking = [name for name in required if name in names and name not in arguments]
    # A decorator can let a registrar be called in two steps: `register(key)(handler)`.
    second_calls = list(_applications(flow, call.spot, call.choices, depth)) if lacking and function.decorators else []
    for second in second_calls:
        last_arguments = dict(zip(reversed(lacking), reversed(second.positional), strict=False))
        yield Invocation(arguments | last_arguments, second.spot, second.choices)
    if not second_calls:
        yield Invocation(arguments, call.spot, call.choices)


def _applications(flow: Flow, spot: Spot, choices: Choices, depth: int) -> Iterator[Application]:
    if depth > _MOST_DETOURS or not flow.step():
        return
    if spot.parent and isinstance(call := spot.parent.node, nodes.Call):
        positional = tuple(Given(spot.path, argument) for argument in call.arguments)
        keywords = {name: Given(spot.path, value) for name, value in call.keywords}
        if call.function is spot.node:
            yield Application(positional, keywords, spot.parent, choices)
        elif _is_partial_of(call, spot.node):
            for later in _applications(flow, spot.parent, choices, depth + 1):
                yield later._replace(positional=positional[1:] + later.positional, keywords=keywords | later.keywords)
    elif spot.decorates:
        yield Application((Given(spot.path, nodes.Defined(spot.decorates.at)),), {}, spot, choices)
    elif spot.returned_by:
        for outer in invocations(flow, spot.path, spot.returned_by.at, depth + 1):
            chosen = {**choices, **outer.choices, (spot.path, spot.returned_by.at): outer}
            yield from _applications(flow, outer.spot, chosen, depth + 1)
    elif spot.assigned:
        for mention in flow.mentions(spot.assigned):
            if mention.node is not spot.node:
                yield from _applications(flow, mention, choices, depth + 1)


def _is_partial_of(call: nodes.Call, function: Expression) -> bool:
    """`partial(register, key)`"""
    return nodes.last_name(call.function) == "partial" and call.arguments[:1] == (function,)
