"""The command line in a process that is forked from one which has imported it, and so starts ten times as fast."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PATIENCE = 120  # seconds

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        f"bindnav.server.{name}"
        for name in ("frontends.cli.sources", "frontends.cli.checking", "packages.fetching.fetch")
    ]
)


def run(arguments, cwd=None):
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _context.Process(target=_main, args=(arguments, cwd or os.getcwd(), dict(os.environ), outputs))
        process.start()
        process.join(PATIENCE)
        process.kill()
        texts = [each.read_text(encoding="utf-8") for each in outputs]
        return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


def _main(arguments, cwd, environment, outputs):
    from bindnav.server.frontends.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, output in enumerate(outputs, 1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", encoding="utf-8", errors="backslashreplace", closefd=False)
    main(arguments, prog_name="bindnav")
