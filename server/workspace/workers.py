"""Running jobs on all cores.

The workers are plain child processes with pipes of their own. They cannot touch the protocol's descriptors, they end
when this process does, and one that dies costs only the file that killed it.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import Empty, SimpleQueue

import msgspec

from .macros import MacroTable
from .scan import NOTICEABLE, Context, Findings, Job, Result, Task, run

_BATCH = 40
_MOST_WORKERS = 16


class _Worker:
    def __init__(self) -> None:
        # -P keeps the current folder, which may be the workspace, off the module path.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._context: Context | None = None

    def run(self, job: Job, tasks: list[Task], context: Context) -> list[Result]:
        assert self.process.stdin and self.process.stdout
        pickle.dump((job, tasks, None if context is self._context else context), self.process.stdin)
        self.process.stdin.flush()
        self._context = context
        return pickle.load(self.process.stdout)

    def stop(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError), self.process:
            pass


class Workers:
    """Starts processes when there is enough to do, and keeps them until `stop`."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self._count = min(cores, _MOST_WORKERS)
        self._idle: SimpleQueue[_Worker] = SimpleQueue()

    def run(self, job: Job, tasks: list[Task], context: Context) -> Generator[list[Result]]:
        """Batches of results, in any order. Closing the generator drops the batches that have not begun."""
        if len(tasks) < NOTICEABLE:
            yield from ([run(job, task, context)] for task in tasks)
            return
        count = -(-len(tasks) // (_BATCH // 4 if job is Job.SUMMARIES else _BATCH))
        threads = ThreadPoolExecutor(self._count)
        try:
            # Neighbouring files cost alike, so each batch takes from all over the list.
            futures = (threads.submit(self._batch, job, tasks[first::count], context) for first in range(count))
            yield from (future.result() for future in as_completed(futures))
        finally:
            threads.shutdown(cancel_futures=True)

    def stop(self) -> None:
        while not self._idle.empty():
            self._idle.get().stop()

    def _batch(self, job: Job, tasks: list[Task], context: Context) -> list[Result]:
        try:
            worker = self._idle.get_nowait()
        except Empty:
            try:
                worker = _Worker()
            except OSError:
                return [run(job, task, context) for task in tasks]
        try:
            results = worker.run(job, tasks, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            worker.stop()
            if len(tasks) > 1:
                return [result for task in tasks for result in self._batch(job, [task], context)]
            problem = Findings(problem="skipped, because the process that was reading it died")
            return [Result(tasks[0].path, 0, b"" if job is Job.SUMMARIES else msgspec.msgpack.encode(problem))]
        self._idle.put(worker)
        return results


def _requests() -> Iterator[tuple[Job, list[Task], Context | None]]:
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def _serve() -> None:
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.set_threshold(50_000)
    if sys.platform != "win32":
        os.nice(5)
    context = Context(MacroTable())
    with contextlib.suppress(BrokenPipeError, KeyboardInterrupt):
        for job, tasks, new_context in _requests():
            context = new_context or context
            pickle.dump([run(job, task, context) for task in tasks], replies)
            replies.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
