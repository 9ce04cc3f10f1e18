"""Not the protocol's own requests, which an editor sends to one server only: that must stay the Python server."""

from lsprotocol import types

from ...navigator import Refused
from .protocol import PREPARE_RENAME, RENAME
from .requests import answer_at
from .server import Server

_UNREAD = "bindnav does not read this kind of document"


def add_renaming(server: Server) -> None:
    server.feature(PREPARE_RENAME)(prepare_rename)
    server.feature(RENAME)(rename)


async def prepare_rename(ls: Server, params: types.TextDocumentPositionParams) -> dict[str, str]:
    try:
        name = await answer_at(ls, params, ls.navigator.name_to_rename)
    except Refused as refusal:
        return {"refusal": str(refusal)}
    return {"name": name} if name else {"refusal": _UNREAD}


async def rename(ls: Server, params: types.RenameParams) -> dict[str, object]:
    try:
        renaming = await answer_at(ls, params, lambda position: ls.navigator.rename(position, params.new_name))
    except Refused as refusal:
        return {"refusal": str(refusal)}
    if renaming is None:
        return {"refusal": _UNREAD}
    edit = ls.places.workspace_edit(renaming.edits)
    growths = _growths(ls, edit)
    to_review = [
        {"location": _moved(ls.places.location(each), growths), "cause": each.label} for each in renaming.to_review
    ]
    return {"edit": edit, "toReview": to_review}


# By a document and a line: the column at which each edit there ends, and how much longer it makes the line.
_Growths = dict[tuple[str, int], list[tuple[int, int]]]


def _growths(ls: Server, edit: types.WorkspaceEdit) -> _Growths:
    found: _Growths = {}
    for uri, edits in (edit.changes or {}).items():
        for each in edits:
            start, end = each.range.start, each.range.end
            growth = ls.workspace.position_codec.client_num_units(each.new_text) - (end.character - start.character)
            found.setdefault((uri, start.line), []).append((end.character, growth))
    return found


def _moved(location: types.Location, growths: _Growths) -> types.Location:
    """To where it is after the edit."""
    start, end = location.range.start, location.range.end
    shift = sum(growth for column, growth in growths.get((location.uri, start.line), ()) if column <= start.character)
    moved = (types.Position(each.line, each.character + shift * (each.line == start.line)) for each in (start, end))
    return types.Location(location.uri, types.Range(*moved))
