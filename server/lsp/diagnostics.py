"""The findings of `check`, shown in the open files."""

import asyncio
import contextlib

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ..navigator import Navigator, Outdated, Problem
from .locations import as_location, range_of

SOURCE = "bindnav"
_QUIET = 0.7  # seconds without a change before the files are checked
_MOST_WAITS = 5  # for such a pause, which a file that is rewritten all the time would never leave


class Diagnostics:
    """`open_files` has the path of each open document, by its URI."""

    def __init__(self, server: LanguageServer, navigator: Navigator) -> None:
        self.open_files: dict[str, str] = {}
        self._server, self._navigator = server, navigator
        self._task: asyncio.Task[None] | None = None
        self._is_due = False
        self._shown: dict[str, list[types.Diagnostic]] = {}

    def refresh(self) -> None:
        capabilities = self._server.client_capabilities.text_document
        if capabilities and capabilities.publish_diagnostics:
            self._is_due = True
            if self._task is None or self._task.done():
                self._task = asyncio.ensure_future(self._publish_while_due())

    async def _publish_while_due(self) -> None:
        while self._is_due:
            for _ in range(_MOST_WAITS):
                self._is_due = False
                await asyncio.sleep(_QUIET)
                if not self._is_due:
                    break
            await self._publish_all()

    async def _publish_all(self) -> None:
        for closed in self._shown.keys() - self.open_files.keys():
            self._publish(closed, [])
        for uri, path in list(self.open_files.items()):
            with contextlib.suppress(Outdated):
                problems = await asyncio.wrap_future(self._navigator.problems_in(path))
                self._publish(uri, list(map(as_diagnostic, problems)))

    def _publish(self, uri: str, diagnostics: list[types.Diagnostic]) -> None:
        if diagnostics != self._shown.pop(uri, []):
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics))
        if diagnostics:
            self._shown[uri] = diagnostics


def as_diagnostic(problem: Problem) -> types.Diagnostic:
    warning, other = types.DiagnosticSeverity.Warning, problem.other_side
    related = [types.DiagnosticRelatedInformation(as_location(other), other.label)] if other else None
    return types.Diagnostic(
        range_of(problem.location), problem.message, warning, problem.rule, source=SOURCE, related_information=related
    )
