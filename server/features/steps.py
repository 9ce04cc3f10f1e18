"""The lines of a trace or of a tree of callers, and where such a tree begins."""

from typing import NamedTuple

from ...patterns.languages import uses_bindings
from ...patterns.text import Span
from ..bindings.bodies import shown
from ..bindings.symbols import NativeFunction
from ..calls.definitions import name_of, scopes_of
from ..calls.nodes import WHOLE_FILE, Bound, Definition, Formula, Node
from ..project import Place, Project
from .cursor import Subject, functions_at
from .jumps import title, wrappers_in
from .trees import Cut

ROLES = {
    "body": "implementation",
    "meta": "meta function",
    "decomposition": "decomposition",
    "derivative": "derivative",
}


class Step(NamedTuple):
    """docs/calls.md lists the kinds. `url` is as an implementation has it.

    Below a `cut`, the nearest end of a trace is what it `leads_to`.
    """

    kind: str
    place: Place
    backend: str = ""
    children: tuple["Step", ...] = ()
    url: str | None = None
    is_guess: bool = False
    cut: Cut = ""
    leads_to: str = ""
    alike: int = 0  # so many more specialisations are left out for it
    cause: str = ""  # of a gap
    is_backward: bool = False  # among callers: it runs the line above in its backward pass
    lacks_source: str = ""  # the package whose source would have this function


def starts(project: Project, subject: Subject) -> list[Node]:
    """The subject's bindings, or else the functions that it names, or else the native one that it stands in."""
    if subject.links:
        return list(project.graph.bindings(subject.links))
    named = subject.functions or wrappers_in(project, subject) or functions_at(project, subject.path, subject.span[0])
    return list(dict.fromkeys(named or project.graph.native.around(subject.path, subject.span[0])))


def named_functions(project: Project, subject: Subject) -> list[Place]:
    """The native functions and kernels that the subject names or points at."""
    functions = subject.functions or (functions_at(project, subject.path, subject.span[0]) if subject.path else ())
    return [place_of(project, each) for each in functions]


def place_of(project: Project, node: Node) -> Place:
    """With the node's name as its label."""
    match node:
        case NativeFunction(path, function):
            return Place(path, function.span, shown(node))
        case Bound(links):
            return project.place(links[0], title(project, links[0]))
        case Definition(path, at):
            length = len(scopes_of(project.resolver, node)[-1].name)
            return Place(path, (0, 0) if at == WHOLE_FILE else (at, at + length), name_of(project.resolver, node))
        case Formula(name, path, span):
            return Place(path, span, name)
        case _:
            return Place(node.path, (node.at, node.at + len(node.name)), node.name)


def extent_of(project: Project, place: Place) -> Span | None:
    """Of the function whose name is at the place."""
    at = place.span[0]
    if uses_bindings(place.path):
        scope = project.resolver.chain(place.path, at)[-1].child_before(at)
        if scope is None or scope.at != at:
            return None
        return at, at + len(project.sources.text(place.path)[at : scope.end].rstrip())
    functions = project.store.outlines.index(place.path).at(place.span)
    return next((each.extent for each in functions if each.extent[1]), None)
