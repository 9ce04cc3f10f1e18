"""What is known of every Python file without parsing it: its words, and roughly what its classes declare."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from cachetools import LRUCache

from ....patterns.languages import STUBS
from ....patterns.python.skim import ClassOutline
from ..jobs.job import Job, Scan
from ..queries import Index, Input, Queries, Source, lookup, shown_by
from .files import Files
from .postings import Postings, WordPostings

_NO_SCAN = Scan()
_POSITIONS = Input("positions of classes", Job.PYTHON)
_WORDS_KEPT = 1000  # with the files that hold them
_FILES_KEPT = 8  # with their words and classes in a form that is quick to search


class IndexedClass(NamedTuple):
    """The class that comes at this `number` in its file."""

    path: str
    number: int
    outline: ClassOutline


class Classes(NamedTuple):
    in_sources: list[IndexedClass]
    in_stubs: list[IndexedClass]


class PythonIndex(Queries):
    def __init__(self, files: Files) -> None:
        super().__init__(files.db)
        self._scans = files.scans[Job.PYTHON]
        self._by_word = WordPostings(self._scans)
        self._by_name, self._by_member = Postings(self._scans, _names), Postings(self._scans, _members)
        self._named: dict[str, Classes] = {}
        self._declaring: dict[str, Classes] = {}
        self._numbers = LRUCache[str, dict[str, list[int]]](_FILES_KEPT)
        self._mentioners = LRUCache[str, list[str]](_WORDS_KEPT)
        self._word_sets = LRUCache[str, frozenset[str]](_FILES_KEPT)

    def record(self, path: str, old: Scan, new: Scan) -> None:
        changed: list[Source] = []
        if (old.words, old.imports, old.library_calls) != (new.words, new.imports, new.library_calls):
            changed.append(Index.WORDS)
            self._by_word.outdate()
            self._word_sets.pop(path, None)
            for word in set(old.words.split()).symmetric_difference(new.words.split()) if self._mentioners else ():
                self._mentioners.pop(word, None)
        if old.classes != new.classes:
            changed.append(Index.CLASSES)
            self._by_name.replace(path, old, new)
            self._by_member.replace(path, old, new)
            self._named, self._declaring = {}, {}
            self._numbers.pop(path, None)
        self.db.changed(Job.PYTHON, changed)

    @lookup(Job.PYTHON)
    def words_among(self, path: str, words: str) -> list[str]:
        """Those of the words that the file holds. They are given with spaces between them."""
        if (held := self._word_sets.get(path)) is None:
            held = self._word_sets[path] = frozenset(self._scans.get(path, _NO_SCAN).words.split())
        return sorted(held.intersection(words.split()))

    @lookup(Job.PYTHON, Index.WORDS)
    def mentioners(self, word: str) -> list[str]:
        """The files that hold this word."""
        if (paths := self._mentioners.get(word)) is None:
            paths = self._mentioners[word] = self._by_word[word]
        return paths

    @lookup(Job.PYTHON, Index.WORDS)
    def imports(self) -> list[str]:
        """The top-level modules that any file imports."""
        return sorted({module for scan in self._scans.values() for module in scan.imports})

    @lookup(Job.PYTHON, Index.WORDS)
    def library_calls(self) -> list[str]:
        """The names that any file calls on something which is named like a shared library."""
        return sorted({name for scan in self._scans.values() for name in scan.library_calls})

    def named(self, name: str) -> Classes:
        self.db.read(self._classes_named, name)
        if name not in self._named:
            self._named[name] = self._classes(self._by_name[name], lambda path: self._numbers_by_name(path)[name])
        return self._named[name]

    def declaring(self, member: str) -> Classes:
        """This shows the classes' names and files. For their bases and other members, ask `named` too."""
        self.db.read(self._classes_declaring, member)
        if member not in self._declaring:
            paths = self._by_member[member]
            self._declaring[member] = self._classes(paths, lambda path: self._numbers_declaring(member, path))
        return self._declaring[member]

    def offset(self, class_: IndexedClass) -> int:
        """Where the class's name stands."""
        self.db.read(_POSITIONS, class_.path)
        return self._scans[class_.path].class_offsets[class_.number]

    @shown_by(Job.PYTHON, Index.CLASSES)
    def _classes_named(self, name: str) -> object:
        return [(found.path, found.outline) for group in self.named(name) for found in group]

    @shown_by(Job.PYTHON, Index.CLASSES)
    def _classes_declaring(self, member: str) -> object:
        return [(found.path, found.outline.name) for group in self.declaring(member) for found in group]

    def _classes(self, paths: list[str], numbers_in: Callable[[str], list[int]]) -> Classes:
        classes = Classes([], [])
        for path in paths:
            outlines = self._scans[path].classes
            found = (IndexedClass(path, number, outlines[number]) for number in numbers_in(path))
            (classes.in_stubs if path.endswith(STUBS) else classes.in_sources).extend(found)
        return classes

    def _numbers_by_name(self, path: str) -> dict[str, list[int]]:
        """Kept, since each of the thousands of classes in one file may be asked for in turn."""
        if path not in self._numbers:
            numbers: dict[str, list[int]] = defaultdict(list)
            for number, outline in enumerate(self._scans[path].classes):
                numbers[outline.name].append(number)
            self._numbers[path] = numbers
        return self._numbers[path]

    def _numbers_declaring(self, member: str, path: str) -> list[int]:
        spaced = f" {member} "
        return [number for number, outline in enumerate(self._scans[path].classes) if spaced in outline.members]


def _names(scan: Scan) -> set[str]:
    return {outline.name for outline in scan.classes}


def _members(scan: Scan) -> set[str]:
    return {member for outline in scan.classes for member in outline.members.split()}
