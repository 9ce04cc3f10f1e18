"""What the workspace hands to the store, in this order: the files, what was found in them, and that a job is done."""

from collections.abc import Mapping
from typing import NamedTuple

from .jobs import Findings, Job
from .listing import Listing


class Snapshot(NamedTuple):
    """The files at one moment: each one's stamp, and the text of the unsaved ones.

    `version` counts the changes that had been reported by then. `changed` has the paths that came, went or got a new
    stamp since the snapshot before, and those that are to be read again after a mishap.
    """

    version: int
    listing: Listing
    stamps: Mapping[str, str]
    unsaved: Mapping[str, str]
    changed: frozenset[str] = frozenset()


class Found(NamedTuple):
    """New findings of one job. A file that is gone has empty ones."""

    job: Job
    findings: dict[str, Findings]


class Finished(NamedTuple):
    """These jobs are up to date with the latest snapshot."""

    jobs: frozenset[Job]


Update = Snapshot | Found | Finished
