"""How the server behaves while it is used: during indexing, after edits, on a large tree, over a long day.

    python live.py [--peer COMMAND] [--only NAME ...]

Works on hard-linked copies of the PyTorch corpus. Times are also given as ratios to the peer's start in the same run.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import corpora
from client import Client
from speed import cursor, family, first_answer, total, wait_until_idle

SERVER = "bindnav serve"
ROOT = corpora.HOME / "pytorch"
CASES = [case for line in (corpora.CASES / "pytorch.jsonl").open() if (case := json.loads(line))["bindings"]]
OPENING = next(c for c in CASES if c["name"].startswith("_jit_pass") and c["reach"] == "qualified")
Figures = Iterator[tuple[str, float]]


def memory(client: Client) -> float:
    return total(client, lambda process: process.memory_full_info().pss) / 1e6


def copy(source: Path, target: Path) -> Path:
    return shutil.copytree(source, target, symlinks=True, copy_function=os.link, ignore=shutil.ignore_patterns(".git"))


def type_into(client: Client, file: str, text: str, opened: bool) -> None:
    document = {"uri": (client.root / file).as_uri(), "version": 1}
    if opened:
        client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
    else:
        client.notify("textDocument/didOpen", {"textDocument": document | {"languageId": "cpp", "text": text}})


def edits(client: Client, file: str, line: int, case: dict, count: int) -> list[float]:
    """Seconds from each edit, which moves the binding down, to the answer that has followed it."""
    text, seconds = (client.root / file).read_text(), []
    for number in range(count):
        shift, begun = 1 + number % 50, time.perf_counter()
        type_into(client, file, "\n" * shift + text + f"// {number}\n", opened=number > 0)
        if line + shift not in [place.line for place in client.ask("definition", *cursor(case))]:
            raise SystemExit(f"a stale answer after edit {number}")
        seconds.append(time.perf_counter() - begun)
    client.notify("textDocument/didClose", {"textDocument": {"uri": (client.root / file).as_uri()}})
    return seconds


def session(env: dict[str, str]) -> Figures:
    direct = [case for case in CASES if case["kind"] == "pybind-function" and case["reach"] == "qualified"]
    with Client(SERVER, ROOT, env) as client:
        yield "cold first answer s", first_answer(client, OPENING)
        seconds = [(client.ask("definition", *cursor(case)), client.last_seconds)[1] for case in direct[:40]]
        yield "jump during indexing, median s", statistics.median(seconds)
        yield "jump during indexing, worst of 40 s", max(seconds)
        yield "cold idle s", wait_until_idle(client)
        yield "memory MB", memory(client)
        before = total(client, lambda process: sum(process.cpu_times()[:2]))
        time.sleep(5)
        yield "CPU seconds in 5 idle ones", total(client, lambda process: sum(process.cpu_times()[:2])) - before
        yield "workers when idle", len(family(client)) - 1
        yield "edit to next answer, median s", statistics.median(edits(client, *OPENING["bindings"][0], OPENING, 15))
    for command, status in ((["definition", "torch.nn.functional.gelu", "--root"], 0), (["check"], 1)):
        begun = time.perf_counter()
        done = subprocess.run(["bindnav", *command, ROOT], env=os.environ | env, capture_output=True, check=False)
        if done.returncode != status:
            raise SystemExit(done.stderr)
        yield f"bindnav {command[0]}, warm s", time.perf_counter() - begun


def tenfold(env: dict[str, str]) -> Figures:
    with tempfile.TemporaryDirectory(dir=corpora.HOME) as scratch:
        root = copy(ROOT, Path(scratch) / "tree")
        for number in range(9):
            copy(ROOT, root / f"copy{number}")
        with Client(SERVER, root, env) as client:
            yield "tenfold cold first answer s", first_answer(client, OPENING)
            yield "tenfold cold idle s", wait_until_idle(client)
            yield "tenfold memory MB", memory(client)


def long_day(env: dict[str, str]) -> Figures:
    """On pikepdf, where an edit is quick enough to repeat 10,000 times."""
    cases = map(json.loads, (corpora.CASES / "pikepdf.jsonl").open())
    case = min(
        (c for c in cases if c["kind"] == "pybind-class"),
        key=lambda c: (corpora.HOME / "pikepdf" / c["bindings"][0][0]).stat().st_size,
    )
    with Client(SERVER, corpora.HOME / "pikepdf", env) as client:
        for done, count in ((1000, 1000), (5000, 4000), (10_000, 5000)):
            edits(client, *case["bindings"][0], case, count)
            yield f"memory after {done} edits and requests MB", memory(client)


PARTS: dict[str, Callable[[dict[str, str]], Figures]] = {"session": session, "tenfold": tenfold, "long-day": long_day}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default="python -m ffi_navigator.langserver")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    with Client(args.peer, ROOT) as peer:
        start = first_answer(peer, OPENING)
    print(f"{'the peer starts in s':44}{start:9.3f}")
    for name in args.only:
        with tempfile.TemporaryDirectory() as cache:
            for figure, value in PARTS[name]({"XDG_CACHE_HOME": cache}):
                ratio = f"{value / start:9.3f} x" if figure.endswith(" s") else ""
                print(f"{figure:44}{value:9.3f}{ratio}", flush=True)


if __name__ == "__main__":
    main()
