"""The server's life: start, folders, settings, progress and exit."""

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
from io import BufferedReader
from logging.handlers import MemoryHandler
from typing import Any, BinaryIO, NoReturn

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcParseError
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer

from ... import VERSION
from ...navigator import Listener, Navigator, as_unicode
from ..uris import folders_of
from .configuration import Configuration
from .diagnostics import Diagnostics
from .documents import Documents
from .locations import Places
from .progress import ProgressReports
from .protocol import Protocol, converter

log = logging.getLogger(__name__)

STATUS = "bindnav/status"
_CHUNK = 2**20
_PYTHON_CELLS = types.NotebookDocumentFilterWithCells([types.NotebookCellLanguage("python")])


class Server(LanguageServer):
    """`early_log` holds what was logged before there was an editor to tell."""

    protocol: Protocol  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, navigator: Navigator, early_log: MemoryHandler) -> None:
        # pygls splits lines at form feeds too, so incremental sync would corrupt some documents.
        super().__init__(  # pyright: ignore[reportUnknownMemberType]
            "bindnav",
            VERSION,
            types.TextDocumentSyncKind.Full,
            types.NotebookDocumentSyncOptions([_PYTHON_CELLS]),
            protocol_cls=Protocol,
            converter_factory=converter,
        )
        self.navigator, self.places, self._early_log = navigator, Places(), early_log
        self._diagnostics = Diagnostics(self, navigator, self.places)
        self._configuration = Configuration(self, navigator)
        self.protocol.own_handlers |= Documents(navigator, self.places, self._diagnostics).handlers()
        handlers: dict[str, Callable[[Any], None]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._initialized,
            types.EXIT: lambda _: self.leave(),
            types.TEXT_DOCUMENT_DID_SAVE: lambda _: navigator.document_saved(),
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._folders_changed,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._configuration.changed,
        }
        for method, handler in handlers.items():
            self.feature(method)(partial(handler))  # pygls sets attributes on a handler, which a bound method refuses

    def run(self, taken: bytes, requests: BufferedReader, replies: BinaryIO) -> None:
        """Until the input ends. `taken` has been read from it already.

        pygls's own reader goes to a thread and back three times for each message, which a busy interpreter makes slow.
        """

        async def read_and_answer() -> None:
            reader, loop = asyncio.StreamReader(), asyncio.get_running_loop()

            def pass_on() -> None:
                while data := requests.read1(_CHUNK):
                    loop.call_soon_threadsafe(reader.feed_data, data)
                loop.call_soon_threadsafe(reader.feed_eof)

            reader.feed_data(taken)
            threading.Thread(target=pass_on, name="input", daemon=True).start()
            await run_async(threading.Event(), reader, self.protocol, error_handler=self.report_server_error)

        self.protocol.set_writer(StdoutWriter(replies))
        with contextlib.suppress(BrokenPipeError, KeyboardInterrupt, asyncio.IncompleteReadError):
            asyncio.run(read_and_answer())

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls has logged it. Its default would also put a message in front of the user."""
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
            self.protocol.refuse(None, JsonRpcParseError(str(error)))

    def leave(self) -> NoReturn:
        """At once: threads may be in the middle of something, and the workers end with their pipes."""
        os._exit(0 if self.protocol.was_shut_down else 1)

    def show_count(self, bindings: int, packages: list[str]) -> None:
        status = {"state": "ready", "bindings": bindings}
        self.protocol.notify(STATUS, {**status, "packages": packages} if packages else status)

    def show_indexed(self) -> None:
        self._diagnostics.refresh()
        workspace = self.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)

    def _initialize(self, params: types.InitializeParams) -> None:
        self._progress = ProgressReports(self)
        self._log_to_editor()
        uris = [folder.uri for folder in params.workspace_folders or ()] or [self.workspace.root_uri or ""]
        encoding = self.workspace.position_encoding or "utf-16"
        self.navigator.encoding = getattr(encoding, "value", encoding)
        self.navigator.listener = _Listener(self, self._progress)
        self.navigator.configure(folders_of(uris))
        self._configuration.start(params.initialization_options)
        self.navigator.keep_up()
        if params.process_id:
            # An editor in another container gives a number that means nothing here.
            with contextlib.suppress(psutil.Error, ValueError):
                threading.Thread(target=self._leave_with, args=[psutil.Process(params.process_id)], daemon=True).start()

    def _initialized(self, _: types.InitializedParams) -> None:
        self._progress.allow()
        self._configuration.initialized()

    def _log_to_editor(self) -> None:
        self._early_log.setTarget(_EditorLog(self))
        self._early_log.capacity = 1
        self._early_log.flush()

    def _folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = (
            folders_of(each.uri for each in listed) for listed in (params.event.added, params.event.removed)
        )
        kept = [folder for folder in self.navigator.folders if folder not in removed]
        self.navigator.configure(folders=dict.fromkeys((*kept, *added)))

    def _leave_with(self, parent: psutil.Process) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(2)
        self.leave()


class _Listener(Listener):
    """Takes the Navigator's news to the event loop."""

    def __init__(self, server: Server, progress: ProgressReports) -> None:
        self._server, self._progress, self._loop = server, progress, asyncio.get_running_loop()
        self._has_frozen = False

    def progress(self, activity: str, done: int, total: int) -> None:
        self._progress.report(activity, done, total)

    def counted(self, bindings: int, packages: list[str]) -> None:
        self._loop.call_soon_threadsafe(self._server.show_count, bindings, packages)

    def indexed(self) -> None:
        self._loop.call_soon_threadsafe(self._server.show_indexed)
        # The index is large and long-lived, and going through it would stall a request. Once only, since garbage that
        # is frozen with it stays.
        if not self._has_frozen:
            self._has_frozen = True
            gc.freeze()

    def idle(self) -> None:
        self._loop.call_soon_threadsafe(self._progress.finish)


class _EditorLog(logging.Handler):
    """Warnings go to the editor's log. Errors, such as broken settings, are shown as well."""

    def __init__(self, server: Server) -> None:
        super().__init__(logging.WARNING)
        self._server, self._loop = server, asyncio.get_running_loop()

    def emit(self, record: logging.LogRecord) -> None:
        self._loop.call_soon_threadsafe(self._send, record)

    def _send(self, record: logging.LogRecord) -> None:
        self._server.window_log_message(
            types.LogMessageParams(types.MessageType.Warning, as_unicode(self.format(record)))
        )
        if record.levelno >= logging.ERROR:
            # VS Code makes a link of `[text](address)`, which a settings file could spell.
            self._server.window_show_message(
                types.ShowMessageParams(
                    types.MessageType.Warning, f"bindnav: {as_unicode(record.getMessage())}".replace("](", "] (")
                )
            )
