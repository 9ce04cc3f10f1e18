"""Bindings as symbols of a document or of the workspace."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ...patterns.names import last_part
from ...providers.facts import Binding, Body, Kind
from ..index.linker import Link
from ..paths import Language, language
from ..project import Place, Project
from ..workspace.scan import Job
from .jumps import title

_MOST_SYMBOLS = 200


class Symbol(NamedTuple):
    """The place's label is the name that Python sees. `native` is the C++ name of what implements it."""

    place: Place
    kind: Kind
    native: str


def bindings_in(project: Project, path: str) -> list[Link]:
    """One binding for each place in the file."""
    in_python = language(path) is Language.PYTHON
    if in_python and not any(isinstance(fact, Binding) for fact in project.resolver.facts(path)):
        return []
    links = project.linker.in_file(path, Job.PYTHON if in_python else Job.BINDINGS)
    return sorted({link.place: link for link in reversed(links)}.values(), key=lambda link: link.place)


def in_document(project: Project, path: str) -> list[Symbol]:
    return [_symbol(project, link) for link in bindings_in(project, path)]


def in_workspace(project: Project, query: str) -> list[Symbol]:
    """The bindings whose Python or C++ name holds the query's last part, and whose full name holds the rest."""
    linker = project.linker
    *scopes, last = query.lower().replace("::", ".").split(".")
    links = (link for name in _matching(linker.all_names(), last) for link in linker.named_anywhere(name))
    natives = _matching(project.index.names(Body, Job.BINDINGS), last) if last else []
    implemented = (link for name in natives for link in project.bodies.naming(name))
    symbols = (_symbol(project, link, last) for found in (links, implemented) for link in found)
    fitting = (s for s in symbols if all(scope in f"{s.place.label} {s.native}".lower() for scope in scopes))
    return list({symbol.place[:2]: symbol for symbol in reversed(list(islice(fitting, 2 * _MOST_SYMBOLS)))}.values())[
        ::-1
    ][:_MOST_SYMBOLS]


def _matching(names: Iterable[str], part: str) -> list[str]:
    return sorted((name for name in names if part in name.lower()), key=lambda name: (len(name), name))


def _symbol(project: Project, link: Link, sought: str = "") -> Symbol:
    natives = [body.symbol for body in link.binding.bodies if not body.span and body.role == "body"]
    native = next((name for name in natives if sought in last_part(name).lower()), natives[0] if natives else "")
    return Symbol(Place(link.path, link.span, title(project, link)), project.linker.kind(link), native)
