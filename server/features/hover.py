"""What is shown when the pointer rests on a bound name."""

import textwrap
from typing import NamedTuple

from ..bindings.bodies import Found
from ..bindings.links import Link
from ..db.queries import NotReady
from ..project import Place, Project
from .cursor import Subject
from .jumps import title
from .registries import Registries
from .results import result_of
from .signatures import Speller, called_by, likely_result, signature_of


class Description(NamedTuple):
    kind: str
    convention: str
    signatures: list[str]
    doc: str
    bindings: list[Place]
    implementations: list[Found]


def describe(project: Project, subject: Subject) -> Description | None:
    links = subject.links
    if not links:
        return None
    try:
        implementations = project.bodies.not_shipped(links) + project.implementations.of(links)
        signatures = [_heading(project, link) for link in links]
    except NotReady as missing:
        if missing.job in missing.db.ever_ready:
            raise
        # A hover waits for an edit to be taken in, and not for the first indexing.
        implementations, signatures = [], [title(project, link) for link in links]
    first, _, rest = next(filter(None, (doc_of(project, link) for link in links)), "").partition("\n")
    return Description(
        project.linker.kind(links[0]),
        links[0].binding.convention,
        list(dict.fromkeys(line for lines in signatures for line in lines.split("\n"))),
        f"{first}\n{textwrap.dedent(rest)}".strip(),
        list(map(project.place, links)),
        implementations,
    )


def handlers(project: Project, subject: Subject) -> list[tuple[str, Place]]:
    """The keys and handlers of a dispatch registry."""
    registries = Registries(project, subject)
    return [(handler.key, place) for handler in registries.table() for place in registries.places_of(handler)]


def doc_of(project: Project, link: Link) -> str:
    classes = (
        found
        for value in project.linker.structure.values(link)
        for found in project.linker.structure.classes.get(value, ())
    )
    return link.binding.doc or next((found.fact.doc for found in classes if found.fact.doc), "")


def _heading(project: Project, link: Link) -> str:
    """A class has a line for each of its constructors."""
    name, spelling, kind = title(project, link), link.binding.spelling, project.linker.kind(link)
    speller = Speller(project)
    if kind not in ("class", "function", "method", "op"):
        held = speller(result_of(project, link)) if kind != "module" else ""
        return f"{name} = {spelling}" if spelling else f"{name}: {held}" if held else name
    signatures = [(each, signature_of(project, each)) for each in called_by(project, link)]
    known = [(each, own) for each, own in signatures if own.parameters is not None or kind != "class"]
    return "\n".join(speller.heading(name, own, likely_result(project, each, own)) for each, own in known) or name
