"""The store as a whole, and how it takes in the workspace's updates."""

import logging
from collections.abc import Mapping

from ....patterns.languages import uses_bindings
from ...paths import is_package_file
from ...workspace.listing import Listing
from ...workspace.snapshot import Snapshot
from ..cache import Caches
from ..jobs.jobs import Findings, Job
from ..jobs.updates import Finished, Found, Update
from ..tracking import Source, Tracker
from .facts import FACT_JOBS, Facts
from .outlines import Outlines
from .sketches import Sketches
from .sources import Sources

log = logging.getLogger(__name__)

_NOTHING = Findings()


class Store:
    """One thread owns it. A lookup that would be incomplete raises `NotReady`, so a question waits for no more."""

    def __init__(self, caches: Caches) -> None:
        self.caches = caches
        self.snapshot = Snapshot(0, Listing(), {}, {})
        self.tracker = Tracker()
        self.facts = Facts(self.tracker)
        self.outlines = Outlines(self.tracker)
        self.sketches = Sketches(self.tracker)
        self.sources = Sources(self.tracker, self.facts, caches)
        self._findings: dict[Job, dict[str, Findings]] = {Job.BINDINGS: {}, Job.PYTHON: {}, Job.OUTLINES: {}}

    @property
    def listing(self) -> Listing:
        return self.snapshot.listing

    @property
    def stamps(self) -> Mapping[str, str]:
        return self.snapshot.stamps

    def require(self, *jobs: Job) -> None:
        for job in jobs:
            self.tracker.require(job)

    def apply(self, update: Update) -> None:
        match update:
            case Snapshot():
                self._follow(update)
            case Found(job, findings):
                for path, found in findings.items():
                    self._record(job, path, found)
            case Finished(jobs):
                self.tracker.set_ready({Job.LISTING, *jobs})

    def as_updates(self) -> list[Update]:
        """What would make an empty store equal to this one."""
        found = (Found(job, dict(findings)) for job, findings in self._findings.items())
        return [self.snapshot._replace(changed=frozenset()), *found, Finished(self.tracker.ready)]

    def problem(self, path: str) -> str:
        """What was skipped of this file, and why."""
        problems = (findings.get(path, _NOTHING).problem for findings in self._findings.values())
        return next(filter(None, problems), "")

    def problems(self) -> dict[str, str]:
        everything = (item for findings in self._findings.values() for item in findings.items())
        return self.listing.skipped | {path: found.problem for path, found in everything if found.problem}

    def unscanned(self) -> list[str]:
        """The files of which some bindings may be missing, or all."""
        self.require(Job.BINDINGS)
        return sorted(path for path, found in self._findings[Job.BINDINGS].items() if found.problem)

    def _follow(self, new: Snapshot) -> None:
        old, self.snapshot = self.snapshot, new
        for folder, problem in sorted(new.listing.skipped.items() - old.listing.skipped.items()):
            log.warning("%s: %s", folder, problem)
        changed: list[Source | str] = list(new.changed) if old.version else []
        if new.listing.layout != old.listing.layout:
            changed += (Source.PATHS, Source.FACTS, *old.stamps)
            new = new._replace(changed=new.changed.union(old.stamps))
        elif moved := [
            path for path in new.changed if uses_bindings(path) and (path in old.stamps) != (path in new.stamps)
        ]:
            changed.append(Source.PATHS)
            if any(map(is_package_file, moved)):  # an extension module may take its name from the packages
                changed.append(Source.FACTS)
        self.sources.follow(new)
        if old.version and not changed:
            return  # as after a change to an ignored file, which must cost no question its work
        self.tracker.set_ready([Job.LISTING])
        self.tracker.changed(changed)

    def _record(self, job: Job, path: str, found: Findings) -> None:
        if found.problem and found.problem != self.problem(path) and not self.listing.library_at(path):
            log.warning("%s: %s", path, found.problem)
        had_problem = bool(self._findings[job].get(path, _NOTHING).problem)
        if job is Job.BINDINGS and job in self.tracker.ever_ready and had_problem != bool(found.problem):
            self.tracker.changed([Source.FACTS])
        if found == _NOTHING:
            self._findings[job].pop(path, None)
        else:
            self._findings[job][path] = found
        if job in FACT_JOBS:
            self.facts.record(job, path, found)
        if job is Job.PYTHON:
            self.sketches.record(path, found)
        elif job is Job.OUTLINES:
            self.outlines.record(path, found)
