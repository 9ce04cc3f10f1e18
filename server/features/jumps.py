"""Go to definition and go to implementation."""

from ...patterns.languages import uses_bindings
from ...patterns.python import nodes
from ..bindings.bodies import Found
from ..bindings.links import Link
from ..calls import wrappers
from ..calls.nodes import Definition
from ..project import Place, Project
from ..python.resolver import sites, specials, two_sided
from ..python.resolver.values import PythonClass, union
from . import literals, mirrors
from .cursor import Subject, bindings_meant
from .registries import Registries


def definition(project: Project, subject: Subject) -> list[Place]:
    if subject.path and subject.functions:  # a statement that a pasted text has led to
        return list(subject.places)
    places = [place for link in dict.fromkeys(bindings_meant(project, subject)) for place in _defining(project, link)]
    places = places or list(subject.places) or mirrors.structs_of(project, subject.values)
    return places or Registries(project, subject).keys() or guess(project, subject)


def guess(project: Project, subject: Subject) -> list[Place]:
    site = _site(project, subject)
    return literals.guess(project, subject.path, site) if site else []


def implementation(project: Project, subject: Subject) -> list[Place]:
    implementations = project.implementations
    found = implementations.of_each_name(subject.links or _called(project, subject))
    if not found and subject.links:
        found = implementations.of_each_name(_held_by(project, subject.links))
    if not (found or subject.links):
        found = implementations.of_wrappers(wrappers_in(project, subject))
    places = {(each.path, each.span): Place(each.path, each.span, label(each)) for each in found}
    return list(places.values()) or list(subject.places) or Registries(project, subject).implementations()


def wrappers_in(project: Project, subject: Subject) -> list[Definition]:
    """The Python functions that the subject is, or that run when it is called. A layer's class stands for its work."""
    python, site = project.graph.python, _site(project, subject)
    is_called = (
        site is not None and subject.span[0] in project.resolver.chain(subject.path, subject.span[0])[-1].body.calls
    )
    found = (
        python.called_by(subject.path, site) if site and is_called else python.nodes_of(subject.values, is_called=False)
    )
    classes = (Definition(each.path, each.at) for each in subject.values if isinstance(each, PythonClass))
    return [*(node for node in found if isinstance(node, Definition)), *classes]


def wrapped(project: Project, subject: Subject) -> list[Link]:
    """The bindings that do the work of the Python function that the subject is."""
    return wrappers.ends(project.graph, wrappers_in(project, subject))[0]


def title(project: Project, link: Link) -> str:
    overload = link.binding.overload
    name = next(iter(project.linker.full_names(link)), link.name)
    return f"{name}.{overload}" if overload not in ("", "default") else name


def label(found: Found) -> str:
    return f"{found.symbol} [{found.backends}]" if found.backends else found.symbol


def _defining(project: Project, link: Link) -> list[Place]:
    """Its name, unless it only declares what another language defines."""
    is_declaration = link.is_internal and any(body.header for body in link.binding.bodies)
    bodies = project.bodies.of([link]) if is_declaration else []
    return [Place(each.path, each.span, label(each)) for each in bodies] or [project.place(link, title(project, link))]


def _held_by(project: Project, links: list[Link]) -> list[Link]:
    """The native method that a variable of Cython's holds: `fire = _kiln.fire`."""
    held = union(two_sided.result(project.resolver, link, None) for link in links if two_sided.holds_value(link))
    return sites.links_of(project.resolver, held)


def _site(project: Project, subject: Subject) -> nodes.Expression | None:
    if subject.links or not uses_bindings(subject.path):
        return None
    return project.resolver.chain(subject.path, subject.span[0])[-1].body.sites.get(subject.span[0])


def _called(project: Project, subject: Subject) -> list[Link]:
    """The native constructor of a Python class that is called, an instance's `__call__`, or the method behind `str`."""
    resolver, path, (at, _) = project.resolver, subject.path, subject.span
    if _site(project, subject) is None or at not in (body := resolver.chain(path, at)[-1].body).calls:
        return []
    methods = specials.of_call(resolver, subject.values)
    for special in body.specials:
        if special.at == at:
            methods |= specials.of_special(resolver, path, special)
    return sites.links_of(resolver, union(methods.values()))
