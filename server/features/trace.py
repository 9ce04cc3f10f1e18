"""The whole way from a Python name to the code that runs, as a tree."""

from typing import NamedTuple

from ..index.bodies import Found
from ..index.linker import Link
from ..project import Place, Project
from ..resolver.values import Function
from .cursor import Subject
from .jumps import title, wrapped

ROLES = {
    "body": "implementation",
    "meta": "meta function",
    "decomposition": "decomposition",
    "derivative": "derivative",
}


class Step(NamedTuple):
    """`kind` is `wrapper`, `binding`, or one of the values of `ROLES`."""

    kind: str
    place: Place
    backend: str = ""
    children: tuple["Step", ...] = ()


def trace(project: Project, subject: Subject) -> list[Step]:
    if subject.links:
        return _bindings(project, subject.links)
    steps: list[Step] = []
    for function in subject.values:
        if isinstance(function, Function) and (behind := wrapped(project, (function,))):
            name = project.resolver.scope(function).name
            place = Place(function.path, (function.at, function.at + len(name)), name)
            steps.append(Step("wrapper", place, children=tuple(_bindings(project, behind))))
    return steps


def _bindings(project: Project, links: list[Link]) -> list[Step]:
    """Overloads often share their implementations, which are then shown under the first only."""
    steps: list[Step] = []
    shown: set[tuple[str, tuple[int, int]]] = set()
    for link in sorted(
        links, key=lambda link: (link.name != links[0].name, link.name, link.binding.overload != "default")
    ):
        found = [item for item in project.bodies.of([link]) if (item.path, item.span) not in shown]
        shown.update((item.path, item.span) for item in found)
        callers = {item.symbol for item in found if not item.caller}
        children = (
            _step(
                item,
                tuple(
                    _step(inner)
                    for inner in found
                    if inner.caller == item.symbol and item is _first(found, item.symbol)
                ),
            )
            for item in found
            if item.caller not in callers
        )
        steps.append(Step("binding", Place(link.path, link.span, title(project, link)), children=tuple(children)))
    return steps


def _first(found: list[Found], symbol: str) -> Found:
    return next(item for item in found if item.symbol == symbol)


def _step(found: Found, children: tuple[Step, ...] = ()) -> Step:
    return Step(ROLES[found.role], Place(found.path, found.span, found.symbol), found.backend, children)
