"""The findings of `check`, shown in the open files."""

import asyncio
import contextlib

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ...navigator import Navigator, Outdated, Problem
from .locations import Places

SOURCE = "bindnav"
_QUIET = 0.7  # seconds without a change before the files are checked
_MOST_WAITS = 5  # for such a pause, which a file that is rewritten all the time would never leave

_ByUri = dict[str, list[types.Diagnostic]]


class Diagnostics:
    def __init__(self, server: LanguageServer, navigator: Navigator, places: Places) -> None:
        self._server, self._navigator, self._places = server, navigator, places
        self._open: dict[str, str] = {}  # the path of each document or notebook, by its URI
        self._task: asyncio.Task[None] | None = None
        self._is_due = False
        self._shown: dict[str, _ByUri] = {}  # by the same URIs; a notebook's are those of its cells

    def text_set(self, uri: str, path: str) -> None:
        self._open[uri] = path
        self.refresh()

    def closed(self, uri: str) -> None:
        self._open.pop(uri, None)
        self.refresh()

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
        for closed in self._shown.keys() - self._open.keys():
            self._publish(closed, {})
        for uri, path in list(self._open.items()):
            with contextlib.suppress(Outdated):
                problems = await asyncio.wrap_future(self._navigator.problems_in(path))
                self._publish(uri, self._by_uri(uri, problems))

    def _by_uri(self, uri: str, problems: list[Problem]) -> _ByUri:
        """A file's are under the URI by which it was opened, which may lead through a link."""
        found: _ByUri = {}
        for problem in problems:
            at = problem.location
            document = uri if self._places.is_file(at.path) else self._places.location(at).uri
            found.setdefault(document, []).append(as_diagnostic(problem, self._places))
        return found

    def _publish(self, uri: str, found: _ByUri) -> None:
        before = self._shown.pop(uri, {})
        for document in before | found:
            if (diagnostics := found.get(document, [])) != before.get(document):
                self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document, diagnostics))
        if found:
            self._shown[uri] = found


def as_diagnostic(problem: Problem, places: Places) -> types.Diagnostic:
    warning, other = types.DiagnosticSeverity.Warning, problem.other_side
    related = [types.DiagnosticRelatedInformation(places.location(other), other.label)] if other else None
    at = places.location(problem.location).range
    return types.Diagnostic(at, problem.message, warning, problem.rule, source=SOURCE, related_information=related)
