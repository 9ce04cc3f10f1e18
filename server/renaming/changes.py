"""What a rename comes to."""

from typing import NamedTuple

from ...patterns.text import Span
from ..linker.links import Link
from ..project import Place, Project


class Refused(Exception):
    """The message says why the binding cannot be renamed so."""


class Change(NamedTuple):
    """`text` takes the place of the span."""

    path: str
    span: Span
    text: str


class Plan(NamedTuple):
    """Each place that is left `to_review` has the cause as its label."""

    changes: list[Change]
    to_review: list[Place]


class Names(NamedTuple):
    """Each is the last part of a dotted one."""

    old: str
    new: str

    def change_at(self, path: str, at: int) -> Change:
        return Change(path, (at, at + len(self.old)), self.new)

    def place_at(self, path: str, at: int, label: str) -> Place:
        return Place(path, (at, at + len(self.old)), label)


def where(project: Project, path: str, at: int) -> str:
    """`src/module.cpp:12`"""
    line, _ = project.sources.lines(path).position(at)
    return f"{project.store.listing.relative(path)}:{line + 1}"


def where_bound(project: Project, link: Link) -> str:
    return where(project, link.path, project.linker.span(link)[0])
