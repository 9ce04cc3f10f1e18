"""Score an ordinary application's jumps into the most downloaded native packages.

    python census.py [PACKAGE ...] [--misses] [--sample COUNT] [--at-least PERCENT]

`census.jsonl` has up to 40 native names of each package, which were found by importing its wheel. The wheel is
installed under $CORPORA and its source release is fetched. A name is found if the first answer's line spells it, so a
namesake can pass: `--sample` prints answers to read.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import corpora
from client import Client, Place

HOME = corpora.HOME / "census"
ENVIRONMENT = {"VIRTUAL_ENV": str(HOME / "env"), "XDG_DATA_HOME": str(HOME / "data")}
OUTCOMES = ("found", "doubtful", "silent")
EXPANDS = re.compile(r"\b[A-Z][A-Z0-9_]{2,}\w*\(|\w!\(|\{\{|<\w+>|@\w+@")


def cases(packages: list[str]) -> list[dict[str, Any]]:
    """All, if none is named."""
    every = map(json.loads, (Path(__file__).parent / "census.jsonl").read_text().splitlines())
    return [case for case in every if case["package"] in packages or not packages]


def prepare(case: dict[str, Any]) -> Path:
    """An application that spells each name on a line of its own, with the wheel installed and its source fetched."""
    if not (HOME / "env").exists():
        subprocess.run([sys.executable, "-m", "venv", HOME / "env"], check=True)
    requirement = f"{case['package']}=={case['version']}"
    root, release = HOME / "applications" / requirement, HOME / "releases" / requirement
    if not root.exists():
        subprocess.run(
            [HOME / "env/bin/pip", "install", "-q", "--no-compile", requirement], check=True, capture_output=True
        )
        download = [sys.executable, "-m", "unearth", "--no-binary", "--download", release, requirement]
        subprocess.run(download, check=True, capture_output=True)
        root.mkdir(parents=True)
    imports = "; ".join(sorted({f"import {module}" for module, _, _ in case["names"]}))
    (root / "main.py").write_text("\n".join([imports, *(f"{module}.{name}" for module, name, _ in case["names"]), ""]))
    fetch = partial(subprocess.run, cwd=root, env={**os.environ, **ENVIRONMENT}, capture_output=True, text=True)
    if case["version"] not in fetch(["bindnav", "fetch", "--list", case["package"]]).stdout:
        fetch(["bindnav", "fetch", case["package"], "--from", *release.iterdir()], check=True)
    return root


def line_at(root: Path, place: Place) -> str:
    return (root / place.file).read_text(errors="replace").split("\n")[place.line - 1]


def squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def outcome(root: Path, name: str, answer: list[Place]) -> str:
    """`found` if the first answer's line spells the name, or a part of it in a macro's use or a template."""
    if not answer or answer[0].file.endswith(".pyi"):
        return "silent"
    line = line_at(root, answer[0])
    parts = [squeezed(word) for word in re.findall(r"\w{3,}", line)] if EXPANDS.search(line) else []
    is_spelled = squeezed(name) in squeezed(line) or any(part and part in squeezed(name) for part in parts)
    return "found" if is_spelled else "doubtful"


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter[str])
    misses: list[str] = field(default_factory=list[str])
    answers: dict[str, list[str]] = field(default_factory=lambda: {"definition": [], "implementation": []})

    @property
    def share(self) -> float:
        return self.counts["found"] / sum(self.counts[each] for each in OUTCOMES)


def score(server: str, case: dict[str, Any]) -> Score:
    root, scored = prepare(case), Score()
    with Client(server, root, ENVIRONMENT) as client:
        for line, (module, name, kind) in enumerate(case["names"], 2):
            dotted = f"{module}.{name}"
            cursor = "main.py", line, len(dotted) - 1
            answer = client.ask("definition", *cursor)
            result = outcome(root, name.split(".")[-1], answer)
            scored.counts[result] += 1
            scored.misses += [f"{result} {dotted}"] * (result != "found")
            scored.answers["definition"] += (shown(root, dotted, place) for place in answer[:1])
            if kind == "function":
                bodies = [place for place in client.ask("implementation", *cursor) if not place.file.endswith(".py")]
                scored.counts.update(functions=1, bodies=bool(bodies))
                scored.misses += [f"no body {dotted}"] * (not bodies)
                scored.answers["implementation"] += (shown(root, dotted, place) for place in bodies[:1])
    return scored


def shown(root: Path, dotted: str, place: Place) -> str:
    return f"{dotted}  {place.file.rpartition('/sources/')[2]}:{place.line}  {line_at(root, place).strip()[:100]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*")
    parser.add_argument("--server", default="bindnav serve")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--sample", type=int, default=0, help="print so many definitions, and half as many bodies")
    parser.add_argument("--at-least", type=float, default=0, help="fail if the mean is lower")
    args = parser.parse_args()
    scores: list[Score] = []
    for case in cases(args.packages):
        scores.append(scored := score(args.server, case))
        figures = "".join(f"{scored.counts[each]:4} {each}" for each in (*OUTCOMES, "bodies"))
        print(f"{case['package']:24}{figures} of {scored.counts['functions']}", flush=True)
        print(*(f"  {miss}\n" for miss in scored.misses if args.misses), sep="", end="")
    for question, count in (("definition", args.sample), ("implementation", args.sample // 2)):
        answers = [answer for each in scores for answer in each.answers[question]]
        print(*(f"{question}: {answer}\n" for answer in random.Random(1).sample(answers, count)), sep="", end="")
    mean, total = 100 * statistics.mean(each.share for each in scores), sum((each.counts for each in scores), Counter())
    print(f"mean {mean:.1f}% found; {total['bodies']} bodies of {total['functions']} functions")
    sys.exit(mean < args.at_least)


if __name__ == "__main__":
    main()
