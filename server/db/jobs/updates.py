"""What the workspace hands to the store, in this order: the files, what was found in them, and that a job is done."""

from typing import NamedTuple

from ...workspace.snapshot import Snapshot
from .job import Job, Scan


class Found(NamedTuple):
    """New scans of one job. A file that is gone has an empty one."""

    job: Job
    scans: dict[str, Scan]


class Finished(NamedTuple):
    """These jobs are up to date with the latest snapshot."""

    jobs: frozenset[Job]


Update = Snapshot | Found | Finished
