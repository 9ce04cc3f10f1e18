"""Bindings as symbols of a document or of the workspace."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from ...patterns.languages import uses_bindings
from ...patterns.names import last_part
from ...patterns.text import Span
from ...providers.facts import Binding, Body, Kind
from ..linker.links import Key, Link
from ..project import Place, Project
from .cursor import own_facts
from .jumps import title

_MOST_SYMBOLS = 200


class Symbol(NamedTuple):
    """The place's label is the name that Python sees. `native` is the C++ name of what implements it."""

    place: Place
    kind: Kind
    native: str


def bindings_in(project: Project, path: str) -> list[Link]:
    """One binding for each place in the file."""
    if uses_bindings(path) and not any(isinstance(fact, Binding) for fact in own_facts(project, path).facts):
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
    return [_symbol(project, link) for link in bindings_in(project, path)]


def in_workspace(project: Project, query: str) -> list[Symbol]:
    """The bindings whose Python or C++ name holds the query's last part, and whose full name holds the rest."""
    linker = project.linker
    *scopes, last = query.lower().replace("::", ".").split(".")
    links = (link for name in _matching(linker.all_names(), last) for link in linker.named_anywhere(name))
    natives = _matching(project.store.facts.names(Body), last) if last else []
    implemented = (link for name in natives for link in project.bodies.naming(name))
    found: dict[tuple[str, Span], Symbol] = {}
    for link in chain(links, implemented):
        symbol = _symbol(project, link, last)
        if all(scope in f"{symbol.place.label} {symbol.native}".lower() for scope in scopes):
            found.setdefault((symbol.place.path, symbol.place.span), symbol)
        if len(found) == _MOST_SYMBOLS:
            break
    return list(found.values())


def _matching(names: Iterable[str], part: str) -> list[str]:
    return sorted((name for name in names if part in name.lower()), key=lambda name: (len(name), name))


def _symbol(project: Project, link: Link, sought: str = "") -> Symbol:
    natives = [body.symbol for body in link.binding.bodies if not body.mark and body.role == "body"]
    native = next((name for name in natives if sought in last_part(name).lower()), natives[0] if natives else "")
    return Symbol(project.place(link, title(project, link)), project.linker.kind(link), native)
