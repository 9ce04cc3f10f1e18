"""Compare `bindnav affected` with what the tests really ran. See docs/measurements.md.

python affected.py ROOT COVERAGE [--functions N]

ROOT is a source tree, which is copied. COVERAGE has a file `test_x.py.json` for each file of tests: a list of the C
functions that it ran, each as `[file, name, first line, last line]`.
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

Function = tuple[str, str, int, int]


def runners(coverage: Path) -> dict[Function, set[str]]:
    found = defaultdict(set)
    for file in sorted(coverage.glob("*.json")):
        for path, name, first, last, *_ in json.loads(file.read_text()):
            if path.endswith(".c") and last > first:
                found[path, name, first, last].add(file.stem)
    return found


def selected(root: Path, function: Function) -> list[str]:
    """The files that `affected` lists after a change to the function's last line."""
    path, _, _, last = function
    original = (root / path).read_bytes()
    lines = original.split(b"\n")
    lines[last - 1] = b";" + lines[last - 1]
    (root / path).write_bytes(b"\n".join(lines))
    listed = subprocess.run(["bindnav", "affected"], cwd=root, capture_output=True, text=True, check=False).stdout
    (root / path).write_bytes(original)
    return [Path(line).name for line in listed.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("coverage", type=Path)
    parser.add_argument("--functions", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    truth, files = runners(args.coverage), len(list(args.coverage.glob("*.json")))
    # What runs on import is run by every file, and would make any answer right.
    candidates = sorted(function for function, ran in truth.items() if len(ran) < files * 0.9)
    recalls, shares, hits = [], [], 0
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(args.root, Path(scratch, "tree"), ignore=shutil.ignore_patterns("images")))
        for command in ("init", "add .", "-c user.name=none -c user.email=none commit -m all"):
            subprocess.run(["git", *command.split()], cwd=root, stdout=subprocess.DEVNULL, check=True)
        subprocess.run(["bindnav", "dump"], cwd=root, stdout=subprocess.DEVNULL, check=True)  # which stores the uses
        for function in random.Random(args.seed).sample(candidates, args.functions):
            ran, listed = truth[function], selected(root, function)
            recalls.append(len(ran.intersection(listed)) / len(ran))
            shares.append(len(listed) / files)
            hits += (is_hit := not ran.isdisjoint(listed[:3]))
            print(f"{function[1]:36} run by {len(ran):3}, listed {len(listed):3}, recall {recalls[-1]:.2f}", end="")
            print("" if is_hit else f"  missed: {listed[:3]}, for {sorted(ran)[:3]}")
    print(f"recall {statistics.mean(recalls):.2f}, share of files {statistics.mean(shares):.2f}")
    print(f"a file that runs it is among the first three for {hits} of {args.functions}")


if __name__ == "__main__":
    main()
