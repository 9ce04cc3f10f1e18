"""What a function's parameter holds."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from ....patterns.python.scopes import Scope
from . import annotations, calls, containers, imports, natives
from .values import (
    UNKNOWN,
    Builtin,
    Instance,
    NativeObject,
    PythonClass,
    PythonFunction,
    Value,
    Values,
    known,
    list_of,
    union,
)

if TYPE_CHECKING:
    from .resolver import Resolver

_MOST_CALLERS = 4  # whose arguments are evaluated
_MOST_MENTIONS = 12  # of the function's name that are looked at to find them
_TAKE_THE_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")


def given(resolver: Resolver, path: str, at: int, index: int) -> Values:
    *_, outer, scope = resolver.sources.chain_to(path, at)
    parameter = scope.parameters[index]
    described = annotations.instances(resolver, path, parameter.annotation) if parameter.annotation else UNKNOWN
    if parameter.stars:
        return list_of(described) if parameter.stars == 1 else (Builtin("dict", ((Builtin("str"),), described)),)
    if known(described):
        return described
    is_method = outer.kind == "class" and "staticmethod" not in scope.decorator_names
    if is_method and not index:
        statement = resolver.chain(path, outer.at)[-1].body.defined_at[outer.at]
        defined = natives.opened(resolver, resolver.value_of(path, statement))
        classes = [value for value in defined if isinstance(value, PythonClass | NativeObject)]
        takes_class = "classmethod" in scope.decorator_names or scope.name in _TAKE_THE_CLASS
        return tuple(class_ if takes_class else Instance(class_) for class_ in classes)
    takes_fixtures = scope.name.startswith("test") or "fixture" in scope.decorator_names
    if takes_fixtures and (found := _fixture(resolver, path, scope, parameter.name)):
        return found
    default = resolver.evaluate(path, parameter.default) if parameter.default else ()
    called = outer.name if scope.name == "__init__" else scope.name
    position = index - 1 if is_method else index
    find = partial(_passed, resolver, path, scope, called, position, parameter.name)
    passed = resolver.inference.step((path, at, index, given), find, leap=True)
    # A default or a caller shows one thing that the parameter may be, and other callers may pass others.
    return union([known(passed), known(default), described])


def _fixture(resolver: Resolver, path: str, user: Scope, name: str) -> Values:
    """The value of the pytest fixture that a parameter asks for."""
    scopes = reversed(resolver.chain(path, user.at))
    found: Values = union(resolver.values_of(path, scope.body.definitions.get(name, [])) for scope in scopes)
    folder = path
    while not found and folder != (folder := os.path.dirname(folder)):
        if resolver.modules.has_file(conftest := os.path.join(folder, "conftest.py")):
            found = imports.in_file(resolver, conftest, name)
    for fixture in found:
        if not isinstance(fixture, PythonFunction) or fixture.at == user.at:
            continue
        if "fixture" in (scope := resolver.scope(fixture)).decorator_names:
            values = calls.returned(resolver, fixture)
            return union(containers.element(resolver, value) for value in values) if scope.body.yields else values
    return ()


def _passed(resolver: Resolver, path: str, function: Scope, name: str, index: int, keyword: str) -> Values:
    """What the first few calls in the same file pass."""

    def is_ours(callee: Value) -> bool:
        if isinstance(callee, PythonFunction):
            return (callee.path, callee.at) == (path, function.at)
        return isinstance(callee, PythonClass) and callee.path == path

    values: list[Values] = []
    for at in resolver.sources.occurrences(path, name)[:_MOST_MENTIONS]:
        if function.at <= at <= function.end or len(values) == _MOST_CALLERS:
            continue
        call = resolver.chain(path, at)[-1].body.calls.get(at)
        argument = call and call.argument(index, keyword)
        if call and argument and any(map(is_ours, resolver.evaluate(path, call.function))):
            values.append(resolver.evaluate(path, argument))
    return union(values)
