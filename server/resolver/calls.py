"""What calls give."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...patterns.expression import pattern
from ...patterns.python import nodes
from ...providers.facts import Use
from . import annotations, attributes, containers, imports, natives
from .values import (
    MISSING,
    NONE,
    UNKNOWN,
    Builtin,
    Class,
    External,
    Function,
    Instance,
    Namespace,
    Native,
    NativeObject,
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

_DOCUMENTS = pattern(r"add_?(?:new)?doc")
_SAME_THING = frozenset(
    ("copy.copy", "copy.deepcopy", "builtins.staticmethod", "builtins.classmethod", "weakref.proxy")
)
_IMPORTERS = ("import_module", "importorskip")
_SOME_MODULE = (External("import_module()"),)
_MOST_RETURNS = 6


def result(resolver: Resolver, path: str, call: nodes.Call) -> Values:
    function = call.function
    if call.arguments and _DOCUMENTS.search(nodes.last_name(function)):
        return resolver.evaluate(path, call.arguments[0])  # attaches doc text to a native function, and returns that
    if nodes.last_name(function) in _IMPORTERS:
        module = call.argument(0)
        return imports.import_module(resolver, path, module.value) if isinstance(module, nodes.String) else _SOME_MODULE
    if isinstance(function, nodes.Name | nodes.Attribute) and (exports := resolver.exports(path, function.at)):
        return tuple(Namespace(export.registry, export.prefix) for export in exports)
    if isinstance(name := call.argument(0), nodes.String):
        uses = (fact for fact in resolver.facts(path) if isinstance(fact, Use) and fact.span[0] == name.at)
        links = [link for use in uses for link in resolver.registered(use.registry, use.name) if use.gives_binding]
        if links:
            return natives.native(links)
    return union(_called(resolver, path, call, callee) for callee in resolver.evaluate(path, function)) or UNKNOWN


def invoke(resolver: Resolver, receiver: Value, method: str) -> Values:
    """What a special method of `receiver` returns."""
    found = known(attributes.attribute(resolver, receiver, method))
    return union(
        returned(resolver, m)
        if isinstance(m, Function)
        else natives.result(resolver, m)
        if isinstance(m, Native)
        else ()
        for m in found
    )


def returned(resolver: Resolver, function: Function) -> Values:
    scope, path = resolver.scope(function), function.path
    if scope.annotation:
        values = annotations.instances(resolver, path, scope.annotation, function.receiver)
        if known(values) or values == (NONE,):
            return values

    def infer() -> Values:
        body = scope.body
        if body.yields:
            return list_of(union(resolver.evaluate(path, value) for value in body.yields[:_MOST_RETURNS]))
        own = scope.parameters[0].name if scope.parameters and isinstance(function.receiver, Instance) else None
        return union(
            (function.receiver,) if function.receiver and nodes.dotted(value) == own else resolver.evaluate(path, value)
            for value in body.returns[-_MOST_RETURNS:]
        )

    return unnamed(resolver.memo.step((function, returned), infer, leap=True)) or UNKNOWN


def _called(resolver: Resolver, path: str, call: nodes.Call, callee: Value) -> Values:
    match callee:
        case Function():
            if (given := _returned_argument(resolver, call, callee)) is not None:
                return unnamed(resolver.evaluate(path, given))
            return returned(resolver, callee)
        case Class() | NativeObject():
            return (Instance(callee),)
        case Native(links) if links[0].binding.value:
            return tuple(
                Instance(value) for value in natives.opened(resolver, (callee,)) if isinstance(value, NativeObject)
            )
        case Native():
            return natives.result(resolver, callee)
        case Instance():
            return invoke(resolver, callee, "__call__") or UNKNOWN
        case Builtin():
            return containers.method_result(callee)
        case External(name):
            return _external(resolver, path, call, name)
        case _:
            return MISSING if callee is Unsure.MISSING else UNKNOWN


def _returned_argument(resolver: Resolver, call: nodes.Call, function: Function) -> nodes.Expression | None:
    """The argument, if the function is declared or seen to give back what it is given."""
    scope = resolver.scope(function)
    for index, parameter in enumerate(scope.parameters[bool(function.receiver) :]):
        if scope.annotation:
            same = (
                isinstance(scope.annotation, nodes.Name)
                and nodes.dotted(parameter.annotation or nodes.UNKNOWN) == scope.annotation.name
            )
            same = same and annotations.is_variable(resolver, function.path, scope.annotation)
        else:
            returns = scope.body.returns
            same = bool(returns) and all(nodes.dotted(value) == parameter.name for value in returns)
            same = same and len(scope.body.definitions[parameter.name]) == 1
        if same and not parameter.stars:
            return call.argument(index, parameter.name)
    return None


def _external(resolver: Resolver, path: str, call: nodes.Call, name: str) -> Values:
    arguments = call.arguments
    match name.removeprefix("builtins."), arguments:
        case "getattr", (holder, nodes.String(attribute, at), *default):
            found = resolver.evaluate(path, nodes.Attribute(holder, attribute, at))
            return union([found, *(resolver.evaluate(path, value) for value in default)])
        case "super", _:
            at = call.function.at if isinstance(call.function, nodes.Name) else 0
            classes = [scope for scope in resolver.chain(path, at) if scope.kind == "class"]
            return (Super(Class(path, classes[-1].at)),) if classes else UNKNOWN
        case "type", (value,):
            return tuple(v.of for v in resolver.evaluate(path, value) if isinstance(v, Instance)) or UNKNOWN
        case "typing.cast" | "typing_extensions.cast", (nodes.String(), value):
            return resolver.evaluate(path, value)
        case "typing.cast" | "typing_extensions.cast", (type_, value):
            return annotations.declared(resolver, path, type_, value)
        case "functools.partial", (function, *_):
            return unnamed(resolver.evaluate(path, function))
        case _, (value, *_) if name in _SAME_THING:
            return resolver.evaluate(path, value)
        case _:
            return containers.builtin_result(resolver, path, name, arguments)
