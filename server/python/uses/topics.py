"""The digest of each topic. None depends on positions, so an edit outdates only what read the edited part."""

import json
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NewType, assert_never

import msgspec

from ....patterns.expression import pattern
from ....providers.facts import Binding, Export, Fact, Fetch, Implementation, Lookup, Mark, Text
from ...bindings.linker import Linker
from ...db.jobs.jobs import Job
from ...db.tracking import Aspect, Source, Topic, source_of
from ...workspace.digests import digest, text_digest
from ..resolver.resolver import Resolver

_WITHOUT_CODE = pattern(r"\n [ \t]*+ (?: \# [^\n]*+ )? (?=\n)")  # a blank line, or a comment's
_FEW_CHANGES = 30  # that are quicker looked for one by one
_SUM_LIMIT = 2**63

# A set of topics as an array of their numbers, which hold in one process only.
Numbered = NewType("Numbered", bytes)


def packed(topics: set[Topic]) -> bytes:
    """The form in which topics are stored.

    A block is known by its number, which means something only with its file's skeleton.
    """
    skeletons = {(Aspect.SKELETON, path, "") for aspect, path, _ in topics if aspect is Aspect.BLOCK}
    spelled = sorted(f"{aspect:d} {len(subject)} {subject}{detail}" for aspect, subject, detail in topics | skeletons)
    return zlib.compress(json.dumps(spelled).encode(), 1)


class Topics:
    """Numbers the topics that stored uses rest on, and keeps the digest of each.

    `changes` lists a topic's number each time that its digest is found to have changed.
    """

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.changes: list[int] = []
        self._store = resolver.store
        self._revision = self._store.tracker.revision
        self._numbers: dict[str, int] = {}
        self._spellings: list[str] = []
        self._digests: dict[int, int] = {}
        self._by_source: dict[Source | str, list[int]] = defaultdict(list)
        self._in_doubt: list[int] = []
        self._structures: dict[str, tuple[list[Fact], int]] = {}

    def numbered(self, packed_topics: bytes) -> Numbered:
        spellings: list[str] = json.loads(zlib.decompress(packed_topics))
        for spelling in set(spellings).difference(self._numbers):
            self._numbers[spelling] = len(self._spellings)
            self._spellings.append(spelling)
        return Numbered(array("I", map(self._numbers.__getitem__, spellings)).tobytes())

    def catch_up(self) -> None:
        """Digest anew the topics whose sources have changed."""
        tracker = self._store.tracker
        if self._revision != tracker.revision:
            for source in tracker.changed_since(self._revision):
                self._in_doubt += self._by_source.get(source, ())
            self._revision = tracker.revision
        while self._in_doubt:
            number = self._in_doubt[-1]
            if (now := self._compute(number)) != self._digests[number]:
                self._digests[number] = now
                self.changes.append(number)
            self._in_doubt.pop()

    def digest(self, topics: Numbered) -> int:
        """Of these topics together, as they are now."""
        self.catch_up()
        numbers = memoryview(topics).cast("I")
        for number in set(numbers).difference(self._digests):
            self._digests[number] = self._compute(number)
            self._by_source[source_of(self._topic(number))].append(number)
        return sum(map(self._digests.__getitem__, numbers)) % _SUM_LIMIT

    def may_have_changed(self, topics: Numbered, seen: int) -> bool:
        """Since `changes` had the length `seen`. This is a hundred times quicker than `digest`."""
        self.catch_up()
        return len(self.changes) - seen > _FEW_CHANGES or _holds_any(topics, self.changes[seen:])

    def are_about_any(self, topics: Numbered, paths: Iterable[str]) -> bool:
        return any(_holds_any(topics, self._by_source.get(path, ())) for path in paths)

    def _topic(self, number: int) -> tuple[Aspect, str, str]:
        aspect, length, rest = self._spellings[number].split(" ", 2)
        return Aspect(int(aspect)), rest[: int(length)], rest[int(length) :]

    def _compute(self, number: int) -> int:
        return text_digest(f"{self._spellings[number]} {self._state(*self._topic(number))!r}")

    def _state(self, aspect: Aspect, subject: str, detail: str) -> object:
        """All that a lookup of the topic can have shown to the resolver."""
        store, linker, modules = self._store, self.resolver.linker, self.resolver.modules
        match aspect:
            case Aspect.BOUND:
                return _bindings(linker, subject, Job.BINDINGS)
            case Aspect.BOUND_IN_PYTHON:
                return _bindings(linker, subject, Job.PYTHON)
            case Aspect.TEXT:
                return store.sketches.text_digest(subject)
            case Aspect.SKELETON:
                return self._skeleton(subject)
            case Aspect.BLOCK:
                return self._blocks(subject, [int(detail)])
            case Aspect.OCCURRENCES:
                summary = store.sources.summary(subject)
                holding = {summary.block_at(at) for at in store.sources.occurrences(subject, detail)}
                return self._blocks(subject, sorted(number for number in holding if number is not None))
            case Aspect.SPELLS:
                return store.sources.spells(subject, detail)
            case Aspect.WORDS:
                return sorted(store.sketches.words_among(subject, detail))
            case Aspect.DECLARATIONS:
                return store.outlines.digest(subject)
            case Aspect.LAYOUT:
                return store.listing.layout, modules.package_files()
            case Aspect.MODULE:
                return modules.paths_named(subject)
            case Aspect.STRUCTURE:
                files = sorted(store.facts.by_file(Job.BINDINGS).items())
                return [(path, own) for path, facts in files if (own := self._structure(path, facts))]
            case Aspect.EXPORTS:
                return [(path, _unmarked(export)) for path, export in store.facts.find(Export, job=Job.PYTHON)]
            case Aspect.DEFINERS:
                return store.outlines.definers(subject)
            case Aspect.MENTIONERS:
                return store.sketches.mentioners(subject)
            case Aspect.CLASS:
                return [(found.path, found.sketch) for group in store.sketches.named(subject) for found in group]
            case Aspect.MEMBER:
                return [
                    (found.path, found.sketch.name) for group in store.sketches.declaring(subject) for found in group
                ]
            case _:
                assert_never(aspect)

    def _skeleton(self, path: str) -> object:
        summary = self._store.sources.summary(path)
        text = "\0".join(summary.text[start:end] for start, end in summary.skeleton())
        facts = self._store.sources.own_facts(path).scanned.facts
        return text_digest(_WITHOUT_CODE.sub("", text)), [fact for fact in facts if isinstance(fact, Export | Lookup)]

    def _blocks(self, path: str, numbers: list[int]) -> object:
        summary = self._store.sources.summary(path)
        blocks = ((number, summary.blocks[number]) for number in numbers if number < len(summary.blocks))
        return [(number, text_digest(summary.text[block.start : block.end])) for number, block in blocks]

    def _structure(self, path: str, facts: list[Fact]) -> int:
        """Of the file's facts that bear on more than the bindings of one name."""
        known, own = self._structures.get(path, (None, 0))
        if known is not facts:
            structural = [_unmarked(fact) for fact in facts if _is_structural(fact)]
            own = digest(structural) if structural else 0
            self._structures[path] = facts, own
        return own


def _holds_any(topics: Numbered, numbers: Iterable[int]) -> bool:
    """May be true by chance, where the halves of two neighbours spell a number."""
    return any(array("I", [number]).tobytes() in topics for number in numbers)


def _is_structural(fact: Fact) -> bool:
    if isinstance(fact, Binding):
        return fact.value is not None or not isinstance(fact.name, Text)
    return not isinstance(fact, Fetch | Implementation | Lookup)


def _bindings(linker: Linker, name: str, job: Job) -> object:
    """With each one's rank among the places, which decides the order in which they are shown."""
    found = linker.facts.find(Binding, name, job)
    marks = [(path, binding.name.mark) for path, binding in found if isinstance(binding.name, Text)]
    spans = [(path, linker.facts.span(path, mark)) for path, mark in marks]
    ranks = {span: rank for rank, span in enumerate(sorted(set(spans)))}
    return [(path, _unmarked(binding)) for path, binding in found], [ranks[span] for span in spans]


def _unmarked(value: Any) -> object:
    """A fact without its marks, which a new binding above it renumbers, and without what only hover shows."""
    if isinstance(value, Binding):
        value = msgspec.structs.replace(value, doc="", bodies=(), signature=None)
    if isinstance(value, msgspec.Struct):
        return (
            None if isinstance(value, Mark) else (type(value).__name__, *map(_unmarked, msgspec.structs.astuple(value)))
        )
    return tuple(map(_unmarked, value)) if isinstance(value, tuple) else value  # pyright: ignore[reportUnknownArgumentType]
