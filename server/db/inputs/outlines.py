"""What the native files define, and what each of their functions calls."""

import zlib

import msgspec
from cachetools import LRUCache

from ....patterns.outline import CallSite, Function, Outline
from ...limits import CALL_TABLES_KEPT, OUTLINES_KEPT
from ...ranking import grouped
from ..jobs.job import Job, Scan, as_table
from ..queries import Index, Input, Queries, Source, lookup, query, shown_by
from .files import Files
from .outline_index import OutlineIndex
from .postings import Postings, WordPostings

_OUTLINE = msgspec.msgpack.Decoder(Outline)
_CALLS = msgspec.msgpack.Decoder(dict[int, list[CallSite]])
_EMPTY = Outline([], [], [])
_NO_SCAN = Scan()
_WHOLE_OUTLINE = Input("outline", Job.OUTLINES, shows_all=True)


class Outlines(Queries):
    def __init__(self, files: Files) -> None:
        super().__init__(files.db)
        self._files, self._scans = files, files.scans[Job.OUTLINES]
        self._definers = Postings(self._scans, lambda scan: scan.defines.split("\n") if scan.defines else ())
        self._callers = WordPostings(self._scans)
        self._unpacked = LRUCache[str, OutlineIndex](OUTLINES_KEPT)
        self._unpacked_calls = LRUCache[str, dict[int, list[CallSite]]](CALL_TABLES_KEPT)

    def record(self, path: str, old: Scan, new: Scan) -> None:
        self._unpacked.pop(path, None)
        self._unpacked_calls.pop(path, None)
        changed: list[Source] = [path]
        if old.words != new.words:
            self._callers.outdate()
            changed.append(Index.CALLED_NAMES)
        if (old.defines, old.has_kernels, bool(old.outline)) != (new.defines, new.has_kernels, bool(new.outline)):
            self._definers.replace(path, old, new)
            changed.append(Index.DEFINED_NAMES)
        self.db.changed(Job.OUTLINES, changed)

    @lookup(Job.OUTLINES, Index.DEFINED_NAMES)
    def definers(self, name: str) -> list[str]:
        """The files that define a function, a class, a type alias, a macro or a table of this unqualified name."""
        return self._definers[name]

    @lookup(Job.OUTLINES, Index.DEFINED_NAMES)
    def defined_names(self) -> list[str]:
        """The unqualified ones."""
        return [name for name in self._definers.names() if name.isidentifier()]

    def definers_for(self, near: str, name: str) -> list[str]:
        """Those that a file may be linked with. A bare name never leads from one installed package to another."""
        listing = self._files.listing
        return (
            self._definers_by_package(name).get(listing.package_at(near), [])
            if listing.installed
            else self.definers(name)
        )

    def with_table(self, name: str) -> list[str]:
        """The files that declare a table of this name, which is filled with functions at run time."""
        return self.definers(as_table(name))

    @query
    def _definers_by_package(self, name: str) -> dict[str, list[str]]:
        return grouped(self.definers(name), self._files.listing.package_at)

    @lookup(Job.OUTLINES, Index.CALLED_NAMES)
    def callers(self, name: str) -> list[str]:
        """The files that call or pass on something of this unqualified name."""
        return self._callers[name]

    @lookup(Job.OUTLINES, Index.DEFINED_NAMES)
    def with_kernels(self) -> list[str]:
        return sorted(path for path, scan in self._scans.items() if scan.has_kernels)

    @lookup(Job.OUTLINES, Index.DEFINED_NAMES)
    def has_kernels(self) -> bool:
        return any(scan.has_kernels for scan in self._scans.values())

    @lookup(Job.OUTLINES, Index.DEFINED_NAMES)
    def paths(self) -> list[str]:
        return sorted(path for path, scan in self._scans.items() if scan.outline)

    def of(self, path: str) -> Outline:
        """Without its calls."""
        return self.index(path).outline

    def index(self, path: str) -> OutlineIndex:
        self.db.read(self._declarations, path)
        if (index := self._unpacked.get(path)) is None:
            index = self._unpacked[path] = OutlineIndex(self.in_passing(path))
        return index

    def in_passing(self, path: str) -> Outline:
        """The outline, for a pass over many files that are not likely to be needed again."""
        self.db.read(self._declarations, path)
        packed = self._scans.get(path, _NO_SCAN).outline
        return _OUTLINE.decode(zlib.decompress(packed)) if packed else _EMPTY

    def calls(self, path: str, function: Function) -> list[CallSite]:
        self.db.read(_WHOLE_OUTLINE, path)
        if (calls := self._unpacked_calls.get(path)) is None:
            packed = self._scans.get(path, _NO_SCAN).calls
            calls = self._unpacked_calls[path] = _CALLS.decode(zlib.decompress(packed)) if packed else {}
        return calls.get(function.opening, [])

    @shown_by(Job.OUTLINES)
    def _declarations(self, path: str) -> object:
        return self._scans.get(path, _NO_SCAN).declarations_digest
