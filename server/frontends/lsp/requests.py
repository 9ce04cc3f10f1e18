"""Each handler converts the question, calls one method of the Navigator, and converts the answer."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from ...navigator import (
    NO_DERIVATIVE,
    BadTarget,
    Key,
    Location,
    Outdated,
    Position,
    Symbol,
    Target,
    TraceStep,
    marks_of,
    parse_target,
    update_stubs,
)
from .diagnostics import SOURCE, as_diagnostic
from .fetching import fetch_source, offer_of
from .hover import Markdown, PlainText, hover_text
from .locations import AsJson, AtPosition, Places
from .protocol import CALLERS, EXPLAIN, FETCH, MISSING_SOURCE, STUBS, TRACE, TreeParams, UnfitText
from .server import Server

T = TypeVar("T")

SHOW_REFERENCES = "bindnav.showReferences"
_QUICK_FIX = types.CodeActionKind.QuickFix
_KINDS = {
    "module": types.SymbolKind.Module,
    "class": types.SymbolKind.Class,
    "function": types.SymbolKind.Function,
    "method": types.SymbolKind.Method,
    "attribute": types.SymbolKind.Property,
    "constant": types.SymbolKind.Constant,
    "op": types.SymbolKind.Function,
}


def add_requests(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(definition)
    server.feature(types.TEXT_DOCUMENT_IMPLEMENTATION)(implementation)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(references)
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensOptions(resolve_provider=True))(code_lenses)
    server.feature(types.CODE_LENS_RESOLVE)(resolve_code_lens)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolOptions(label="Python bindings"))(
        document_symbols
    )
    server.feature(types.WORKSPACE_SYMBOL)(workspace_symbols)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_QUICK_FIX]))(quick_fixes)
    server.feature(TRACE)(trace)
    server.feature(CALLERS)(callers)
    server.feature(EXPLAIN)(explain)
    server.feature(MISSING_SOURCE)(missing_source)
    server.feature(STUBS)(write_stubs)
    server.feature(FETCH)(fetch_source)


async def definition(ls: Server, params: types.DefinitionParams) -> AsJson | None:
    return _locations(ls, await answer_at(ls, params, ls.navigator.definition))


async def implementation(ls: Server, params: types.ImplementationParams) -> AsJson | None:
    return _locations(ls, await answer_at(ls, params, ls.navigator.implementation))


async def references(ls: Server, params: types.ReferenceParams) -> AsJson | None:
    with_declarations = params.context.include_declaration
    return _locations(
        ls, await answer_at(ls, params, lambda position: ls.navigator.references(position, with_declarations))
    )


async def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    found = await answer_at(ls, params, ls.navigator.hover)
    if found is None:
        return None
    kind = _hover_format(ls.client_capabilities)
    text = hover_text(found, Markdown(ls.places.is_file) if kind is types.MarkupKind.Markdown else PlainText())
    return types.Hover(types.MarkupContent(kind, text), ls.places.location(found.location).range)


def _hover_format(capabilities: types.ClientCapabilities) -> types.MarkupKind:
    """The first that the editor names. One that names none is from when every hover was Markdown."""
    hover = capabilities.text_document and capabilities.text_document.hover
    if not (hover and hover.content_format):
        return types.MarkupKind.Markdown
    return next((kind for kind in hover.content_format if kind in list(types.MarkupKind)), types.MarkupKind.PlainText)


async def code_lenses(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    uri = params.text_document.uri
    lenses = await _in(ls, uri, ls.navigator.lenses)
    if lenses is None:
        return None
    return [
        types.CodeLens(ls.places.location(lens.location).range, data={"uri": uri, "keys": list(map(list, lens.keys))})
        for lens in lenses
        if ls.places.is_in(uri, lens.location)
    ]


class _LensData(msgspec.Struct):
    uri: str
    keys: list[Key]


async def resolve_code_lens(ls: Server, lens: types.CodeLens) -> types.CodeLens:
    try:
        data = msgspec.convert(lens.data, _LensData)
    except msgspec.ValidationError:
        raise JsonRpcInvalidParams("this code lens is not one of bindnav's") from None
    uses = await answer_of(ls.navigator.python_uses(ls.places.path_for(data.uri) or "", data.keys))
    title = f"{len(uses)} Python use{'' if len(uses) == 1 else 's'}"
    arguments = [data.uri, lens.range.start, ls.places.locations(uses)]
    return types.CodeLens(lens.range, types.Command(title=title, command=SHOW_REFERENCES, arguments=arguments))


async def document_symbols(ls: Server, params: types.DocumentSymbolParams) -> list[types.SymbolInformation] | None:
    uri = params.text_document.uri
    symbols = await _in(ls, uri, ls.navigator.symbols_in) or ()
    return [_symbol(ls, each, each.location.label) for each in symbols if ls.places.is_in(uri, each.location)] or None


async def workspace_symbols(ls: Server, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    def name(symbol: Symbol) -> str:
        """Editors filter the names again, so one that was found by its native name has to show that."""
        return f"{symbol.location.label} ({symbol.native})" if symbol.native else symbol.location.label

    return [_symbol(ls, symbol, name(symbol)) for symbol in await answer_of(ls.navigator.symbols(params.query))]


async def quick_fixes(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Editors ask at each move of the cursor, and name the diagnostics there. Those may be of an older text."""
    uri, ours = params.text_document.uri, (each for each in params.context.diagnostics if each.source == SOURCE)
    shown = {(each.code, each.message, each.range.start.line) for each in ours}
    problems = await _in(ls, uri, ls.navigator.problems_in) if shown else None
    actions: list[types.CodeAction] = []
    for problem in problems or ():
        diagnostic = as_diagnostic(problem, ls.places)
        is_shown = (problem.rule, problem.message, diagnostic.range.start.line) in shown
        if is_shown and ls.places.is_in(uri, problem.location):
            actions += (
                types.CodeAction(title, _QUICK_FIX, [diagnostic], edit=ls.places.workspace_edit([edit]))
                for title, edit in problem.fixes
            )
    return actions


async def trace(ls: Server, params: TreeParams) -> list[dict[str, object]]:
    return list(
        _rows(
            ls.places,
            await _about(ls, params, partial(ls.navigator.trace, depth=params.depth, backward=params.backward)) or [],
            0,
        )
    )


async def callers(ls: Server, params: TreeParams) -> list[dict[str, object]]:
    return list(_rows(ls.places, await _about(ls, params, partial(ls.navigator.callers, depth=params.depth)) or [], 0))


async def explain(ls: Server, params: TreeParams) -> list[str]:
    explanation = await _about(ls, params, ls.navigator.explain)
    if params.backward and await _about(ls, params, ls.navigator.trace):
        return [NO_DERIVATIVE]
    return explanation.sentences if explanation else []


async def missing_source(ls: Server, params: types.TextDocumentPositionParams) -> dict[str, object] | None:
    explanation = await answer_at(ls, params, ls.navigator.explain)
    package = explanation and explanation.lacks_source
    return await offer_of(ls, package, params.text_document) if package else None


async def write_stubs(ls: Server, _params: object = None) -> dict[str, object]:
    """Those of the first folder."""
    stubs = await answer_of(ls.navigator.stubs())
    outcome = await asyncio.to_thread(update_stubs, stubs, next(iter(ls.navigator.folders), ""), writes=True)
    return {"message": " ".join(outcome.sentences(writes=True)), "failures": outcome.failures}


async def answer_of(future: Future[T]) -> T:
    try:
        return await asyncio.wrap_future(future)
    except Outdated:
        raise JsonRpcContentModified() from None


async def answer_at(ls: Server, params: AtPosition, ask: Callable[[Position], Future[T]]) -> T | None:
    position = ls.places.position_of(params)
    return await answer_of(ask(position)) if position else None


async def _about(ls: Server, params: TreeParams, ask: Callable[[Target], Future[T]]) -> T | None:
    if params.text is None:
        return await answer_at(ls, params, ask)
    try:
        return await answer_of(ask(parse_target(params.text, next(iter(ls.navigator.folders), ""))))
    except BadTarget as error:
        raise UnfitText(str(error)) from None


async def _in(ls: Server, uri: str, ask: Callable[[str], Future[T]]) -> T | None:
    path = ls.places.path_for(uri)
    return await answer_of(ask(path)) if path else None


def _locations(ls: Server, found: list[Location] | None) -> AsJson | None:
    return ls.places.locations(found) if found else None


def _symbol(ls: Server, symbol: Symbol, name: str) -> types.SymbolInformation:
    return types.SymbolInformation(name=name, kind=_KINDS[symbol.kind], location=ls.places.location(symbol.location))


def _rows(places: Places, steps: list[TraceStep], depth: int) -> Iterator[dict[str, object]]:
    for step in steps:
        row = {"kind": step.kind, "name": step.location.label, "backend": step.backend, "depth": depth}
        yield {**row, "location": places.location(step.location), **marks_of(step)}
        yield from _rows(places, step.children, depth + 1)
