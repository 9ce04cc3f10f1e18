"""What the workspace consists of."""

from collections import Counter
from typing import NamedTuple

from ...patterns.languages import uses_bindings
from ..db.inputs.store import Store
from ..db.jobs.job import STORE_JOBS
from ..packages.environment.finding import Environment
from ..project import Project
from ..workspace.settings import Settings
from . import census, packages
from .packages import Package


class Status(NamedTuple):
    """Of the environment's packages, `installed` counts all, and `imported` has the native ones that are imported."""

    roots: dict[str, Settings]
    files: int
    bindings: dict[str, int]
    skipped: dict[str, str]
    environment: Environment | None = None
    installed: int = 0
    imported: tuple[Package, ...] = ()


def status(project: Project) -> Status:
    store = project.store
    counts = Counter(links[0].binding.convention for links in census.all_bindings(project, project.uses))
    found = Status(store.listing.roots, len(store.files), dict(sorted(counts.items())), _skipped(store))
    if (installed := packages.installed_for(project)) is None:
        return found
    python = installed.python_source()
    interpreter = [Package(python.name, installed.environment.python, python.source)] if python else []
    imported = (*packages.imported(project, installed), *interpreter)
    return found._replace(environment=installed.environment, installed=len(installed.by_name), imported=imported)


def _skipped(store: Store) -> dict[str, str]:
    store.require(*STORE_JOBS)
    # The jobs do not parse Python, so they do not know where it nests too deeply.
    unparsed = {path: store.sources.summary(path).find_problem() for path in filter(uses_bindings, store.files)}
    return {path: problem for path, problem in sorted((unparsed | store.problems()).items()) if problem}
