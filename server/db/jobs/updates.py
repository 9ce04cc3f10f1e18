"""What the workspace hands to the store, in this order: the files, what was found in them, and that a job is done."""

from typing import NamedTuple

from ...workspace.snapshot import Snapshot
from .jobs import Findings, Job


class Found(NamedTuple):
    """New findings of one job. A file that is gone has empty ones."""

    job: Job
    findings: dict[str, Findings]


class Finished(NamedTuple):
    """These jobs are up to date with the latest snapshot."""

    jobs: frozenset[Job]


Update = Snapshot | Found | Finished
