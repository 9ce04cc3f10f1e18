"""Where a name is defined that is no binding. It is asked only in files that no Python server reads."""

from ...patterns.expression import occurrences
from ...patterns.python import nodes
from ..project import Place, Project
from ..python.resolver.values import Module, PythonClass, PythonFunction, Values


def places(project: Project, path: str, offset: int, at: int, values: Values) -> list[Place]:
    """For the cursor at `offset`, in a word that begins at `at` and has these values."""
    return _included(project, path, offset) or _local(project, path, at) or _of_values(project, values)


def _included(project: Project, path: str, offset: int) -> list[Place]:
    included_files = project.linker.structure.included_files
    module_file = included_files[path]
    for name in module_file.includes if module_file else ():
        start, end = project.store.facts.span(path, name.mark)
        if start <= offset <= end:
            return [Place(file, (0, 0), name.value) for file in included_files.included(path, name.value)]
    return []


def _local(project: Project, path: str, at: int) -> list[Place]:
    """A variable's first definition, which is its declaration if it has one."""
    site = project.resolver.chain(path, at)[-1].body.sites.get(at)
    if not isinstance(site, nodes.Name):
        return []
    scope, definitions, _ = project.resolver.definitions(path, site.name, at)
    if scope.kind != "function" or not definitions:
        return []
    first = (
        definitions[0] if definitions[0].confined and definitions[0].at >= 0 else scope.body.definitions[site.name][0]
    )
    header = occurrences(project.sources.text(path), site.name, scope.at + 1, scope.start)
    starts = header[:1] if isinstance(first.value, nodes.Argument) else [first.at]
    return [Place(path, (start, start + len(site.name)), site.name) for start in starts if start >= 0]


def _of_values(project: Project, values: Values) -> list[Place]:
    found: list[Place] = []
    for value in values:
        if isinstance(value, PythonFunction | PythonClass):
            name = project.resolver.scope(value).name
            found.append(Place(value.path, (value.at, value.at + len(name)), name))
        elif isinstance(value, Module) and (file := value.source or value.stub):
            found.append(Place(file, (0, 0), value.name))
    return list(dict.fromkeys(found))
