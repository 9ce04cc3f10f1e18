"""Each handler converts the position, calls one feature and converts the answer."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from lsprotocol import types

from ...providers.facts import Kind
from ..features import cursor, explain, hover, jumps, references, symbols, trace
from ..features.cursor import Subject
from ..index.store import NotReady
from ..project import Place, Project
from .diagnostics import Diagnostics
from .markdown import binding_text, handlers_text
from .server import Server

T = TypeVar("T")

SHOW_REFERENCES = "bindnav.showReferences"
_SLICE = 0.02  # seconds that a search runs before other requests get their turn
_KINDS: dict[Kind, types.SymbolKind] = {
    "module": types.SymbolKind.Module,
    "class": types.SymbolKind.Class,
    "function": types.SymbolKind.Function,
    "method": types.SymbolKind.Method,
    "attribute": types.SymbolKind.Property,
    "constant": types.SymbolKind.Constant,
    "op": types.SymbolKind.Function,
}

server = Server()
diagnostics = Diagnostics(server)
server.on_indexed.append(diagnostics.refresh)
server.on_documents_changed.append(diagnostics.refresh)


class AtPosition(Protocol):
    @property
    def text_document(self) -> types.TextDocumentIdentifier: ...
    @property
    def position(self) -> types.Position: ...


def at(params: AtPosition, question: Callable[[Project, Subject], T]) -> Callable[[Project], T | None]:
    def asked(project: Project) -> T | None:
        path = server.path(params.text_document.uri)
        return (
            question(project, cursor.subject_at(project, path, server.positions(project).offset(path, params.position)))
            if path
            else None
        )

    return asked


async def _jump(params: AtPosition, feature: Callable[[Project, Subject], list[Place]]) -> list[types.Location] | None:
    question = at(params, lambda project, subject: server.positions(project).locations(feature(project, subject)))
    return await server.background.ask(question) or None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
    return await _jump(params, jumps.definition)


@server.feature(types.TEXT_DOCUMENT_IMPLEMENTATION)
async def implementation(params: types.ImplementationParams) -> list[types.Location] | None:
    return await _jump(params, jumps.implementation)


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
async def find_references(params: types.ReferenceParams) -> list[types.Location] | None:
    return await _references(params.text_document.uri, params.position, params.context.include_declaration) or None


async def _references(uri: str, position: types.Position, with_declarations: bool) -> list[types.Location]:
    """Searches in slices, so that it can be cancelled and holds nothing up. After an edit it starts again."""
    path, background = server.path(uri), server.background
    while path:
        project, found = await background.ask(lambda project: project), list[types.Location]()
        positions, deadline = server.positions(project), time.monotonic() + _SLICE
        try:
            for places in references.of(
                project, cursor.subject_at(project, path, positions.offset(path, position)), with_declarations
            ):
                found += positions.locations(places)
                if time.monotonic() > deadline:
                    await asyncio.sleep(0.001)
                    if await background.ask(lambda project: project) is not project:
                        break
                    deadline = time.monotonic() + _SLICE
            else:
                return found
        except NotReady as missing:
            await background.ask(lambda project, job=missing.job: project.index.require(job))
    return []


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def show_hover(params: types.HoverParams) -> types.Hover | None:
    def answer(project: Project, subject: Subject) -> types.Hover | None:
        if description := hover.describe(project, subject):
            markdown = binding_text(project, description)
        elif handlers := hover.handlers(project, subject):
            markdown = handlers_text(project, handlers)
        else:
            return None
        text = types.MarkupContent(types.MarkupKind.Markdown, markdown)
        return types.Hover(text, server.positions(project).range(subject.path, subject.span))

    return await server.background.ask_if_ready(at(params, answer))


@server.feature(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensOptions(resolve_provider=True))
async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens] | None:
    uri = params.text_document.uri

    def answer(project: Project) -> list[types.CodeLens]:
        path, positions = server.path(uri), server.positions(project)
        spans = (
            dict.fromkeys(link.span for link in symbols.bindings_in(project, path) if not link.name.startswith("__"))
            if path
            else {}
        )
        return [types.CodeLens(positions.range(path, span), data=uri) for span in spans if path]

    return await server.background.ask_if_ready(answer)


@server.feature(types.CODE_LENS_RESOLVE)
async def resolve_code_lens(lens: types.CodeLens) -> types.CodeLens:
    uri = str(lens.data)
    uses = [use for use in await _references(uri, lens.range.start, False) if use.uri.endswith((".py", ".pyi"))]
    title = f"{len(uses)} Python use{'' if len(uses) == 1 else 's'}"
    return types.CodeLens(
        lens.range, types.Command(title=title, command=SHOW_REFERENCES, arguments=[uri, lens.range.start, uses])
    )


def _refresh_code_lenses() -> None:
    workspace = server.client_capabilities.workspace
    if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
        server.workspace_code_lens_refresh(None)


server.on_indexed.append(_refresh_code_lenses)


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolOptions(label="Python bindings"))
async def document_symbols(params: types.DocumentSymbolParams) -> list[types.SymbolInformation] | None:
    path = server.path(params.text_document.uri)
    return (
        await server.background.ask(lambda project: _symbols(project, symbols.in_document(project, path))) or None
        if path
        else None
    )


@server.feature(types.WORKSPACE_SYMBOL)
async def workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    def answer(project: Project) -> list[types.SymbolInformation]:
        found = symbols.in_workspace(project, params.query)
        # Editors filter the names again, so one that was found by its C++ name has to show that.
        labels = (
            s.place.label
            if params.query.lower() in s.place.label.lower() or not s.native
            else f"{s.place.label} ({s.native})"
            for s in found
        )
        return _symbols(
            project, [s._replace(place=s.place._replace(label=label)) for s, label in zip(found, labels, strict=True)]
        )

    return await server.background.ask(answer)


def _symbols(project: Project, found: list[symbols.Symbol]) -> list[types.SymbolInformation]:
    locations = server.positions(project).locations([symbol.place for symbol in found])
    return [
        types.SymbolInformation(name=symbol.place.label, kind=_KINDS[symbol.kind], location=location)
        for symbol, location in zip(found, locations, strict=True)
    ]


@server.feature("bindnav/trace")
async def trace_request(params: Any) -> list[dict[str, object]]:
    def flat(project: Project, steps: list[trace.Step], depth: int = 0) -> list[dict[str, object]]:
        rows: list[dict[str, object]] = []
        for step in steps:
            place: Place = step.place
            location = server.positions(project).locations([place])[0]
            rows.append(
                {"kind": step.kind, "name": place.label, "backend": step.backend, "depth": depth, "location": location}
            )
            rows += flat(project, list(step.children), depth + 1)
        return rows

    return (
        await server.background.ask(at(position_params(params), lambda p, subject: flat(p, trace.trace(p, subject))))
        or []
    )


@server.feature("bindnav/explain")
async def explain_request(params: Any) -> list[str]:
    return await server.background.ask(at(position_params(params), explain.explain)) or []


def position_params(params: Any) -> types.TextDocumentPositionParams:
    """pygls does not know the shape of our own requests."""
    document = types.TextDocumentIdentifier(params.textDocument.uri)
    return types.TextDocumentPositionParams(document, types.Position(params.position.line, params.position.character))
