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
    store = project.store
    places = {link.place: link for link in project.linker.all_links()}
    counts = Counter(link.binding.convention for link in places.values())
    return Status(
        store.listing.roots, len(store.stamps), dict(sorted(counts.items())), dict(sorted(store.problems().items()))
    )
