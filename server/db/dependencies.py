"""What a stored result rests on, in a form that any process can verify, in any checkout.

A *dependency* is an input or a stored query, with its arguments. Its *digest* is that of what it shows. No digest
covers a position, so an edit outdates only the results that read the edited part. A result that holds a position must
therefore read the text of that file.
"""

import json
import zlib
from array import array
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec

from ..workspace.digests import text_digest
from .inputs.files import Files
from .jobs.job import STORE_JOBS
from .queries import Index, Input, InputRead, Source, source_of

_DIGEST_LIMIT = 2**62

# The digest of a stored query's result, given its name and arguments. None if there is no such query.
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


class Digests:
    """The present digest of each dependency. Only those on a file or an index that has changed are made anew."""

    def __init__(self, files: Files, of_stored: StoredDigest) -> None:
        self._files, self._db, self._of_stored = files, files.db, of_stored
        self._digests: dict[int, int] = {}
        self._ids: dict[Source | None, list[int]] = {}  # by their source, which is None for stored queries
        self._exported: dict[Source, int] = {}  # how many of those have been given out or taken in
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
        self._follow_changes()
        ids = array("q", dependencies.ids)
        try:
            return self._sum(ids) == dependencies.digest
        except KeyError:
            spellings = zlib.decompress(dependencies.spellings).split(b"\n")
        for id_, spelling in zip(ids, spellings, strict=True):
            if id_ not in self._digests:
                name, *arguments = json.loads(spelling)
                self._compute(id_, name, list(map(self._files.absolute, arguments)))
        return self._sum(ids) == dependencies.digest

    @property
    def has_news(self) -> bool:
        """Whether any digests have not been exported."""
        return any(source and len(ids) > self._exported.get(source, 0) for source, ids in self._ids.items())

    def export(self, only_news: bool) -> bytes:
        """For another process. It spares that one from reading every file that its results have read."""
        self._follow_changes()
        known: list[_Known] = []
        for source, ids in self._ids.items():
            if source is None or not (some := ids[self._exported.get(source, 0) if only_news else 0 :]):
                continue
            self._exported[source] = len(ids)
            if source_digest := self._files.digest_of(source):
                spelled = source.value if isinstance(source, Index) else self._files.packed(source)
                digests = array("q", map(self._digests.__getitem__, some))
                known.append(_Known(spelled, source_digest, array("q", some).tobytes(), digests.tobytes()))
        return msgspec.msgpack.encode(known)

    def take_in(self, exported: bytes, are_news: bool) -> None:
        """Those of the files and indexes that are as they were."""
        for job in STORE_JOBS:
            self._db.require(job)
        self._follow_changes()
        for spelled, source_digest, packed_ids, digests in _KNOWN.decode(exported):
            source = Index(spelled) if isinstance(spelled, int) else self._files.unpacked(spelled)
            if source_digest == self._files.digest_of(source):
                known = dict(zip(array("q", packed_ids), array("q", digests), strict=True))
                ids = self._ids.setdefault(source, [])
                had_news = len(ids) > self._exported.get(source, 0)
                ids += (id_ for id_ in known if id_ not in self._digests)
                self._digests |= known
                if not (are_news or had_news):
                    self._exported[source] = len(ids)

    def _sum(self, ids: Iterable[int]) -> int:
        return sum(map(self._digests.__getitem__, ids)) % _DIGEST_LIMIT

    def _compute(self, id_: int, name: str, arguments: list[Any]) -> None:
        if input_ := Input.by_name.get(name):
            source = source_of((input_, *arguments))
            self._db.require(input_.job)
            if input_.shows:
                part = self._db.parts[name.partition(".")[0]]
                shown, _ = self._db.run(input_.shows, (part, *arguments))
            else:
                shown = self._files.digest_of(source)
        else:
            source, shown = None, self._of_stored(name, arguments)
        self._digests[id_] = self._files.portable_digest((id_, shown))
        self._ids.setdefault(source, []).append(id_)

    def _follow_changes(self) -> None:
        db = self._db
        if self._revision != db.revision:
            for source in (
                list(self._ids) if self._revision < db.reset_at else [None, *db.changed_since(self._revision)]
            ):
                for id_ in self._ids.pop(source, ()):
                    self._digests.pop(id_, None)
                if source:
                    self._exported.pop(source, None)
            self._revision = db.revision
