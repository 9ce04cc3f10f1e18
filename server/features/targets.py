"""What a name stands for that was typed, and not pointed at."""

import builtins

from ...patterns.names import ends_with
from ...providers import TRAITS
from ..linker.links import Link
from ..project import Project
from ..resolver import imports, sites, standard
from ..resolver.values import External, union
from .cursor import Subject


def dotted_name(target: str) -> str:
    """`kiln::fire` is the member `fire` of `kiln`, in the namespace that a convention declares for such names."""
    if "::" not in target:
        return target
    return ".".join((*TRAITS.qualified_names_in[:1], *target.split("::")))


def subject_named(project: Project, target: str) -> Subject:
    """`kiln.oven.fire`, `kiln::fire`, or the end of a name in a dump, such as `Shelf.size`."""
    linker = project.linker
    dotted = dotted_name(target)
    values = imports.by_name(project.resolver, project.anchor, dotted)
    if values == (External(dotted),) and hasattr(builtins, dotted.partition(".")[0]):
        values = (External(f"builtins.{dotted}"),)
    values = union(standard.defined_as(project.resolver, value) or (value,) for value in values)
    links = sites.links_of(project.resolver, values)
    if not links:

        def ends_so(link: Link) -> bool:
            return any(ends_with(name, dotted, ".") for name in (link.name, *linker.full_names(link)))

        named = linker.named_anywhere(target) or linker.named_anywhere(dotted.rpartition(".")[2])
        links = linker.preferred(filter(ends_so, named))
    return Subject("", (0, 0), links, values)
