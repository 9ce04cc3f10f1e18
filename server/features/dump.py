"""Every binding with its implementations and uses, in the public format that docs/dump.schema.json describes."""

import os
from collections import defaultdict

import msgspec

from ...providers.facts import SYMBOLS
from ..index.linker import Link
from ..index.terms import Owner
from ..project import Project
from .references import uses

FORMAT = 1


class Position(msgspec.Struct, frozen=True, order=True):
    """Lines and columns count from 1, columns in characters."""

    file: str
    line: int
    column: int


class DumpedImplementation(msgspec.Struct, omit_defaults=True):
    symbol: str
    file: str
    line: int
    column: int
    backend: str = ""


class DumpedBinding(msgspec.Struct, omit_defaults=True):
    name: str
    kind: str
    convention: str
    file: str
    line: int
    column: int
    implementations: list[DumpedImplementation]
    uses: list[Position]
    aliases: list[str] = []
    overload: str = ""
    signature: str = ""


class Dump(msgspec.Struct):
    format: int
    bindings: list[DumpedBinding]


def position(project: Project, path: str, offset: int) -> Position:
    """The path is relative to the first root, with forward slashes."""
    line, column = project.sources.lines(path).position(offset)
    try:
        file = os.path.relpath(path, next(iter(project.index.listing.roots)))
    except ValueError:  # on another drive
        file = path
    return Position(file.replace(os.sep, "/"), line + 1, column + 1)


def dump(project: Project, with_implementations: bool = True, with_uses: bool = True) -> Dump:
    linker = project.linker
    by_place: dict[object, list[Link]] = defaultdict(list)
    for link in linker.all_links() + (project.resolver.library.called() if with_uses else []):
        by_place[link.place].append(link)
    used: dict[object, set[Position]] = defaultdict(set)
    for found in uses(project, [link for links in by_place.values() for link in links]) if with_uses else ():
        for use in found:
            for link in use.links if not use.in_stub else ():
                used[link.place].add(position(project, use.place.path, use.place.span[0]))
    bindings: list[DumpedBinding] = []
    for links in sorted(by_place.values(), key=lambda links: links[0].place):
        link = links[0]
        if link.owner == Owner(SYMBOLS) and not used[link.place]:
            continue
        name, *aliases = dict.fromkeys(name for each in links for name in linker.full_names(each) or [each.name])
        bodies = (
            [found for found in project.bodies.of(links[:1]) if found.role == "body"] if with_implementations else []
        )
        implementations = [
            DumpedImplementation(found.symbol, place.file, place.line, place.column, found.backend)
            for found in bodies
            for place in [position(project, found.path, found.span[0])]
        ]
        at = position(project, link.path, link.span[0])
        binding = link.binding
        bindings.append(
            DumpedBinding(
                name,
                linker.kind(link),
                binding.convention,
                at.file,
                at.line,
                at.column,
                implementations,
                sorted(used[link.place]),
                aliases,
                binding.overload,
                binding.signature if binding.signature.startswith("(") else "",
            )
        )
    return Dump(
        FORMAT, sorted(bindings, key=lambda binding: (binding.name, binding.file, binding.line, binding.column))
    )
