"""The fix for a missing name in an import, which also defines a variable that other code may rely on."""

from ...patterns.python import nodes
from ..project import Project


def replacement_for(project: Project, path: str, site: nodes.Attribute, nearest: str) -> str:
    """`fires as fire` for the name in `from core import fire`, if `fires` alone would break something else."""
    scope = project.resolver.chain(path, site.at)[-1]
    definitions = scope.body.definitions
    gives_variable = any(each.at < 0 and each.value == site for each in definitions.get(site.name, ()))
    if not (nearest and gives_variable):
        return nearest
    files = [path] if scope.kind == "function" else project.store.python_index.mentioners(site.name)
    is_used = any(
        (file, at) != (path, site.at) and _may_be_use(project, file, at)
        for file in files
        for at in project.sources.occurrences(file, site.name)
    )
    return f"{nearest} as {site.name}" if is_used or nearest in definitions else nearest


def _may_be_use(project: Project, path: str, at: int) -> bool:
    """A name, an attribute, a string of its own, or the end of one such as `"kiln.fire"`."""
    return at in project.resolver.chain(path, at)[-1].body.sites or project.sources.text(path).endswith(".", 0, at)
