"""What the workspace consists of."""

from collections import Counter
from typing import NamedTuple

from ...patterns.languages import uses_bindings
from ..project import Project
from ..store.store import Store
from ..workspace.indexing import STORE_JOBS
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
    return Status(store.listing.roots, len(store.stamps), dict(sorted(counts.items())), _skipped(store))


def _skipped(store: Store) -> dict[str, str]:
    store.require(*STORE_JOBS)
    # The jobs do not parse Python, so they do not know where it nests too deeply.
    unparsed = {path: store.sources.summary(path).find_problem() for path in filter(uses_bindings, store.stamps)}
    return {path: problem for path, problem in sorted((unparsed | store.problems()).items()) if problem}
