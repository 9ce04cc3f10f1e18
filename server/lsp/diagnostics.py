"""The findings of `check`, shown in the open files."""

import asyncio

from lsprotocol import types

from ..checks.run import check_files
from ..project import Project
from .server import Server

_QUIET = 0.7  # seconds without a change before the files are checked


class Diagnostics:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._task: asyncio.Task[None] | None = None
        self._shown: dict[str, list[types.Diagnostic]] = {}

    def refresh(self) -> None:
        if self._task:
            self._task.cancel()
        capabilities = self._server.client_capabilities.text_document
        if capabilities and capabilities.publish_diagnostics:
            self._task = asyncio.ensure_future(self._publish())

    async def _publish(self) -> None:
        await asyncio.sleep(_QUIET)
        current = await self._server.background.ask(self._find)
        for uri in {*self._shown, *current}:
            if current.get(uri) != self._shown.get(uri):
                self._server.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, current.get(uri, []))
                )
        self._shown = current

    def _find(self, project: Project) -> dict[str, list[types.Diagnostic]]:
        server = self._server
        uris = {
            path: uri for uri in server.open_uris if (path := server.path(uri)) and path in project.index.listing.files
        }
        positions, warning = server.positions(project), types.DiagnosticSeverity.Warning
        return {
            uris[path]: [
                types.Diagnostic(positions.range(path, f.span), f.message, warning, f.rule, source="bindnav")
                for f in findings
            ]
            for path, findings in check_files(project, uris)
            if findings
        }
