"""How far the graph of calls carries, and how quickly. See docs/measurements.md.

python calls.py ROOT [--kernels N] [--edges N] [--timed N]
"""

from __future__ import annotations

import argparse
import gc
import json
import os
import random
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from bindnav.server.navigator import Navigator, Position, TraceStep

KERNEL = re.compile(r"(?:__global__|_GLOBAL)\s[^;{}#\\]*?\b(?!__\w+__|[A-Z\d_]+\()(\w+)\s*\([^;{}]*\{")


def kernels_in(root: Path) -> list[Position]:
    """Found by their text alone, outside tests and other projects' code."""
    found = []
    for path in sorted(each for suffix in ("cu", "cuh", "h", "hpp", "hip") for each in root.rglob(f"*.{suffix}")):
        if {"test", "tests", "third_party", "benchmarks"}.isdisjoint(path.relative_to(root).parts):
            text = re.sub(r"//.*", "", path.read_text(errors="replace"))
            for kernel in KERNEL.finditer(text):
                *above, before = text[: kernel.start(1)].split("\n")
                found.append(Position(str(path), len(above), len(before)))
    return found


def flattened(steps: list[TraceStep], parent: TraceStep | None = None) -> list[tuple[TraceStep | None, TraceStep]]:
    return [pair for step in steps for pair in ((parent, step), *flattened(step.children, step))]


def where(step: TraceStep) -> str:
    return f"{step.location.label} {step.location.path}:{step.location.line + 1}"


def ripgrep_seconds(root: Path, word: str) -> float:
    begun = time.perf_counter()
    subprocess.run(["rg", "-nwF", "--", word, "."], cwd=root, stdout=subprocess.PIPE, check=False)
    return time.perf_counter() - begun


def timed(navigator: Navigator, root: Path, ask: Any, targets: list[Any]) -> dict[str, float]:
    seconds = []
    for target in targets:
        begun = time.perf_counter()
        ask(target).result()
        seconds.append(time.perf_counter() - begun)
    grep = statistics.median(ripgrep_seconds(root, "gelu") for _ in range(9))
    median, late = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return {"median s": median, "p95 s": late, "ripgrep s": grep, "p95 / ripgrep": late / grep}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--kernels", type=int, default=50, help="of how many to say whether they reach Python")
    parser.add_argument("--edges", type=int, default=0, help="how many to print for reading, half of them guesses")
    parser.add_argument("--timed", type=int, default=0, help="how many traces and trees of callers to time")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    gc.set_threshold(50_000)
    root, chance = Path(os.path.abspath(args.root)), random.Random(args.seed)
    navigator = Navigator([str(root)])
    navigator.check({"unused-binding"}).result()  # which stores the uses, as an idle server has
    gc.freeze()
    kernels = kernels_in(root)
    if args.timed:
        ops = sorted({each.name for each in navigator.dump(brief=True).result().bindings if each.kind == "op"})
        print("trace", json.dumps(timed(navigator, root, navigator.trace, chance.sample(ops, args.timed))))
        print("callers", json.dumps(timed(navigator, root, navigator.callers, chance.sample(kernels, args.timed))))
    edges, reached = set(), 0
    for kernel in chance.sample(kernels, min(args.kernels, len(kernels))):
        steps = flattened(navigator.callers(kernel).result())
        edges.update((where(step), where(callee), step.is_guess) for callee, step in steps if callee)
        if in_python := [step.location for _, step in steps if step.kind in ("python", "test")]:
            reached += 1
            nearest = Position(in_python[0].path, in_python[0].line, in_python[0].column)
            down = flattened(navigator.trace(nearest).result())
            edges.update((where(caller), where(step), step.is_guess) for caller, step in down if caller)
        else:
            print(f"reaches no Python: {kernel.path}:{kernel.line + 1}, up to {where(steps[-1][1]) if steps else ''}")
    print(f"{reached} of {min(args.kernels, len(kernels))} kernels reach Python; there are {len(kernels)}")
    for wanted in (False, True):
        kind = sorted(edge for edge in edges if edge[2] == wanted)
        for caller, callee, is_guess in chance.sample(kind, min(args.edges // 2, len(kind))):
            print(f"{caller} -> {callee}{' (a guess)' * is_guess}")
    navigator.close()


if __name__ == "__main__":
    main()
