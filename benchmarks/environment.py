"""The first answer on a project, with and without an environment of many packages. See docs/measurements.md.

python environment.py [NAME] [--server COMMAND] [--packages N] [--runs N]
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import tempfile
from pathlib import Path

import corpora
from client import Client
from score import Case
from speed import first_answer

FILES = 200  # in each package, one of which is compiled


def make_environment(prefix: Path, packages: int) -> None:
    site = prefix / "lib/python3.12/site-packages"
    for name in (f"package{number}" for number in range(packages)):
        files = [f"{name}/_native.abi3.so", *(f"{name}/module{number}.py" for number in range(FILES - 1))]
        texts = dict.fromkeys(files, "") | {
            f"{name}-1.0.dist-info/METADATA": f"Name: {name}\nVersion: 1.0\n",
            f"{name}-1.0.dist-info/RECORD": "".join(f"{file},,\n" for file in files),
        }
        for file, text in texts.items():
            (site / file).parent.mkdir(parents=True, exist_ok=True)
            (site / file).write_text(text)


def cold_start(command: str, root: Path, opening: Case, environment: str) -> float:
    with (
        tempfile.TemporaryDirectory() as cache,
        Client(command, root, {"XDG_CACHE_HOME": cache, "VIRTUAL_ENV": environment}) as client,
    ):
        return first_answer(client, opening)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="pillow")
    parser.add_argument("--server", default="bindnav serve")
    parser.add_argument("--packages", type=int, default=300)
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()
    cases = map(json.loads, (corpora.CASES / f"{args.name}.jsonl").read_text().splitlines())
    opening = next(case for case in cases if case["bindings"] and case["reach"] == "qualified")
    with tempfile.TemporaryDirectory() as prefix:
        make_environment(Path(prefix), args.packages)
        os.sync()  # or the disk would still be busy with it
        runs = [
            [cold_start(args.server, corpora.HOME / args.name, opening, environment) for environment in ("", prefix)]
            for _ in range(args.runs)
        ]
    without, with_it = map(statistics.median, zip(*runs, strict=True))
    print(
        f"first answer: {without:.2f} s without, {with_it:.2f} s with {args.packages} packages: {with_it / without:.2f}"
    )


if __name__ == "__main__":
    main()
