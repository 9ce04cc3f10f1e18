"""Hold generated stubs against the built modules of the census. See docs/measurements.md.

python stubs.py [PACKAGE ...] [--command TEMPLATE] [--misses] [--json]
"""

from __future__ import annotations

import argparse
import ast
import importlib
import importlib.metadata
import inspect
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

NATIVE_KINDS = (
    "builtin_",
    "method_descriptor",
    "classmethod_descriptor",
    "getset_",
    "member_",
    "cython_",
    "fused_",
    "nb_",
)
MEASURES = {"declared": "built", "invented": "written", "parameters": "signatures", "typed": "functions"}


def is_native(value: Any) -> bool:
    value = getattr(value, "__func__", value)
    return is_native(value.fget) if isinstance(value, property) else type(value).__name__.startswith(NATIVE_KINDS)


def keywords_at_run_time(name: str, value: Any) -> list[str] | None:
    """From the text signature, or from the first line of the doc string that pybind11 and nanobind write."""
    try:
        parameters = inspect.signature(value).parameters.values()
        return [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    except (TypeError, ValueError):
        line = str(getattr(value, "__doc__", "")).partition("\n")[0]
        if line.startswith(f"{name}(") and "->" in line and ": " in line and not re.search(r"\barg\d*:|\*args|/", line):
            return re.findall(r"(?:\(|, )(\w+): ", line)
        return None


def built(module: Any) -> Iterator[tuple[str, Any]]:
    package = module.__name__.partition(".")[0].strip("_")
    for name, value in vars(module).items():
        home = str(getattr(value, "__module__", None) or package)
        if name.startswith("_") or (package not in home and home != "builtins"):
            continue
        if isinstance(value, type) and not hasattr(value, "__members__"):
            members = [each for each, member in vars(value).items() if is_native(member) and not each.startswith("_")]
            if members and "__slots__" not in vars(value):
                yield name, None
                yield from ((f"{name}.{each}", getattr(value, each, None)) for each in members)
        elif is_native(value):
            yield name, value


def written(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        if isinstance(node, ast.If):
            yield from written(node.body + node.orelse, prefix)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield prefix + node.name, node
            if isinstance(node, ast.ClassDef) and not prefix:
                yield from written(node.body, f"{node.name}.")
        elif isinstance(node, ast.AnnAssign | ast.Assign):
            yield prefix + ast.unparse(node.target if isinstance(node, ast.AnnAssign) else node.targets[0]), node


def exists(module: Any, dotted: str) -> bool:
    owner, _, name = dotted.rpartition(".")
    return name in dir(getattr(module, owner, None) if owner else module)


def compare(name: str, folder: Path) -> tuple[Counter[str], list[str]]:
    """Runs in the census's environment, since it imports the module."""
    module, counts, misses = importlib.import_module(name), Counter[str](), []
    path = folder.joinpath(*name.split("."))
    stub = next((each for each in (path.with_suffix(".pyi"), path / "__init__.pyi") if each.exists()), None)
    nodes: dict[str, list[ast.stmt]] = {}
    for dotted, node in written(ast.parse(stub.read_text()).body if stub else []):
        nodes.setdefault(dotted, []).append(node)

    def count(measure: str, dotted: str, happened: bool) -> None:
        counts[MEASURES[measure]] += 1
        counts[measure] += happened
        if happened == (measure == "invented") and measure != "typed":
            misses.append(f"  {measure} {name}.{dotted}")

    for dotted in nodes:
        if not any(part.startswith("_") for part in dotted.split(".")):
            count("invented", dotted, not exists(module, dotted))
    for dotted, value in built(module):
        count("declared", dotted, dotted in nodes)
        functions = [node for node in nodes.get(dotted, []) if isinstance(node, ast.FunctionDef)]
        if functions and callable(value):
            results = [ast.unparse(node.returns) if node.returns else "Any" for node in functions]
            count("typed", dotted, not any(re.fullmatch(r"(\w+\.)*(Any|Incomplete|object)", each) for each in results))
            if (wanted := keywords_at_run_time(dotted.rpartition(".")[2], value)) is not None:
                given = [[each.arg for each in node.args.args + node.args.kwonlyargs] for node in functions]
                count("parameters", dotted, without_self(wanted) in map(without_self, given))
    return counts, misses


def without_self(names: list[str]) -> list[str]:
    return [name for name in names if name not in ("self", "cls")]


def extensions(package: str) -> list[str]:
    files = {str(file) for file in importlib.metadata.files(package) or ()}
    found = (re.fullmatch(r"([\w/]+)(\.cpython-[\w-]+|\.abi3)?\.so", file) for file in sorted(files))
    return [
        each[1].replace("/", ".")
        for each in found
        if each and f"{each[1]}.py" not in files and not re.search("test|mypyc|_simd|_cyutility", each[1])
    ]


def inside(package: str, command: str) -> None:
    counts, misses = Counter[str](), []
    for name in extensions(package)[:6]:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(shlex.split(command.format(module=name, out=folder)), capture_output=True, check=False)
            try:
                more, missed = compare(name, Path(folder))
            except ImportError:  # one for another processor, or for an optional dependency
                continue
            except SyntaxError:
                more, missed = compare(name, Path(folder, "nothing"))[0], [f"  invalid {name}"]
        counts.update(more)
        misses += missed
    print(json.dumps([counts, misses]))


def main() -> None:
    import census

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*")
    parser.add_argument("--command", default="bindnav stubs {module} -o {out}")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--json", action="store_true", help="print each measure's mean over the packages")
    args = parser.parse_args()
    shares: dict[str, list[float]] = {measure: [] for measure in MEASURES}
    for case in census.cases(args.packages):
        call = [census.HOME / "env/bin/python", __file__, "--inside", case["package"], args.command]
        output = subprocess.check_output(
            call, cwd=census.prepare(case), env={**os.environ, **census.ENVIRONMENT}, text=True
        )
        counts, misses = json.loads(output.splitlines()[-1])
        row = {
            measure: (counts.get(measure, 0), counts[total]) for measure, total in MEASURES.items() if counts.get(total)
        }
        for measure, (count, total) in row.items():
            shares[measure].append(100 * count / total)
        if not args.json:
            print(
                f"{case['package']:24}"
                + "".join(f"{measure} {count}/{total}  " for measure, (count, total) in row.items()),
                flush=True,
            )
            print(*(f"{miss}\n" for miss in misses if args.misses), sep="", end="")
    print(json.dumps({measure: round(sum(each) / len(each), 1) if each else 0 for measure, each in shares.items()}))


if __name__ == "__main__":
    inside(*sys.argv[2:]) if sys.argv[1:2] == ["--inside"] else main()
