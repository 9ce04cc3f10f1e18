"""Indexing, shown in the editor."""

import asyncio
from itertools import count

from lsprotocol import types
from pygls.lsp.server import LanguageServer


class ProgressReports:
    def __init__(self, server: LanguageServer) -> None:
        self._server, self._loop = server, asyncio.get_running_loop()
        self._tokens = (f"bindnav/indexing/{number}" for number in count())
        self._token: str | None = None
        self._allowed = self._begun = False
        self._last: tuple[str, int] | None = None

    def allow(self) -> None:
        window = self._server.client_capabilities.window
        self._allowed = bool(window and window.work_done_progress)

    def report(self, activity: str, done: int, total: int) -> None:
        """Any thread may call this."""
        percentage = 100 * done // total // 5 * 5
        if (activity, percentage) != self._last:
            self._last = activity, percentage
            self._loop.call_soon_threadsafe(self._show, activity, percentage)

    def finish(self) -> None:
        if self._token and self._begun:
            self._server.progress(types.ProgressParams(self._token, types.WorkDoneProgressEnd()))
        self._token, self._begun = None, False

    def _show(self, message: str, percentage: int) -> None:
        if self._token and self._begun:
            self._server.progress(
                types.ProgressParams(self._token, types.WorkDoneProgressReport(message=message, percentage=percentage))
            )
        elif self._allowed and not self._token:
            token = self._token = next(self._tokens)
            self._server.window_work_done_progress_create(
                types.WorkDoneProgressCreateParams(token), lambda _: self._begin(token, message)
            )

    def _begin(self, token: str, message: str) -> None:
        if token == self._token:
            self._begun = True
            self._server.progress(
                types.ProgressParams(token, types.WorkDoneProgressBegin("bindnav", message=message, percentage=0))
            )
