"""Which modules outside the project a name without an answer may come from."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.languages import uses_bindings
from ...patterns.python import nodes, skim
from ..calls.nodes import Definition
from ..project import Project
from ..python.resolver import attributes
from ..python.resolver.values import (
    Builtin,
    External,
    Instance,
    Module,
    PythonClass,
    PythonFunction,
    Super,
    Unsure,
    Value,
    Values,
    union,
)
from .cursor import Subject
from .jumps import wrappers_in
from .targets import dotted_name

_MOST_FUNCTIONS = 30  # of the project's, that are searched for a call into a package


class ExternalModules(NamedTuple):
    """Dotted names. It is seen to come from the `sure` ones; the `possible` ones are merely near it."""

    sure: tuple[str, ...] = ()
    possible: tuple[str, ...] = ()


def external_modules(project: Project, subject: Subject, name: str) -> ExternalModules:
    """`name` is what the user has typed, if the subject has no place.

    | on | it comes from |
    | `glaze.mix`, or `pot.fire` after `pot = glaze.Pot()` | `glaze`, surely |
    | a keyword of `glaze.mix(…)`, or the `+` of `pot + 1` | the same, as the function or the operand does |
    | `it.fire`, where nothing says what `it` is | possibly its class's bases, or what the file imports |
    """
    if name:
        return ExternalModules(foreign_names(subject.values) or (dotted_name(name),))
    if not uses_bindings(subject.path):
        return ExternalModules()
    at = subject.span[0]
    body = project.resolver.chain(subject.path, at)[-1].body
    site = body.sites.get(at)
    if call := body.by_keyword.get(at):
        site = call.function
        values = project.resolver.evaluate(subject.path, site)
    elif site is None:
        values = project.resolver.any_of(subject.path, _operands(project, subject))
    else:  # a variable that holds a library's object is the project's own name, unless it is called
        values = tuple(each for each in subject.values if at in body.calls or not _is_foreign_object(each))
    if isinstance(site, nodes.Attribute) and Unsure.UNKNOWN in values:
        inherited = foreign_names(_bases(project, project.resolver.evaluate(subject.path, site.value)))
        return ExternalModules(foreign_names(values), (*inherited, *_imports(project, subject)))
    return ExternalModules(foreign_names(values), _imports(project, subject) if Unsure.MISSING in values else ())


def called_into(project: Project, subject: Subject) -> tuple[str, ...]:
    """The packages that the project's own function or class calls, itself or through the nearest functions below it."""
    functions = wrappers_in(project, subject) or [each for each in subject.functions if isinstance(each, Definition)]
    called: list[Value] = list(_bases(project, subject.values)) if functions else []
    for function in functions:
        calls = project.graph.python.unfollowed(function)
        called += project.resolver.any_of(function.path, (call.function for call in calls))
        below = (edge.node for edge in project.graph.callees(function) if edge.node not in functions)
        functions += (node for node in below if isinstance(node, Definition) and len(functions) < _MOST_FUNCTIONS)
    names = (each.name.partition("(")[0] for each in called if isinstance(each, External))
    return tuple(dict.fromkeys(name for name in names if name.partition(".")[0] not in sys.stdlib_module_names))


def homes(project: Project, subject: Subject) -> list[str]:
    """The modules of the installed packages in which the subject's resolution has ended."""
    paths = [link.path for link in subject.links]
    paths += (each.path for each in subject.values if isinstance(each, PythonFunction | PythonClass))
    names = [each.name for each in subject.values if isinstance(each, Module | External)]
    return [name for name in (*map(project.store.listing.installed_name, paths), *names) if name]


def _imports(project: Project, subject: Subject) -> tuple[str, ...]:
    """Those of its file. A standard module is imported everywhere, and says nothing of one name."""
    imported = skim.imports(project.sources.text(subject.path))
    return tuple(name for name in imported if name not in sys.stdlib_module_names)


def _bases(project: Project, receivers: Values) -> Values:
    classes = (each.of if isinstance(each, Instance | Super) else each for each in receivers)
    return union(attributes.lineage(project.resolver, each) for each in classes if isinstance(each, PythonClass))


def _operands(project: Project, subject: Subject) -> Iterator[nodes.Expression]:
    """Of the operator or the bracket that the subject touches."""
    start, end = subject.span
    body = project.resolver.chain(subject.path, start)[-1].body
    for special in body.specials:
        if special.at <= end and start < special.at + special.length:
            yield from (receiver for receiver, _ in special.attempts)
    yield from (call.function for call in body.nodes if isinstance(call, nodes.Call) and call.at == start)


def _is_foreign_object(value: Value) -> bool:
    return isinstance(value, External) and value.name.endswith("()")


def foreign_names(values: Values) -> tuple[str, ...]:
    names = [value.name for value in values if isinstance(value, External)]
    names += ("builtins" for value in values if isinstance(value, Builtin) and "." in value.type)
    return tuple(dict.fromkeys(name.partition("(")[0] for name in names))
