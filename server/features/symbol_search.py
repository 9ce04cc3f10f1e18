"""Finding symbols by name as editors do: `copyfor` finds `copy_foreign`, which has its letters in that order."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import accumulate, islice
from string import digits
from typing import NamedTuple

from ...patterns.names import folded, last_part
from ...patterns.text import Span
from ...providers import TRAITS
from ...providers.facts import Body
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction
from ..calls.nodes import Definition
from ..calls.visibility import FEW_FILES
from ..project import Project
from ..ranking import grouped
from .relevance import words_in
from .steps import place_of
from .symbols import Symbol, symbol_of

_MOST_SYMBOLS = 200
_MOST_FUNCTION_NAMES = 400  # each costs the outlines of its files


class _Query(NamedTuple):
    """`Shelf::si` has the scope `shelf` and the name `si`, and is spelled as native code would."""

    scope: str
    name: str
    is_native: bool = False


class _Match(IntEnum):
    """Of a name with the query `rope`. The least is the best."""

    WHOLE_WORDS = 0  # fused_rope_forward
    ONE_PIECE = 1  # get_property
    LETTERS = 2  # rms_forward_affine_mixed_dtypes


def search(project: Project, typed: str, with_functions: bool = False) -> list[Symbol]:
    """Bindings, by their Python names or their functions'; and on request kernels and native functions. Best first."""
    scope, _, name = "".join(typed.lower().split()).replace("::", ".").rpartition(".")
    query = _Query(scope, name, "::" in typed)
    return _first(_matches(project, query, with_functions)) or _first(_without_dot(project, query))


def _first(symbols: Iterator[Symbol]) -> list[Symbol]:
    found: dict[tuple[str, Span], Symbol] = {}
    for symbol in symbols:
        found.setdefault((symbol.place.path, symbol.place.span), symbol)
        if len(found) == _MOST_SYMBOLS:
            break
    return list(found.values())


def _matches(project: Project, query: _Query, with_functions: bool) -> Iterator[Symbol]:
    python_names = _by_match(project.linker.all_names(), query.name)
    native_names = _by_match(project.store.facts.names(Body) if query.name else [], query.name)
    functions = _functions(project, query) if with_functions and folded(query.name) else {}
    for match in _Match:
        for name in python_names.get(match, ()):
            yield from _symbols(project, project.linker.named_anywhere(name), query)
        for name in native_names.get(match, ()):
            yield from _symbols(project, project.bodies.naming(name), query)
        yield from functions.get(match, ())


def _by_match(names: Iterable[str], letters: str) -> dict[_Match, list[str]]:
    """The shortest first."""
    fitting = sorted((name for name in names if _has_letters(name, letters)), key=lambda name: (len(name), name))
    return grouped(fitting, lambda name: _match_of(name, letters))


def _match_of(name: str, letters: str) -> _Match:
    if folded(letters) not in folded(name):
        return _Match.LETTERS
    words, wanted = [word.rstrip(digits) or word for word in words_in(name)], folded(letters).rstrip(digits)
    runs = (run for start in range(len(words)) for run in accumulate(words[start:]))  # `ro`, `rope` of `RoPE`
    return _Match.WHOLE_WORDS if wanted in runs or letters == name.lower() else _Match.ONE_PIECE


def _functions(project: Project, query: _Query) -> dict[_Match, list[Symbol]]:
    """Those that have the name in one piece. Kernels come first, and tests last."""
    piece = folded(query.name)
    names = _by_match((name for name in project.store.outlines.defined_names() if piece in folded(name)), piece)
    best = list(islice((name for match in _Match for name in names.get(match, ())), _MOST_FUNCTION_NAMES))
    found = [
        Symbol(place, "kernel" if project.graph.is_kernel(node) else "native function")
        for node in (*_native_functions(project, best), *_python_kernels(project, piece))
        if _has_letters((place := place_of(project, node)).label.replace("::", "."), query.scope)
    ]
    found.sort(key=lambda each: (project.store.listing.is_test(each.place.path), each.kind != "kernel"))
    return grouped(found, lambda each: _match_of(each.place.label, query.name))


def _native_functions(project: Project, names: list[str]) -> Iterator[NativeFunction]:
    outlines = project.store.outlines
    for name in names:
        for path in outlines.definers(name)[:FEW_FILES]:
            yield from (NativeFunction(path, each) for each in outlines.index(path).functions(name)[:1])


def _python_kernels(project: Project, piece: str) -> Iterator[Definition]:
    decorators = {name.rpartition(".")[2] for name in TRAITS.kernel_decorators}
    for path in sorted({path for word in decorators for path in project.store.python_index.mentioners(word)}):
        if piece not in folded(project.sources.text(path)):
            continue
        for outer in project.sources.module(path).body.children:
            scopes = outer.body.children if outer.kind == "class" else [outer]
            named = (Definition(path, scope.at) for scope in scopes if piece in folded(scope.name))
            yield from filter(project.graph.is_kernel, named)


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
