"""The native special methods that an operator, a keyword or a call leads to. The receiver's type is never guessed."""

from ....patterns.python.specials import CONSTRUCTORS, Special
from . import attributes, natives
from .resolver import Resolver
from .values import Builtin, External, Instance, Native, NativeObject, PythonClass, Values

OF_CALLS = (*CONSTRUCTORS, "__call__")


def of_special(resolver: Resolver, path: str, special: Special) -> dict[str, Values]:
    """By the method's name."""
    if special.builtin and resolver.evaluate(path, special.builtin) != (External(f"builtins.{special.builtin.name}"),):
        return {}
    for receiver, method in special.attempts:
        receivers = natives.contents(resolver, resolver.evaluate(path, receiver))
        instances = [value for value in receivers if type(value) is Instance]
        if found := [each for value in instances for each in attributes.special(resolver, value, method)]:
            return _if_native(method, tuple(found))
        if not (instances or Builtin in map(type, receivers)):
            break  # it may have the method, for all we know
    return {}


def of_call(resolver: Resolver, callees: Values) -> dict[str, Values]:
    """The constructors of a class, or the `__call__` of an instance, by their names."""
    found: dict[str, Values] = {}
    for callee in natives.opened(resolver, callees):
        if isinstance(callee, PythonClass | NativeObject):
            for method in CONSTRUCTORS:
                found = _if_native(method, attributes.special(resolver, Instance(callee), method)) | found
        elif isinstance(callee, Instance):
            found = _if_native("__call__", attributes.special(resolver, callee, "__call__")) | found
    return found


def _if_native(method: str, values: Values) -> dict[str, Values]:
    bound = tuple(value for value in values if type(value) is Native)
    return {method: bound} if bound else {}
