"""The order in which the tests that reach a change are best run."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ....patterns.expression import WORD, pattern
from ....patterns.names import last_part
from ...bindings.symbols import NativeFunction
from ...calls.nodes import Node
from ...project import Place, Project
from ..steps import Step

_STRING = pattern(r'" [^"]*+ "')


class Test(NamedTuple):
    place: Place
    name: str  # as pytest has it after the file's; empty for a whole file
    distance: int  # in calls from a change; or, if it has no `way`, more than that of any test that has
    way: list[Step]  # from a change up to it; empty if a change was widened to it


class _Rank(NamedTuple):
    """Of a file of tests. The lowest comes first."""

    lacks_row: bool  # a table chooses by its keys, so a file that spells those of the changed row is likely to run it
    lacks_keys: bool  # it does not even have them apart
    distance: int
    fewness: int  # minus the number of its tests at that distance
    path: str


def by_file(project: Project, tests: list[Test], changed: Iterable[Node]) -> list[Test]:
    """The tests come nearest first, and stay so within each file."""
    files: dict[str, list[Test]] = defaultdict(list)
    for test in tests:
        files[test.place.path].append(test)
    rows = _rows_with(project, changed)
    return [test for own in sorted(files.values(), key=lambda own: _rank(project, own, rows)) for test in own]


def _rank(project: Project, tests: list[Test], rows: list[list[str]]) -> _Rank:
    path, distance = tests[0].place.path, tests[0].distance
    text = project.sources.text(path) if rows else ""
    return _Rank(
        lacks_row=not any(", ".join(keys) in text for keys in rows),
        lacks_keys=not any(all(key in text for key in keys) for keys in rows),
        distance=distance,
        fewness=-sum(test.distance == distance for test in tests),
        path=path,
    )


def _rows_with(project: Project, nodes: Iterable[Node]) -> list[list[str]]:
    """The strings of each row of a table that has one of its file's changed functions: `{"RGB", "BGR", unpack_bgr}`."""
    names: dict[str, set[str]] = defaultdict(set)
    for node in nodes:
        if isinstance(node, NativeFunction):
            names[node.path].add(last_part(node.function.name))
    rows: list[list[str]] = []
    for path, own in names.items():
        text = project.sources.text(path)
        for table in project.store.outlines.of(path).forwarders:
            lines = text[slice(*table.extent)].split("\n")
            rows += filter(None, (_STRING.findall(line) for line in lines if not own.isdisjoint(WORD.findall(line))))
    return rows
