"""Go to definition and go to implementation."""

from collections.abc import Iterator

from ...patterns.languages import uses_bindings
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...providers.facts import INTERNAL
from ..linker.bodies import Found
from ..linker.links import Link
from ..project import Place, Project
from ..resolver import decorators, sites, specials
from ..resolver.values import Native, PythonFunction, Values, union
from . import literals
from .cursor import Subject
from .registries import Registries

_WRAPPER_DEPTH = 2  # Python functions inside one another, as `relu` in `relu6`
_THIN = 12  # native functions; what returns the results of more is an algorithm, and no wrapper


def definition(project: Project, subject: Subject) -> list[Place]:
    places = [place for link in subject.links for place in _defining(project, link)]
    return places or list(subject.places) or Registries(project, subject).keys() or guess(project, subject)


def guess(project: Project, subject: Subject) -> list[Place]:
    site = _site(project, subject)
    return literals.guess(project, subject.path, site) if site else []


def implementation(project: Project, subject: Subject) -> list[Place]:
    links = subject.links or wrapped(project, subject.values) or _called(project, subject)
    groups: dict[str, list[Link]] = {}
    for link in links:
        groups.setdefault(link.name, []).append(link)
    bodies = (found for group in groups.values() for found in project.bodies.of(group) if found.role == "body")
    places = {(found.path, found.span): Place(found.path, found.span, label(found)) for found in bodies}
    return list(places.values()) or list(subject.places) or Registries(project, subject).implementations()


def wrapped(project: Project, values: Values) -> list[Link]:
    """The native functions whose results a thin Python function returns."""
    functions = [value for value in values if isinstance(value, PythonFunction)]
    links = {link.place: link for function in functions for link in _behind(project, function, 1)}.values()
    scopes = list(map(project.resolver.scope, functions))

    def likeness(link: Link) -> tuple[bool, bool]:
        return any(scope.name == link.name for scope in scopes), any(scope.name in link.name for scope in scopes)

    is_work_elsewhere = any(map(_calls_namesake, scopes)) and not any(any(likeness(link)) for link in links)
    is_thin = len({link.name for link in links}) <= _THIN and not is_work_elsewhere
    return sorted(links, key=likeness, reverse=True) if is_thin else []


def title(project: Project, link: Link) -> str:
    overload = link.binding.overload
    name = next(iter(project.linker.full_names(link)), link.name)
    return f"{name}.{overload}" if overload not in ("", "default") else name


def label(found: Found) -> str:
    return f"{found.symbol} [{found.backend}]" if found.backend else found.symbol


def _calls_namesake(function: Scope) -> bool:
    """`def fire(self, kiln): return stack(kiln.fire(self))` has the other `fire` do its work, and not `stack`."""
    called = (call.function for call in function.body.calls.values())
    return any(isinstance(each, nodes.Attribute) and each.name == function.name for each in called)


def _defining(project: Project, link: Link) -> list[Place]:
    """Its name, unless it only declares what another language defines."""
    is_declaration = link.owner == INTERNAL and any(body.header for body in link.binding.bodies)
    bodies = project.bodies.of([link]) if is_declaration else []
    return [Place(each.path, each.span, label(each)) for each in bodies] or [project.place(link, title(project, link))]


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


def _behind(project: Project, function: PythonFunction, depth: int) -> Iterator[Link]:
    resolver, path = project.resolver, function.path
    if backing := decorators.natives_behind(resolver, path, resolver.scope(function)):
        yield from sites.links_of(resolver, backing)
        return
    body = resolver.scope(function).body
    pending = list(reversed(body.returns or body.expressions))
    followed: set[str] = set()
    while pending:
        match pending.pop():
            case nodes.Name(name) if name not in followed:
                followed.add(name)
                pending += (definition.value for definition in reversed(body.definitions.get(name, [])))
            case nodes.Either(options) | nodes.Collection("tuple", options):
                pending += reversed(options)
            case nodes.Element(value) | nodes.Subscript(value) | nodes.Typed(_, value) if value:
                pending.append(value)
            case nodes.Call(called, arguments):
                values = resolver.evaluate(path, called)
                natives = tuple(
                    Native(v.links) for v in values if isinstance(v, Native) and not v.links[0].binding.value
                )
                yield from sites.links_of(resolver, natives)
                inner = [value for value in values if isinstance(value, PythonFunction) and value != function]
                if depth < _WRAPPER_DEPTH:
                    yield from (link for value in inner for link in _behind(project, value, depth + 1))
                if not natives:
                    pending += (argument for argument in arguments if isinstance(argument, nodes.Call))
            case _:
                pass
