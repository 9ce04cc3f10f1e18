"""The files at one moment."""

from collections.abc import Mapping
from typing import NamedTuple

from .listing import Listing


class Snapshot(NamedTuple):
    """Each file's stamp, and the text of the unsaved ones.

    `version` counts the changes that had been reported by then. `changed` has the paths that came, went or got a new
    stamp since the snapshot before, and those that are to be read again after a transient error.
    """

    version: int
    listing: Listing
    stamps: Mapping[str, str]
    unsaved: Mapping[str, str]
    changed: frozenset[str] = frozenset()
