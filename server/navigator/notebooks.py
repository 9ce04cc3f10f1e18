"""Places in a notebook, each both in its cell and in the JSON."""

from ...patterns.python.notebooks import Notebook
from ..project import Place
from .answers import InCell, Location


def location_in(notebook: Notebook, place: Place, encoding: str, quotes: bool) -> Location:
    """What it quotes is the cell's line."""
    start, end = (notebook.file.position(offset, encoding) for offset in notebook.span_in_file(place.span))
    first, last = (notebook.position_in_cell(offset, encoding) for offset in place.span)
    quoted = notebook.source.line(notebook.source.position(place.span[0])[0]) if quotes else ""
    return Location(
        place.path, *start, *end, place.label, quoted, InCell(notebook.cell_at(place.span[0]), *first, *last)
    )
