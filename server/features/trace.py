"""The whole way from a Python name to the code that runs, as a tree."""

from typing import NamedTuple

from ..linker.bodies import Found
from ..linker.links import Link
from ..project import Place, Project
from ..resolver.values import PythonFunction
from .cursor import Subject
from .jumps import title, wrapped

ROLES = {
    "body": "implementation",
    "meta": "meta function",
    "decomposition": "decomposition",
    "derivative": "derivative",
}


class Step(NamedTuple):
    """`kind` is `wrapper`, `binding`, or one of the values of `ROLES`. `url` is as an implementation has it."""

    kind: str
    place: Place
    backend: str = ""
    children: tuple["Step", ...] = ()
    url: str | None = None


def trace(project: Project, subject: Subject) -> list[Step]:
    if subject.links:
        return _bindings(project, subject.links)
    steps: list[Step] = []
    for function in subject.values:
        if isinstance(function, PythonFunction) and (behind := wrapped(project, (function,))):
            name = project.resolver.scope(function).name
            place = Place(function.path, (function.at, function.at + len(name)), name)
            steps.append(Step("wrapper", place, children=tuple(_bindings(project, behind))))
    return steps


def _bindings(project: Project, links: list[Link]) -> list[Step]:
    """Overloads often share their implementations, which are then shown under the first only."""
    steps: list[Step] = []
    shown: set[tuple[str, object]] = set()
    for link in sorted(
        links, key=lambda link: (link.name != links[0].name, link.name, link.binding.overload != "default")
    ):
        everything = project.bodies.not_shipped([link]) + project.bodies.of([link])
        found = [item for item in everything if _identity(item) not in shown]
        shown.update(map(_identity, found))
        steps.append(Step("binding", project.place(link, title(project, link)), children=_nested(found)))
    return steps


def _identity(found: Found) -> tuple[str, object]:
    return (found.path, found.span) if found.url is None else (found.symbol, found.backend)


def _nested(found: list[Found]) -> tuple[Step, ...]:
    """What stands behind a kernel is shown under it, and under the first only where several have its name."""
    kernels = {item.symbol for item in found if not item.caller}
    behind: dict[str, list[Step]] = {}
    for item in found:
        behind.setdefault(item.caller, []).append(_step(item))
    return tuple(_step(item, tuple(behind.pop(item.symbol, ()))) for item in found if item.caller not in kernels)


def _step(found: Found, children: tuple[Step, ...] = ()) -> Step:
    return Step(ROLES[found.role], Place(found.path, found.span, found.symbol), found.backend, children, found.url)
