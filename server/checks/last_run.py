"""The findings and the coverage of the last check of a project, which hold as long as none of its files has changed."""

import json
from collections.abc import Collection
from typing import TypeVar

import msgspec

from ..db.cache import Row
from ..db.inputs.store import Store
from ..db.jobs.indexing import STORE_JOBS
from ..workspace.digests import text_digest
from .coverage import Coverage
from .findings import Finding

_JOB = "CHECK"
_COVERAGE = "coverage"  # as a row's name; the others are named by their rules
_Kept = TypeVar("_Kept")


def recall(store: Store, rules: Collection[str]) -> list[Finding] | None:
    return _read(store, _name_of(rules), list[Finding])


def keep(store: Store, rules: Collection[str], findings: list[Finding]) -> None:
    _write(store, _name_of(rules), findings)


def recall_coverage(store: Store) -> Coverage | None:
    return _read(store, _COVERAGE, Coverage)


def keep_coverage(store: Store, coverage: Coverage) -> None:
    _write(store, _COVERAGE, coverage)


def _read(store: Store, name: str, kind: type[_Kept]) -> _Kept | None:
    row = store.caches[store.listing.main_root].get(_JOB, name)
    return msgspec.convert(json.loads(row.data), kind) if row and row.context == _state_of(store) else None


def _write(store: Store, name: str, value: object) -> None:
    row = Row("", _state_of(store), 0, json.dumps(value).encode())  # msgspec refuses a path that is not Unicode
    store.caches[store.listing.main_root].put(_JOB, [(name, row)])


def _name_of(rules: Collection[str]) -> str:
    return ",".join(sorted(rules))


def _state_of(store: Store) -> int:
    """With the problems, since a file that was skipped after a mishap may be read the next time."""
    store.require(*STORE_JOBS)
    return text_digest(repr((store.listing.layout, sorted(store.stamps.items()), sorted(store.problems().items()))))
