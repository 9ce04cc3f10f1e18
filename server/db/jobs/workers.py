"""Running a function over many files, on all cores.

The workers are plain child processes with pipes of their own. They cannot touch the protocol's descriptors, they end
when this process does, and one that dies costs only the file that killed it.

The pools of pebble and loky took 0.3 s to give a first result where this takes 0.06 s, and used 0.5 s more of the
processor, which is a seventh of a cold start on PyTorch. Both leave helper processes behind when they are shut down,
and loky's import modules from the current folder, which may be the workspace.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_NICENESS = 5
_TRIES = 3  # of one item, since what kills its process is seldom the item


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Worker:
    def __init__(self, preloaded: str) -> None:
        # -P keeps the current folder, which may be the workspace, off the module path.
        command = [sys.executable, "-P", "-m", __name__, preloaded]
        # In a session of its own it gets no Ctrl-C, on which it would print a traceback while it starts.
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self._function: object = None

    def run(self, function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """The function, with all that it holds, is sent once."""
        assert self._process.stdin and self._process.stdout
        pickle.dump((None if function is self._function else function, items), self._process.stdin)
        self._process.stdin.flush()
        self._function = function
        return pickle.load(self._process.stdout)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(OSError), self._process:
            pass


class Workers:
    """At most `most` processes, which import the module `preloaded` as they start, and stay until `stop`."""

    def __init__(self, most: int, preloaded: str) -> None:
        self._count = min(cores(), most)
        self._preloaded = preloaded
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        self._busy: set[_Worker] = set()
        self._is_aborted = False

    def start(self) -> None:
        """Ahead of the work, so that they are ready when it comes."""
        with contextlib.suppress(OSError):
            for _ in range(self._count - self._idle.qsize()):
                self._idle.put(_Worker(self._preloaded))

    def run(
        self, function: Callable[[Item], Outcome], batches: Sequence[Sequence[Item]]
    ) -> Generator[list[tuple[Item, Outcome | None]]]:
        """Each batch as it is done, with None for an item that kills processes. Closing drops the batches not begun."""
        threads = ThreadPoolExecutor(self._count)
        try:
            futures = (threads.submit(self._run_batch, function, batch) for batch in batches)
            yield from (future.result() for future in as_completed(futures))
        finally:
            threads.shutdown(cancel_futures=True)

    def stop(self) -> None:
        with contextlib.suppress(Empty):
            while True:
                self._idle.get_nowait().close()

    def abort(self) -> None:
        """Stop for good, in the middle of the work too. Any thread may call this."""
        self._is_aborted = True
        for worker in list(self._busy):
            worker.kill()
        self.stop()

    def _run_batch(
        self, function: Callable[[Item], Outcome], items: Sequence[Item], tries: int = _TRIES
    ) -> list[tuple[Item, Outcome | None]]:
        if self._is_aborted:
            return []
        try:
            worker = self._take()
        except OSError:  # no process can be started
            return [(item, function(item)) for item in items]
        try:
            outcomes = worker.run(function, items)
        except (OSError, EOFError, pickle.UnpicklingError):
            worker.close()
            if len(items) == 1:
                return self._run_batch(function, items, tries - 1) if tries > 1 else [(items[0], None)]
            return [pair for item in items for pair in self._run_batch(function, [item])]
        finally:
            self._busy.discard(worker)
        self._idle.put(worker)
        return list(zip(items, outcomes, strict=True))

    def _take(self) -> _Worker:
        try:
            worker = self._idle.get_nowait()
        except Empty:
            worker = _Worker(self._preloaded)
        self._busy.add(worker)
        return worker


def _serve(preloaded: str) -> None:
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.set_threshold(500_000)  # the analysis makes few cycles, and to look for them took a tenth of its time
    if sys.platform != "win32":
        os.nice(_NICENESS)
    function: Any = None
    with contextlib.suppress(EOFError, pickle.UnpicklingError, BrokenPipeError, KeyboardInterrupt):
        __import__(preloaded)
        while True:
            new_function, items = pickle.load(sys.stdin.buffer)
            function = new_function or function
            pickle.dump([function(item) for item in items], replies)
            replies.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
