"""Fetching a package's source, once the user has accepted an editor's offer."""

import asyncio
import logging
from concurrent.futures import CancelledError

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ..navigator import FetchFailed, Report, fetch
from .progress import ProgressReports
from .protocol import FetchParams
from .server import Server

log = logging.getLogger(__name__)


async def fetch_source(ls: Server, params: FetchParams) -> str:
    path = ls.places.path_for(params.text_document.uri) if params.text_document else None
    installed = await asyncio.wrap_future(ls.navigator.installed(path or ""))
    report = _InEditor(ls, params.name)
    try:
        return await asyncio.to_thread(fetch, installed, params.name, report)
    except FetchFailed as error:
        raise JsonRpcException(f"{params.name}: {error}", types.LSPErrorCodes.RequestFailed) from None
    finally:
        report.end()


class _InEditor(Report):
    def __init__(self, server: Server, name: str) -> None:
        self._name, self._has_ended = name, False
        self._bars = ProgressReports(server, "fetching")
        self._bars.allow()

    def say(self, sentence: str) -> None:
        log.warning("%s: %s", self._name, sentence)

    def progress(self, activity: str, done: int, total: int | None) -> None:
        if self._has_ended:  # the request was cancelled, and its thread is still at work
            raise CancelledError
        if total:
            self._bars.report(f"{activity} {self._name}", min(done, total), total)

    def end(self) -> None:
        self._has_ended = True
        self._bars.finish()
