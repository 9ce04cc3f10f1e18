"""What calls give."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from ....patterns.languages import STUBS
from ....patterns.python import nodes
from ....patterns.python.scopes import Parameter, Scope
from ....patterns.types import Derivation
from ....providers.facts import FIRST_ARGUMENT
from . import annotations, attributes, by_string, containers, imports, natives, stubs, two_sided
from .values import (
    MISSING,
    NONE,
    UNKNOWN,
    Builtin,
    External,
    Instance,
    Namespace,
    Native,
    NativeObject,
    PythonClass,
    PythonFunction,
    Super,
    Unsure,
    Value,
    Values,
    known,
    list_of,
    union,
    unnamed,
)

if TYPE_CHECKING:
    from .resolver import Resolver

_SAME_THING = frozenset(
    ("copy.copy", "copy.deepcopy", "builtins.staticmethod", "builtins.classmethod", "weakref.proxy")
)
_GIVES_BACK = Derivation(FIRST_ARGUMENT)
_IMPORTERS = ("import_module", "importorskip")
_EXPECTING = ("assertRaises", "assertRaisesRegex")
_SOME_MODULE = (External("import_module()"),)
_MOST_RETURNS = 6  # of one function that are evaluated: the last, since the first are often for special cases


def result(resolver: Resolver, path: str, call: nodes.Call) -> Values:
    function, first = call.function, call.argument(0)
    name = nodes.last_name(function)
    if name in _IMPORTERS:
        return imports.import_module(resolver, path, first.value) if isinstance(first, nodes.String) else _SOME_MODULE
    if name in _EXPECTING and first:
        return containers.caught(annotations.instances(resolver, path, first))
    if isinstance(function, nodes.Name | nodes.Attribute) and (exports := resolver.exports(path, function.at)):
        return tuple(Namespace(export.registry, export.prefix) for export in exports)
    for argument in call.arguments[:2]:
        if isinstance(argument, nodes.String) and (found := _looked_up(resolver, path, argument)):
            return found
    return union([_called(resolver, path, call, callee) for callee in resolver.evaluate(path, function)]) or UNKNOWN


def invoke(resolver: Resolver, receiver: Value, method: str, argument: Values = ()) -> Values:
    """What a special method of `receiver` returns."""
    results: list[Values] = []
    for found in known(attributes.attribute(resolver, receiver, method)):
        if isinstance(found, PythonFunction):
            results.append(returned(resolver, found))
        elif isinstance(found, Native):
            results.append(natives.result_for(resolver, found, lambda: argument))
    return union(results)


def returned(resolver: Resolver, function: PythonFunction) -> Values:
    scope, path = resolver.scope(function), function.path
    if scope.annotation:
        values = annotations.instances(resolver, path, scope.annotation, function.receiver)
        if known(values) or values == (NONE,):
            return values
    elif declared := stubs.returned(resolver, function):
        return declared

    def infer() -> Values:
        body = scope.body
        if body.yields:
            return list_of(union(resolver.evaluate(path, value) for value in body.yields[:_MOST_RETURNS]))
        own = scope.parameters[0].name if scope.parameters and isinstance(function.receiver, Instance) else None
        return union(
            (function.receiver,) if function.receiver and nodes.dotted(value) == own else resolver.evaluate(path, value)
            for value in body.returns[-_MOST_RETURNS:]
        )

    values = resolver.inference.step((function, returned), infer, leap=True)
    is_loader = not scope.parameters  # what it gives is always the same, and so is another name for that
    return (values if is_loader else unnamed(values)) or UNKNOWN


def _looked_up(resolver: Resolver, path: str, name: nodes.String) -> Values:
    """The binding that a call fetches from a registry by this string."""
    lookups = [lookup for lookup in resolver.sources.own_facts(path).lookups.get(name.at, ()) if lookup.gives_binding]
    return natives.native(
        link for lookup in lookups for link in resolver.linker.inherited(lookup.registry, lookup.name)
    )


def _called(resolver: Resolver, path: str, call: nodes.Call, callee: Value) -> Values:
    match callee:
        case PythonFunction():
            if (given := _returned_argument(resolver, call, callee)) is not None:
                # One that only a stub shows is native, and is taken as such a one is below.
                values = resolver.evaluate(path, given)
                return values if callee.path.endswith(STUBS) else unnamed(values)
            if fetched := by_string.given_back(resolver, call, callee):
                return unnamed(fetched)
            made = returned(resolver, callee)
            return _wrapped(resolver, path, call, callee, made) or made
        case PythonClass():
            return (Instance(callee),)
        case NativeObject():
            return two_sided.made_by(resolver, callee) or (Instance(callee),)
        case Native(links) if links[0].binding.value:
            classes = (value for value in natives.opened(resolver, (callee,)) if isinstance(value, NativeObject))
            return union([_called(resolver, path, call, class_) for class_ in classes])
        case Native(links) if two_sided.holds_value(links[0]):
            held = natives.contents(resolver, natives.result(resolver, callee))
            callees = (each for each in held if not (isinstance(each, Native) and two_sided.holds_value(each.links[0])))
            return union([_called(resolver, path, call, each) for each in callees]) or UNKNOWN
        case Native(links) if call.arguments and links[0].binding.returns == _GIVES_BACK:
            return resolver.evaluate(path, call.arguments[0])
        case Native():
            return natives.result_for(resolver, callee, lambda: resolver.any_of(path, call.arguments[:1]))
        case Instance():
            return invoke(resolver, callee, "__call__") or UNKNOWN
        case Builtin():
            return containers.method_result(callee)
        case External(name):
            return _external(resolver, path, call, name)
        case _:
            return MISSING if callee is Unsure.MISSING else UNKNOWN


def _returned_argument(resolver: Resolver, call: nodes.Call, function: PythonFunction) -> nodes.Expression | None:
    """The argument, if the function is declared or seen to give back what it is given."""
    scope = resolver.scope(function)
    for index, parameter in enumerate(scope.parameters[1:] if function.receiver else scope.parameters):
        if not parameter.stars and _gives_back(resolver, function.path, scope, parameter):
            return call.argument(index, parameter.name)
    return None


def _wrapped(resolver: Resolver, path: str, call: nodes.Call, maker: PythonFunction, made: Values) -> Values:
    """The functions among the arguments, if the maker defines and returns one that passes their results on.

    So `fire = either(fire_hot, fire_cold)` stands for both, as a decorated function stands for itself.
    """
    starts = {each.at for each in made if isinstance(each, PythonFunction) and each.path == maker.path}
    if not starts:
        return ()
    scope = resolver.scope(maker)
    results = (value for inner in scope.body.children if inner.at in starts for value in inner.body.returns)
    called = {nodes.dotted(each.function) for each in results if isinstance(each, nodes.Call)}
    parameters = enumerate(scope.parameters[1:] if maker.receiver else scope.parameters)
    given = (call.argument(index, parameter.name) for index, parameter in parameters if parameter.name in called)
    return tuple(each for each in resolver.any_of(path, filter(None, given)) if isinstance(each, PythonFunction))


def _gives_back(resolver: Resolver, path: str, function: Scope, parameter: Parameter) -> bool:
    """`def keep(x: T) -> T`, or a function that never assigns to `x` and always ends in `return x`."""
    if isinstance(declared := function.annotation, nodes.Name):
        is_alike = parameter.annotation is not None and nodes.dotted(parameter.annotation) == declared.name
        return is_alike and annotations.is_variable(resolver, path, declared)
    if declared or not function.body.returns:
        return False
    is_returned = all(nodes.dotted(value) == parameter.name for value in function.body.returns)
    return is_returned and len(function.body.definitions[parameter.name]) == 1


def _external(resolver: Resolver, path: str, call: nodes.Call, name: str) -> Values:
    arguments = call.arguments
    match name.removeprefix("builtins."), arguments:
        case "getattr", (receiver, nodes.String(attribute, at), *default):
            found = resolver.evaluate(path, nodes.Attribute(receiver, attribute, at))
            return union([found, *(resolver.evaluate(path, value) for value in default)])
        case "super", _:
            at = call.function.at if isinstance(call.function, nodes.Name) else 0
            classes = [scope for scope in resolver.chain(path, at) if scope.kind == "class"]
            return (Super(PythonClass(path, classes[-1].at)),) if classes else UNKNOWN
        case "type", (value,):
            return tuple(v.of for v in resolver.evaluate(path, value) if isinstance(v, Instance)) or UNKNOWN
        case "typing.cast" | "typing_extensions.cast", (nodes.String(), value):
            return resolver.evaluate(path, value)
        case "typing.cast" | "typing_extensions.cast", (type_, value):
            return annotations.declared(resolver, path, type_, value)
        case "pytest.raises", (class_, *_):
            return containers.caught(annotations.instances(resolver, path, class_))
        case "functools.partial", (function, *_):
            return unnamed(resolver.evaluate(path, function))
        case _, (value, *_) if name in _SAME_THING:
            return resolver.evaluate(path, value)
        case _, (value,) if _may_decorate(name) and (functions := _functions(resolver.evaluate(path, value))):
            return functions
        case _:
            return containers.builtin_result(resolver, path, name, arguments)


def _may_decorate(external: str) -> bool:
    """`tune(configs)(kernel)` stands for the function, as it does where it is written as a decorator."""
    return external.endswith("()") and external.partition(".")[0] not in sys.stdlib_module_names


def _functions(values: Values) -> Values:
    return tuple(each for each in values if isinstance(each, PythonFunction))
