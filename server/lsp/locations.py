"""Between the Navigator's positions and the protocol's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from lsprotocol import types

from ..navigator import Edit, Location, Position
from .uris import path_of, uri_of


class AtPosition(Protocol):
    @property
    def text_document(self) -> types.TextDocumentIdentifier: ...
    @property
    def position(self) -> types.Position: ...


def position_of(params: AtPosition) -> Position | None:
    path = path_of(params.text_document.uri)
    return Position(path, params.position.line, params.position.character) if path else None


def range_of(location: Location) -> types.Range:
    return types.Range(
        types.Position(location.line, location.column), types.Position(location.end_line, location.end_column)
    )


def as_location(location: Location) -> types.Location:
    return types.Location(uri_of(location.path), range_of(location))


def as_workspace_edit(edits: Iterable[Edit]) -> types.WorkspaceEdit:
    changes: dict[str, list[types.TextEdit]] = {}
    for location, text in edits:
        changes.setdefault(uri_of(location.path), []).append(types.TextEdit(range_of(location), text))
    return types.WorkspaceEdit(changes)


@dataclass
class Locations:
    """Is sent as a list of the protocol's locations. By way of its types, thousands would take a second."""

    found: list[Location]


def as_json(locations: Locations) -> list[dict[str, object]]:
    return [
        {
            "uri": uri_of(path),
            "range": {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}},
        }
        for path, line, column, end_line, end_column, _, _ in locations.found
    ]
