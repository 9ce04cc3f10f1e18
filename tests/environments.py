"""Made-up environments, releases and an index on the loopback address."""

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


class Index:
    """`asked` has the path of each request. While `open` is not set, a download stops half-way."""

    def __init__(self):
        self.pages, self.asked, self.status = {}, [], 200
        self.open, self.is_downloading = threading.Event(), threading.Event()
        self.open.set()
        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/simple"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, content, name="glaze", version="1.0", digest=None, suffix=".tar.gz"):
        file, page = f"/files/{name}-{version}{suffix}", f"/simple/{name}/"
        link = f'<a href="{file}#sha256={digest or hashlib.sha256(content).hexdigest()}">file</a>'
        self.pages |= {file: content, page: self.pages.get(page, b"") + link.encode()}

    def close(self):
        self.open.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def __init__(self, index, *arguments):
        self._index = index
        super().__init__(*arguments)

    def do_GET(self):
        index = self._index
        index.asked.append(self.path)
        content = index.pages.get(self.path, b"")
        self.send_response(index.status if content else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(content[:20])
            if self.path.startswith("/files/"):
                index.is_downloading.set()
                index.open.wait()
            self.wfile.write(content[20:])

    def log_message(self, *_):
        pass
