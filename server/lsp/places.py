"""Between the protocol's URIs and positions, and our paths and offsets."""

import os

from lsprotocol import types
from pygls import uris

from ...patterns.text import Span
from ..paths import under_root
from ..project import Place, Project


def folder_of(uri: str) -> str | None:
    path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    return path and os.path.normpath(path)


def path_of(uri: str, roots: list[str]) -> str | None:
    path = folder_of(uri)
    return path and under_root(path, roots)


def uri_of(path: str) -> str:
    return uris.from_fs_path(path) or path


class Positions:
    """Counts columns in the units that were agreed with the editor."""

    def __init__(self, project: Project, encoding: str) -> None:
        self._lines, self._encoding = project.sources.lines, encoding

    def offset(self, path: str, position: types.Position) -> int:
        return self._lines(path).offset(position.line, position.character, self._encoding)

    def range(self, path: str, span: Span) -> types.Range:
        start, end = (types.Position(*self._lines(path).position(offset, self._encoding)) for offset in span)
        return types.Range(start, end)

    def locations(self, places: list[Place]) -> list[types.Location]:
        uris = {path: uri_of(path) for path in {place.path for place in places}}
        return [types.Location(uris[place.path], self.range(place.path, place.span)) for place in places]
