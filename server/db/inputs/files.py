"""Which files there are, and what stands for their paths and contents in any checkout."""

import json
import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar, cast

from ....patterns.expression import plain_pattern
from ....patterns.languages import MODULES, STUBS
from ....providers import TRAITS
from ....providers.facts import Mark
from ....providers.scanning import SETUP_SCRIPT
from ...paths import SOURCE_FOLDERS, is_package_file, is_within, module_stem, relative_to
from ...workspace.digests import text_digest
from ...workspace.listing import Listing
from ...workspace.snapshot import Snapshot
from ..jobs.job import STORE_JOBS, Job, Scan, concerns
from ..queries import Database, Index, Queries, Source, lookup, shown_by

T = TypeVar("T")

_PYTHON = (*MODULES, *STUBS)
_MARK = plain_pattern(re.escape(repr(Mark(0))).replace("0", r"\d+"))  # which a new binding above it renumbers
_TELLING_FOLDERS = frozenset((*SOURCE_FOLDERS, *(backend.folder for backend in TRAITS.backends)))
_JOBS = {
    Index.NATIVE_FACTS: Job.BINDINGS,
    Index.PYTHON_FACTS: Job.PYTHON,
    Index.DEFINED_NAMES: Job.OUTLINES,
    Index.CALLED_NAMES: Job.OUTLINES,
    Index.WORDS: Job.PYTHON,
    Index.CLASSES: Job.PYTHON,
}


class _ByName:
    """Some paths, found by their names."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = paths

    @cached_property
    def files(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._paths:
            found.setdefault(path.rpartition(os.sep)[2], []).append(path)
        return found

    @cached_property
    def modules(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        folders = set[str]()
        for path in (each for each in self._paths if each.endswith(_PYTHON)):
            folder, _, name = path.rpartition(os.sep)
            found.setdefault(name.partition(".")[0], []).append(path)
            while folder and folder not in folders:
                folders.add(folder)
                folder = folder.rpartition(os.sep)[0]
        for folder in sorted(folders):
            found.setdefault(folder.rpartition(os.sep)[2], []).append(folder)
        return found

    @cached_property
    def stubs(self) -> list[str]:
        return [path for path in self._paths if path.endswith(STUBS)]


class Files(Queries):
    """The *layout* decides where an import leads: the roots and their settings, the packages, the setup scripts.

    Every query may read it, since a change to it outdates them all.
    """

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self.snapshot = Snapshot(0, Listing(), {}, {})
        self.package_files: frozenset[str] = frozenset()  # each `__init__.py` and its like
        self.setup_scripts: frozenset[str] = frozenset()
        self.layout_digest = 0
        self.drifted: set[str] = set()  # the files that proved newer than the snapshot, or could not be read
        self.newly_drifted: set[str] = set()  # those of them that the workspace has not been told of
        self.scans: dict[Job, dict[str, Scan]] = {job: {} for job in STORE_JOBS}
        self._layout: object = None
        self._roots: list[tuple[int, str]] = []  # with their numbers, the longest first
        self._by_name = _ByName([])
        self._paths_digest: int | None = None
        self._index_digests: dict[Index, int] = {}

    @property
    def listing(self) -> Listing:
        return self.snapshot.listing

    def follow(self, new: Snapshot) -> None:
        old, self.snapshot = self.snapshot, new
        self.drifted -= new.changed
        self.newly_drifted -= new.changed
        have_moved = any((path in old.stamps) != (path in new.stamps) for path in new.changed)
        if have_moved:
            self._by_name = _ByName(sorted(new.stamps))
            self.package_files = frozenset(
                path for path in filter(is_package_file, new.stamps) if path.endswith(_PYTHON)
            )
            self.setup_scripts = frozenset(path for path in new.stamps if path.endswith(os.sep + SETUP_SCRIPT))
            self._index_digests, self._paths_digest = {}, None
        if (layout := (new.listing.layout, self.package_files, self.setup_scripts)) != self._layout:
            self._layout = layout
            self._roots = sorted(enumerate(new.listing.roots), key=lambda each: -len(each[1]))
            self.layout_digest = self._digest_layout()
            self._index_digests, self._paths_digest = {}, None
            self.db.reset()
        elif not new.changed:
            return  # as after a change to an ignored file, which must cost no question its work
        self.db.changed(Job.LISTING, [*new.changed, Index.PATHS] if have_moved else new.changed)
        self.db.set_ready([Job.LISTING])

    def note_drift(self, path: str) -> None:
        if path not in self.drifted:
            self.drifted.add(path)
            self.newly_drifted.add(path)

    def record(self, job: Job, path: str, scan: Scan) -> Scan:
        """Returns the scan that it replaces."""
        self._index_digests = {}
        old = self.scans[job].pop(path, Scan())
        if scan.checksum:
            self.scans[job][path] = scan
        return old

    # Lookups

    def __iter__(self) -> Iterator[str]:
        self.db.read(self._all_paths)
        return iter(self.snapshot.stamps)

    def __len__(self) -> int:
        self.db.read(self._all_paths)
        return len(self.snapshot.stamps)

    @lookup(Job.LISTING, Index.PATHS)
    def __contains__(self, path: str) -> bool:
        return path in self.snapshot.stamps

    @lookup(Job.LISTING, Index.PATHS)
    def ending_with(self, ending: str) -> list[str]:
        """The ending begins with a separator, as `/kiln/fire.h` does."""
        return [path for path in self._by_name.files.get(os.path.basename(ending), ()) if path.endswith(ending)]

    @lookup(Job.LISTING, Index.PATHS)
    def of_module(self, name: str) -> list[str]:
        """The Python files and the folders that a module of this name, in any package, may be made of."""
        return self._by_name.modules.get(name, [])

    @lookup(Job.LISTING, Index.PATHS)
    def stubs_of(self, name: str) -> list[str]:
        """The stubs of the modules whose dotted names may end in this one."""
        stems = ((path, module_stem(path)) for path in self._by_name.stubs)
        return [path for path, stem in stems if self.listing.packages.get(stem, stem).endswith(name)]

    @shown_by(Job.LISTING, Index.PATHS)
    def _all_paths(self) -> object:
        return self._digest_paths()

    # In any checkout

    def portable(self, value: T) -> T | list[Any]:
        """A path in a root as that root's number and the rest. Any other value stays as it is."""
        if isinstance(value, str):
            for number, root in self._roots:
                if value.startswith(root) and is_within(value, root):
                    return [number, value[len(root) :]]
        return value

    def absolute(self, value: Any) -> Any:
        """The reverse of `portable`."""
        if not isinstance(value, list):
            return value
        number, rest = cast(list[Any], value)
        return next((root for own, root in self._roots if own == number), "") + rest

    def packed(self, path: str) -> str:
        """A path as a stored result may hold it."""
        return json.dumps(self.portable(path))

    def unpacked(self, path: str) -> str:
        return self.absolute(json.loads(path))

    def portable_digest(self, value: object) -> int:
        """Of any value whose text is the same in every process. The roots' paths and the marks do not count."""
        text = repr(value)
        for number, root in self._roots:
            for after in ("'", repr(os.sep)[1:-1]):
                text = text.replace(repr(root)[:-1] + after, f"'\0{number}{after}")
        return text_digest(_MARK.sub("", text))

    def digest_of(self, source: Source) -> int:
        """Of all that a file or an index can show. It is 0 for a file that is not listed, or not as it is listed."""
        if isinstance(source, Index):
            if source not in self._index_digests:
                self._index_digests[source] = self._digest_index(source)
            return self._index_digests[source]
        if source not in self.snapshot.stamps or source in self.drifted:
            return 0
        jobs = [job for job in STORE_JOBS if concerns(job, source)]
        if not jobs:  # a Makefile, which only tells how to read other files
            return text_digest(self.snapshot.stamps[source])
        for job in jobs:
            self.db.require(job)
        return sum(scan.checksum if (scan := self.scans[job].get(source)) else 1 for job in jobs)

    def _digest_index(self, index: Index) -> int:
        if index is Index.PATHS:
            # An import or an include may name the root's own folder, or one above it.
            return text_digest(f"{self._digest_paths()} {self._roots}")
        self.db.require(job := _JOBS[index])
        scans = self.scans[job].items()
        if index in (Index.NATIVE_FACTS, Index.PYTHON_FACTS):
            with_facts = ((path, scan.facts_digest, scan.problem) for path, scan in scans if scan.facts or scan.problem)
            return self.portable_digest(sorted(with_facts))
        return text_digest(f"{self._digest_paths()} {sum(scan.checksum for _, scan in scans)}")

    def _digest_paths(self) -> int:
        if self._paths_digest is None:
            self._paths_digest = self.portable_digest(sorted(self.snapshot.stamps))
        return self._paths_digest

    def _digest_layout(self) -> int:
        """A root's own name counts only where it says something: as that of a package, or as `src` does."""
        names = [
            name if name in _TELLING_FOLDERS or (level == 0 and self.listing.is_package(root)) else ""
            for root in self.listing.roots
            for level, name in enumerate(reversed(root.split(os.sep)[-2:]))
        ]
        ways = [relative_to(root, self.listing.main_root) for root in self.listing.roots]
        files = sorted(self.package_files | self.setup_scripts)
        return self.portable_digest((self.listing.layout, files, names, ways))
