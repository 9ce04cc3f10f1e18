"""A small client that speaks the protocol to the real server process."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlparse

import forked

SERVE = [Path(sys.executable).with_name("bindnav"), "serve"]  # `python -m` would put the current folder on the path
PATIENCE = 60  # seconds; only a hang comes near it
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Client:
    def __init__(self, **options):
        """With options for `subprocess`, the server starts as an editor's would."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(SERVE, **pipes, **options) if options else forked.Server()
        self.notifications = []
        self.encoding = "utf-16"
        self.texts = {}
        self._inbox = queue.Queue()
        self._ids = iter(range(1, 10**6))
        threading.Thread(target=self._read, daemon=True).start()

    def start(self, *folders, capabilities=None, **params):
        listed = [{"uri": folder.as_uri(), "name": folder.name} for folder in folders]
        params = {
            "processId": None,
            "rootUri": None,
            "workspaceFolders": listed,
            "capabilities": capabilities or {},
        } | params
        self.capabilities = self.request("initialize", params)["capabilities"]
        self.encoding = self.capabilities["positionEncoding"]
        self.notify("initialized", {})
        return self

    def send(self, message):
        body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, params=None):
        self.send({"method": method, "params": params})

    def begin(self, method, params=None):
        self.send({"id": (number := next(self._ids)), "method": method, "params": params})
        return number

    def reply(self, number):
        return self.wait_for(lambda message: "method" not in message and message.get("id") == number)

    def request(self, method, params=None):
        reply = self.reply(self.begin(method, params))
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def wait_for(self, wanted):
        while (found := next(filter(wanted, self.notifications), None)) is None:
            message = self._inbox.get(timeout=PATIENCE)
            assert isinstance(message, dict), f"the server ended, or wrote something that is not protocol: {message}"
            if "id" in message and "method" in message:
                self.answer(message)
            self.notifications.append(message)
        self.notifications.remove(found)
        return found

    def answer(self, request):
        self.send({"id": request["id"], "result": None})

    def notification(self, method):
        return self.wait_for(lambda message: message.get("method") == method)["params"]

    def edit(self, path, text):
        document = {"uri": path.as_uri(), "version": 1}
        if path in self.texts:
            self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            self.notify("textDocument/didOpen", {"textDocument": document | {"languageId": "python", "text": text}})
        self.texts[path] = text

    def close(self, path):
        del self.texts[path]
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def at(self, path, marked):
        """The parameters for the place where `marked`, with its `│`, stands in the file."""
        text = self._text(path)
        *above, before = text[: text.index(marked.replace("│", "")) + marked.index("│")].split("\n")
        codec, width = CODECS[self.encoding]
        position = {"line": len(above), "character": len(before.encode(codec, "surrogatepass")) // width}
        return {"textDocument": {"uri": path.as_uri()}, "position": position, "context": {"includeDeclaration": False}}

    def ask(self, method, path, marked):
        """Each answer as its file's name and its line, with the range in «…»."""
        return [
            self.shown(location) for location in self.request(f"textDocument/{method}", self.at(path, marked)) or []
        ]

    def until(self, method, path, marked, expected):
        deadline = time.monotonic() + PATIENCE
        while (found := self.ask(method, path, marked)) != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        assert found == expected

    def shown(self, location):
        path = Path(os.fsdecode(unquote_to_bytes(urlparse(location["uri"]).path)))
        codec, width = CODECS[self.encoding]
        start, end = location["range"]["start"], location["range"]["end"]
        lines = self._text(path).split("\n") if path in self.texts or path.exists() else []
        line = "".join(lines[start["line"] : start["line"] + 1]).encode(codec)
        a, b = start["character"] * width, end["character"] * width
        return f"{path.name}: {line[:a].decode(codec).lstrip()}«{line[a:b].decode(codec)}»"

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _text(self, path):
        return self.texts[path] if path in self.texts else path.read_text(encoding="utf-8")

    def _read(self):
        length = None
        for header in iter(self.process.stdout.readline, b""):
            if header.startswith(b"Content-Length: "):
                length = int(header.split()[1])
            elif header == b"\r\n":
                self._inbox.put(json.loads(self.process.stdout.read(length)))
            elif not header.startswith(b"Content-Type: "):
                self._inbox.put(header)
        self._inbox.put(None)
