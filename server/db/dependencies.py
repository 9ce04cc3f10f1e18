"""What a stored result rests on, in a form that any process can verify, in any checkout.

A *dependency* is an input or a stored query, with its arguments. Its *digest* is that of what it shows. No digest
covers a position, so an edit outdates only the results that read the edited part. A result that holds a position must
therefore read the text of that file.
"""

import contextlib
import json
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import msgspec

from ..workspace.digests import text_digest
from .cache import decoded
from .inputs.files import Files
from .jobs.job import STORE_JOBS
from .queries import Index, Input, InputRead, Source, source_of

_DIGEST_LIMIT = 2**62

_Call = tuple[str, list[Any]]  # a dependency's name and arguments
# The digest of a stored query's result, given its name and arguments. None if that cannot be told.
StoredDigest = Callable[[str, list[Any]], int | None]


class Dependencies(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Those of one result."""

    ids: bytes  # an array with the hash of each one's spelling
    spellings: bytes  # a compressed list, in the same order, which is needed only for a digest that is not known
    digest: int  # of all together, as of when the result was worked out


class _Known(NamedTuple):
    """The digests of dependencies on one file or index, which hold while that has the digest `source_digest`."""

    source: str | int  # a packed path, or an index's number
    source_digest: int
    ids: bytes
    digests: bytes


_KNOWN = msgspec.msgpack.Decoder(list[_Known])


class _Group:
    """The known dependencies on one source. Those from the index `exported` on are news to other processes."""

    __slots__ = ("digests", "exported", "ids")

    def __init__(self) -> None:
        self.ids, self.digests, self.exported = array("q"), array("q"), 0


class Digests:
    """The present digest of each dependency. Only those on a file or an index that has changed are made anew."""

    def __init__(self, files: Files, of_stored: StoredDigest) -> None:
        self._files, self._db, self._of_stored = files, files.db, of_stored
        self._digests: dict[int, int] = {}
        self._by_source: dict[Source | None, _Group] = defaultdict(_Group)  # under None, the stored queries
        self._on_unsaved: dict[int, _Call] = {}  # which are needed again after each key
        self._revision = self._db.revision

    def record(self, inputs: Iterable[InputRead], stored: Iterable[tuple[str, tuple[Any, ...]]]) -> Dependencies:
        """The stored queries are given by their names and arguments."""
        self._follow_changes()
        calls = [*((read[0].name, read[1:]) for read in inputs), *stored]
        spellings = [json.dumps([name, *map(self._files.portable, arguments)]) for name, arguments in calls]
        ids = array("q", map(text_digest, spellings))
        for id_, (name, arguments) in zip(ids, calls, strict=True):
            if id_ not in self._digests:
                self._compute(id_, name, list(arguments))
        return Dependencies(ids.tobytes(), zlib.compress("\n".join(spellings).encode(), 1), self._sum(ids))

    def are_unchanged(self, dependencies: Dependencies) -> bool:
        """False also if that cannot be told without their spellings."""
        self._follow_changes()
        ids = array("q", dependencies.ids)
        with contextlib.suppress(KeyError):
            return self._sum(ids) == dependencies.digest
        unknown = set(ids).difference(self._digests)
        if not (dependencies.spellings or unknown <= self._on_unsaved.keys()):
            return False
        for id_, call in self._calls_of(unknown, ids, dependencies.spellings):
            if id_ not in self._digests and not self._compute(id_, *call):  # one before it may have needed it too
                return False
        return self._sum(ids) == dependencies.digest

    @property
    def has_news(self) -> bool:
        """Whether any digests have not been exported."""
        return any(source and len(group.ids) > group.exported for source, group in self._by_source.items())

    def export(self, only_news: bool) -> bytes:
        """For another process. It spares that one from reading every file that its results have read."""
        self._follow_changes()
        known: list[_Known] = []
        for source, group in self._by_source.items():
            first, group.exported = group.exported if only_news else 0, len(group.ids)
            if source is not None and first < len(group.ids) and (source_digest := self._files.digest_of(source)):
                spelled = source.value if isinstance(source, Index) else self._files.packed(source)
                known.append(
                    _Known(spelled, source_digest, group.ids[first:].tobytes(), group.digests[first:].tobytes())
                )
        return msgspec.msgpack.encode(known)

    def take_in(self, exported: bytes, are_news: bool) -> None:
        """Those of the files and indexes that are as they were."""
        for job in STORE_JOBS:
            self._db.require(job)
        self._follow_changes()
        for spelled, source_digest, ids, digests in decoded(_KNOWN, exported) or ():
            source = Index(spelled) if isinstance(spelled, int) else self._files.unpacked(spelled)
            if source_digest == self._files.digest_of(source):
                self._add(self._by_source[source], array("q", ids), array("q", digests), are_news)

    def _add(self, group: _Group, ids: "array[int]", digests: "array[int]", are_news: bool) -> None:
        if present := set(group.ids):
            are_new = [id_ not in present for id_ in ids]
            ids, digests = array("q", compress(ids, are_new)), array("q", compress(digests, are_new))
        at = len(group.ids) if are_news else 0
        group.ids[at:at], group.digests[at:at] = ids, digests
        group.exported += 0 if are_news else len(ids)
        self._digests.update(zip(ids, digests, strict=True))

    def _calls_of(self, unknown: set[int], ids: Sequence[int], spellings: bytes) -> Iterator[tuple[int, _Call]]:
        if unknown <= self._on_unsaved.keys():
            yield from [(id_, self._on_unsaved[id_]) for id_ in unknown]
            return
        spelled = zip(ids, zlib.decompress(spellings).split(b"\n"), strict=True)
        for id_, spelling in compress(spelled, map(unknown.__contains__, ids)):
            name, *arguments = json.loads(spelling)
            yield id_, (name, list(map(self._files.absolute, arguments)))

    def _sum(self, ids: Iterable[int]) -> int:
        return sum(map(self._digests.__getitem__, ids)) % _DIGEST_LIMIT

    def _compute(self, id_: int, name: str, arguments: list[Any]) -> bool:
        """Returns whether the digest could be made."""
        source: Source | None = None
        if input_ := Input.by_name.get(name):
            source = source_of((input_, *arguments))
            self._db.require(input_.job)
            if input_.shows:
                part = self._db.parts[name.partition(".")[0]]
                shown, _ = self._db.run(input_.shows, (part, *arguments))
            else:
                shown = self._files.digest_of(source)
        elif (shown := self._of_stored(name, arguments)) is None:
            return False
        digest = self._digests[id_] = self._files.portable_digest((id_, shown))
        if source in self._files.snapshot.unsaved:
            self._on_unsaved[id_] = name, arguments
        self._by_source[source].ids.append(id_)
        self._by_source[source].digests.append(digest)
        return True

    def _follow_changes(self) -> None:
        db = self._db
        if self._revision != db.revision:
            is_reset = self._revision < db.reset_at
            for source in list(self._by_source) if is_reset else [None, *db.changed_since(self._revision)]:
                for id_ in self._by_source.pop(source, _Group()).ids:
                    self._digests.pop(id_, None)
            if is_reset or not self._files.snapshot.unsaved:
                self._on_unsaved = {}
            self._revision = db.revision
