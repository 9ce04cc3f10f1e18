"""Between the Navigator's positions and the protocol's."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from lsprotocol import types

from ...navigator import NOTEBOOK, Edit, Location, Position, escaped
from ..uris import path_of, uri_of


class AtPosition(Protocol):
    @property
    def text_document(self) -> types.TextDocumentIdentifier: ...
    @property
    def position(self) -> types.Position: ...


@dataclass
class AsJson:
    """A list of locations or the like, as it is sent. By way of the protocol's types, thousands would take a second."""

    as_json: list[dict[str, object]]


_Range = tuple[int, int, int, int]


class Places:
    """A file's URI and lines are its own, and so are those of a closed notebook's JSON.

    An open notebook is known by its cells' URIs, and a virtual file by that of its untitled document.
    """

    def __init__(self) -> None:
        self._uris: dict[str, list[str]] = {}  # of those two kinds, by their paths
        self._documents: dict[str, tuple[str, int]] = {}  # the reverse, with each one's number

    def open(self, path: str, uris: list[str]) -> None:
        self.forget(path)
        self._uris[path] = uris
        self._documents |= {uri: (path, number) for number, uri in enumerate(uris)}

    def forget(self, path: str) -> None:
        for uri in self._uris.pop(path, ()):
            self._documents.pop(uri, None)

    def is_file(self, path: str) -> bool:
        return path not in self._uris

    def path_for(self, uri: str) -> str | None:
        """None for a notebook that is open as text, which a plugin may have converted."""
        if uri in self._documents:
            return self._documents[uri][0]
        return None if uri.endswith(NOTEBOOK) else path_of(uri)

    def position_of(self, params: AtPosition) -> Position | None:
        uri, line, column = params.text_document.uri, params.position.line, params.position.character
        cell = self._documents[uri][1] if uri in self._documents else None
        return Position(path, line, column, cell) if (path := self.path_for(uri)) else None

    def is_in(self, uri: str, location: Location) -> bool:
        """For a location in the document's file: whether it is in the document too, and not in another cell."""
        return self.is_file(location.path) or self._in_document(location)[0] == uri

    def location(self, location: Location) -> types.Location:
        uri, (line, column, *end) = self._in_document(location)
        return types.Location(uri, types.Range(types.Position(line, column), types.Position(*end)))

    def locations(self, found: Iterable[Location]) -> AsJson:
        def as_json(location: Location) -> dict[str, object]:
            uri, (line, column, end_line, end_column) = self._in_document(location)
            start, end = {"line": line, "character": column}, {"line": end_line, "character": end_column}
            return {"uri": uri, "range": {"start": start, "end": end}}

        return AsJson(list(map(as_json, found)))

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for location, text in edits:
            place, is_in_json = self.location(location), location.cell and self.is_file(location.path)
            changes.setdefault(place.uri, []).append(types.TextEdit(place.range, escaped(text) if is_in_json else text))
        return types.WorkspaceEdit(changes)

    def _in_document(self, location: Location) -> tuple[str, _Range]:
        uris, cell = self._uris.get(location.path), location.cell
        if uris and cell:
            return uris[min(cell.number, len(uris) - 1)], cell[1:]
        return uris[0] if uris else uri_of(location.path), location[1:5]
