"""The standard library and the built-ins, where a root defines them, as the interpreter's own source does.

Inference takes them for external, and has rules of its own for `len` or `typing.cast`. Only its result is looked up
here, so no other answer depends on whether that source is at hand.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from ....patterns.python import nodes
from ...bindings.owners import Dotted, Owner
from . import attributes, calls, imports, natives
from .values import (
    Builtin,
    External,
    Instance,
    Module,
    Native,
    NativeObject,
    PythonClass,
    PythonFunction,
    Unsure,
    Value,
    Values,
    known,
    union,
)

if TYPE_CHECKING:
    from .resolver import Resolver

_SET_AT_START = {"builtins.open": "io.open"}  # by the interpreter, and by no module


def at_site(resolver: Resolver, path: str, site: nodes.Expression, values: Values) -> Values:
    """The values of a site, with each standard name replaced by what it is defined as."""
    if not resolver.modules.may_define_standard():
        return values
    named = (value for value in values if _is_named_by(resolver, path, site, value))
    defined = {value: defined_as(resolver, value) for value in named}
    return union(defined.get(value) or (value,) for value in values)


def defined_as(resolver: Resolver, value: Value) -> Values:
    """Empty unless it is a standard name, and one that a root defines. In `re.compile().match`, `()` is a call."""
    dotted = _name_of(value)
    first, *rest = _SET_AT_START.get(dotted, dotted).split(".")

    def find() -> Values:
        values: Values = (_module(resolver, first),)
        for number, part in enumerate(rest, 1):
            values = _followed(resolver, union(_member(resolver, each, part.removesuffix("()")) for each in values))
            if part.endswith("()"):
                values = known(union(_result(resolver, each) for each in natives.read(resolver, values)))
            elif number < len(rest):
                values = natives.read(resolver, values)
        return known(values)

    if first not in sys.stdlib_module_names or not resolver.modules.may_define_standard():
        return ()
    return resolver.inference.step((dotted, defined_as), find, past_bound=())


def _name_of(value: Value) -> str:
    match value:
        case External(name):
            return name
        case Builtin(type_, _, real) if real != "":
            class_, dot, member = type_.partition(".")
            return f"{real or f'builtins.{class_}'}(){dot}{member}"
        case _:
            return ""


def _is_named_by(resolver: Resolver, path: str, site: nodes.Expression, value: Value) -> bool:
    """After `half = math.pi / 2`, inference has no better value for `half` than `math.pi`."""
    if isinstance(site, nodes.Name):
        given = [each.value for each in resolver.definitions(path, site.name, site.at).definitions]
        return all(
            isinstance(each.value if isinstance(each, nodes.Attribute) else each, nodes.Import) for each in given
        )
    return isinstance(site, nodes.Attribute | nodes.Import) and f".{_name_of(value)}".endswith(f".{site.name}")


def _module(resolver: Resolver, name: str) -> Value:
    return resolver.modules.standard(name) or (Module(name) if _extensions(resolver, name) else Unsure.MISSING)


def _extensions(resolver: Resolver, name: str) -> list[Owner]:
    """`kiln.math` is no `math`."""
    return [
        owner
        for group in resolver.linker.structure.modules(name, "", exact=True)
        for owner in group
        if owner.name == name
    ]


def _member(resolver: Resolver, receiver: Value, name: str) -> Values:
    """Only what a module is seen to have: the interpreter's bindings that have no owner are too many to guess from."""
    if not isinstance(receiver, Module):
        return attributes.attribute(resolver, receiver, name)
    if receiver.source or receiver.folder:
        return imports.member(resolver, receiver, name)
    linker, owners = resolver.linker, _extensions(resolver, receiver.name)
    links = [link for owner in (*owners, Dotted(receiver.name)) for link in linker.members(owner, name)]
    # A module often adds its types in a loop. They stand in its file, and have their names as their titles.
    files = [link.file for owner in owners for link in linker.structure.standing_for[owner]]
    titled = (link for link in linker.named(name) if link.binding.kind == "class" and link.file in files)
    return natives.native(links or titled)


def _followed(resolver: Resolver, values: Values) -> Values:
    """One standard module takes names from another. A module that Python may lack has a fallback, which comes last."""
    found = known(union(defined_as(resolver, each) if isinstance(each, External) else (each,) for each in values))
    return tuple(each for each in found if isinstance(each, Native)) or found


def _result(resolver: Resolver, callee: Value) -> Values:
    if classes := [
        each for each in natives.opened(resolver, (callee,)) if isinstance(each, PythonClass | NativeObject)
    ]:
        return tuple(map(Instance, classes))
    if isinstance(callee, PythonFunction):
        results = calls.returned(resolver, callee)
    else:
        results = natives.result(resolver, callee) if isinstance(callee, Native) else ()
    return union(defined_as(resolver, each) if isinstance(each, External | Builtin) else (each,) for each in results)
