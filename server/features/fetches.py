"""Between the string by which native code takes something from a Python module, and that thing."""

from ...providers.facts import Fetch
from ..project import Place, Project
from ..python.resolver import imports
from ..python.resolver.values import Module, PythonClass, PythonFunction, Values, union


def values_of(project: Project, path: str, fetch: Fetch) -> Values:
    return union(
        imports.by_name(project.resolver, project.anchor, f"{receiver}.{fetch.name.value}")
        for receiver in _receivers(project, path, fetch)
    )


def definitions(project: Project, path: str, fetch: Fetch) -> list[Place]:
    """The function or class, or else the module's variable of that name."""
    name = fetch.name.value
    statements = [value for value in values_of(project, path, fetch) if isinstance(value, PythonFunction | PythonClass)]
    if statements:
        titles = (project.resolver.scope(value).name for value in statements)
        return [
            Place(each.path, (each.at, each.at + len(title)), title)
            for each, title in zip(statements, titles, strict=True)
        ]
    receivers = union(
        imports.by_name(project.resolver, project.anchor, each) for each in _receivers(project, path, fetch)
    )
    return [
        Place(module.source, (definition.at, definition.at + len(name)), name)
        for module in receivers
        if isinstance(module, Module) and module.source
        for definition in project.sources.module(module.source).body.definitions.get(name, [])[-1:]
        if definition.at >= 0
    ]


def of_python(project: Project, at: Place, values: Values) -> list[Place]:
    """The native strings that fetch what the name at this place is, or the variable that is defined there."""
    word = project.sources.text(at.path)[slice(*at.span)]
    wanted = {(value.path, value.at) for value in values if isinstance(value, PythonFunction | PythonClass)}
    wanted.add((at.path, at.span[0]))
    return [
        Place(path, project.store.facts.span(path, fetch.name.mark))
        for path, fetch in project.store.facts.find(Fetch, word)
        if any((place.path, place.span[0]) in wanted for place in definitions(project, path, fetch))
    ]


def _receivers(project: Project, path: str, fetch: Fetch) -> list[str]:
    linker = project.linker
    frames = linker.structure.frames.of(path, fetch.function)
    owners = (owner for frame in frames for owner in linker.structure.terms.owners(fetch.receiver, path, frame))
    return list(dict.fromkeys(owner.name for owner in owners if owner.name))
