"""Which shared libraries a project loads. Some ways of loading one need its functions declared, and others do not."""

from ...patterns.python import nodes
from ...providers.facts import Export
from ..bindings.library import is_library
from ..db.jobs.job import Job
from ..db.stored import StoredQueries, stored
from ..project import Project
from ..python.resolver.values import Namespace, known


class SharedLibraries(StoredQueries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.storage)
        self._project = project

    def loads_one(self, needing_declarations: bool) -> bool:
        return needing_declarations in self._ways_of_loading()

    def is_asked_for(self, path: str, member: nodes.Attribute) -> bool:
        """Whether it is surely asked of a library, which may yet lack it."""
        values = known(self._project.resolver.evaluate(path, member.value))
        return bool(values) and all(isinstance(each, Namespace) and is_library(each.registry) for each in values)

    @stored(list[bool])
    def _ways_of_loading(self) -> list[bool]:
        exports = (each for _, each in self._project.store.facts.find(Export, job=Job.PYTHON))
        return sorted({each.needs_declarations for each in exports if is_library(each.registry)})
