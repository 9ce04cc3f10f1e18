"""What is shown when the pointer rests on a bound name."""

import textwrap
from typing import NamedTuple

from ..linker.bodies import Found
from ..project import Place, Project
from ..store.tracking import NotReady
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
        implementations = project.bodies.of(links)
    except NotReady as missing:
        if missing.job in project.store.tracker.ever_ready:
            raise
        implementations = []  # a hover waits for an edit to be taken in, and not for the first indexing
    first, _, rest = next((link.binding.doc for link in links if link.binding.doc), "").partition("\n")
    return Description(
        project.linker.kind(links[0]),
        links[0].binding.convention,
        list(dict.fromkeys(title(project, link) + _signature(link.binding.signature) for link in links)),
        f"{first}\n{textwrap.dedent(rest)}".strip(),
        list(map(project.place, links)),
        implementations,
    )


def handlers(project: Project, subject: Subject) -> list[tuple[str, Place]]:
    """The keys and handlers of a dispatch registry."""
    registries = Registries(project, subject)
    return [(handler.key, place) for handler in registries.table() for place in registries.places_of(handler)]


def _signature(signature: str) -> str:
    return signature if not signature or signature.startswith("(") else f" = {signature}"
