"""What a rename comes to."""

from typing import NamedTuple

from ....patterns.python.scopes import Definition
from ....patterns.text import Lines, Span
from ...bindings.links import Link
from ...project import Place, Project


class Refused(Exception):
    """The message says why the binding cannot be renamed so."""


class Change(NamedTuple):
    path: str
    span: Span  # within one line; an empty one for an insertion
    text: str  # what takes its place


class Part(NamedTuple):
    """What one side of the boundary needs."""

    changes: list[Change]
    to_review: list[Place]  # each with the cause as its label


class Plan(NamedTuple):
    changes: list[Change]  # by file, in order
    to_review: list[Place]  # each with the cause as its label, the likeliest first
    unread: dict[str, Lines]  # the texts of the files to review that the store does not have


class Names(NamedTuple):
    """Each is the last part of a dotted one."""

    old: str
    new: str

    def change_at(self, path: str, at: int) -> Change:
        return Change(path, (at, at + len(self.old)), self.new)

    def place_at(self, path: str, at: int, label: str) -> Place:
        return Place(path, (at, at + len(self.old)), label)


def offset_of(definition: Definition) -> int:
    """That of its name, or of its statement if it has no name of its own, as an import without `as` has none."""
    return definition.start if definition.at < 0 else definition.at


def where(project: Project, path: str, at: int) -> str:
    """`src/module.cpp:12`, or `cell 3 of glazes.ipynb`"""
    file = project.store.listing.relative(path)
    if notebook := project.sources.notebook(path):
        return f"cell {notebook.cell_at(at) + 1} of {file}"
    return f"{file}:{project.sources.position(path, at)[0] + 1}"


def where_bound(project: Project, link: Link) -> str:
    return where(project, link.path, project.linker.span(link)[0])
