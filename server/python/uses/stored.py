"""The uses of each file: stored where they are known and still hold, and otherwise resolved as they are asked for."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import msgspec

from ....patterns.languages import uses_bindings
from ....patterns.python.specials import is_special
from ...bindings.links import Key, Link
from ...db.cache import Cache, Row
from ...db.inputs.postings import Postings, RoughPostings
from ...db.jobs.indexing import STORE_JOBS
from ...db.jobs.jobs import Job
from ...db.tracking import LAYOUT, STRUCTURE, Remembered, source_of, topics_in
from ..resolver.resolver import Resolver
from . import finding, python_calls
from .python_calls import Mention
from .records import Denotation, FileUses
from .topics import Numbered, Topics, packed

log = logging.getLogger(__name__)

_FEW_FILES = 8  # whose words are quicker looked at one by one
_FILE_USES = msgspec.msgpack.Decoder(FileUses)
_WORDS = msgspec.msgpack.Decoder(dict[str, msgspec.Raw])
_BY_WORD = msgspec.msgpack.Decoder(dict[str, list[Denotation]])


@dataclass(slots=True)
class _Entry:
    """A file's `FileUses`, with its topics by number.

    Whether it `holds` is as of the revision `checked`. Whether its topics `agree` with its digest is as of the time
    when `changes_seen` topics had changed.
    """

    by_word: bytes
    mentions: bytes
    text: int
    topics: Numbered
    digest: int
    holds: bool = False
    checked: int = -1
    agree: bool = False
    changes_seen: int | None = None


class _Survey(NamedTuple):
    """The files that had no entry that held, at a revision."""

    revision: int
    without_entry: list[str]


class StoredUses:
    def __init__(self, resolver: Resolver) -> None:
        self._store, self._tracker = resolver.store, resolver.store.tracker
        self._topics = Topics(resolver)
        self._entries: dict[str, _Entry | None] = {}
        # What has been resolved in files with no entry that holds, so that an interrupted search loses nothing.
        self._resolved: dict[object, Remembered[list[Denotation]]] = {}
        self._mentioned: dict[object, Remembered[list[Mention]]] = {}
        self._users = Postings()
        self._mentioners: RoughPostings | None = None
        self._survey: _Survey | None = None

    def follow(self, resolver: Resolver) -> None:
        self._topics.resolver, self._resolved, self._mentioned = resolver, {}, {}

    def files_with(self, word: str) -> list[str]:
        """The files in which the word may be a use. Once every entry has been checked, their words need no search."""
        sketches = self._store.sketches
        if (without_entry := self._few_without_entry()) is None:
            # A special method is used without its name.
            return sorted(filter(uses_bindings, self._store.stamps)) if is_special(word) else sketches.mentioners(word)
        unstored = (path for path in without_entry if is_special(word) or sketches.words_among(path, word))
        return sorted({*self._users[word], *unstored})

    def files_mentioning(self, callee: int, name: str) -> list[str]:
        """The files that may name the Python function, class or module of this number and name."""
        if (without_entry := self._few_without_entry()) is None:
            return self._store.sketches.mentioners(name)
        if self._mentioners is None:
            self._mentioners = RoughPostings()
            for path, entry in self._entries.items():
                self._mentioners.add(path, python_calls.callees_in(entry.mentions if entry else b""))
        wanted, entries = python_calls.as_packed(callee), self._entries
        stored = (
            path for path in self._mentioners[callee] if (entry := entries.get(path)) and wanted in entry.mentions
        )
        return sorted({*stored, *(path for path in without_entry if self._store.sketches.words_among(path, name))})

    def of_word(self, path: str, word: str) -> list[Denotation]:
        if entry := self._holding(path):
            return _decoder_of(word).decode(entry.by_word).denotations
        resolve = partial(finding.of_word, self._topics.resolver, path, word)
        return self._tracker.remember(self._resolved, (path, word), resolve)

    def denoting(self, path: str, word: str, keys: set[Key]) -> list[Denotation]:
        return [denotation for denotation in self.of_word(path, word) if not keys.isdisjoint(denotation.keys)]

    def of_file(self, path: str) -> dict[str, list[Denotation]]:
        entry = self._holding(path)
        return _BY_WORD.decode(entry.by_word) if entry else finding.of_file(self._topics.resolver, path)[0]

    def mentions_of(self, path: str, callee: int, name: str) -> list[Mention]:
        """Where a file names the Python function, class or module of this number and name."""
        if entry := self._holding(path):
            return list(python_calls.mentions_in(entry.mentions, callee))
        resolve = partial(finding.mentions_by_word, self._topics.resolver, path, name)
        return [
            each for each in self._tracker.remember(self._mentioned, (path, name), resolve) if each.callee == callee
        ]

    def links_at(self, path: str, at: int, word: str) -> list[Link]:
        """The bindings that the word denotes, if that can be told with no work at all."""
        entry = self._entries.get(path)
        if not (entry and entry.holds and entry.checked == self._tracker.revision):
            return []
        denotations = (
            each
            for each in self.of_word(path, word)
            if any(use.at == at and use.kind != "operator" for use in each.uses)
        )
        links = (self._topics.resolver.linker.with_key(key) for each in denotations for key in each.keys)
        return [link for link in links if link]

    def check_entries(self) -> list[str]:
        """Check every file's entry, which spares the next questions that work. Returns the files where none holds."""
        stamps = self._store.snapshot.stamps
        for gone in self._entries.keys() - stamps.keys():
            self._set_entry(gone, None)
            del self._entries[gone]
        without_entry = sorted(path for path in stamps if uses_bindings(path) and not self._holding(path))
        self._survey = _Survey(self._tracker.revision, without_entry)
        return without_entry

    def missing(self) -> list[str]:
        """The files to resolve. Those that are unsaved, or that read an unsaved one, would soon be outdated again."""
        unsaved = self._store.snapshot.unsaved.keys()
        return [path for path in self.check_entries() if not self._rests_on(path, unsaved)]

    def resolve(self, path: str) -> FileUses | None:
        """None if a file that was read for it has changed on disk, unknown to the snapshot."""
        self._store.require(*STORE_JOBS)
        sources = self._store.sources
        with self._tracker.recording() as reads:
            by_word, mentions = finding.of_file(self._topics.resolver, path)
        problem = sources.summary(path).problem
        topics = topics_in(reads)
        others = packed({LAYOUT, STRUCTURE, *(topic for topic in topics if topic[1] != path)})
        digest = self._topics.digest(self._topics.numbered(others))
        sources.release(path)
        if sources.drifted and not sources.drifted.isdisjoint(map(source_of, topics)):
            return None
        return FileUses(
            msgspec.msgpack.encode(by_word),
            python_calls.packed(mentions),
            self._store.sketches.text_digest(path),
            others,
            digest,
            problem,
        )

    def keep(self, files: Iterable[tuple[str, FileUses]]) -> None:
        """They may have been resolved before the latest edits. Each is checked when it is asked for."""
        rows: list[tuple[str, Row]] = []
        for path, found in files:
            if found.problem and found.problem != self._store.problem(path):
                log.warning("%s: %s", path, found.problem)
            self._set_entry(path, found)
            rows.append((path, Row("", 0, 0, msgspec.msgpack.encode(found))))
        self._cache.put(Job.USES.name, rows)

    def prune(self) -> None:
        self._cache.forget(Job.USES.name, self._cache.paths(Job.USES.name) - self._store.stamps.keys())
        self._resolved, self._mentioned = {}, {}

    @property
    def _cache(self) -> Cache:
        """What a library's code denotes depends on the whole workspace, so it is not kept in the library's cache."""
        return self._store.caches[self._store.listing.main_root]

    def _few_without_entry(self) -> list[str] | None:
        """None if there are many, or if the entries have not been checked since the last change."""
        survey = self._survey
        if not survey or survey.revision != self._tracker.revision or len(survey.without_entry) > _FEW_FILES:
            return None
        return survey.without_entry

    def _holding(self, path: str) -> _Entry | None:
        self._tracker.require(Job.PYTHON)
        if path not in self._entries:
            row = self._cache.get(Job.USES.name, path)
            self._set_entry(path, _FILE_USES.decode(row.data) if row else None)
        entry = self._entries[path]
        if entry and entry.checked != self._tracker.revision:
            self._store.require(*STORE_JOBS)
            is_same_text = entry.text == self._store.sketches.text_digest(path)
            entry.holds = is_same_text and self._topics_agree(entry)
            entry.checked = self._tracker.revision
        return entry if entry and entry.holds else None

    def _topics_agree(self, entry: _Entry) -> bool:
        if entry.changes_seen is None or self._topics.may_have_changed(entry.topics, entry.changes_seen):
            entry.agree = entry.digest == self._topics.digest(entry.topics)
        entry.changes_seen = len(self._topics.changes)
        return entry.agree

    def _rests_on(self, path: str, files: Collection[str]) -> bool:
        entry = self._entries[path]
        return path in files or (entry is not None and self._topics.are_about_any(entry.topics, files))

    def _set_entry(self, path: str, found: FileUses | None) -> None:
        old, self._survey = self._entries.get(path), None
        self._users.replace(
            path, _WORDS.decode(old.by_word) if old else (), _WORDS.decode(found.by_word) if found else ()
        )
        if found and self._mentioners is not None:
            known = python_calls.callees_in(old.mentions if old else b"")
            self._mentioners.add(path, python_calls.callees_in(found.mentions) - known)
        self._entries[path] = found and _Entry(
            found.by_word, found.mentions, found.text, self._topics.numbered(found.topics), found.digest
        )


@lru_cache(maxsize=64)
def _decoder_of(word: str) -> msgspec.msgpack.Decoder[Any]:
    """It leaps over the other words of an entry, which a search would otherwise decode for each of a thousand files."""
    field = "denotations", list[Denotation], msgspec.field(default_factory=list[Denotation], name=word)
    return msgspec.msgpack.Decoder(msgspec.defstruct("OneWord", [field]))
