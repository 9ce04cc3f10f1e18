"""The rule `missing-implementation`."""

from collections.abc import Iterator

from ...patterns.languages import uses_bindings
from ...providers.facts import Binding, Implementation, Registry, Text
from ..bindings.links import Link
from ..db.inputs.facts import COMPUTED
from ..db.queries import Queries, query
from ..features.jumps import title
from ..project import Project
from .certainty import Certainty
from .findings import Finding, did_you_mean

_MANY_SCHEMAS = 3  # one or two without a kernel may be an oversight; this many are meant so
_UNREAD_REGISTRY = Registry()  # it may be any


class MissingImplementations(Queries):
    def __init__(self, project: Project, certainty: Certainty) -> None:
        super().__init__(project.store.db)
        self._project, self._certainty = project, certainty
        self._linker, self._facts = project.linker, project.store.facts

    def in_file(self, path: str) -> Iterator[Finding]:
        """Only native code is checked. Tests register half an op on purpose, and are skipped."""
        if uses_bindings(path) or self._project.store.listing.is_test(path):
            return
        for fact in self._facts.of_file(path):
            if isinstance(fact, Implementation):
                for kernel in self._linker.placed(path, fact)[:1]:
                    yield from self._without_schema(path, kernel)
            elif isinstance(fact, Binding) and fact.awaits_kernel and isinstance(fact.name, Text):
                yield from self._without_kernel(path, fact)

    def _without_schema(self, path: str, kernel: Implementation) -> Iterator[Finding]:
        registry = kernel.registry
        if kernel.mark is None or not kernel.name or registry.family or not registry.name:
            return
        if not self._linker.members(registry, kernel.name) and self._certainty.knows(registry):
            nearest = self._certainty.members.nearest(registry, kernel.name)
            message = f"this kernel has no schema `{registry.name}.{kernel.name}`{did_you_mean(nearest)}"
            span = self._facts.span(path, kernel.mark)
            yield Finding(path, span, "missing-implementation", message, replacement=nearest)

    def _without_kernel(self, path: str, schema: Binding) -> Iterator[Finding]:
        for link in self._linker.structure.links_of(path, schema):
            if self._lacks_kernel(link):
                message = f"`{title(self._project, link)}` has a schema and no kernel"
                yield Finding(path, self._linker.span(link), "missing-implementation", message)

    def _lacks_kernel(self, link: Link) -> bool:
        registry = link.owner
        if not isinstance(registry, Registry):
            return False
        if registry in self._with_computed_kernels or _UNREAD_REGISTRY in self._with_computed_kernels:
            return False
        kernels = self._linker.kernels_named(link.name)
        has_kernel = any(self._linker.structure.is_one_registry(kernel.registry, registry) for _, kernel in kernels)
        return not (has_kernel or self._is_interpreted(link.file, registry)) and self._certainty.knows_kernels(registry)

    def _is_interpreted(self, path: str, registry: Registry) -> bool:
        """Many schemas in a registry with no kernel at all name the nodes of a graph, which something else runs."""
        schemas = [fact for fact in self._facts.of_file(path) if isinstance(fact, Binding) and registry in fact.owners]
        are_all_bare = all(schema.awaits_kernel for schema in schemas)
        return len(schemas) >= _MANY_SCHEMAS and are_all_bare and registry not in self._with_kernels

    @property
    @query
    def _with_kernels(self) -> set[Registry]:
        """The registries in which native code registers any kernel."""
        names = self._facts.names(Implementation)
        return {kernel.registry for name in names for _, kernel in self._facts.find(Implementation, name)}

    @property
    @query
    def _with_computed_kernels(self) -> set[Registry]:
        """The registries in which some kernel is registered under a name that could not be read."""
        return {kernel.registry for _, kernel in self._facts.find_anywhere(Implementation, COMPUTED)}
