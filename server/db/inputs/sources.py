"""The text of any file and the summary of a Python one, made on demand. The most recently used are kept."""

from dataclasses import dataclass

from cachetools import LRUCache

from ....patterns.expression import occurrences
from ....patterns.languages import is_two_sided
from ....patterns.limits import Mishap, UnusableFile
from ....patterns.python.nodes import Expression
from ....patterns.python.scopes import Scope
from ....patterns.python.summary import Summary
from ....patterns.text import Lines
from ....providers.facts import Export, Lookup
from ....providers.scanning import Scanned, scan_python
from ...workspace.listing import Listing
from ...workspace.reading import check_size, read_stamped
from ...workspace.snapshot import Snapshot
from ..cache import Cache, Caches, Row
from ..jobs.jobs import Job, summary_of
from ..tracking import Aspect, Topic, Tracker
from .facts import Facts

# In characters of text. A summary of which every function has been asked for takes 20 bytes for each.
_TEXTS_KEPT = 4_000_000
_SUMMARIES_KEPT = 7_000_000
_SKELETONS = "skeletons"
_OVERHEAD = 2000  # of an empty file


class OwnFacts:
    """A Python file's facts, and those that stand at each offset."""

    def __init__(self, scanned: Scanned) -> None:
        self.scanned = scanned
        self.exports: dict[int | None, list[Export]] = {}
        self.lookups: dict[int, list[Lookup]] = {}
        for fact in scanned.facts:
            if isinstance(fact, Export):
                self.exports.setdefault(fact.mark and scanned.spans[fact.mark.number][0], []).append(fact)
            elif isinstance(fact, Lookup):
                self.lookups.setdefault(scanned.spans[fact.mark.number][0], []).append(fact)


_NO_FACTS = OwnFacts(Scanned([], [], ""))


class _PythonFile:
    def __init__(self, path: str, summary: Summary) -> None:
        self.path, self.summary = path, summary
        self.skeleton: Topic = Aspect.SKELETON, path, ""
        self.is_to_be_cached = False
        self.facts: OwnFacts | None = None
        self.occurrences: dict[str, list[int]] = {}
        self.chains_to: dict[int, tuple[list[Scope], Topic]] = {}

    def topic_at(self, offset: int) -> Topic:
        number = self.summary.block_at(offset)
        return self.skeleton if number is None else (Aspect.BLOCK, self.path, number)


@dataclass(slots=True)
class _Visit:
    """The stretch of a function that was last looked into. Nine lookups in ten are for the same one again."""

    path: str
    start: int
    end: int
    chain: list[Scope]
    topic: Topic


class Sources:
    """A file that cannot be used reads as an empty one.

    Whatever leads into a function's body notes that it was read, so reach bodies through `chain`, `chain_to` and
    `fields`, and never through the children of a module or a class.

    `drifted` has the files that proved newer than the snapshot, or could not be read. What is inferred from them
    must not be stored.
    """

    def __init__(self, tracker: Tracker, facts: Facts, caches: Caches) -> None:
        self.drifted: set[str] = set()
        self._tracker, self._facts, self._caches = tracker, facts, caches
        self._snapshot = Snapshot(0, Listing(), {}, {})
        self._lines = LRUCache[str, Lines](_TEXTS_KEPT, lambda lines: _weight(lines.text, _TEXTS_KEPT))
        self._files = LRUCache[str, _PythonFile](_SUMMARIES_KEPT, lambda f: _weight(f.summary.text, _SUMMARIES_KEPT))
        self._latest: _PythonFile | None = None
        self._visit: _Visit | None = None

    def follow(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.drifted -= snapshot.changed
        for path in snapshot.changed:
            if path not in snapshot.stamps:
                self._cache_of(path).forget(_SKELETONS, [path])
            self._lines.pop(path, None)
            self.release(path)

    def release(self, path: str) -> None:
        """Free the file's summary. It is made again if it is needed."""
        self._files.pop(path, None)
        self._latest = self._visit = None

    def text(self, path: str) -> str:
        return self.lines(path).text

    def lines(self, path: str) -> Lines:
        self._tracker.read(Aspect.TEXT, path)
        if (lines := self._lines.get(path)) is None:
            file = self._files.get(path)
            lines = self._lines[path] = Lines(file.summary.text if file else self._read(path))
        return lines

    def summary(self, path: str) -> Summary:
        self._tracker.read(Aspect.TEXT, path)
        return self._file(path).summary

    def module(self, path: str) -> Scope:
        return self._module(self._file(path))

    def chain(self, path: str, offset: int) -> list[Scope]:
        """The scopes whose bodies hold `offset`, outermost first."""
        visit = self._visit
        if visit and visit.start <= offset <= visit.end and visit.path == path:
            self._tracker.reads.append(visit.topic)
            return visit.chain
        chain = self._entering(path, offset).chain(offset)
        if chain[-1].kind == "function":
            self._visit = _Visit(path, *chain[-1].stretch_around(offset), chain, self._file(path).topic_at(offset))
        return chain

    def outer_scope(self, path: str, offset: int) -> Scope:
        """The outermost function around `offset`, whose body is left unread, or else the class or the module."""
        return self.module(path).chain(offset, enters_functions=False)[-1]

    def chain_to(self, path: str, at: int) -> list[Scope]:
        """The scopes down to the one whose name stands at `at`."""
        file = self._file(path)
        if at not in file.chains_to:
            file.chains_to[at] = self._module(file).chain_to(at), file.topic_at(at)
        chain, topic = file.chains_to[at]
        self._tracker.reads.append(topic)
        return chain

    def fields(self, path: str, class_: Scope, name: str) -> list[Expression]:
        """What the methods of a class assign to `self.name`."""
        self._tracker.read(Aspect.OCCURRENCES, path, name)
        return self._file(path).summary.fields(class_, name)

    def occurrences(self, path: str, word: str) -> list[int]:
        self._tracker.read(Aspect.OCCURRENCES, path, word)
        file = self._file(path)
        if word not in file.occurrences:
            file.occurrences[word] = occurrences(file.summary.text, word)
        return file.occurrences[word]

    def spells(self, path: str, phrase: str) -> bool:
        self._tracker.read(Aspect.SPELLS, path, phrase)
        return phrase in self._file(path).summary.text

    def own_facts(self, path: str) -> OwnFacts:
        """A Python file's facts, without waiting for the others. Until those are read, it lacks what helpers bind."""
        if is_two_sided(path):
            return _NO_FACTS
        file = self._file(path)
        is_scanned = Job.PYTHON in self._tracker.ready and path in self._snapshot.stamps
        if is_scanned and (file.facts is None or file.facts.scanned.facts is not self._facts.of_file(path)):
            file.facts = OwnFacts(Scanned(self._facts.of_file(path), self._facts.spans(path), ""))
        elif file.facts is None:
            file.facts = OwnFacts(scan_python(file.summary, self._snapshot.listing.patterns))
        return file.facts

    def _entering(self, path: str, offset: int) -> Scope:
        file = self._file(path)
        self._tracker.reads.append(file.topic_at(offset))
        return self._module(file)

    def _module(self, file: _PythonFile) -> Scope:
        if file.is_to_be_cached:
            file.is_to_be_cached = False
            row = Row(self._snapshot.stamps[file.path], 0, 0, file.summary.pack())
            self._cache_of(file.path).put(_SKELETONS, [(file.path, row)])
        return file.summary.module

    def _file(self, path: str) -> _PythonFile:
        file = self._latest
        if file is None or file.path != path:
            self._tracker.require(Job.LISTING)
            if (file := self._files.get(path)) is None:
                file = self._files[path] = self._open(path)
                self._visit = None  # its file may have been dropped to make room
            self._latest = file
        self._tracker.reads.append(file.skeleton)
        return file

    def _open(self, path: str) -> _PythonFile:
        lines, snapshot = self._lines.get(path), self._snapshot
        file = _PythonFile(path, summary_of(path, lines.text if lines else self._read(path)))
        is_as_listed = path in snapshot.stamps and path not in snapshot.unsaved and path not in self.drifted
        if is_as_listed and file.summary.text:
            row = self._cache_of(path).get(_SKELETONS, path)
            if row and row.stamp == snapshot.stamps[path]:
                file.summary.unpack(row.data)
            else:
                file.is_to_be_cached = True
        return file

    def _cache_of(self, path: str) -> Cache:
        return self._caches[self._snapshot.listing.root_of(path) or ""]

    def _read(self, path: str) -> str:
        snapshot = self._snapshot
        try:
            if path in snapshot.unsaved:
                check_size(len(snapshot.unsaved[path]))
                return snapshot.unsaved[path]
            text, stamp = read_stamped(path)
        except UnusableFile as error:
            if path in snapshot.stamps and isinstance(error, Mishap):
                self.drifted.add(path)
            return ""
        if stamp != snapshot.stamps.get(path, stamp):
            self.drifted.add(path)
        return text


def _weight(text: str, capacity: int) -> int:
    return min(len(text) + _OVERHEAD, capacity)
