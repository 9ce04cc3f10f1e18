"""The database with all its inputs, and how it takes in the jobs' updates."""

import logging

from ...workspace.listing import Listing
from ...workspace.snapshot import Snapshot
from ..cache import Cache
from ..jobs.job import STORE_JOBS, Job, Scan
from ..jobs.updates import Finished, Found, Update
from ..queries import Database
from ..stored import Storage
from .facts import FACT_JOBS, Facts
from .files import Files
from .outlines import Outlines
from .python_index import PythonIndex
from .sources import Sources

log = logging.getLogger(__name__)


class Store:
    """One thread owns it. A lookup that would be incomplete raises `NotReady`, so a question waits for no more."""

    def __init__(self, cache: Cache, warns: bool = False) -> None:
        """One that `warns` logs each file that is skipped."""
        self._warns = warns
        self.db = Database()
        self.files = Files(self.db)
        self.facts = Facts(self.files)
        self.outlines = Outlines(self.files)
        self.python_index = PythonIndex(self.files)
        self.sources = Sources(self.files, cache)
        self.storage = Storage(self.files, cache)

    @property
    def listing(self) -> Listing:
        return self.files.snapshot.listing

    def require(self, *jobs: Job) -> None:
        for job in jobs:
            self.db.require(job)

    def apply(self, update: Update) -> None:
        match update:
            case Snapshot():
                self._follow(update)
            case Found(job, scans):
                for path, scan in scans.items():
                    self._record(job, path, scan)
            case Finished(jobs):
                self.db.set_ready({Job.LISTING, *jobs})

    def as_updates(self) -> list[Update]:
        """What would make an empty store equal to this one."""
        snapshot = self.files.snapshot
        found = (Found(job, dict(scans)) for job, scans in self.files.scans.items())
        return [snapshot._replace(changed=frozenset(snapshot.stamps)), *found, Finished(self.db.ready)]

    def problem(self, path: str) -> str:
        """What was skipped of this file, and why. This and `problems` are no inputs, so no query may ask them."""
        problems = (scans[path].problem for scans in self.files.scans.values() if path in scans)
        return next(filter(None, problems), "")

    def problems(self) -> dict[str, str]:
        everything = (item for scans in self.files.scans.values() for item in scans.items())
        return self.listing.skipped | {path: scan.problem for path, scan in everything if scan.problem}

    def _follow(self, snapshot: Snapshot) -> None:
        for folder, problem in sorted(snapshot.listing.skipped.items() - self.listing.skipped.items()):
            if self._warns:
                log.warning("%s: %s", folder, problem)
        self.files.follow(snapshot)
        for path in snapshot.changed:
            self.sources.release(path)

    def _record(self, job: Job, path: str, new: Scan) -> None:
        if job not in STORE_JOBS:
            return
        if self._warns and new.problem and new.problem != self.problem(path):
            log.warning("%s: %s", path, new.problem)
        old = self.files.record(job, path, new)
        if old.checksum == new.checksum:
            return
        if job in FACT_JOBS:
            self.facts.record(job, path, old, new)
        if job is Job.PYTHON:
            self.python_index.record(path, old, new)
        elif job is Job.OUTLINES:
            self.outlines.record(path, old, new)
        self.db.changed(job, [path])
