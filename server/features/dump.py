"""Every binding with its implementations and uses, in the public format that docs/dump.schema.json describes."""

from typing import Any

import msgspec

from ...patterns.languages import is_notebook
from ...providers.signatures import as_plain_text
from ..bindings.links import Key, Link
from ..bindings.parameters import accepted
from ..db.queries import query
from ..db.stored import StoredQueries, stored
from ..paths import shown
from ..project import Project
from ..python.uses.records import Use
from ..python.uses.search import Preloaded, lookups_of, uses_of
from . import census

FORMAT = 1


class Position(msgspec.Struct, frozen=True, order=True, omit_defaults=True, gc=False):
    """All count from 1, columns in characters. A notebook's lines are those of its JSON."""

    file: str
    line: int
    column: int
    cell: int = 0


class DumpedImplementation(msgspec.Struct, omit_defaults=True):
    symbol: str
    file: str
    line: int
    column: int
    backend: str = ""
    cell: int = 0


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
    takes: list[str] = []
    cell: int = 0


class Dump(msgspec.Struct):
    format: int
    bindings: list[DumpedBinding]


def dump(project: Project, brief: bool = False) -> Dump:
    """A `brief` one has no implementations and no uses."""
    dumper = project.part(_Dumper)
    if brief:
        bindings = list(map(dumper.binding, census.registered(project)))
    else:
        uses = Preloaded(project.store, project.uses)
        bindings = [dumper.in_full(links, uses) for links in census.all_bindings(project, uses)]
    return Dump(FORMAT, sorted(bindings, key=lambda each: (each.name, each.file, each.line, each.column)))


class _Dumper(StoredQueries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.storage)
        self._project, self._linker = project, project.linker

    def binding(self, links: list[Link]) -> DumpedBinding:
        """The links are those of one place."""
        linker, link, binding = self._linker, links[0], links[0].binding
        name, *aliases = dict.fromkeys(name for each in links for name in linker.full_names(each) or [each.name])
        at = self._position(link.path, linker.span(link)[0])
        signature = binding.spelling if binding.spelling.startswith("(") else ""
        return DumpedBinding(
            name,
            linker.kind(link),
            binding.convention,
            at.file,
            at.line,
            at.column,
            [],
            [],
            aliases,
            binding.overload,
            signature,
            self._takes(*linker.key(link)),
            at.cell,
        )

    def in_full(self, links: list[Link], uses: Preloaded) -> DumpedBinding:
        binding = self.binding(links)
        binding.implementations, binding.uses = (
            self._implementations(*self._linker.key(links[0])),
            self._uses(uses, links),
        )
        return binding

    @stored(list[str])
    def _takes(self, *key: Any) -> list[str]:
        linker, symbols = self._linker, self._project.symbols
        signatures = (each for link in self._with_key(key) for each in accepted(linker, symbols, link))
        return list(dict.fromkeys(map(as_plain_text, signatures)))

    @stored(list[DumpedImplementation])
    def _implementations(self, *key: Any) -> list[DumpedImplementation]:
        dumped: list[DumpedImplementation] = []
        for found in self._project.implementations.of(self._with_key(key), is_for_all=True):
            if found.role == "body":
                at = self._position(found.path, found.span[0])
                dumped.append(
                    DumpedImplementation(found.symbol, at.file, at.line, at.column, str(found.backends), at.cell)
                )
        return dumped

    def _with_key(self, key: tuple[Any, ...]) -> list[Link]:
        return [link] if (link := self._linker.with_key(Key(*key))) else []

    @query
    def _file(self, path: str) -> str:
        return shown(path, self._project.store.listing.main_root)

    def _uses(self, index: Preloaded, links: list[Link]) -> list[Position]:
        positions = [self._position(path, span[0]) for path, span in lookups_of(self._linker, links)]
        for path, _, uses in uses_of(index, self._linker, links):
            positions += self._positions_of(path, [use for use in uses if use.kind != "stub"])
        return sorted(dict.fromkeys(positions))  # they are nearly in order, which a set would lose

    def _positions_of(self, path: str, uses: list[Use]) -> list[Position]:
        if is_notebook(path):
            in_notebook = self._uses_in_notebook(path)
            return [in_notebook[use.at] for use in uses]
        file = self._file(path)
        return [
            self._position(path, use.at) if use.column is None else Position(file, use.line + 1, use.column + 1)
            for use in uses
        ]

    @query
    def _uses_in_notebook(self, path: str) -> dict[int, Position]:
        """All at once, since few notebooks fit into memory together."""
        groups = (each for by_word in self._project.uses.of_file(path).values() for each in by_word)
        return {use.at: self._position(path, use.at) for each in groups for use in each.uses}

    def _position(self, path: str, offset: int) -> Position:
        line, column = self._project.sources.position(path, offset)
        notebook = self._project.sources.notebook(path)
        return Position(self._file(path), line + 1, column + 1, notebook.cell_at(offset) + 1 if notebook else 0)
