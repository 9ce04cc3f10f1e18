"""The rules `missing-implementation` and `unused-binding`."""

from collections.abc import Iterator

from ...providers.facts import Binding, Implementation, Registry, Text
from ..features.jumps import title
from ..features.references import uses
from ..index.linker import is_registry
from ..index.terms import Owner
from ..paths import is_test
from ..project import Project
from ..workspace.scan import Job
from .certainty import Certainty
from .findings import Finding


def missing_implementations(project: Project, certainty: Certainty, path: str) -> Iterator[Finding]:
    """Tests register half an op on purpose, and are passed over."""
    linker, index = project.linker, project.index
    for fact in index.facts_of(path) if not is_test(index.listing.relative(path)) else ():
        if isinstance(fact, Implementation) and fact.name and is_registry(fact.registry) and ":" not in fact.registry:
            owner = Owner(fact.registry)
            if not linker.members(owner, fact.name) and certainty.knows(owner):
                nearest = certainty.suggestion(owner, fact.name)
                yield Finding(
                    path,
                    fact.span,
                    "missing-implementation",
                    f"this kernel has no schema `{fact.registry}.{fact.name}`{nearest}",
                )
        elif isinstance(fact, Binding) and fact.awaits_kernel and isinstance(fact.name, Text):
            for link in linker.links_of(path, fact):
                registry = link.owner.name if link.owner else ""
                kernels = [
                    kernel
                    for _, kernel in index.find_anywhere(Implementation, link.name)
                    if linker.is_one_registry(kernel.registry, registry)
                ]
                if (
                    registry
                    and not kernels
                    and not _is_interpreted(project, certainty, path, registry)
                    and certainty.computes_kernels.isdisjoint((registry, ""))
                ):
                    yield Finding(
                        path,
                        link.span,
                        "missing-implementation",
                        f"`{title(project, link)}` has a schema and no kernel",
                    )


def _is_interpreted(project: Project, certainty: Certainty, path: str, registry: str) -> bool:
    """Many schemas in a namespace with no kernel at all name the nodes of a graph, which something else runs."""
    schemas = [
        fact for fact in project.index.facts_of(path) if isinstance(fact, Binding) and Registry(registry) in fact.owners
    ]
    return (
        len(schemas) > 2 and all(schema.awaits_kernel for schema in schemas) and registry not in certainty.has_kernels
    )


def unused(project: Project) -> Iterator[Finding]:
    linker = project.linker
    project.index.require(Job.SUMMARIES)
    links = [link for link in linker.all_links() if not link.name.startswith("__")]
    used = {link.place for found in uses(project, links) for use in found if not use.in_stub for link in use.links}
    # One overload in use speaks for the others.
    in_use = {(link.owner, link.name) for link in links if link.place in used}
    used |= {link.place for link in links if (link.owner, link.name) in in_use}
    for link in {link.place: link for link in reversed(links)}.values():
        if link.place not in used and linker.kind(link) != "module":
            yield Finding(link.path, link.span, "unused-binding", f"no Python code uses `{title(project, link)}`")
