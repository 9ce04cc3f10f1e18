"""Whether a pasted message or symbol leads to its function. See docs/measurements.md.

python pasted.py ROOT LIBRARY ... [--count N] [--seed N]

Each LIBRARY is a shared library that was built from about the same source. Needs nm and c++filt.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bindnav.server.navigator import BadTarget, Location, Navigator, parse_target

RAISES = re.compile(r"^[ \t]*(TORCH_CHECK\w*|AT_ERROR|PyErr_Format|PyErr_SetString|throw [\w:]+)\(([^;]*)\);", re.M)
STRING = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
SHORTEST_MESSAGE = 20  # characters of its own
SOURCES = (".cpp", ".cc", ".cu", ".cuh", ".h", ".hpp", ".mm")


def sources_in(root: Path) -> dict[str, str]:
    paths = (path for path in sorted(root.rglob("*")) if path.suffix in SOURCES and path.is_file())
    own = (path for path in paths if {"test", "third_party"}.isdisjoint(path.relative_to(root).parts))
    return {str(path): path.read_text(errors="replace") for path in own}


def messages_in(sources: dict[str, str]) -> Iterator[tuple[str, str, range]]:
    """Each as it is printed, with a number for each value; and its file and lines."""
    for path, text in sources.items():
        for found in RAISES.finditer(text):
            pieces = STRING.split(found[2])[1:]  # each string, and the code that follows it
            if sum(map(len, pieces[::2])) >= SHORTEST_MESSAGE:
                filled = (
                    string + "37" * bool(re.search(r"\w", code))
                    for string, code in zip(pieces[::2], pieces[1::2], strict=True)
                )
                message = re.sub(r"%l*z?[a-zA-Z]|\{\}", "37", "".join(filled)).replace("\\n", " ").replace("\\", "")
                first = text.count("\n", 0, found.start())
                yield f"RuntimeError: {message}", path, range(first, first + found[0].count("\n") + 1)


def symbols_in(libraries: list[str]) -> list[tuple[str, str]]:
    """The functions that they export, mangled and written out."""
    listing = subprocess.run(["nm", "-D", "--defined-only", *libraries], capture_output=True, text=True, check=True)
    mangled = sorted(set(re.findall(r" T (_ZN\w+)", listing.stdout)))
    plain = subprocess.run(["c++filt"], input="\n".join(mangled), capture_output=True, text=True, check=True)
    return list(zip(mangled, plain.stdout.splitlines(), strict=True))


def places_of(navigator: Navigator, text: str) -> list[Location]:
    try:
        return navigator.definition(parse_target(text, navigator.folders[0])).result()
    except BadTarget:
        return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("libraries", nargs="+")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    root, chance = Path(os.path.abspath(args.root)), random.Random(args.seed)
    navigator = Navigator([str(root)], quotes=True)
    right = 0
    for message, path, lines in chance.sample(list(messages_in(sources_in(root))), args.count):
        if any(place.path == path and place.line in lines for place in places_of(navigator, message)):
            right += 1
        else:
            print(f"missed: {path}:{lines.start + 1}: {message}")
    print(f"{right} of {args.count} messages lead to their statements. The symbols are for reading:")
    for mangled, plain in chance.sample(symbols_in(args.libraries), args.count):
        print(plain[:200])
        for place in places_of(navigator, mangled)[:2]:
            print(f"    {os.path.relpath(place.path, root)}:{place.line + 1}: {place.text.strip()[:120]}")
    navigator.close()


if __name__ == "__main__":
    main()
