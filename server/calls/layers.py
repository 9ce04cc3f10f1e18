"""Two ways in which a model calls a layer or a function's `apply` without naming it at the call.

self.stack = Sequential(Norm(), Mixer())
for layer in self.stack: layer(x)

fire = Firing.apply
"""

from ...patterns.python import nodes
from ...providers import TRAITS
from ..python.resolver.resolver import Resolver
from ..python.resolver.values import Instance, Module, PythonClass


def held_by(resolver: Resolver, path: str, called: nodes.Expression) -> list[PythonClass]:
    """The classes of the objects that are made inside the value of a field, if that or an item of it is called."""
    match _field_of(resolver, path, called):
        case nodes.Attribute(nodes.Name("self") as receiver, name):
            owners = (each.of for each in resolver.evaluate(path, receiver) if isinstance(each, Instance))
            found: list[PythonClass] = []
            for owner in (each for each in owners if isinstance(each, PythonClass)):
                inside = (part for value in resolver.fields(owner, name) for part in nodes.parts(value))
                makers = (node.function for node in nodes.walk(inside) if isinstance(node, nodes.Call))
                found += (each for each in resolver.any_of(owner.path, makers) if isinstance(each, PythonClass))
            return found
        case _:
            return []


def aliased_entry(
    resolver: Resolver, path: str, called: nodes.Name | nodes.Attribute
) -> tuple[str, nodes.Attribute] | None:
    """The `Firing.apply` that a name stands for, with its file: this one, or the one that it is taken from."""
    value = called if isinstance(called, nodes.Attribute) else _value_of(resolver, path, called)
    if isinstance(value, nodes.Attribute) and not is_entry(value):
        modules = (each for each in resolver.evaluate(path, value.value) if isinstance(each, Module) and each.source)
        if module := next(modules, None):
            path = module.source
            value = _value_of(resolver, path, nodes.Name(value.name, resolver.sources.module(path).end))
    return (path, value) if isinstance(value, nodes.Attribute) and is_entry(value) and value is not called else None


def _field_of(resolver: Resolver, path: str, called: nodes.Expression) -> nodes.Expression | None:
    """`self.stack` for itself, for `self.stack[i]`, and for a variable that runs over it."""
    value = _value_of(resolver, path, called) if isinstance(called, nodes.Name) else called
    while isinstance(value, nodes.Element | nodes.Subscript):
        value = value.value
    return value.arguments[0] if isinstance(value, nodes.Call) and value.arguments else value  # as of `enumerate`


def _value_of(resolver: Resolver, path: str, name: nodes.Name) -> nodes.Expression | None:
    return next((each.value for each in resolver.definitions(path, name.name, name.at).definitions), None)


def is_entry(value: nodes.Attribute) -> bool:
    return any(entry.through == value.name for entry in TRAITS.entry_methods)
