"""The findings of the last check of a project, which hold as long as none of its files has changed."""

import json
from collections.abc import Collection

import msgspec

from ..store.store import Store
from ..workspace.cache import Row
from ..workspace.digests import text_digest
from ..workspace.indexing import STORE_JOBS
from .findings import Finding

_JOB = "CHECK"


def recall(store: Store, rules: Collection[str]) -> list[Finding] | None:
    row = store.caches[store.listing.main_root].get(_JOB, _name_of(rules))
    return msgspec.convert(json.loads(row.data), list[Finding]) if row and row.context == _state_of(store) else None


def keep(store: Store, rules: Collection[str], findings: list[Finding]) -> None:
    row = Row("", _state_of(store), 0, json.dumps(findings).encode())  # msgspec refuses a path that is not Unicode
    store.caches[store.listing.main_root].put(_JOB, [(_name_of(rules), row)])


def _name_of(rules: Collection[str]) -> str:
    return ",".join(sorted(rules))


def _state_of(store: Store) -> int:
    """With the problems, since a file that was skipped after a mishap may be read the next time."""
    store.require(*STORE_JOBS)
    return text_digest(repr((store.listing.layout, sorted(store.stamps.items()), sorted(store.problems().items()))))
