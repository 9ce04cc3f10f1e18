"""The text of any file and the summary of a Python one, made on demand. The most recently used are kept."""

from dataclasses import dataclass

from cachetools import LRUCache

from ....patterns.languages import is_notebook, is_two_sided
from ....patterns.limits import TransientError, UnusableFile
from ....patterns.python.nodes import Expression
from ....patterns.python.notebooks import Notebook
from ....patterns.python.scopes import Scope
from ....patterns.python.summary import Summary
from ....patterns.text import Lines
from ....providers.facts import Export, Lookup
from ....providers.scanning import Scanned, scan_python
from ...limits import NOTEBOOKS_KEPT, SUMMARIES_KEPT, TEXTS_KEPT
from ...workspace.reading import check_size, read_stamped
from ..cache import Cache
from ..jobs.job import Job
from ..jobs.scanner import summary_of
from ..queries import Input, InputRead, Queries, lookup, shown_by
from .files import Files
from .python_file import SKELETON, OwnFacts, PythonFile

_TEXT = Input("text", Job.LISTING, shows_all=True)
_NO_FACTS = OwnFacts(Scanned([], [], ""))
_OVERHEAD = 2000  # of an empty file, as characters of text


@dataclass(slots=True)
class _Visit:
    """The stretch of a scope that was last looked into. Nine lookups in ten are for the same one again."""

    path: str
    start: int
    end: int
    chain: list[Scope]
    read: InputRead


class Sources(Queries):
    """A file that cannot be used reads as an empty one. The text of a notebook is the Python in its cells.

    A Python file is read by *parts*: its skeleton, and each block. So reach a function's body through `chain`,
    `chain_to`, `scopes_in` and `fields`, which record that read, and never through the children of a module or a class.
    """

    def __init__(self, files: Files, cache: Cache) -> None:
        super().__init__(files.db)
        self._files, self._cache = files, cache
        self._lines = LRUCache[str, Lines](TEXTS_KEPT, lambda lines: _weight(lines.text, TEXTS_KEPT))
        self._python = LRUCache[str, PythonFile](SUMMARIES_KEPT, lambda f: _weight(f.summary.text, SUMMARIES_KEPT))
        self._notebooks = LRUCache[str, Notebook](NOTEBOOKS_KEPT, lambda n: _weight(n.file.text, NOTEBOOKS_KEPT))
        self._latest: tuple[PythonFile, InputRead] | None = None
        self._visit: _Visit | None = None

    def release(self, path: str) -> None:
        """Frees the file's text and summary. They are made again if they are needed."""
        self._lines.pop(path, None)
        self._python.pop(path, None)
        self._notebooks.pop(path, None)
        self._latest = self._visit = None

    def text(self, path: str) -> str:
        return self.lines(path).text

    def lines(self, path: str) -> Lines:
        self.db.read(_TEXT, path)
        if (lines := self._lines.get(path)) is None:
            file = self._python.get(path)
            lines = self._lines[path] = Lines(file.summary.text if file else self._read(path))
        return lines

    def notebook(self, path: str) -> Notebook | None:
        self.db.read(_TEXT, path)
        return self._notebook(path) if is_notebook(path) else None

    def position(self, path: str, offset: int) -> tuple[int, int]:
        """The line and the column in the file, which for a notebook is its JSON."""
        if notebook := self.notebook(path):
            return notebook.file.position(notebook.span_in_file((offset, offset))[0])
        return self.lines(path).position(offset)

    def offset(self, path: str, line: int, column: int, encoding: str = "utf-32") -> int:
        """The reverse of `position`."""
        if notebook := self.notebook(path):
            return notebook.offset_in_module(notebook.file.offset(line, column, encoding))
        return self.lines(path).offset(line, column, encoding)

    def summary(self, path: str) -> Summary:
        self.db.read(_TEXT, path)
        return self._file(path).summary

    def module(self, path: str) -> Scope:
        return self._file(path).module

    def parts(self, path: str) -> range:
        return range(SKELETON, len(self._file(path).summary.blocks))

    def scopes_in(self, path: str, part: int) -> list[Scope]:
        file = self._file(path)
        self.db.reads.append(self._part_of(path, part))
        return file.scopes_in(part)

    def chain(self, path: str, offset: int) -> list[Scope]:
        """The scopes whose bodies hold `offset`, outermost first."""
        visit = self._visit
        if visit and visit.start <= offset <= visit.end and visit.path == path:
            self.db.reads.append(visit.read)
            return visit.chain
        file = self._file(path)
        chain = file.module.chain(offset)
        read = self._part_of(path, file.part_at(chain[-1].start) if len(chain) > 1 else SKELETON)
        self.db.reads.append(read)
        self._visit = _Visit(path, *chain[-1].stretch_around(offset), chain, read)
        return chain

    def outer_scope(self, path: str, offset: int) -> Scope:
        """The outermost function around `offset`, whose body is left unread, or else the class or the module."""
        return self.module(path).chain(offset, enters_functions=False)[-1]

    def chain_to(self, path: str, at: int) -> list[Scope]:
        """The scopes down to the one whose name stands at `at`."""
        file = self._file(path)
        self.db.reads.append(self._part_of(path, file.part_at(at)))
        return file.chain_to(at)

    def fields(self, path: str, class_: Scope, name: str) -> list[Expression]:
        """What the methods of a class assign to `self.name`."""
        self.db.read(self._blocks_with, path, name)
        return self._file(path).summary.fields(class_, name)

    def occurrences(self, path: str, word: str) -> list[int]:
        self.db.read(self._blocks_with, path, word)
        return self._file(path).occurrences(word)

    @lookup(Job.LISTING)
    def spells(self, path: str, phrase: str) -> bool:
        return phrase in self._file(path).summary.text

    def own_facts(self, path: str) -> OwnFacts:
        """A Python file's facts, without waiting for the others.

        Until those are read, it lacks what helpers bind. So a query may rely only on its exports and lookups.
        """
        if is_two_sided(path):
            return _NO_FACTS
        file = self._file(path)
        scan = self._files.scans[Job.PYTHON].get(path) if Job.PYTHON in self.db.ready else None
        if scan and (file.facts is None or file.facts.scanned.facts is not scan.facts):
            file.facts = OwnFacts(Scanned(scan.facts, scan.spans, ""))
        elif file.facts is None:
            file.facts = OwnFacts(scan_python(file.summary, self._files.listing.patterns))
        return file.facts

    # What the lookups show

    @shown_by(Job.LISTING)
    def _skeleton(self, path: str) -> object:
        facts = self.own_facts(path).scanned.facts
        return self._file(path).skeleton_digest, [fact for fact in facts if isinstance(fact, Export | Lookup)]

    @shown_by(Job.LISTING)
    def _block(self, path: str, number: int) -> object:
        """Its number means something only with the skeleton."""
        file = self._file(path)
        return file.skeleton_digest, file.block_digest(number)

    @shown_by(Job.LISTING)
    def _blocks_with(self, path: str, word: str) -> object:
        file = self._file(path)
        return [(number, file.block_digest(number)) for number in file.blocks_with(word)]

    def _part_of(self, path: str, part: int) -> InputRead:
        return (self._skeleton, path) if part == SKELETON else (self._block, path, part)

    def _file(self, path: str) -> PythonFile:
        if self._latest is None or self._latest[0].path != path:
            self.db.require(Job.LISTING)
            if (file := self._python.get(path)) is None:
                file = self._python[path] = self._open(path)
                self._visit = None  # its file may have been dropped to make room
            self._latest = file, (self._skeleton, path)
        file, skeleton = self._latest
        self.db.reads.append(skeleton)
        return file

    def _open(self, path: str) -> PythonFile:
        lines, snapshot = self._lines.get(path), self._files.snapshot
        is_saved = path in snapshot.stamps and path not in snapshot.unsaved
        summary = summary_of(path, lines.text if lines else self._read(path))
        return PythonFile(path, summary, self._cache if is_saved else None)

    def _read(self, path: str) -> str:
        return self._notebook(path).code if is_notebook(path) else self._read_file(path)

    def _notebook(self, path: str) -> Notebook:
        if (notebook := self._notebooks.get(path)) is None:
            try:
                notebook = Notebook(self._read_file(path))
            except UnusableFile:
                notebook = Notebook("")
            self._notebooks[path] = notebook
        return notebook

    def _read_file(self, path: str) -> str:
        snapshot = self._files.snapshot
        try:
            if path in snapshot.unsaved:
                check_size(path, len(snapshot.unsaved[path]))
                return snapshot.unsaved[path]
            text, stamp = read_stamped(path)
        except UnusableFile as error:
            if path in snapshot.stamps and isinstance(error, TransientError):
                self._files.note_drift(path)
            return ""
        if stamp != snapshot.stamps.get(path, stamp):
            self._files.note_drift(path)
        return text


def _weight(text: str, capacity: int) -> int:
    return min(len(text) + _OVERHEAD, capacity)
