"""How the cost of a command grows with ten times the input. See docs/measurements.md.

python growth.py [CASE ...] [--scale N]
"""

from __future__ import annotations

import argparse
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Files = dict[str, str]


class Case(NamedTuple):
    files: Callable[[int], Files]
    size: int
    command: str


def each(template: str, count: int) -> str:
    return "".join(template.replace("#N", str(number)) for number in range(count))


def module(body: str, before: str = "") -> str:
    return f"{before}PYBIND11_MODULE(_core, m) {{\n{body}}}\n"


def rust_classes(count: int) -> Files:
    methods = "".join(
        f"    fn {name}(&self) -> u8 {{\n        self.size\n    }}\n" for name in ("size", "fire", "cool")
    )
    classes = each(f"#[pyclass]\nstruct Pot#N {{ size: u8 }}\n#[pymethods]\nimpl Pot#N {{\n{methods}}}\n", count)
    additions = each("    m.add_class::<Pot#N>()?;\n", count)
    return {
        "src/lib.rs": f"{classes}#[pymodule]\nfn _core(m: &Bound<'_, PyModule>) -> PyResult<()> {{\n{additions}}}\n",
        "tests/test_pot.py": "import _core\ndef test_pot():\n    _core.Pot0().size()\n",
    }


def bindings(count: int) -> Files:
    functions = each("int fire#N(int heat) {\n  return heat;\n}\n", count)
    return {
        "module.cpp": module(each('  m.def("fire#N", &fire#N);\n', count), functions),
        "tests/test_fire.py": "import _core\ndef test_fire():\n    _core.fire0(1)\n",
    }


def overloads(count: int) -> Files:
    functions = each("void fire(Pot#N pot) { heat(pot); }\n", count)
    bound = each('  m.def("fire", py::overload_cast<Pot#N>(&fire));\n', count)
    return {
        "module.cpp": module(bound, f"template <class T> void heat(T pot) {{}}\n{functions}"),
        "tests/test_fire.py": "import _core\ndef test_fire():\n    _core.fire(1)\n",
    }


def lambdas(count: int) -> Files:
    bound = each('  m.def("fire", [](Pot#N pot) { heat(pot); });\n', count)
    return overloads(count) | {"module.cpp": module(bound, "template <class T> void heat(T pot) {}\n")}


def op_overloads(count: int) -> Files:
    functions = "__global__ void heat() {}\n" + each("void fire#N(Tensor pot) { heat<<<1, 1>>>(); }\n", count)
    schemas = each('  m.def("fire.pot#N(Tensor pot) -> ()");\n', count)
    kernels = each('  m.impl("fire.pot#N", &fire#N);\n', count)
    return {
        "ops.cpp": f"TORCH_LIBRARY(kiln, m) {{\n{schemas}}}\n",
        "fire.cu": f"{functions}TORCH_LIBRARY_IMPL(kiln, CUDA, m) {{\n{kernels}}}\n",
        "tests/test_fire.py": "import torch\ndef test_fire():\n    torch.ops.kiln.fire(1)\n",
    }


def missing_names(count: int) -> Files:
    bound = each('  m.def("fire_pot_#N", &fire);\n', count)
    return {"module.cpp": module(bound), "app.py": "import _core\n" + each("_core.fyre_pot_#N()\n", count)}


def uses(count: int) -> Files:
    return {
        "module.cpp": module('  m.def("fire", &fire);\n'),
        "app.py": "import _core\n" + each("_core.fire(#N)\n", count),
    }


def nested_calls(depth: int) -> Files:
    """Twenty functions, since one alone is skipped before it costs anything."""
    function = f"#[pyfunction]\nfn fire#N(x: u8) -> u8 {{ {'heat(' * depth}x{')' * depth} }}\n"
    return {"src/lib.rs": each(function, 20)}


CASES = {
    "affected-rust-classes": Case(rust_classes, 200, "affected"),
    "affected-bindings": Case(bindings, 3000, "affected"),
    "trace-overloads": Case(overloads, 400, "trace _core.fire"),
    "callers-overloads": Case(overloads, 400, "callers heat"),
    "trace-lambdas": Case(lambdas, 400, "trace _core.fire --depth 5"),
    "callers-lambdas": Case(lambdas, 400, "callers heat --depth 5"),
    "trace-op-overloads": Case(op_overloads, 400, "trace kiln::fire"),
    "callers-op-overloads": Case(op_overloads, 400, "callers heat --depth 5"),
    "check-missing-names": Case(missing_names, 2000, "check"),
    "rename-uses": Case(uses, 5000, "rename _core.fire bake"),
    "rust-nesting": Case(nested_calls, 450, "callers heat"),
    "rust-nesting-past-the-limit": Case(nested_calls, 6000, "callers heat"),
}


def cpu_seconds(case: Case, size: int, folder: Path) -> float:
    """With no cache, in a repository where every file is new."""
    for name, text in case.files(size).items():
        (folder / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "tree" / name).write_text(text)
    subprocess.run(["git", "init", "--quiet"], cwd=folder / "tree", check=True)
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(["bindnav", *case.command.split()], cwd=folder / "tree", env=environment, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--scale", type=int, default=1, help="multiply each size by this")
    args = parser.parse_args()
    for name in args.cases:
        case, large = CASES[name], CASES[name].size * args.scale
        with tempfile.TemporaryDirectory() as scratch:
            times = [cpu_seconds(case, size, Path(scratch, str(size))) for size in (1, large // 10, large)]
        start, tenth, whole = times
        print(f"{name:28} start {start:5.2f} s  {large // 10:5}: {tenth:5.2f} s  {large:6}: {whole:6.2f} s", flush=True)


if __name__ == "__main__":
    main()
