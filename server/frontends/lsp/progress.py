"""Long work, shown in the editor. Each run of a job has a token of its own, under which the percentage only rises."""

import asyncio
from dataclasses import dataclass
from itertools import count

from lsprotocol import types
from pygls.lsp.server import LanguageServer

_NUMBERS = count()


@dataclass
class _Bar:
    token: str
    activity: str
    total: int
    percentage: int
    is_shown: bool = False


class ProgressReports:
    def __init__(self, server: LanguageServer, work: str = "indexing") -> None:
        self._server, self._loop = server, asyncio.get_running_loop()
        self._tokens = (f"bindnav/{work}/{number}" for number in _NUMBERS)
        self._bar: _Bar | None = None
        self._is_allowed = False
        self._last: tuple[str, int, int] | None = None

    def allow(self) -> None:
        window = self._server.client_capabilities.window
        self._is_allowed = bool(window and window.work_done_progress)

    def report(self, activity: str, done: int, total: int) -> None:
        """Any thread may call this."""
        state = activity, total, 100 * done // total // 5 * 5
        if state != self._last:
            self._last = state
            self._loop.call_soon_threadsafe(self._show, *state)

    def finish(self) -> None:
        if self._bar and self._bar.is_shown:
            self._server.progress(types.ProgressParams(self._bar.token, types.WorkDoneProgressEnd()))
        self._bar = None

    def _show(self, activity: str, total: int, percentage: int) -> None:
        bar = self._bar
        if bar and (bar.activity, bar.total) == (activity, total) and percentage >= bar.percentage:
            bar.percentage = percentage
            if bar.is_shown:
                report = types.WorkDoneProgressReport(message=activity, percentage=percentage)
                self._server.progress(types.ProgressParams(bar.token, report))
        elif self._is_allowed:
            self.finish()
            new = self._bar = _Bar(next(self._tokens), activity, total, percentage)
            create = types.WorkDoneProgressCreateParams(new.token)
            self._server.window_work_done_progress_create(create, lambda _: self._begin(new))

    def _begin(self, bar: _Bar) -> None:
        """The editor keeps a token until it ends, so one that came too late is begun and ended."""
        bar.is_shown = True
        begin = types.WorkDoneProgressBegin("bindnav", message=bar.activity, percentage=bar.percentage)
        self._server.progress(types.ProgressParams(bar.token, begin))
        if bar is not self._bar:
            self._server.progress(types.ProgressParams(bar.token, types.WorkDoneProgressEnd()))
