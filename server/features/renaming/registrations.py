"""The places that give a binding its name, or that fetch it by that name."""

from collections.abc import Iterator

from ....patterns.languages import only_uses_bindings
from ....patterns.text import Span
from ....providers import TRAITS
from ....providers.facts import Registry
from ....providers.traits import BareName
from ...bindings.links import Link
from ...project import Place, Project
from ...python.uses.search import lookups_of
from ..jumps import title
from .changes import Change, Names, Part, Refused, where_bound


def plan(project: Project, links: list[Link], names: Names) -> Part:
    found = Part([_of_binding(project, link, names) for link in links], [])
    for path, span in _strings_for(project, links):
        if _spells(project, path, span, names.old) and _is_in_string(project, path, span):
            found.changes.append(names.change_at(path, span[1] - len(names.old)))
        else:
            found.to_review.append(Place(path, span, "it names the binding, and is no plain string"))
    return found


def _of_binding(project: Project, link: Link, names: Names) -> Change:
    path, span = link.path, project.linker.span(link)
    at, binding = span[1] - len(names.old), f"`{title(project, link)}`, at {where_bound(project, link)},"
    is_spelled, way = _spells(project, path, span, names.old), _way_for_bare_name(project, link, span[0])
    others = (each for each in project.linker.in_file(path) if each.name != link.name)
    is_shared = any(project.linker.span(each) == span for each in others)
    if way and way.addition and not is_shared and not _is_in_string(project, path, span):
        return _addition(project, path, span[0], way, names)
    if is_shared or not is_spelled:
        raise Refused(f"the name of {binding} is put together by a macro or by other code")
    if way or link.is_symbol or _is_in_string(project, path, span):
        return names.change_at(path, at)
    raise Refused(f"the name of {binding} is no string: a macro or a generator makes native names of it too")


def _way_for_bare_name(project: Project, link: Link, at: int) -> BareName | None:
    text, ways = project.sources.text(link.path), TRAITS.bare_names
    return next(
        (way for way in ways if way.convention == link.binding.convention and way.lead.match(text, 0, at)), None
    )


def _addition(project: Project, path: str, at: int, way: BareName, names: Names) -> Change:
    """On a line of its own, if what it is added to begins one."""
    text = project.sources.text(path)
    lead = way.lead.match(text, 0, at)
    start = lead.start() if lead else at
    before = text[text.rfind("\n", 0, start) + 1 : start]
    separator = " " if before.strip() else f"\n{before}"
    return Change(path, (start, start), way.addition.format(names.new) + separator)


def _strings_for(project: Project, links: list[Link]) -> Iterator[tuple[str, Span]]:
    """Lookups, the registrations of kernels, and the name that a class gives itself."""
    linker = project.linker
    yield from lookups_of(linker, links)
    for link in links:
        for path, kernel in linker.kernels_named(link.name):
            if (
                kernel.mark
                and isinstance(link.owner, Registry)
                and linker.structure.is_one_registry(kernel.registry, link.owner)
            ):
                yield path, linker.facts.span(path, kernel.mark)
        for path, fact, _ in (
            found for value in linker.structure.values(link) for found in linker.structure.classes.get(value, ())
        ):
            span = fact.title and linker.facts.span(path, fact.title.mark)
            if span and _spells(project, path, span, link.name) and _is_in_string(project, path, span):
                yield path, span


def _spells(project: Project, path: str, span: Span, name: str) -> bool:
    return project.sources.text(path)[slice(*span)].rpartition(".")[2] == name


def _is_in_string(project: Project, path: str, span: Span) -> bool:
    text = project.sources.text(path)
    before = text[text.rfind("\n", 0, span[0]) + 1 : span[0]]
    return any(before.count(quote) % 2 for quote in ("\"'" if only_uses_bindings(path) else '"'))
