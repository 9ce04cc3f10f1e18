"""What the workspace consists of."""

from collections import Counter
from typing import NamedTuple

from ..project import Project
from ..workspace.settings import Settings


class Status(NamedTuple):
    roots: dict[str, Settings]
    files: int
    bindings: dict[str, int]
    skipped: dict[str, str]


def status(project: Project) -> Status:
    linker, index = project.linker, project.index
    places = {link.place: link for link in linker.all_links()}
    counts = Counter(link.binding.convention for link in places.values())
    return Status(
        index.listing.roots, len(index.stamps), dict(sorted(counts.items())), dict(sorted(index.problems().items()))
    )
