"""Rename randomly chosen bindings that have a direct use, one at a time, and count those that `check` reports.

python renames.py [NAME ...] [--count N]
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import corpora

CORPORA = ["pillow", "psutil", "backports-zstd", "pikepdf", "gemmi", "boost-histogram"]


def renameable(corpus: str) -> list[tuple[str, str, tuple[tuple[str, int], ...]]]:
    """The bindings whose lines spell their names in a string, each with all its overloads' lines."""
    found = set()
    for case in map(json.loads, (corpora.CASES / f"{corpus}.jsonl").open()):
        lines = tuple(
            (file, line)
            for file, line in case["bindings"]
            if spelling(case["name"]).search(read(corpora.HOME / corpus / file)[line - 1])
        )
        if lines and case["reach"] != "instance":
            found.add((corpus, case["name"], lines))
    return sorted(found)


def spelling(name: str) -> re.Pattern[str]:
    return re.compile(rf'("(?:[\w.]+\.)?{re.escape(name)})"')


def read(file: Path) -> list[str]:
    return file.read_text(encoding="latin-1").split("\n")


def findings(root: Path, dump: Path, name: str) -> set[str]:
    done = subprocess.run(
        ["bindnav", "check", root, "--format", "json", "--against", dump], capture_output=True, check=False
    )
    return {finding["rule"] for finding in json.loads(done.stdout) if re.search(rf"\b{name}`", finding["message"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=CORPORA)
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()
    chosen = sorted(random.Random(0).sample([each for name in args.names for each in renameable(name)], args.count))
    alone = against = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        for corpus, name, lines in chosen:
            root, dump = Path(scratch) / corpus, Path(scratch) / f"{corpus}.json"
            if not root.exists():
                shutil.copytree(corpora.HOME / corpus, root, symlinks=True)
                subprocess.run(["bindnav", "dump", root, "--brief", "-o", dump], check=True)
            for file, line in lines:
                text = read(root / file)
                text[line - 1] = spelling(name).sub(r'\1_renamed"', text[line - 1])
                (root / file).write_text("\n".join(text), encoding="latin-1")
            rules = findings(root, dump, name)
            alone += bool(rules - {"removed-binding"})
            against += "removed-binding" in rules
            if "removed-binding" not in rules or len(rules) < 2:
                print(f"missed: {corpus} {name} {lines[0]}, reported by {sorted(rules)}", flush=True)
            for file, _ in lines:
                shutil.copy(corpora.HOME / corpus / file, root / file)
    touched = len({each[0] for each in chosen})
    print(f"{alone} of {len(chosen)} by check alone, {against} by --against, in {touched} corpora")


if __name__ == "__main__":
    main()
