"""The uses of a missing binding that come through another module's import.

`check` reports the import alone. An editor marks these too, since that file may not be open.
"""

from collections.abc import Iterator

from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ..project import Place, Project
from ..python.resolver.values import Module, Values, known
from .findings import Finding
from .guards import is_guarded
from .missing import MissingBindings
from .silencing import is_silenced

_MOST_IMPORTS = 5  # one after the other; they may run in a circle


def through_reexports(project: Project, missing: MissingBindings, path: str, scope: Scope) -> Iterator[Finding]:
    resolver = project.resolver
    causes: dict[tuple[Values, str], Finding | None] = {}
    for site in scope.body.sites.values():
        if isinstance(site, nodes.Attribute) and _may_be_of_module(project, path, site):
            key = known(resolver.evaluate(path, site.value)), site.name
            if key not in causes:
                causes[key] = _cause(project, missing, *key, _MOST_IMPORTS)
            if (cause := causes[key]) and not is_guarded(resolver, path, site.at):
                imported = Place(cause.path, cause.span, "it is imported here")
                yield Finding(path, (site.at, site.at + len(site.name)), cause.rule, cause.message, imported)


def _may_be_of_module(project: Project, path: str, site: nodes.Attribute) -> bool:
    """It is imported, or its dotted name begins with something that is."""
    first = site.value
    while isinstance(first, nodes.Attribute):
        first = first.value
    if not isinstance(first, nodes.Name):
        return isinstance(first, nodes.Import)
    values = (each.value for each in project.resolver.definitions(path, first.name, first.at).definitions)
    return any(
        isinstance(value.value if isinstance(value, nodes.Attribute) else value, nodes.Import) for value in values
    )


def _cause(project: Project, missing: MissingBindings, receivers: Values, name: str, steps: int) -> Finding | None:
    """The finding at the import by which the one module among the receivers gets the name."""
    match receivers:
        case (Module(source=source),) if source and steps:
            history = project.sources.module(source).body.definitions.get(name, [])
        case _:
            return None
    match [definition.value for definition in history]:
        case [nodes.Attribute(origin, imported) as site]:
            further = known(project.resolver.evaluate(source, origin))
            found = missing.judge(source, site) or _cause(project, missing, further, imported, steps - 1)
            return None if found is None or is_silenced(project, found) else found
        case _:
            return None
