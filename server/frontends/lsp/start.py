"""Starting the server. The indexing begins first, because importing the protocol's types takes half a second."""

import contextlib
import json
import logging
import os
import sys
from io import BufferedReader
from logging.handlers import MemoryHandler
from typing import Any, NoReturn

from ...navigator import Navigator, parse_settings
from ..uris import folders_of

_LONGEST_LISTING = 1.0  # seconds that the reply to `initialize` is put off for it


def serve() -> NoReturn:
    # The protocol gets descriptors of its own, which no stray print and no child process can touch.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.setswitchinterval(0.001)  # a request crosses several threads, and each crossing can take this long
    early_log = MemoryHandler(sys.maxsize, flushLevel=sys.maxsize)
    logging.getLogger("bindnav").addHandler(early_log)

    headers, body = _first_message(requests)
    navigator = Navigator([])
    # If anything is wrong with the message, the server will say so when it reads it.
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, TimeoutError):
        _begin(navigator, json.loads(body)["params"])

    from .editing import add_editing
    from .renaming import add_renaming
    from .requests import add_requests
    from .server import Server

    server = Server(navigator, early_log)
    add_requests(server)
    add_editing(server)
    add_renaming(server)
    server.run(headers + body, requests, replies)
    server.leave()


def _first_message(stream: BufferedReader) -> tuple[bytes, bytes]:
    headers, length = b"", 0
    while line := stream.readline():
        headers += line
        name, _, value = line.partition(b":")
        if name == b"Content-Length" and value.strip().isdigit():
            length = int(value)
        if not line.strip():
            break
    return headers, stream.read(length)


def _begin(navigator: Navigator, params: dict[str, Any]) -> None:
    folders = folders_of([folder["uri"] for folder in params.get("workspaceFolders") or ()] or [params["rootUri"]])
    navigator.configure(folders, parse_settings(params.get("initializationOptions") or {}, "").settings)
    # The listing makes thousands of system calls, after each of which the import would keep it waiting.
    navigator.prepare().result(_LONGEST_LISTING)
