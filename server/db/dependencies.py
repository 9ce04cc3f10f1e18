"""What a stored result rests on, in a form that any process can verify, in any checkout.

A *dependency* is an input or a stored query, with its arguments. Its *digest* covers both its spelling and what it
shows, so a result holds if each of its digests is among the present ones. No digest covers a position, so an edit
outdates only the results that read the edited part. A result that holds a position must therefore read the text of
that file.
"""

import json
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, filterfalse
from typing import Any, NamedTuple

import msgspec

from ..workspace.digests import bytes_digest
from .cache import decoded
from .inputs.files import Files
from .jobs.job import STORE_JOBS
from .queries import Index, Input, InputRead, Source, source_of

_DIGEST_LIMIT = 2**62
_NEVER_PRESENT = -1

# The digest of a stored query's result, given its name and arguments. None if that cannot be told.
StoredDigest = Callable[[str, list[Any]], int | None]


class Dependencies(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Those of one result."""

    digests: bytes  # an array, as of when the result was worked out
    spellings: bytes  # a compressed list, in the same order, which is needed only for a digest that is not known

    @property
    def digest(self) -> int:
        """Of all together."""
        return sum(array("q", self.digests)) % _DIGEST_LIMIT


class _Known(NamedTuple):
    """The digests of dependencies on one file or index, which hold while that has the digest `source_digest`."""

    source: str | int  # a packed path, or an index's number
    source_digest: int
    digests: bytes


_KNOWN = msgspec.msgpack.Decoder(list[_Known])


class _Group:
    """The present digests of dependencies on one source. Those from the index `exported` on are news to others."""

    __slots__ = ("digests", "exported", "spellings")

    def __init__(self) -> None:
        self.digests, self.exported = array("q"), 0
        self.spellings: list[bytes] = []  # of those that this process has made


class Digests:
    """The present digest of each dependency. Only those on a file or an index that has changed are made anew."""

    def __init__(self, files: Files, of_stored: StoredDigest) -> None:
        self._files, self._db, self._of_stored = files, files.db, of_stored
        self._present: set[int] = set()  # also those from other processes, which come without their spellings
        self._by_spelling: dict[bytes, int] = {}
        self._by_source: dict[Source | None, _Group] = defaultdict(_Group)  # under None, the stored queries
        self._on_unsaved: dict[int, bytes] = {}  # the spellings that are needed again after each key, by their digests
        self._revision = self._db.revision

    def record(self, inputs: Iterable[InputRead], stored: Iterable[tuple[str, tuple[Any, ...]]]) -> Dependencies:
        """The stored queries are given by their names and arguments."""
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
        return any(source and len(group.digests) > group.exported for source, group in self._by_source.items())

    def export(self, only_news: bool) -> bytes:
        """For another process. It spares that one from reading every file that its results have read."""
        self._follow_changes()
        known: list[_Known] = []
        for source, group in self._by_source.items():
            first, group.exported = group.exported if only_news else 0, len(group.digests)
            if source is not None and first < len(group.digests) and (source_digest := self._files.digest_of(source)):
                spelled = source.value if isinstance(source, Index) else self._files.packed(source)
                known.append(_Known(spelled, source_digest, group.digests[first:].tobytes()))
        return msgspec.msgpack.encode(known)

    def take_in(self, exported: bytes, are_news: bool) -> None:
        """Those of the files and indexes that are as they were."""
        for job in STORE_JOBS:
            self._db.require(job)
        self._follow_changes()
        for spelled, source_digest, digests in decoded(_KNOWN, exported) or ():
            source = Index(spelled) if isinstance(spelled, int) else self._files.unpacked(spelled)
            if source_digest == self._files.digest_of(source):
                self._add(self._by_source[source], array("q", digests), are_news)

    def _add(self, group: _Group, digests: Sequence[int], are_news: bool) -> None:
        new = array("q", filterfalse(self._present.__contains__, digests) if group.digests else digests)
        at = len(group.digests) if are_news else 0
        group.digests[at:at] = new
        group.exported += 0 if are_news else len(new)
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
            shown = self._shown_by(input_, source, arguments)
        elif (shown := self._of_stored(name, arguments)) is None:
            return None
        digest = self._by_spelling[spelling] = self._files.portable_digest((bytes_digest(spelling), shown))
        if source in self._files.snapshot.unsaved:
            self._on_unsaved[digest] = spelling
        self._by_source[source].spellings.append(spelling)
        self._add(self._by_source[source], [digest], are_news=True)
        return digest

    def _shown_by(self, input_: Input, source: Source, arguments: list[Any]) -> object:
        self._db.require(input_.job)
        if not input_.shows:
            return self._files.digest_of(source)
        shown, _ = self._db.run(input_.shows, (self._db.parts[input_.name.partition(".")[0]], *arguments))
        return shown

    def _follow_changes(self) -> None:
        db = self._db
        if self._revision != db.revision:
            is_reset = self._revision < db.reset_at
            for source in list(self._by_source) if is_reset else [None, *db.changed_since(self._revision)]:
                group = self._by_source.pop(source, _Group())
                self._present.difference_update(group.digests)
                for spelling in group.spellings:
                    self._by_spelling.pop(spelling, None)
            if is_reset or not self._files.snapshot.unsaved:
                self._on_unsaved = {}
            self._revision = db.revision
