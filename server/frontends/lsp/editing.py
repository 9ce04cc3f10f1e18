"""Completion and signature help."""

from lsprotocol import types

from ...navigator import Position
from .locations import AsJson
from .requests import answer_at, answer_of
from .server import Server

_KINDS = {
    "module": types.CompletionItemKind.Module,
    "class": types.CompletionItemKind.Class,
    "function": types.CompletionItemKind.Function,
    "method": types.CompletionItemKind.Method,
    "attribute": types.CompletionItemKind.Property,
    "constant": types.CompletionItemKind.Constant,
    "op": types.CompletionItemKind.Function,
    None: types.CompletionItemKind.Variable,
}
_MOST_SIGNATURES = 8  # beside a completion


def add_editing(server: Server) -> None:
    last: list[Position] = []  # where completions were last listed, which each item would otherwise repeat

    async def completions(ls: Server, params: types.CompletionParams) -> AsJson | None:
        last[:] = filter(None, [ls.places.position_of(params)])
        found = await answer_at(ls, params, ls.navigator.completions)
        items: list[dict[str, object]] = [
            {"label": name if kind else f"{name}=", "kind": _KINDS[kind].value} for name, kind in found or ()
        ]
        return AsJson(items) if items else None

    async def resolve(ls: Server, item: types.CompletionItem) -> types.CompletionItem:
        if last and (found := await answer_of(ls.navigator.describe_completion(last[0], item.label))):
            item.detail, item.documentation = "\n".join(found.signatures[:_MOST_SIGNATURES]), found.doc or None
        return item

    options = types.CompletionOptions(trigger_characters=["."], resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, options)(completions)
    server.feature(types.COMPLETION_ITEM_RESOLVE)(resolve)
    server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","], ["="]))(signature_help)


async def signature_help(ls: Server, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    """An index past the parameters marks none of them."""
    found = await answer_at(ls, params, ls.navigator.signature_help)
    if found is None:
        return None
    signatures = [
        types.SignatureInformation(
            label,
            doc or None,
            [types.ParameterInformation((_units(label[:start]), _units(label[:end]))) for start, end in spans],
            len(spans) if active is None else active,
        )
        for label, spans, active, doc in found.overloads
    ]
    return types.SignatureHelp(signatures, found.active, signatures[found.active].active_parameter)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
