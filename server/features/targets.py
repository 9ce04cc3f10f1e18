"""What a name given on the command line stands for."""

import os

from ...providers.schema import OPS
from ..project import Project
from ..resolver import imports, sites
from .cursor import Subject


def dotted_name(target: str) -> str:
    return f"{OPS}.{target.replace('::', '.')}" if "::" in target else target


def anchor(project: Project) -> str:
    """Names are imported as by a script at the top of the project."""
    return os.path.join(next(iter(project.index.listing.roots), ""), "__main__.py")


def subject_named(project: Project, target: str) -> Subject:
    """`torch.nn.functional.gelu`, `aten::gelu`, or the end of a name in a dump, such as `Shelf.size`."""
    linker = project.linker
    dotted = dotted_name(target)
    values = imports.by_name(project.resolver, anchor(project), dotted)
    links = sites.links_of(project.resolver, values)
    if not links:
        named = linker.named_anywhere(target) or linker.named_anywhere(dotted.rpartition(".")[2])
        ending = [
            link
            for link in named
            if any(f".{name}".endswith(f".{dotted}") for name in (link.name, *linker.full_names(link)))
        ]
        links = linker.preferred(ending)
    return Subject("", (0, 0), links, values)
