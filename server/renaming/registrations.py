"""The places that give a binding its name, or that fetch it by that name."""

from collections.abc import Iterator

from ...patterns.expression import occurrences
from ...patterns.languages import OUTLINED, only_uses_bindings
from ...patterns.text import Span
from ...providers import TRAITS
from ...providers.facts import SYMBOLS, Implementation, Registry
from ..features.jumps import title
from ..linker.links import Link
from ..project import Place, Project
from ..uses.search import lookups_of
from .changes import Change, Names, Plan, Refused, where


def plan(project: Project, links: list[Link], names: Names) -> Plan:
    found = Plan([change for link in links for change in _of_binding(project, link, names)], [])
    for path, span in _strings_for(project, links):
        if _spells(project, path, span, names.old) and _is_in_string(project, path, span):
            found.changes.append(names.change_at(path, span[1] - len(names.old)))
        else:
            found.to_review.append(Place(path, span, "it names the binding, and is no plain string"))
    return found


def _of_binding(project: Project, link: Link, names: Names) -> Iterator[Change]:
    path, span = link.path, project.linker.span(link)
    at, binding = span[1] - len(names.old), f"`{title(project, link)}`, at {where(project, path, span[0])},"
    if link.owner == SYMBOLS and _spells(project, path, span, names.old):
        yield from _in_all_native_code(project, names)
        return
    others = (each for each in project.linker.in_file(path) if each.name != link.name)
    if not _spells(project, path, span, names.old) or any(project.linker.span(each) == span for each in others):
        raise Refused(f"the name of {binding} is put together by a macro or by other code")
    if _is_in_string(project, path, span):
        yield names.change_at(path, at)
    elif change := _of_bare_name(project, link, at, names):
        yield change
    else:
        raise Refused(f"the name of {binding} is no string: a macro or a generator makes native names of it too")


def _of_bare_name(project: Project, link: Link, at: int, names: Names) -> Change | None:
    text = project.sources.text(link.path)
    for way in TRAITS.bare_names:
        if way.convention == link.binding.convention and (lead := way.lead.match(text, 0, at)):
            if not way.addition:
                return names.change_at(link.path, at)
            before = text[text.rfind("\n", 0, lead.start()) + 1 : lead.start()]
            separator = " " if before.strip() else f"\n{before}"
            return Change(link.path, (lead.start(), lead.start()), way.addition.format(names.new) + separator)
    return None


def _in_all_native_code(project: Project, names: Names) -> Iterator[Change]:
    """A shared library offers a function under its own name, which no other in it can have."""
    for path in project.store.stamps:
        if path.endswith(OUTLINED):
            yield from (names.change_at(path, at) for at in occurrences(project.sources.text(path), names.old))


def _strings_for(project: Project, links: list[Link]) -> Iterator[tuple[str, Span]]:
    """Lookups, the registrations of kernels, and the name that a class gives itself."""
    linker = project.linker
    yield from lookups_of(linker, links)
    for link in links:
        for path, kernel in linker.facts.find_anywhere(Implementation, link.name):
            if kernel.mark and isinstance(link.owner, Registry) and linker.is_one_registry(kernel.registry, link.owner):
                yield path, linker.facts.span(path, kernel.mark)
        for path, fact, _ in (found for value in linker.values(link) for found in linker.classes.get(value, ())):
            span = fact.title and linker.facts.span(path, fact.title.mark)
            if span and _spells(project, path, span, link.name) and _is_in_string(project, path, span):
                yield path, span


def _spells(project: Project, path: str, span: Span, name: str) -> bool:
    return project.sources.text(path)[slice(*span)].rpartition(".")[2] == name


def _is_in_string(project: Project, path: str, span: Span) -> bool:
    text = project.sources.text(path)
    before = text[text.rfind("\n", 0, span[0]) + 1 : span[0]]
    return any(before.count(quote) % 2 for quote in ("\"'" if only_uses_bindings(path) else '"'))
