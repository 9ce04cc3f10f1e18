"""The editor's open documents, handed to the Navigator as files.

An untitled document gets a virtual file: a path at which there is none, such as `(Untitled-1).py`. The brackets keep it
from being imported, and so from hiding a module of its name.
"""

import os
from collections.abc import Callable
from typing import Any

from lsprotocol import types

from ...navigator import NOTEBOOK, SUFFIX_BY_EDITORS_NAME, Navigator
from ..uris import path_of, untitled_name
from .diagnostics import Diagnostics
from .locations import Places
from .notebooks import Notebook


class Documents:
    def __init__(self, navigator: Navigator, places: Places, diagnostics: Diagnostics) -> None:
        self._navigator, self._places, self._diagnostics = navigator, places, diagnostics
        self._notebooks: dict[str, tuple[str, Notebook]] = {}  # each with its path, by its URI

    def handlers(self) -> dict[str, Callable[[Any], None]]:
        return {
            types.TEXT_DOCUMENT_DID_OPEN: self._opened,
            types.TEXT_DOCUMENT_DID_CHANGE: self._changed,
            types.TEXT_DOCUMENT_DID_CLOSE: self._closed,
            types.NOTEBOOK_DOCUMENT_DID_OPEN: self._notebook_opened,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: self._notebook_changed,
            types.NOTEBOOK_DOCUMENT_DID_SAVE: lambda _: None,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: self._notebook_closed,
        }

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        uri, suffix = params.text_document.uri, SUFFIX_BY_EDITORS_NAME.get(params.text_document.language_id)
        if suffix and (name := untitled_name(uri)):
            self._places.open(self._virtual_file(name, suffix), [uri])
        self._set_text(uri, params.text_document.text)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if params.content_changes:  # each has the whole text
            self._set_text(params.text_document.uri, params.content_changes[-1].text)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        if path := self._places.path_for(uri):
            self._forget(uri, path)

    def _set_text(self, uri: str, text: str) -> None:
        if path := self._places.path_for(uri):
            self._navigator.set_document(path, text)
            self._diagnostics.text_set(uri, path)

    def _notebook_opened(self, params: types.DidOpenNotebookDocumentParams) -> None:
        uri = params.notebook_document.uri
        if name := path_of(uri) or untitled_name(uri):  # not an older version, as one side of a diff has
            is_saved = path_of(uri) and name.endswith(NOTEBOOK)
            path = self._navigator.known_path(name) if is_saved else self._virtual_file(name, NOTEBOOK)
            self._notebooks[uri] = path, Notebook(params, self._navigator.encoding)
            self._set_cells(uri)

    def _notebook_changed(self, params: types.DidChangeNotebookDocumentParams) -> None:
        uri = params.notebook_document.uri
        if uri in self._notebooks and params.change.cells:
            _, notebook = self._notebooks[uri]
            notebook.change(params.change.cells)
            self._set_cells(uri)

    def _notebook_closed(self, params: types.DidCloseNotebookDocumentParams) -> None:
        uri = params.notebook_document.uri
        if uri in self._notebooks:
            path, _ = self._notebooks.pop(uri)
            self._forget(uri, path)

    def _set_cells(self, uri: str) -> None:
        path, notebook = self._notebooks[uri]
        self._places.open(path, notebook.code_cells())
        self._navigator.set_document(path, notebook.as_json())
        self._diagnostics.text_set(uri, path)

    def _forget(self, uri: str, path: str) -> None:
        self._navigator.set_document(path, None)
        self._places.forget(path)
        self._diagnostics.closed(uri)

    def _virtual_file(self, name: str, suffix: str) -> str:
        """In its name's folder, since its imports start there. A bare name goes to the top of the first folder."""
        top = next(iter(self._navigator.folders), os.path.abspath(os.sep))
        folder, file = os.path.split(os.path.normpath(os.path.join(top, name)))
        return self._navigator.known_path(os.path.join(folder, f"({file}){suffix}"))
