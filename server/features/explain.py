"""Why a question has the answer that it has, or none."""

import difflib
from collections.abc import Iterator

from ...patterns.python import nodes
from ..paths import Language, language
from ..project import Project
from ..resolver import imports, natives
from ..resolver.values import (
    Builtin,
    Class,
    External,
    Function,
    Instance,
    Module,
    Namespace,
    NativeObject,
    Unsure,
    Value,
    Values,
    known,
)
from .cursor import Subject, implemented_at
from .jumps import title, wrapped
from .targets import anchor, dotted_name

_MOST_NAMES = 5


def explain(project: Project, subject: Subject, target: str = "") -> list[str]:
    """Sentences, the most important first. `target` is the name that was typed, if the subject has no place."""
    if subject.links:
        return list(_found(project, subject))
    path = subject.path
    if path and (problem := project.index.problem(path) or project.sources.problems.get(path)):
        return [
            f"{project.index.listing.relative(path)} is {problem}."
            if problem.startswith("skipped")
            else f"In this file, {problem}."
        ]
    name = project.sources.text(path)[slice(*subject.span)] if path else dotted_name(target).rpartition(".")[2]
    reasons: list[str] = []
    if path and path not in project.index.listing.files:
        reasons.append("This file is ignored, excluded or outside the roots. The `include` setting brings it in.")
    reasons += _at_position(project, subject, name) if path else _by_name(project, subject, dotted_name(target))
    return [*reasons, *_hints(project, name)] if name else reasons


def _found(project: Project, subject: Subject) -> Iterator[str]:
    link, bodies = subject.links[0], project.bodies.of(subject.links)
    symbols = sorted({body.symbol for each in subject.links for body in each.binding.bodies if body.role == "body"})
    if not any(found.role == "body" for found in bodies):
        cause = f"`{symbols[0]}` is not defined in the workspace" if symbols else "its binding names no function"
        yield f"`{title(project, link)}` is bound, but {cause}."
    kind, file = project.linker.kind(link), project.index.listing.relative(link.path)
    yield f"`{title(project, link)}` is a {link.binding.convention} {kind}, bound in {file}."
    if not project.linker.full_names(link):
        yield "Its module or class could not be traced, so it is found by its name alone."


def _at_position(project: Project, subject: Subject, name: str) -> Iterator[str]:
    path = subject.path
    if not name:
        yield "There is no name at this position."
    elif language(path) is not Language.PYTHON:
        links = implemented_at(project, path, subject.span[0])
        yield (
            f"`{name}` implements `{title(project, links[0])}`."
            if links
            else f"`{name}` is neither a bound name nor a function that implements one."
        )
    else:
        site = project.resolver.chain(path, subject.span[0])[-1].body.sites.get(subject.span[0])
        if isinstance(site, nodes.Attribute) and not known(subject.values):
            yield _lacking(
                project, project.resolver.evaluate(path, site.value), nodes.dotted(site.value) or "the receiver", name
            )
        else:
            yield _is(project, subject.values, name)


def _by_name(project: Project, subject: Subject, dotted: str) -> Iterator[str]:
    parts = dotted.split(".")
    for count in range(len(parts), 0, -1):
        prefix = ".".join(parts[:count])
        if values := known(imports.by_name(project.resolver, anchor(project), prefix)):
            yield (
                _is(project, subject.values, dotted)
                if prefix == dotted
                else _lacking(project, values, prefix, parts[count])
            )
            return


def _is(project: Project, values: Values, name: str) -> str:
    match next(iter(known(values)), None):
        case External(origin) if origin.partition(".")[0] not in imports.WELL_KNOWN:
            return _absent(origin)
        case Function() if behind := wrapped(project, values):
            return f"`{name}` wraps `{title(project, behind[0])}`; implementation and trace go through it."
        case Function() | Class() | Module() | External() | Builtin():
            return f"`{name}` is plain Python, or from a library that is not in the workspace."
        case None if Unsure.MISSING in values:
            return f"`{name}` is not defined, or comes from a module that is not in the workspace."
        case _:
            return f"`{name}` is not the name of a binding."


def _lacking(project: Project, receivers: Values, receiver: str, name: str) -> str:
    holder: Value | None = next(iter(known(natives.opened(project.resolver, receivers))), None)
    match holder:
        case None if Unsure.MISSING in receivers:
            return f"`{receiver}` is not defined, or comes from a module that is not in the workspace."
        case None:
            return f"The type of `{receiver}` is unknown. An annotation, or an `isinstance` test, would settle it."
        case External(origin):
            return _absent(origin)
        case NativeObject() | Namespace() | Instance(NativeObject()) | Module(source=""):
            return f"`{receiver}` is native, and no binding gives it `{name}`."
        case _:
            return f"`{receiver}` is Python, and is not seen to have `{name}`."


def _absent(origin: str) -> str:
    return f"The module `{origin.partition('.')[0]}` is not in the workspace. A checkout of it can go in `extra-roots`."


def _hints(project: Project, name: str) -> Iterator[str]:
    linker = project.linker
    names = linker.all_names()
    alike = [name] if linker.named_anywhere(name) else difflib.get_close_matches(name, names, _MOST_NAMES, 0.75)
    titles = list(dict.fromkeys(title(project, link) for other in alike for link in linker.named_anywhere(other)))
    if not names:
        yield "No bindings were found in the workspace."
    elif titles:
        listed = ", ".join(f"`{each}`" for each in titles[:_MOST_NAMES])
        yield f"Bindings of this name: {listed}." if alike == [name] else f"Near names: {listed}."
    for path, problem in sorted(project.index.problems().items())[:_MOST_NAMES]:
        yield f"{project.index.listing.relative(path)} might hold it: {problem}."
