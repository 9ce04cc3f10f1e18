"""References: definition, run backwards."""

from typing import NamedTuple

from ...patterns.languages import uses_bindings
from ...providers.facts import Implementation
from ..bindings.links import Link
from ..db.jobs.job import Job
from ..project import Place, Project
from ..python.uses.search import FoundUses, lookups_of, uses_of
from . import fetches
from .cursor import Subject, implemented_at
from .registries import Registries


class References(NamedTuple):
    """The `uses` know their lines and columns, so that thousands can be shown without reading their files."""

    places: list[Place]
    uses: list[FoundUses]


def references(project: Project, subject: Subject, with_declarations: bool = False) -> References:
    named = [link for function in subject.functions for link in project.implementations.listing(function)]
    links = subject.links or named or implemented_at(project, subject.path, subject.span[0])
    if not links:
        at = Place(subject.path, subject.span)
        fetched = fetches.of_python(project, at, subject.values) if uses_bindings(subject.path) else []
        return References(Registries(project, subject).lookups() + fetched, [])
    return of_bindings(project, links, with_declarations)


def of_bindings(project: Project, links: list[Link], with_declarations: bool = False) -> References:
    """The declarations are the bindings themselves, and what stands for them in stubs."""
    links = with_overloads(project, links)
    lookups = [Place(path, span) for path, span in lookups_of(project.linker, links)]
    lookups += _named_by_kernels(project, links)
    found = uses_of(project.uses, project.linker, links)
    if with_declarations:
        return References([*map(project.place, links), *lookups], found)
    return References(lookups, [each._replace(uses=[u for u in each.uses if u.kind != "stub"]) for each in found])


def _named_by_kernels(project: Project, links: list[Link]) -> list[Place]:
    """The strings by which Python gives these ops a kernel, as in `register_fake("kiln::fire")`."""
    facts, own = project.store.facts, {project.place(link) for link in links}
    places = (
        Place(path, facts.span(path, kernel.mark))
        for link in links
        for path, kernel in facts.find(Implementation, link.name, Job.PYTHON)
        if kernel.mark and kernel.registry == link.owner
    )
    return [place for place in dict.fromkeys(places) if place not in own]


def with_overloads(project: Project, links: list[Link]) -> list[Link]:
    linker = project.linker
    namesakes = [link for name in sorted({link.name for link in links}) for link in linker.named_anywhere(name)]
    homes = {each.owner for link in links for each in linker.at_place_of(link) if each.owner}
    return list({link.place: link for link in (*links, *(link for link in namesakes if link.owner in homes))}.values())
