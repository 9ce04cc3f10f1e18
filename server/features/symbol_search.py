"""Finding bindings by name as editors do: `copyfor` finds `copy_foreign`, which has its letters in that order."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...patterns.names import last_part
from ...patterns.text import Span
from ...providers.facts import Body
from ..bindings.links import Link
from ..project import Project
from .symbols import Symbol, symbol_of

_MOST_SYMBOLS = 200


class _Query(NamedTuple):
    """`Shelf::si` has the scope `shelf` and the name `si`, and is spelled as native code would."""

    scope: str
    name: str
    is_native: bool = False


def search(project: Project, typed: str) -> list[Symbol]:
    """By their Python names or by their functions', the best matches first."""
    scope, _, name = "".join(typed.lower().split()).replace("::", ".").rpartition(".")
    query = _Query(scope, name, "::" in typed)
    return _first(_matches(project, query)) or _first(_without_dot(project, query))


def _first(symbols: Iterator[Symbol]) -> list[Symbol]:
    found: dict[tuple[str, Span], Symbol] = {}
    for symbol in symbols:
        found.setdefault((symbol.place.path, symbol.place.span), symbol)
        if len(found) == _MOST_SYMBOLS:
            break
    return list(found.values())


def _matches(project: Project, query: _Query) -> Iterator[Symbol]:
    """Those that have the name in one piece come before the others."""
    python_names = _shortest_first(project.linker.all_names(), query.name)
    native_names = _shortest_first(project.store.facts.names(Body), query.name) if query.name else []
    for in_one_piece in (True, False):
        for name in python_names:
            if (query.name in name.lower()) == in_one_piece:
                yield from _symbols(project, project.linker.named_anywhere(name), query)
        for name in native_names:
            if (query.name in name.lower()) == in_one_piece:
                yield from _symbols(project, project.bodies.naming(name), query)


def _without_dot(project: Project, query: _Query) -> Iterator[Symbol]:
    """`shsz` for `Shelf.size`, and in the end `shelf` for all its members."""
    names = sorted(project.linker.all_names(), key=len)
    for cut in range(1, len(query.name) + 1):
        divided = _Query(query.scope + query.name[:cut], query.name[cut:])
        for name in names:
            if name.lower().startswith(divided.name[:1]) and _has_letters(name, divided.name):
                yield from _symbols(project, project.linker.named_anywhere(name), divided)


def _symbols(project: Project, links: Iterable[Link], query: _Query) -> Iterator[Symbol]:
    return filter(None, (_matched(project, link, query) for link in links))


def _shortest_first(names: Iterable[str], letters: str) -> list[str]:
    return sorted((name for name in names if _has_letters(name, letters)), key=lambda name: (len(name), name))


def _matched(project: Project, link: Link, query: _Query) -> Symbol | None:
    owners = [name.removesuffix(link.name) for name in project.linker.full_names(link)] or [""]

    def fits(name: str, scopes: list[str]) -> bool:
        return _has_letters(name, query.name) and any(_has_letters(scope, query.scope) for scope in scopes)

    functions = (body.symbol for body in link.binding.bodies if not body.mark and body.role == "body")
    native = next((f for f in functions if fits(last_part(f), [*owners, f.rpartition("::")[0].replace("::", ".")])), "")
    fits_in_python = fits(link.name, owners)
    if native and (query.is_native or not fits_in_python):
        return symbol_of(project, link)._replace(native=native)
    return symbol_of(project, link) if fits_in_python else None


def _has_letters(name: str, letters: str) -> bool:
    rest = iter(name.lower())
    return all(letter in rest for letter in letters)
