"""The server's life: start, documents, folders, settings, progress and exit."""

import asyncio
import contextlib
import gc
import json
import logging
import os
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, cast

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcParseError
from pygls.lsp.server import LanguageServer

from .. import VERSION
from ..project import Project
from ..workspace.scan import Job
from ..workspace.settings import Settings, SettingsError, parse_settings
from ..workspace.workspace import Workspace
from .background import Background
from .places import Positions, folder_of, path_of
from .progress import ProgressReports
from .protocol import Protocol

log = logging.getLogger(__name__)

STATUS = "bindnav/status"


class Server(LanguageServer):
    background: Background
    protocol: Protocol  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self) -> None:
        # pygls splits lines at form feeds too, so incremental sync would corrupt some documents.
        super().__init__("bindnav", VERSION, types.TextDocumentSyncKind.Full, protocol_cls=Protocol)  # pyright: ignore[reportUnknownMemberType]
        self.open_uris: set[str] = set()
        self.on_documents_changed: list[Callable[[], None]] = []
        self.on_indexed: list[Callable[[], None]] = []
        handlers: dict[str, Callable[[Any], None]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: lambda _: self._progress.allow(),
            types.EXIT: lambda _: self.leave(),
            types.TEXT_DOCUMENT_DID_OPEN: self._opened,
            types.TEXT_DOCUMENT_DID_CHANGE: self._opened,
            types.TEXT_DOCUMENT_DID_CLOSE: self._closed,
            types.TEXT_DOCUMENT_DID_SAVE: lambda _: self.background.saved(),
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._folders_changed,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._configured,
        }
        for method, handler in handlers.items():
            self.feature(method)(partial(handler))  # pygls sets attributes on a handler, which a bound method refuses

    def path(self, uri: str) -> str | None:
        workspace = self.background.workspace
        return path_of(uri, [*workspace.folders, *workspace.listing.roots])

    def positions(self, project: Project) -> Positions:
        encoding = self.workspace.position_encoding or "utf-16"
        return Positions(project, getattr(encoding, "value", encoding))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls has logged it. Its default would also put a message in front of the user."""
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
            self.protocol.refuse(None, JsonRpcParseError(str(error)))

    def leave(self) -> NoReturn:
        """At once: threads may be in the middle of something, and the workers end with their pipes."""
        os._exit(0 if self.protocol.was_shut_down else 1)

    def _initialize(self, params: types.InitializeParams) -> None:
        uris = [folder.uri for folder in params.workspace_folders or ()] or [self.workspace.root_uri or ""]
        self._progress = ProgressReports(self)
        workspace = Workspace(filter(None, map(folder_of, uris)), self._progress.report)
        logging.getLogger("bindnav").addHandler(_EditorLog(self))
        workspace.editor_settings = _settings(params.initialization_options)
        self.background = Background(workspace, self._job_done)
        if params.process_id:
            # An editor in another container gives a number that means nothing here.
            with contextlib.suppress(psutil.Error, ValueError):
                threading.Thread(target=self._leave_with, args=[psutil.Process(params.process_id)], daemon=True).start()

    def _opened(self, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        if path := self.path(uri):
            self.background.workspace.set_document(path, self.workspace.get_text_document(uri).source)
            self.open_uris.add(uri)
            _call(self.on_documents_changed)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if path := self.path(params.text_document.uri):
            self.background.workspace.set_document(path, None)
            self.open_uris.discard(params.text_document.uri)
            _call(self.on_documents_changed)

    def _folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        workspace = self.background.workspace
        added, removed = ([folder_of(f.uri) for f in folders] for folders in (params.event.added, params.event.removed))
        kept = [folder for folder in workspace.folders if folder not in removed]
        workspace.configure(dict.fromkeys(filter(None, (*kept, *added))), workspace.editor_settings)

    def _configured(self, params: types.DidChangeConfigurationParams) -> None:
        match params.settings:
            case {"bindnav": values}:
                self.background.workspace.configure(self.background.workspace.folders, _settings(cast(object, values)))
            case _:
                pass

    def _job_done(self, job: Job | None) -> None:
        if job is Job.SUMMARIES:
            self._progress.finish()
            # The index is large and long-lived, and going through it would stall a request. Once only, since
            # garbage that is frozen with it stays.
            if not gc.get_freeze_count():
                gc.freeze()
        if job is Job.DEFINITIONS:
            self.protocol.notify(
                STATUS, {"state": "ready", "bindings": self.background.workspace.index.binding_count()}
            )
            _call(self.on_indexed)

    def _leave_with(self, parent: psutil.Process) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(2)
        self.leave()


class _EditorLog(logging.Handler):
    """Warnings go to the editor's log. Errors, such as broken settings, are shown as well."""

    def __init__(self, server: Server) -> None:
        super().__init__(logging.WARNING)
        self._server, self._loop = server, asyncio.get_running_loop()

    def emit(self, record: logging.LogRecord) -> None:
        self._loop.call_soon_threadsafe(self._send, record)

    def _send(self, record: logging.LogRecord) -> None:
        self._server.window_log_message(types.LogMessageParams(types.MessageType.Warning, self.format(record)))
        if record.levelno >= logging.ERROR:
            # VS Code makes a link of `[text](address)`, which a settings file could spell.
            self._server.window_show_message(
                types.ShowMessageParams(
                    types.MessageType.Warning, f"bindnav: {record.getMessage()}".replace("](", "] (")
                )
            )


def _call(callbacks: list[Callable[[], None]]) -> None:
    for callback in callbacks:
        callback()


def _settings(values: object) -> Settings:
    try:
        return parse_settings(values or {}, "the editor's settings")
    except SettingsError as error:
        log.error("%s", error)
        return Settings()
