"""References: definition, run backwards. Every candidate is confirmed by the resolver."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from typing import NamedTuple

from ...patterns.expression import WORD, occurrences
from ...providers.facts import Use
from ..index.linker import Link, is_registry
from ..paths import STUBS
from ..project import Place, Project
from ..resolver import sites
from ..resolver.values import Native
from .cursor import Subject, implemented_at
from .registries import Registries

Places = set[tuple[str, tuple[int, int], str]]

_FEW = 20  # words that are quicker searched for one by one


class FoundUse(NamedTuple):
    """A place that denotes `links`, or that declares them `in_stub`."""

    place: Place
    links: list[Link]
    in_stub: bool


def family(project: Project, links: list[Link]) -> list[Link]:
    """The bindings with all their overloads."""
    linker = project.linker
    homes = [
        link.owner
        for given in links
        for link in linker.links_of(given.file, given.binding)
        if link.place == given.place
    ]
    siblings = (
        link
        for name in {link.name for link in links}
        for link in linker.named_anywhere(name)
        if link.owner and link.owner in homes
    )
    return list({link.place: link for link in (*links, *siblings)}.values())


def of(project: Project, subject: Subject, with_declarations: bool = False) -> Generator[list[Place]]:
    """The uses in one file after another, so that the caller can give up in between."""
    links = family(project, subject.links or implemented_at(project, subject.path, subject.span[0]))
    if not links:
        yield Registries(project, subject).lookups()
        return
    if with_declarations:
        yield [Place(link.path, link.span) for link in links]
    for found in uses(project, links):
        yield [use.place for use in found if with_declarations or not use.in_stub]


def uses(project: Project, links: list[Link]) -> Generator[list[FoundUse]]:
    yield list(_lookups(project, links))
    places = {link.place for link in links}
    searched: dict[str, set[str]] = defaultdict(set)
    everywhere = {link.name.rpartition(".")[2] for link in links}
    pending = project.index.mentions(everywhere)
    while pending:
        shared: set[str] = set()
        for path, words in sorted(pending.items()):
            found: list[FoundUse] = []
            while words := words - searched[path]:
                searched[path] |= words
                for at, word in _occurrences(project.sources.text(path), words):
                    values = sites.values_at(project.resolver, path, at, word)
                    if denoted := [link for link in sites.links_of(project.resolver, values) if link.place in places]:
                        is_site = at in project.resolver.chain(path, at)[-1].body.sites
                        if is_site or path.endswith(STUBS):
                            found.append(FoundUse(Place(path, (at, at + len(word))), denoted, not is_site))
                        for alias, is_local in _aliases(project, path, at, places):
                            (words if is_local else shared).add(alias)
            yield found
        pending = project.index.mentions(shared - everywhere)
        everywhere |= shared


def _occurrences(text: str, words: set[str]) -> list[tuple[int, str]]:
    if len(words) > _FEW:
        return [(word.start(), word[0]) for word in WORD.finditer(text) if word[0] in words]
    return sorted((at, word) for word in words for at in occurrences(text, word))


def _aliases(project: Project, path: str, at: int, places: Places) -> Iterator[tuple[str, bool]]:
    """The names that the site at `at` gives to these bindings, and whether each is local to a function."""
    scope = project.resolver.chain(path, at)[-1]
    for name, value in scope.body.named_after.get(at, ()):
        values = project.resolver.evaluate(path, value)
        if any(isinstance(v, Native) and v.named and any(link.place in places for link in v.links) for v in values):
            yield name.lstrip("."), scope.kind == "function" and not name.startswith(".")


def _lookups(project: Project, links: list[Link]) -> Iterator[FoundUse]:
    wanted: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for link in links:
        if link.owner and is_registry(link.owner.name):
            wanted[link.owner.name, link.name].append(link)
    for (registry, name), denoted in wanted.items():
        for path, use in project.index.find_anywhere(Use, name):
            if (use.registry, use.name) == (registry, name):
                yield FoundUse(Place(path, use.span), denoted, False)
