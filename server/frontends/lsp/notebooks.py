"""An open notebook: its cells as the editor reports them, and the file that they would be saved as."""

import json
from collections.abc import Sequence

from lsprotocol import types

from ...navigator import Lines, normalise


class Notebook:
    """Cells are known by their URIs. Columns count in the units of `encoding`."""

    def __init__(self, opened: types.DidOpenNotebookDocumentParams, encoding: str) -> None:
        self._encoding = encoding
        self._cells = list(opened.notebook_document.cells)
        self._texts: dict[str, str] = {}  # of the cells that are in Python
        self._open(opened.cell_text_documents)

    def change(self, changes: types.NotebookDocumentCellChanges) -> None:
        if structure := changes.structure:
            start, count = structure.array.start, structure.array.delete_count
            self._cells[start : start + count] = structure.array.cells or ()
            for closed in structure.did_close or ():
                self._texts.pop(closed.uri, None)
            self._open(structure.did_open or ())
        replaced = {cell.document: cell for cell in changes.data or ()}
        self._cells = [replaced.get(cell.document, cell) for cell in self._cells]
        for content in changes.text_content or ():
            if (uri := content.document.uri) in self._texts:
                for change in content.changes:
                    self._texts[uri] = self._changed(self._texts[uri], change)

    def as_json(self) -> str:
        """With the cells that are in Python."""
        return json.dumps({"cells": [{"cell_type": "code", "source": self._texts[uri]} for uri in self.code_cells()]})

    def code_cells(self) -> list[str]:
        cells = (cell for cell in self._cells if cell.kind == types.NotebookCellKind.Code)
        return [cell.document for cell in cells if cell.document in self._texts]

    def _open(self, documents: Sequence[types.TextDocumentItem]) -> None:
        self._texts |= {each.uri: normalise(each.text) for each in documents if each.language_id == "python"}

    def _changed(self, text: str, change: types.TextDocumentContentChangeEvent) -> str:
        """VS Code sends a cell's changes as ranges, whichever kind of sync the server has asked for."""
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return normalise(change.text)
        lines, ends = Lines(text), (change.range.start, change.range.end)
        start, end = (lines.offset(each.line, each.character, self._encoding) for each in ends)
        return text[:start] + normalise(change.text) + text[end:]
