"""What a project's own helper takes from a native module by a name that it is given as a string.

def op_named(name):
    return lambda *args: getattr(torch.ops.kiln, name)(*args)

op_named("fire")(clay)
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ....patterns.python import nodes
from ....patterns.python.scopes import Scope
from . import attributes
from .values import Module, Namespace, Native, PythonFunction, Value, Values, known, union

if TYPE_CHECKING:
    from .resolver import Resolver


class _Fetch(NamedTuple):
    """A `getattr(receiver, parameter)` in a helper."""

    receiver: nodes.Expression
    string: nodes.String  # that the parameter is given
    is_run_at_once: bool  # the helper itself calls the attribute, and gives its result


def named_by(resolver: Resolver, path: str, call: nodes.Call, string: nodes.String) -> Values:
    """The bindings that one of the call's strings names."""
    helpers = (each for each in resolver.evaluate(path, call.function) if isinstance(each, PythonFunction))
    fetches = ((helper, fetch) for helper in helpers for fetch in _fetches(resolver, call, helper))
    return union(_bindings(resolver, helper, fetch) for helper, fetch in fetches if fetch.string == string)


def given_back(resolver: Resolver, call: nodes.Call, helper: PythonFunction) -> Values:
    """The bindings that the call gives, or gives a function to call."""
    fetches = (each for each in _fetches(resolver, call, helper) if not each.is_run_at_once)
    return union(_bindings(resolver, helper, fetch) for fetch in fetches)


def asks_for_binding(resolver: Resolver, path: str, call: nodes.Call) -> bool:
    """Whether the first argument names a binding, whatever it is."""
    for helper in (each for each in resolver.evaluate(path, call.function) if isinstance(each, PythonFunction)):
        scope = resolver.scope(helper)
        first = (scope.parameters[1:] if helper.receiver else scope.parameters)[:1]
        receivers = (getter.arguments[0] for each in first for _, getter in _getters(scope, each.name))
        if any(map(holds_bindings, resolver.any_of(helper.path, receivers))):
            return True
    return False


def holds_bindings(value: Value) -> bool:
    return isinstance(value, Namespace) or (isinstance(value, Module) and value.is_native)


def _bindings(resolver: Resolver, helper: PythonFunction, fetch: _Fetch) -> Values:
    receivers = known(resolver.evaluate(helper.path, fetch.receiver))
    found = union(attributes.attribute(resolver, receiver, fetch.string.value) for receiver in receivers)
    return tuple(each for each in found if isinstance(each, Native))


def _fetches(resolver: Resolver, call: nodes.Call, helper: PythonFunction) -> Iterator[_Fetch]:
    if not any(map(nodes.is_name_in_string, nodes.parts(call))):
        return
    scope = resolver.scope(helper)
    for index, parameter in enumerate(scope.parameters[1:] if helper.receiver else scope.parameters):
        given = call.argument(index, parameter.name)
        if isinstance(given, nodes.String) and len(scope.body.definitions.get(parameter.name, ())) == 1:
            for inner, getter in _getters(scope, parameter.name):
                is_given_back, is_called = _is_given_back(inner, getter), _is_called(inner, getter)
                if is_given_back or is_called:
                    yield _Fetch(getter.arguments[0], given, is_run_at_once=inner is scope and not is_given_back)


def _getters(helper: Scope, parameter: str) -> Iterator[tuple[Scope, nodes.Call]]:
    for scope in helper.descendants():
        if scope is helper or parameter not in scope.body.definitions:
            for call in scope.body.calls.values():
                match call:
                    case nodes.Call(nodes.Name("getattr"), (_, nodes.Name(name), *_)) if name == parameter:
                        yield scope, call
                    case _:
                        pass


def _is_given_back(function: Scope, getter: nodes.Call) -> bool:
    """As it is, or inside a lambda."""
    lambdas = (each for each in function.body.returns if isinstance(each, nodes.Lambda))
    return any(_stands_for(function, each, getter) for each in function.body.returns) or getter in nodes.walk(lambdas)


def _is_called(function: Scope, getter: nodes.Call) -> bool:
    calls = (node for node in function.body.nodes if isinstance(node, nodes.Call))
    return any(_stands_for(function, call.function, getter) for call in calls)


def _stands_for(function: Scope, node: nodes.Expression, getter: nodes.Call) -> bool:
    """It is the `getattr`, or a variable that is given that."""
    return getter in (node, *(each.value for each in function.body.definitions.get(nodes.dotted(node), ())))
