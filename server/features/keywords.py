"""From a keyword argument to where the binding names that parameter."""

from ...patterns.expression import occurrences
from ...patterns.languages import uses_bindings
from ...patterns.python import nodes
from ..bindings.links import Link
from ..project import Place, Project
from ..python.resolver import sites, specials
from ..python.resolver.values import Native, union
from . import literals


def places(project: Project, path: str, call: nodes.Call, keyword: str) -> list[Place]:
    links = _called(project, path, call)
    found = [
        Place(link.file, project.linker.facts.span(link.file, parameter.mark), f"{link.name}({keyword}=)")
        for link in links
        if link.binding.signature
        for parameter in link.binding.signature.parameters
        if parameter.name == keyword and parameter.mark
    ]
    unread = [link for link in links if link.binding.signature is None]
    return list(dict.fromkeys(found)) or _in_python(project, links, keyword) or _in_bodies(project, unread, keyword)


def _called(project: Project, path: str, call: nodes.Call) -> list[Link]:
    resolver = project.resolver
    callees = resolver.evaluate(path, call.function)
    # An op or a function that a variable holds takes the same keywords, though the variable is not its name.
    named = tuple(
        Native(value.links) for value in callees if isinstance(value, Native) and not value.links[0].binding.value
    )
    return sites.links_of(resolver, named or union(specials.of_call(resolver, callees).values()))


def _in_python(project: Project, links: list[Link], keyword: str) -> list[Place]:
    """An op without a written schema takes what its Python function takes."""
    for body in project.bodies.of([link for link in links if link.binding.kind == "op" and not link.binding.spelling]):
        function = project.sources.chain_to(body.path, body.span[0])[-1] if uses_bindings(body.path) else None
        if function and any(parameter.name == keyword for parameter in function.parameters):
            at = occurrences(project.sources.text(body.path), keyword, body.span[1], function.start)[0]
            return [Place(body.path, (at, at + len(keyword)), f"{body.symbol}({keyword}=)")]
    return []


def _in_bodies(project: Project, links: list[Link], keyword: str) -> list[Place]:
    """A function that parses its arguments in another file, or in a way of its own, still spells the keyword."""
    for body in project.bodies.of(links):
        starts = [function.span[0] for function in project.store.outlines.of(body.path).functions]
        end = min((start for start in starts if start > body.span[0]), default=len(project.sources.text(body.path)))
        for string, span in literals.strings_in(project, body.path, keyword):
            if string.lstrip("|$") == keyword and body.span[0] <= span[0] < end:
                return [Place(body.path, span, f"{body.symbol}({keyword}=) (a guess)")]
    return []
