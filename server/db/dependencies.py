"""What a stored result rests on, in a form that any process can verify, in any checkout.

A *dependency* is an input or a stored query, with its arguments. Its *spelling* is those as JSON, such as
`["Facts._native_facts", "Binding", "fire"]`. Its *digest* covers the spelling and what it shows, so a result holds if
each of its digests is among the *present* ones, which the dependencies have now.

No digest covers a position, so an edit outdates only the results that read the edited part. A result that holds a
position must therefore read the text of that file.
"""

import json
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import compress, filterfalse
from typing import Any, NamedTuple

import msgspec

from ..workspace.digests import bytes_digest
from .cache import decoded
from .inputs.files import Files
from .jobs.job import STORE_JOBS
from .queries import Index, Input, InputRead, Source, source_of

_VARIANT_LIMIT = 2**62
_NEVER_PRESENT = -1

# The digest of a stored query's result, given its name and arguments. None if that cannot be told.
StoredDigest = Callable[[str, list[Any]], int | None]


class Dependencies(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Those of one result."""

    digests: bytes  # an array, as of when the result was worked out
    spellings: bytes  # a compressed list, in the same order, which is needed only for a digest that is not known

    @property
    def variant(self) -> int:
        """Tells its row from those of the same query in other states of the workspace."""
        return sum(array("q", self.digests)) % _VARIANT_LIMIT


class _Known(NamedTuple):
    """The digests of dependencies on one file or index, which hold while that has the digest `source_digest`."""

    source: str | int  # a packed path, or an index's number
    source_digest: int
    digests: bytes


_KNOWN = msgspec.msgpack.Decoder(list[_Known])


class _Group:
    """The present digests of the dependencies on one source."""

    __slots__ = ("news", "shared", "spellings")

    def __init__(self) -> None:
        self.shared, self.news = array("q"), array("q")  # those that other processes can have, and the rest
        self.spellings: list[bytes] = []  # of those that this process has made


class Digests:
    """The present digest of each dependency. Only those on a file or an index that has changed are made anew."""

    def __init__(self, files: Files, of_stored: StoredDigest) -> None:
        self._files, self._db, self._of_stored = files, files.db, of_stored
        self._present: set[int] = set()  # also those from other processes, which come without their spellings
        self._by_spelling: dict[bytes, int] = {}
        self._by_source: dict[Source | None, _Group] = defaultdict(_Group)  # under None, the stored queries
        self._on_unsaved: dict[int, bytes] = {}  # spellings by their digests, which each keystroke asks for again
        self._revision = self._db.revision

    def record(self, inputs: Iterable[InputRead], stored: Iterable[tuple[str, tuple[Any, ...]]]) -> Dependencies:
        """The stored queries are given by their names and arguments.

        They come last, so that none is run with arguments which an outdated input gave.
        """
        self._follow_changes()
        calls = [*((read[0].name, read[1:]) for read in inputs), *stored]
        spellings = [json.dumps([name, *map(self._files.portable, arguments)]).encode() for name, arguments in calls]
        digests = array("q", (self._digest(spelling) or _NEVER_PRESENT for spelling in spellings))
        return Dependencies(digests.tobytes(), zlib.compress(b"\n".join(spellings), 1))

    def are_unchanged(self, dependencies: Dependencies) -> bool:
        """False also if that cannot be told without their spellings."""
        self._follow_changes()
        digests = array("q", dependencies.digests)
        doubtful = set(filterfalse(self._present.__contains__, digests))
        if not doubtful:
            return True
        if doubtful <= self._on_unsaved.keys():
            spelled = [(digest, self._on_unsaved[digest]) for digest in doubtful]
        elif dependencies.spellings:
            pairs = zip(digests, zlib.decompress(dependencies.spellings).split(b"\n"), strict=True)
            spelled = compress(pairs, map(doubtful.__contains__, digests))
        else:
            return False
        return all(self._digest(spelling) == digest for digest, spelling in spelled)

    @property
    def has_news(self) -> bool:
        """Whether any digests have not been exported."""
        return any(source and group.news for source, group in self._by_source.items())

    def export(self, only_news: bool) -> bytes:
        """For another process. It spares that one from reading every file that its results have read."""
        self._follow_changes()
        known: list[_Known] = []
        for source, group in self._by_source.items():
            digests = group.news if only_news else group.shared + group.news
            if source is not None and digests and (source_digest := self._files.digest_of(source)):
                spelled = source.value if isinstance(source, Index) else self._files.packed(source)
                known.append(_Known(spelled, source_digest, digests.tobytes()))
            group.shared += group.news
            del group.news[:]
        return msgspec.msgpack.encode(known)

    def take_in(self, exported: bytes, are_news: bool) -> None:
        """Those of the files and indexes that are as they were."""
        for job in STORE_JOBS:
            self._db.require(job)
        self._follow_changes()
        for spelled, source_digest, digests in decoded(_KNOWN, exported) or ():
            source = Index(spelled) if isinstance(spelled, int) else self._files.unpacked(spelled)
            if source_digest == self._files.digest_of(source):
                group = self._by_source[source]
                self._add(array("q", digests), group.news if are_news else group.shared)

    def _add(self, digests: Iterable[int], kept: "array[int]") -> None:
        new = list(filterfalse(self._present.__contains__, digests))
        kept.fromlist(new)
        self._present.update(new)

    def _digest(self, spelling: bytes) -> int | None:
        """None if it cannot be told."""
        if spelling in self._by_spelling:
            return self._by_spelling[spelling]
        name, *portable = json.loads(spelling)
        arguments = list(map(self._files.absolute, portable))
        source: Source | None = None
        if input_ := Input.by_name.get(name):
            source = source_of((input_, *arguments))
            self._db.require(input_.job)
            if not input_.shows:
                shown = self._files.digest_of(source)
            elif (part := self._db.part_with(name)) is not None:
                shown, _ = self._db.run(input_.shows, (part, *arguments))
            else:
                return None
        elif (shown := self._of_stored(name, arguments)) is None:
            return None
        digest = self._by_spelling[spelling] = self._files.portable_digest((bytes_digest(spelling), shown))
        if source in self._files.snapshot.unsaved:
            self._on_unsaved[digest] = spelling
        self._by_source[source].spellings.append(spelling)
        self._add([digest], self._by_source[source].news)
        return digest

    def _follow_changes(self) -> None:
        db = self._db
        if self._revision != db.revision:
            is_reset = self._revision < db.reset_at
            for source in list(self._by_source) if is_reset else [None, *db.changed_since(self._revision)]:
                group = self._by_source.pop(source, _Group())
                self._present.difference_update(group.shared, group.news)
                for spelling in group.spellings:
                    self._by_spelling.pop(spelling, None)
            if is_reset or not self._files.snapshot.unsaved:
                self._on_unsaved = {}
            self._revision = db.revision
