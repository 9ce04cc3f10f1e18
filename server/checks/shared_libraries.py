"""Which shared libraries a project loads. Some ways of loading one need its functions declared, and others do not."""

from typing import NamedTuple

from ...patterns.python import nodes
from ...providers.facts import Export
from ..bindings.library import is_library
from ..db.jobs.job import Job
from ..db.stored import StoredQueries, stored
from ..project import Project
from ..python.resolver.values import Namespace, known


class Loaded(NamedTuple):
    """Whether the project loads any library in that way."""

    with_declarations: bool
    without_declarations: bool


class SharedLibraries(StoredQueries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.storage)
        self._project = project

    def is_receiver_of(self, path: str, member: nodes.Attribute) -> bool:
        """Whether what stands before the dot is surely a library, which may yet lack that member."""
        values = known(self._project.resolver.evaluate(path, member.value))
        return bool(values) and all(isinstance(each, Namespace) and is_library(each.registry) for each in values)

    @stored(Loaded)
    def loaded(self) -> Loaded:
        exports = (each for _, each in self._project.store.facts.find(Export, job=Job.PYTHON))
        needs = {each.needs_declarations for each in exports if is_library(each.registry)}
        return Loaded(with_declarations=True in needs, without_declarations=False in needs)
