"""An editor's offer of a package's source, and fetching that once the user has accepted."""

import asyncio
import logging
import os
from concurrent.futures import CancelledError

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ...navigator import FetchFailed, Installed, Package, Report, fetch, hosts_for, is_within
from .progress import ProgressReports
from .protocol import FetchParams
from .server import Server

log = logging.getLogger(__name__)


async def offer_of(ls: Server, package: Package, document: types.TextDocumentIdentifier) -> dict[str, object]:
    """What an editor shows before the user accepts: the hosts that may be asked, or why nothing can be fetched."""
    installed, root = await _environment_and_root(ls, document)
    named = {"name": package.name, "version": package.version}
    try:
        return {**named, "hosts": await asyncio.to_thread(hosts_for, installed, root, package.name)}
    except FetchFailed as error:
        return {**named, "hosts": [], "failure": str(error)}


async def fetch_source(ls: Server, params: FetchParams) -> str:
    installed, root = await _environment_and_root(ls, params.text_document)
    report = _InEditor(ls, params.name)
    try:
        where, lacks = await asyncio.to_thread(
            fetch, installed, root, params.name, report, params.index_url, params.source
        )
        return f"{where}. {lacks}" if lacks else where
    except FetchFailed as error:
        raise JsonRpcException(f"{params.name}: {error}", types.LSPErrorCodes.RequestFailed) from None
    finally:
        report.end()


async def _environment_and_root(
    ls: Server, document: types.TextDocumentIdentifier | None
) -> tuple[Installed | None, str]:
    """The root is the folder that holds the document, or else the one that holds its environment, or else the first."""
    path = (document and ls.places.path_for(document.uri)) or ""
    installed = await asyncio.wrap_future(ls.navigator.installed(path))
    prefix, folders = installed.environment.prefix if installed else "", ls.navigator.folders
    holders = (
        folder for inner in (path, prefix) for folder in sorted(folders, reverse=True) if is_within(inner, folder)
    )
    return installed, next(holders, folders[0] if folders else os.path.dirname(path or prefix))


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
