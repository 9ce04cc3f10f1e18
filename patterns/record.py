"""The base of everything that is kept in the cache."""

import msgspec


class Record(msgspec.Struct, frozen=True, array_like=True, tag=True, tag_field="_tag", gc=False):
    """Small, immutable and quick to store. Subclasses repeat `frozen=True` for the type checker."""
