"""pygls, with the replies that the specification asks for and pygls leaves out."""

import json
import logging
from collections.abc import Callable
from enum import Enum, EnumType
from operator import attrgetter
from typing import Any

import attrs
from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcContentModified,
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol, default_converter
from pygls.protocol.json_rpc import JsonRPCNotification, RPCMessage

from .locations import AsJson

TRACE, CALLERS, EXPLAIN = "bindnav/trace", "bindnav/callers", "bindnav/explain"
MISSING_SOURCE, FETCH = "bindnav/missingSource", "bindnav/fetch"
PREPARE_RENAME, RENAME, STUBS = "bindnav/prepareRename", "bindnav/rename", "bindnav/stubs"
_MALFORMED = "$/malformed"  # stands for a message that could not be read


class UnfitText(JsonRpcInvalidParams):
    """The `text` of a request fits nothing in the project."""


@attrs.define
class _RequestAtPosition:
    id: int | str
    method: str
    params: types.TextDocumentPositionParams
    jsonrpc: str


@attrs.define
class TreeParams:
    """A `text` is asked about in place of the position. It is what TARGET is on the command line."""

    text_document: types.TextDocumentIdentifier
    position: types.Position
    depth: int | None = None
    text: str | None = None
    backward: bool = False


@attrs.define
class _TreeRequest:
    id: int | str
    method: str
    params: TreeParams
    jsonrpc: str


@attrs.define
class FetchParams:
    """The package is that of the document's environment. The last two are as `--index-url` and `--from`."""

    name: str
    text_document: types.TextDocumentIdentifier | None = None
    index_url: str = ""
    source: str = ""


@attrs.define
class _FetchRequest:
    id: int | str
    method: str
    params: FetchParams
    jsonrpc: str


@attrs.define
class _RenameRequest:
    id: int | str
    method: str
    params: types.RenameParams
    jsonrpc: str


_OWN_REQUESTS = {
    PREPARE_RENAME: _RequestAtPosition,
    RENAME: _RenameRequest,
    TRACE: _TreeRequest,
    CALLERS: _TreeRequest,
    EXPLAIN: _TreeRequest,
    MISSING_SOURCE: _RequestAtPosition,
    FETCH: _FetchRequest,
}


def converter() -> Converter:
    converter = default_converter()
    for type_ in types.ALL_TYPES_MAP.values():
        if isinstance(type_, EnumType):
            converter.register_structure_hook(type_, _known_or_as_sent)
    converter.register_unstructure_hook(AsJson, attrgetter("as_json"))
    return converter


def _known_or_as_sent(value: object, enumeration: type[Enum]) -> object:
    """The protocol gains values over time, and a server must accept those that it does not know."""
    return next((member for member in enumeration if member.value == value), value)


class Protocol(LanguageServerProtocol):
    """The notifications in `own_handlers` pass pygls by, which would keep a future for each of them for good."""

    is_initialized = was_shut_down = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.own_handlers: dict[str, Callable[[Any], None]] = {_MALFORMED: lambda _: None}

    def get_message_type(self, method: str) -> type[Any] | None:
        return _OWN_REQUESTS.get(method) or super().get_message_type(method)

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                self.refuse(data["id"], JsonRpcInvalidParams(f"the parameters of {data['method']} are malformed"))
            return JsonRPCNotification(_MALFORMED, self.VERSION, None)

    def handle_message(self, message: RPCMessage) -> None:
        method, request = getattr(message, "method", None), getattr(message, "id", None)
        if method and request is not None and self.was_shut_down:
            self.refuse(request, JsonRpcInvalidRequest("the server has been shut down"))
        elif method not in (None, types.INITIALIZE, types.EXIT) and not self.is_initialized:
            if request is not None:
                self.refuse(request, JsonRpcServerNotInitialized())
        elif method in self.own_handlers:
            self.own_handlers[method](getattr(message, "params", None))
        else:
            self.is_initialized |= method == types.INITIALIZE
            self.was_shut_down |= method == types.SHUTDOWN
            super().handle_message(message)

    def refuse(self, request: int | str | None, error: JsonRpcException) -> None:
        body = json.dumps(
            {"jsonrpc": self.VERSION, "id": request, "error": {"code": error.code, "message": error.message}}
        )
        if self.writer:
            self.writer.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())


def _is_a_fault(record: logging.LogRecord) -> bool:
    """pygls logs every error reply with its traceback, also for an outdated hover and a text that fits nothing."""
    return not (record.exc_info and record.exc_info[0] in (JsonRpcContentModified, UnfitText))


logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_a_fault)
