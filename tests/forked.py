"""The program in a process that is forked from one which has imported it, and so starts ten times as fast."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PATIENCE = 120  # seconds
_PRELOADED = "frontends.cli.sources", "frontends.cli.checking", "frontends.lsp.requests", "packages.fetching.fetch"

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([f"bindnav.server.{name}" for name in _PRELOADED])


def run(arguments, cwd=None):
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _start(arguments, cwd, dict(enumerate(outputs, 1)))
        process.join(PATIENCE)
        process.kill()
        texts = [each.read_text(encoding="utf-8") for each in outputs]
        return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


class Server:
    """`bindnav serve`, with what a client needs of `subprocess.Popen`."""

    def __init__(self):
        (its_input, requests), (replies, its_output) = _context.Pipe(duplex=False), _context.Pipe(duplex=False)
        with its_input, requests, replies, its_output:
            self._process = _start(["serve"], None, {0: its_input, 1: its_output})
            self.stdin = os.fdopen(os.dup(requests.fileno()), "wb")
            self.stdout = os.fdopen(os.dup(replies.fileno()), "rb")
        self.pid, self.kill = self._process.pid, self._process.kill

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self._process.exitcode


def _start(arguments, cwd, streams):
    process = _context.Process(target=_main, args=(arguments, cwd or os.getcwd(), dict(os.environ), streams))
    process.start()
    return process


def _main(arguments, cwd, environment, streams):
    """Each of the `streams` is a file's path or the end of a pipe, by the descriptor that it is to be."""
    from bindnav.server.frontends.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, stream in streams.items():
        with stream.open("w") if isinstance(stream, Path) else stream as opened:
            os.dup2(opened.fileno(), descriptor)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", encoding="utf-8", errors="backslashreplace", closefd=False)
    main(arguments, prog_name="bindnav")
