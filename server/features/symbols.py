"""Bindings as symbols of a document."""

from typing import Literal, NamedTuple

from ...patterns.languages import only_uses_bindings
from ...providers.facts import Binding, Kind
from ..bindings.links import Key, Link
from ..project import Place, Project
from .cursor import own_facts
from .jumps import title


class Symbol(NamedTuple):
    """The place's label is the name that Python sees. `native` is its function's, if a search matched only that."""

    place: Place
    kind: Kind | Literal["kernel", "native function"]
    native: str = ""


def bindings_in(project: Project, path: str) -> list[Link]:
    """One binding for each place in the file."""
    if only_uses_bindings(path) and not any(isinstance(fact, Binding) for fact in own_facts(project, path).facts):
        return []  # without waiting for the other files
    first_links: dict[object, Link] = {}
    for link in project.linker.in_file(path):
        first_links.setdefault(link.place, link)
    return list(first_links.values())


def binding_places(project: Project, path: str) -> dict[Place, list[Key]]:
    """Where the file binds a name that Python code can spell, with the keys of all that is bound there."""
    places: dict[Place, list[Key]] = {}
    for link in bindings_in(project, path):
        if not link.name.startswith("__"):
            places.setdefault(project.place(link), []).append(project.linker.key(link))
    return places


def in_document(project: Project, path: str) -> list[Symbol]:
    return [symbol_of(project, link) for link in bindings_in(project, path)]


def symbol_of(project: Project, link: Link) -> Symbol:
    return Symbol(project.place(link, title(project, link)), project.linker.kind(link))
