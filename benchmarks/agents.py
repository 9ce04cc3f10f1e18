"""The calls and characters until an agent has the place of a Python function's main kernel.

python agents.py [--git-url TEMPLATE] [--source]

The agent is a script. It asks `trace` about the function, and then about each line that was cut, until an answer
has the kernel's file and line. With --source, the kernel's text must be in that answer too.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import re
import statistics
import tempfile
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import corpora
from mcp import Client, StdioServerParameters

WAYS = Path(__file__).parent / "ways.jsonl"
MOST_CALLS = 10
CUT_LINE = re.compile(r"…[^|\n]*? (\S+:\d+:\d+)")


class Cost(NamedTuple):
    calls: int
    characters: int
    is_found: bool


def tree_of(way: dict, git_url: str) -> Path:
    owner, name = way["github"].split("/")
    root = corpora.HOME / "ways" / name
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
            corpora.check_out(git_url.format(owner=owner, name=name), way["commit"], Path(scratch)).rename(root)
    return root


async def cost_of(client: Client, way: dict, with_source: bool) -> Cost:
    file, line = way["kernel"]
    wanted = re.compile(rf"{re.escape(file)}:" + (rf"\d+-\d+\n(\d+\|.*\n)*?{line}\|" if with_source else f"{line}:"))
    targets, characters = [":".join(map(str, way["entry"]))], 0
    for calls, target in enumerate(targets, 1):
        arguments = {"target": target, "backward": way["backward"] and calls == 1, "source": with_source}
        (content,) = (await client.call_tool("trace", arguments)).content
        characters += len(content.text)
        if wanted.search(content.text) or calls == MOST_CALLS:
            break
        targets += (place for place in CUT_LINE.findall(content.text) if place not in targets)
        if with_source:
            targets[calls:calls] = re.findall(rf"{re.escape(file)}:{line}:\d+", content.text)[:1]
    return Cost(calls, characters, bool(wanted.search(content.text)))


async def measure(git_url: str, with_source: bool) -> list[Cost]:
    costs = []
    for _, group in groupby(map(json.loads, WAYS.read_text().splitlines()), lambda way: way["github"]):
        ways = list(group)
        arguments = ["mcp", "--root", str(tree_of(ways[0], git_url))]
        async with Client(StdioServerParameters(command="bindnav", args=arguments, env=dict(os.environ))) as client:
            for way in ways:
                costs.append(await cost_of(client, way, with_source))
                print(way["name"], way["kernel_name"], costs[-1], flush=True)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git-url", default="https://github.com/{owner}/{name}", help="where to clone from")
    parser.add_argument("--source", action="store_true")
    args = parser.parse_args()
    costs = asyncio.run(measure(args.git_url, args.source))
    found = [cost for cost in costs if cost.is_found]
    print(f"found: {len(found)} of {len(costs)}; with one call: {sum(cost.calls == 1 for cost in found)}")
    for name in ("calls", "characters"):
        values = [getattr(cost, name) for cost in found]
        print(f"{name}: median {statistics.median(values):,.0f}, most {max(values):,}")


if __name__ == "__main__":
    main()
