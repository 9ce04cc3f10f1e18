"""What is shown when the pointer rests on a bound name."""

import textwrap
from typing import NamedTuple

from ...patterns.python.specials import CONSTRUCTORS
from ...providers.facts import Signature
from ...providers.signatures import as_text
from ..bindings.bodies import Found
from ..bindings.links import Link
from ..bindings.signatures import in_python
from ..db.queries import NotReady
from ..project import Place, Project
from .cursor import Subject
from .jumps import title
from .registries import Registries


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
    first, _, rest = next(filter(None, (_doc(project, link) for link in links)), "").partition("\n")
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


def _doc(project: Project, link: Link) -> str:
    classes = (
        found
        for value in project.linker.structure.values(link)
        for found in project.linker.structure.classes.get(value, ())
    )
    return link.binding.doc or next((found.fact.doc for found in classes if found.fact.doc), "")


def _heading(project: Project, link: Link) -> str:
    """A class has a line for each of its constructors."""
    linker, name, spelling = project.linker, title(project, link), link.binding.spelling
    if linker.kind(link) == "class":
        constructors = (
            linker.inherited(class_, each) for class_ in linker.structure.values(link) for each in CONSTRUCTORS
        )
        known = (in_python(linker, project.symbols, each) for each in next(filter(None, constructors), list[Link]()))
        return "\n".join(name + as_text(Signature(each.parameters)) for each in known if each) or name
    if signature := in_python(linker, project.symbols, link):
        return name + as_text(signature)
    if linker.kind(link) in ("function", "method", "op"):
        return f"{name}(...)"
    return f"{name} = {spelling}" if spelling else name
