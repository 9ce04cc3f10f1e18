"""Star imports, which put the new name into files that may never spell the old one."""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.expression import pattern
from ....patterns.languages import uses_bindings
from ....patterns.python import nodes
from ....patterns.python.scopes import STAR, Suite
from ...project import Place
from ...python.resolver import natives
from ...python.resolver.values import External, Module, Unsure, Value
from . import collisions
from .changes import Refused, offset_of, where
from .rename import Rename

STANDS_IN = "it stands in for the binding where that is not built"
_STAR_IMPORT = pattern(r"import [\s\\]*+ \*")


class _Star(NamedTuple):
    """A star import, with one of the things that it may import from."""

    path: str  # of the importing file
    at: int  # the offset of the imported module's name
    origin: Value


def check_stars(rename: Rename, with_variable: set[str]) -> list[Place]:
    """Raises `Refused`, or gives those to review. The modules `with_variable` get the new name by their own code."""
    stars = list(_stars(rename))
    for star in stars:
        if star.path not in with_variable and _would_drop_it(rename, star):
            place = where(rename.project, star.path, star.at)
            raise Refused(f"the star import at {place} would not bring `{rename.names.new}`, which begins with `_`")
    reached = _reached(rename, stars)
    for path in sorted(reached):
        collisions.require_free_in_scope(rename, path, rename.project.sources.module(path))
    having = reached | with_variable
    unseen = (star for star in stars if star.path in having and isinstance(star.origin, External | Unsure))
    doubtful = [Place(path, (at, at), "this star import may bring the new name too") for path, at, _ in unseen]
    return [*doubtful, *_module_tables(rename, stars, having)]


def values_of_all(body: Suite) -> list[nodes.Expression]:
    """What `__all__` is given, or is extended by, with all their parts."""
    calls = (call for call in body.calls.values() if nodes.dotted(call.function).startswith("__all__."))
    return nodes.walk([*(definition.value for definition in body.definitions.get("__all__", ())), *calls])


def _stars(rename: Rename) -> Iterator[_Star]:
    resolver = rename.resolver
    for path in sorted(filter(uses_bindings, resolver.store.files)):
        if not _STAR_IMPORT.search(resolver.sources.text(path)):
            continue
        for definition in resolver.sources.module(path).body.definitions.get(STAR, ()):
            if isinstance(module := definition.value, nodes.Import):
                origins = natives.opened(resolver, resolver.evaluate(path, module))
                yield from (_Star(path, module.at, origin) for origin in origins)


def _reached(rename: Rename, stars: list[_Star]) -> set[str]:
    """The files that a star brings the new name to, from the binding's module or from another of these files."""
    paths = {star.path for star in stars if _has_it(rename, star) and _exports(rename, star, rename.names.new)}
    while True:
        from_reached = (star for star in stars if _source_of(star) in paths)
        further = {star.path for star in from_reached if _exports(rename, star, rename.names.new)}
        if further <= paths:
            return paths
        paths |= further


def _module_tables(rename: Rename, stars: list[_Star], having: set[str]) -> Iterator[Place]:
    """Where a star brings the old name from Python into a file that has the binding, as `from ._slow import *` does."""
    importers = set(having)
    while sources := {_source_of(star) for star in stars if star.path in importers} - importers - {""}:
        importers |= sources
    for path in sorted(importers - having):
        for definition in rename.project.sources.module(path).body.definitions.get(rename.names.old, ()):
            yield rename.names.place_at(path, offset_of(definition), STANDS_IN)


def _source_of(star: _Star) -> str:
    return star.origin.source if isinstance(star.origin, Module) else ""


def _would_drop_it(rename: Rename, star: _Star) -> bool:
    old, new = rename.names
    return _has_it(rename, star) and _exports(rename, star, old) and not _exports(rename, star, new)


def _has_it(rename: Rename, star: _Star) -> bool:
    return rename.is_among(collisions.member(rename, star.origin, rename.names.old))


def _exports(rename: Rename, star: _Star, name: str) -> bool:
    """Whether the star brings the binding when it has this name. An entry in `__all__` changes with the name."""
    source = _source_of(star)
    parts = values_of_all(rename.project.sources.module(source).body) if source else []
    if any(isinstance(part, nodes.String) and part.value == rename.names.old for part in parts):
        return True
    is_computed = any(isinstance(part, nodes.Name) and part.name != "__all__" for part in parts)
    return (is_computed or not parts) and not name.startswith("_")
