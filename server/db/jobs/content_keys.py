"""The key of a file's rows: a hash of its text, and of its path within its root. A stamp is only a shortcut to it."""

import os
from collections.abc import Iterable

import msgspec

from ....patterns.limits import UnusableFile
from ...paths import is_within, relative_to
from ...workspace.digests import text_digest
from ...workspace.reading import read_stamped
from ...workspace.snapshot import Snapshot
from ..cache import Cache, Row, decoded

_WORTH_SAVING = 60  # new keys; fewer are made again in a few milliseconds


class _Saved(msgspec.Struct, array_like=True, gc=False):
    stamped_names: bytes  # as one text, since a name need not be Unicode
    keys: list[int]


_SAVED = msgspec.msgpack.Decoder(_Saved)


def content_key(name: str, text: str) -> int:
    return text_digest(f"{name}\0{text}")


class ContentKeys:
    """Those of the files in one unit: a root or an installed module, as `Listing.unit_of` gives it."""

    def __init__(self, cache: Cache, unit: str, is_package: bool) -> None:
        self._cache, self._unit = cache, unit
        # Where the unit is a package, its modules are named after it.
        self._top = f"./{os.path.basename(unit)}" if is_package else "."
        self._keys: dict[str, int] = {}  # by the stamp and the name
        self._unwritten = _WORTH_SAVING
        for row in cache.variants(_row_key(unit)):
            if saved := decoded(_SAVED, row.data):
                self._keys = dict(zip(os.fsdecode(saved.stamped_names).split("\0"), saved.keys, strict=False))
                self._unwritten = 0

    @property
    def are_unknown(self) -> bool:
        """Whether this checkout has never been read, so that the cache may have nothing for it."""
        return not self._keys

    def name_of(self, path: str) -> str:
        """`./src/fire.h`, or `../glaze/mix.h` for a file of another unit."""
        if not self._unit:
            return path
        if path.startswith(self._unit) and is_within(path, self._unit):
            return self._top + path[len(self._unit.rstrip(os.sep)) :].replace(os.sep, "/")
        return relative_to(path, self._unit)

    def key_of(self, snapshot: Snapshot, path: str) -> int:
        """It is 0 for a file that cannot be read."""
        name = self.name_of(path)
        if path in snapshot.unsaved:
            return content_key(name, snapshot.unsaved[path])
        if key := self._keys.get(f"{snapshot.stamps[path]} {name}"):
            return key
        try:
            text, stamp = read_stamped(path)
        except UnusableFile:
            return 0
        self._unwritten += 1
        return self._keys.setdefault(f"{stamp} {name}", content_key(name, text))

    def save(self, snapshot: Snapshot, paths: Iterable[str]) -> None:
        """The paths are all that are listed of the unit."""
        if self._unwritten >= _WORTH_SAVING:
            listed = {f"{snapshot.listing.files[path]} {self.name_of(path)}" for path in paths}
            self._keys = {stamped: key for stamped, key in self._keys.items() if stamped in listed}
            saved = _Saved(os.fsencode("\0".join(self._keys)), list(self._keys.values()))
            self._cache.put([Row(_row_key(self._unit), 0, msgspec.msgpack.encode(saved))])
            self._unwritten = 0


def _row_key(unit: str) -> int:
    return text_digest(f"stamps {unit}")
