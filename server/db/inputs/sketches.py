"""What is known of every Python file without parsing it: its words, and roughly what its classes declare."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from cachetools import LRUCache

from ....patterns.languages import STUBS
from ....patterns.needles import Needles
from ....patterns.python.sketch import ClassSketch
from ..jobs.jobs import Findings, Job
from ..tracking import Aspect, Source, Tracker
from .postings import Postings

_NOTHING = Findings()
_FEW_WORDS = 12  # are quicker searched for one by one


class SketchedClass(NamedTuple):
    """The class that comes at this `number` in its file."""

    path: str
    number: int
    sketch: ClassSketch


class Classes(NamedTuple):
    in_sources: list[SketchedClass]
    in_stubs: list[SketchedClass]


class Sketches:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._files: dict[str, Findings] = {}
        self._by_name, self._by_member = Postings(), Postings()
        self._named: dict[str, Classes] = {}
        self._declaring: dict[str, Classes] = {}
        self._numbers = LRUCache[str, dict[str, list[int]]](8)
        self._mentioners = LRUCache[str, set[str]](1000)
        self._word_sets = LRUCache[str, frozenset[str]](8)

    def record(self, path: str, new: Findings) -> None:
        old = self._files.pop(path, _NOTHING)
        if new != _NOTHING:
            self._files[path] = new
        changed: list[Source | str] = []
        if old.words != new.words:
            changed.append(Source.WORDS)
            self._word_sets.pop(path, None)
            self._update_mentioners(path, old.words, new.words)
        if old.classes != new.classes:
            changed.append(Source.CLASSES)
            self._by_name.replace(path, _names(old), _names(new))
            self._by_member.replace(path, _members(old), _members(new))
            self._named, self._declaring = {}, {}
            self._numbers.pop(path, None)
        if changed and Job.PYTHON in self._tracker.ever_ready:
            self._tracker.changed(changed)

    def words_among(self, path: str, words: str) -> frozenset[str]:
        """Those of the words that the file holds. They are given with spaces between them, and are what is noted."""
        self._tracker.read(Aspect.WORDS, path, words)
        if (held := self._word_sets.get(path)) is None:
            held = self._word_sets[path] = frozenset(self._files.get(path, _NOTHING).words.split())
        return held.intersection(words.split())

    def imports(self) -> set[str]:
        """The top-level modules that any file imports. For a choice of libraries, which nothing remembers."""
        self._tracker.require(Job.PYTHON)
        return {module for findings in self._files.values() for module in findings.imports}

    def text_digest(self, path: str) -> int:
        self._tracker.require(Job.PYTHON)
        return self._files.get(path, _NOTHING).digest

    def mentioners(self, word: str) -> list[str]:
        """The files that hold this word."""
        self._tracker.read(Aspect.MENTIONERS, word)
        if word not in self._mentioners:
            # A search skips ahead by its last character, so it is quicker without the final space.
            begun, whole = f" {word}", f" {word} "
            files = self._files.items()
            self._mentioners[word] = {path for path, found in files if begun in found.words and whole in found.words}
        return sorted(self._mentioners[word])

    def mentions(self, words: Collection[str]) -> dict[str, set[str]]:
        """For each file in order, those of the words that it holds, if any. For searches, which nothing remembers."""
        self._tracker.require(Job.PYTHON)
        found: dict[str, set[str]] = {}
        if len(words) < _FEW_WORDS:
            for word in words:
                for path in self.mentioners(word):
                    found.setdefault(path, set()).add(word)
            return dict(sorted(found.items()))
        needles = Needles(f" {word} " for word in words)
        for path, findings in sorted(self._files.items()):
            self._tracker.require(Job.PYTHON)
            if held := needles.found_in(findings.words):
                found[path] = {word.strip() for word in held}
        return found

    def named(self, name: str) -> Classes:
        self._tracker.read(Aspect.CLASS, name)
        if name not in self._named:
            self._named[name] = self._classes(self._by_name[name], lambda path: self._numbers_by_name(path)[name])
        return self._named[name]

    def declaring(self, member: str) -> Classes:
        """What this notes covers the classes' names and files. For their other members, ask `named` too."""
        self._tracker.read(Aspect.MEMBER, member)
        if member not in self._declaring:
            self._declaring[member] = self._classes(self._by_member[member], partial(self._numbers_declaring, member))
        return self._declaring[member]

    def offset(self, class_: SketchedClass) -> int:
        """Where the class's name stands."""
        self._tracker.read(Aspect.SKELETON, class_.path)
        return self._files[class_.path].class_offsets[class_.number]

    def _update_mentioners(self, path: str, old: str, new: str) -> None:
        if self._mentioners:
            for word in set(old.split()).symmetric_difference(new.split()):
                if word in self._mentioners:
                    self._mentioners[word] ^= {path}

    def _classes(self, paths: list[str], numbers_in: Callable[[str], list[int]]) -> Classes:
        classes = Classes([], [])
        for path in paths:
            sketches = self._files[path].classes
            found = (SketchedClass(path, number, sketches[number]) for number in numbers_in(path))
            (classes.in_stubs if path.endswith(STUBS) else classes.in_sources).extend(found)
        return classes

    def _numbers_by_name(self, path: str) -> dict[str, list[int]]:
        """Kept, since each of the thousands of classes in one file may be asked for in turn."""
        if path not in self._numbers:
            numbers: dict[str, list[int]] = defaultdict(list)
            for number, sketch in enumerate(self._files[path].classes):
                numbers[sketch.name].append(number)
            self._numbers[path] = numbers
        return self._numbers[path]

    def _numbers_declaring(self, member: str, path: str) -> list[int]:
        spaced = f" {member} "
        return [number for number, sketch in enumerate(self._files[path].classes) if spaced in sketch.members]


def _names(findings: Findings) -> set[str]:
    return {sketch.name for sketch in findings.classes}


def _members(findings: Findings) -> set[str]:
    return {member for sketch in findings.classes for member in sketch.members.split()}
