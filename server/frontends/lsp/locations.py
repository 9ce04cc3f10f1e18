"""Between the Navigator's positions and the protocol's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lsprotocol import types

from ...navigator import Edit, Location, Position
from .uris import path_of, uri_of


class AtPosition(Protocol):
    @property
    def text_document(self) -> types.TextDocumentIdentifier: ...
    @property
    def position(self) -> types.Position: ...


@dataclass
class Locations:
    """Is sent as a list of the protocol's locations. By way of its types, thousands would take a second."""

    as_json: list[dict[str, object]]


class _Part(NamedTuple):
    """A document that is the lines of a file from `first_line` on."""

    uri: str
    first_line: int


class Places:
    """A file's URI and lines are its own. A cell or an untitled document is a part of a file that stands in for it."""

    def __init__(self) -> None:
        self._parts: dict[str, list[_Part]] = {}  # by the stand-in's path, in order
        self._starts: dict[str, Position] = {}  # by the part's URI

    def stand_in(self, path: str, first_lines: dict[str, int]) -> None:
        """From now on, the path stands for the documents of these URIs."""
        self.forget(path)
        if first_lines:
            self._parts[path] = [_Part(uri, line) for uri, line in first_lines.items()]
            self._starts |= {uri: Position(path, line, 0) for uri, line in first_lines.items()}

    def forget(self, path: str) -> None:
        for part in self._parts.pop(path, ()):
            self._starts.pop(part.uri, None)

    def is_file(self, path: str) -> bool:
        return path not in self._parts

    def path_for(self, uri: str) -> str | None:
        return self._starts[uri].path if uri in self._starts else path_of(uri)

    def position_of(self, params: AtPosition) -> Position | None:
        uri, line, column = params.text_document.uri, params.position.line, params.position.character
        if start := self._starts.get(uri):
            return Position(start.path, start.line + line, column)
        return Position(path, line, column) if (path := path_of(uri)) else None

    def is_in(self, uri: str, location: Location) -> bool:
        """For a location in the document's file: whether it is in the document too, and not in another cell."""
        return self.is_file(location.path) or self._part_at(location).uri == uri

    def location(self, location: Location) -> types.Location:
        uri, first = self._part_at(location)
        start = types.Position(location.line - first, location.column)
        return types.Location(uri, types.Range(start, types.Position(location.end_line - first, location.end_column)))

    def locations(self, found: Iterable[Location]) -> Locations:
        def as_json(location: Location) -> dict[str, object]:
            uri, first = self._part_at(location)
            start = {"line": location.line - first, "character": location.column}
            end = {"line": location.end_line - first, "character": location.end_column}
            return {"uri": uri, "range": {"start": start, "end": end}}

        return Locations(list(map(as_json, found)))

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for location, text in edits:
            place = self.location(location)
            changes.setdefault(place.uri, []).append(types.TextEdit(place.range, text))
        return types.WorkspaceEdit(changes)

    def _part_at(self, location: Location) -> _Part:
        for part in reversed(self._parts.get(location.path, ())):
            if part.first_line <= location.line:
                return part
        return _Part(uri_of(location.path), 0)
