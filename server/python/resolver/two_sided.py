"""Files that both define bindings and use them, as Cython's do. Their code is read as Python.

Outside its functions, what such a file defines is a binding. So a definition evaluates to its binding, and what the
binding gives is inferred from the definition.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....patterns.languages import is_two_sided
from ....patterns.python import nodes
from ....patterns.python.scopes import Definition
from ...bindings.links import Link
from ...bindings.owners import Owner, home_of
from ...ranking import best
from . import calls, natives
from .values import UNKNOWN, Instance, Native, NativeObject, PythonClass, PythonFunction, Value, Values, union

if TYPE_CHECKING:
    from .resolver import Resolver


def bound(resolver: Resolver, path: str, definition: Definition) -> Values:
    """The bindings that define the same name in the same scope. A mere declaration gives way to the body."""
    if not is_two_sided(path):
        return ()
    _, *scopes = resolver.chain(path, definition.at)
    if any(scope.kind == "function" for scope in scopes):
        return ()
    name = resolver.chain(path, definition.at)[-1].body.name_defined_at(definition.at)
    names = [*(scope.name for scope in scopes), name]
    links = _links_in(resolver, path, names)
    if all(link.binding.rank or link.binding.is_fallback for link in links):
        links += (
            link for file in resolver.linker.structure.files_with(path) for link in _links_in(resolver, file, names)
        )
    return natives.native(best(links, lambda link: -link.binding.rank))


def result(resolver: Resolver, link: Link, receiver: Value | None) -> Values:
    """What the function returns, or what the variable holds."""
    mark = next((body.mark for body in link.binding.bodies if body.mark), link.mark)
    path, (at, _) = link.path, resolver.linker.facts.span(link.path, mark)
    definition = resolver.chain(path, at)[-1].body.defined_at.get(at)
    if definition is None:
        return UNKNOWN
    values = resolver.evaluate(path, definition.value)
    if isinstance(definition.value, nodes.Defined) and isinstance(values[0], PythonFunction):
        return calls.returned(resolver, PythonFunction(path, at, receiver))
    return union(natives.opened(resolver, (value,)) if _is_class(value) else (value,) for value in values)


def made_by(resolver: Resolver, class_: NativeObject) -> Values:
    """What a class gives whose `__new__` is seen to return objects of another."""
    makers = resolver.linker.members(class_.owner, "__new__") if is_two_sided(home_of(class_.owner)) else []
    made = union(result(resolver, link, class_) for link in makers)
    return made if all(isinstance(value, Instance) for value in made) else ()


def holds_value(link: Link) -> bool:
    """Whether it is a variable or a C type, and so stands for what its definition gives."""
    return link.binding.kind in ("constant", "class") and link.binding.value is None and link.is_read_as_python


def statements(resolver: Resolver, class_: Owner) -> list[PythonClass]:
    """The `class` statements of a native class, which have its bases and the members that Python does not see."""
    linker = resolver.linker
    if not is_two_sided(home_of(class_)):
        return []
    parts = sorted(linker.structure.spaces(class_) - {class_}, key=home_of)
    links = (link for part in (class_, *parts) for link in linker.structure.standing_for.get(part, ()))
    found = dict.fromkeys(PythonClass(link.path, linker.span(link)[0]) for link in links)
    return [each for each in found if resolver.scope(each).at == each.at]


def sees_internals(path: str) -> bool:
    """Whether the code in this file also sees the functions and members that Python does not."""
    return is_two_sided(path)


def has_internal(resolver: Resolver, path: str, name: str) -> bool:
    return sees_internals(path) and any(link.is_internal for link in resolver.linker.named_or_internal(name))


def seen_from(path: str, values: Values) -> Values:
    return values if Native not in map(type, values) or sees_internals(path) else seen_by_python(values)


def seen_by_python(values: Values) -> Values:
    return tuple(value for value in values if type(value) is not Native or not value.links[0].is_internal)


def _links_in(resolver: Resolver, path: str, names: list[str]) -> list[Link]:
    linker, (*classes, name) = resolver.linker, names
    links = [link for link in linker.named_or_internal(name) if link.path == path]
    if not links:
        return []
    scopes = [resolver.sources.module(path)]
    for class_ in classes:
        scopes = [child for scope in scopes for child in scope.body.children if child.name == class_]
    offsets = [scope.body.defined_at for scope in scopes if scope.kind != "function"]
    return [link for link in links if any(linker.span(link)[0] in each for each in offsets)]


def _is_class(value: Value) -> bool:
    return type(value) is Native and value.links[0].binding.value is not None
