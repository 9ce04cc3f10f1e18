"""Break randomly chosen bindings that have a direct use, one at a time, and count those that `check` reports.

python renames.py [NAME ...] [--count N] [--parameters]

It renames each binding or, with --parameters, adds, drops or renames one of its parameters so that a call is broken.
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
from collections import Counter
from pathlib import Path

import corpora
import parameters

CORPORA = ["pillow", "psutil", "backports-zstd", "pikepdf", "gemmi", "boost-histogram"]
MORE_CONVENTIONS = ["numpy", "lightgbm", "lxml", "msgpack", "scikit-learn", "tokenizers", "pydantic-core", "rpds-py"]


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


def check(root: Path, *options: str | Path) -> list[dict]:
    done = subprocess.run(["bindnav", "check", root, "--format", "json", *options], capture_output=True, check=False)
    return json.loads(done.stdout)


def copy_of(corpus: str, scratch: Path) -> tuple[Path, Path]:
    """The tree, and its dump."""
    root, dump = scratch / corpus, scratch / f"{corpus}.json"
    if not root.exists():
        shutil.copytree(corpora.HOME / corpus, root, symlinks=True)
        subprocess.run(["bindnav", "dump", root, "--brief", "-o", dump], check=True)
    return root, dump


def rename_bindings(names: list[str], count: int, scratch: Path) -> None:
    bindings = [each for name in names for each in renameable(name)]
    chosen = sorted(random.Random(0).sample(bindings, min(count, len(bindings))))
    alone = against = 0
    for corpus, name, lines in chosen:
        root, dump = copy_of(corpus, scratch)
        for file, line in lines:
            text = read(root / file)
            text[line - 1] = spelling(name).sub(r'\1_renamed"', text[line - 1])
            (root / file).write_text("\n".join(text), encoding="latin-1")
        found = check(root, "--against", dump)
        rules = {finding["rule"] for finding in found if re.search(rf"\b{name}`", finding["message"])}
        alone += bool(rules - {"removed-binding"})
        against += "removed-binding" in rules
        if "removed-binding" not in rules or len(rules) < 2:
            print(f"missed: {corpus} {name} {lines[0]}, reported by {sorted(rules)}", flush=True)
        for file, _ in lines:
            shutil.copy(corpora.HOME / corpus / file, root / file)
    touched = len({each[0] for each in chosen})
    print(f"{alone} of {len(chosen)} by check alone, {against} by --against, in {touched} corpora")


def change_parameters(names: list[str], count: int, scratch: Path, seed: int) -> None:
    chance = random.Random(seed)
    bindings = [each for name in names for each in parameters.breaking_changes(name)]
    chosen = sorted(
        map(chance.choice, chance.sample(bindings, min(count, len(bindings)))), key=lambda change: change[:4]
    )
    made, reported, against = Counter(), Counter(), 0
    for change in chosen:
        found = findings_after(change, scratch)
        files = {call.file for call in change.broken}
        is_reported = any(each["rule"] == "call-mismatch" and each["file"] in files for each in found)
        for group in (change.convention, change.kind, "all"):
            made[group] += 1
            reported[group] += is_reported
        against += any(each["rule"] == "changed-signature" for each in found)
        if not is_reported:
            rules = sorted({each["rule"] for each in found})
            print(f"missed: {change[:4]}, {change.broken[0]}, reported by {rules}", flush=True)
    for group in sorted(made):
        print(f"{group}: {reported[group]} of {made[group]} at a broken call")
    print(f"{against} by --against, in {len({change.corpus for change in chosen})} corpora")


def findings_after(change: parameters.Change, scratch: Path) -> list[dict]:
    """Only the new ones."""
    (root, dump), baseline = copy_of(change.corpus, scratch), scratch / f"{change.corpus}-findings.json"
    if not baseline.exists():
        baseline.write_text(json.dumps(check(root, "--select", "recommended")))
    copies = {file: root / file.relative_to(corpora.HOME / change.corpus) for file in change.texts}
    for file, copy in copies.items():
        copy.write_bytes(change.texts[file].encode("latin-1"))
    found = check(root, "--select", "recommended", "--baseline", baseline, "--against", dump)
    for file, copy in copies.items():
        shutil.copy(file, copy)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--parameters", action="store_true")
    parser.add_argument("--seed", type=int, default=0, help="for --parameters")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        if args.parameters:
            change_parameters(args.names or CORPORA + MORE_CONVENTIONS, args.count, Path(scratch), args.seed)
        else:
            rename_bindings(args.names or CORPORA, args.count, Path(scratch))


if __name__ == "__main__":
    main()
