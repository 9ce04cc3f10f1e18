"""Made-up environments, releases and an index on the loopback address."""

import base64
import contextlib
import hashlib
import http.server
import io
import tarfile
import threading
from functools import partial

from conftest import write

GLAZE_C = """static PyObject *glaze_mix(PyObject *module, PyObject *parts) { return parts; }
static PyMethodDef functions[] = {{"mix", glaze_mix, METH_O}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", NULL, -1, functions};
PyMODINIT_FUNC PyInit__native(void) { return PyModule_Create(&definition); }
"""
GLAZE_PYTHON = {"glaze/__init__.py": "from ._native import mix\nfrom . import _native\ndef thin(): _native.mix(0)\n"}
GLAZE_WHEEL = GLAZE_PYTHON | {"glaze/_native.cpython-312-x86_64-linux-gnu.so": ""}
GLAZE_SOURCE = GLAZE_PYTHON | {"src/native.c": GLAZE_C, "setup.py": "open('built', 'w')"}
WHEEL_SUFFIX = "-cp312-abi3-linux_x86_64.whl"


def make_environment(prefix, python="3.12.4"):
    """Returns the folder of its packages."""
    write(prefix, {"pyvenv.cfg": f"home = /nowhere/bin\nversion = {python}\n", "bin/python": ""})
    site = prefix / "lib/python3.12/site-packages"
    site.mkdir(parents=True)
    return site


def install(site, name="glaze", version="1.0", files=GLAZE_WHEEL, fields=(), **metadata_files):
    folder = f"{name.replace('-', '_')}-{version}.dist-info"
    metadata = "\n".join(("Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *fields)) + "\n"
    own = {"METADATA": metadata, "RECORD": "".join(f"{file},,\n" for file in files)}
    own |= {key.replace("_json", ".json").replace("_txt", ".txt"): text for key, text in metadata_files.items()}
    write(site, files | {f"{folder}/{file}": text for file, text in own.items()})
    return site / folder


def archive(files, top="glaze-1.0/", more=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for entry in more:
            tar.addfile(entry)
        for name, text in files.items():
            entry = tarfile.TarInfo(top + name)
            entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def release(state, files=GLAZE_SOURCE):
    """Its file `state` says which one it is."""
    return archive(files | {"state": state})


class Index:
    """`asked` has the path of each request, and `logins` the `user:password` of each that had one.

    With a `login`, it refuses all others. While `open` is not set, a download stops half-way. As a proxy, it notes
    where it is asked to connect, and refuses.
    """

    def __init__(self, tls=None):
        self.pages, self.redirects, self.status, self.login = {}, {}, 200, ""
        self.asked, self.logins = [], set()
        self.open, self.is_downloading = threading.Event(), threading.Event()
        self.open.set()
        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, self))
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.top = f"{'https' if tls else 'http'}://{self.host}"
        self.url = f"{self.top}/simple"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, content, name="glaze", version="1.0", digest=None, suffix=".tar.gz", files_at=None):
        files_at, page = files_at or self, f"/simple/{name}/"
        file = f"/files/{name}-{version}{suffix}"
        address = file if files_at is self else files_at.top + file
        link = f'<a href="{address}#sha256={digest or hashlib.sha256(content).hexdigest()}">file</a>'
        files_at.pages[file] = content
        self.pages[page] = self.pages.get(page, b"") + link.encode()
        return self

    def url_with(self, login):
        return self.url.replace("//", f"//{login}@")

    def close(self):
        self.open.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def __init__(self, index, *arguments):
        self._index = index
        super().__init__(*arguments)

    def do_CONNECT(self):
        self._index.asked.append(self.path)
        self.send_error(502)

    def do_GET(self):
        index, path = self._index, self.path.partition("?")[0]
        index.asked.append(self.path)
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        index.logins |= {login} - {""}
        if index.login and login != index.login:
            self._send(401)
        elif path in index.redirects:
            self._send(302, Location=index.redirects[path])
        else:
            self._send(index.status if path in index.pages else 404, index.pages.get(path, b""))

    def _send(self, status, content=b"", **headers):
        self.send_response(status)
        kind = "application/vnd.pypi.simple.v1+json" if content.startswith(b"{") else "text/html"
        for name, value in {"Content-Type": kind, "Content-Length": str(len(content)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(content[:20])
            if self.path.startswith("/files/"):
                self._index.is_downloading.set()
                self._index.open.wait()
            self.wfile.write(content[20:])

    def log_message(self, *_):
        pass
