"""How the server behaves while it is used: during indexing, after edits, under load, on a large tree, over a long day.

    python live.py [--peer COMMAND] [--only NAME ...] [--cache DIR]

Works on the PyTorch corpus, which it never changes. Times are also given as ratios to the peer's start and to one
ripgrep search, in the same run. The parts share one cache, so those after `cold` start warm.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import corpora
from client import Client
from speed import cursor, family, first_answer, ripgrep_ms, total, wait_until_idle

SERVER = "bindnav serve"
ROOT = corpora.HOME / "pytorch"
CASES = [case for line in (corpora.CASES / "pytorch.jsonl").open() if (case := json.loads(line))["bindings"]]
OPENING = next(c for c in CASES if c["name"].startswith("_jit_pass") and c["reach"] == "qualified")
PLAIN = "torch/_utils.py", "defaultdict("
BIG_TEST = "test/test_nn.py"
SMALL_TEST = "test/test_type_info.py"
CHECK = "check", "--select", "recommended"
BIG_FILES = [f"test/test_{name}.py" for name in ("nn", "torch", "jit", "autograd", "linalg")]
Figures = Iterator[tuple[str, float]]


def memory(client: Client) -> float:
    return total(client, lambda process: process.memory_full_info().pss) / 1e6


def copy(source: Path, target: Path) -> Path:
    return shutil.copytree(source, target, symlinks=True, copy_function=os.link, ignore=shutil.ignore_patterns(".git"))


def processor_seconds(client: Client) -> float:
    return total(client, lambda process: sum(process.cpu_times()[:2]))


def type_into(client: Client, file: str, text: str, opened: bool) -> None:
    document = {"uri": (client.root / file).as_uri(), "version": 1}
    if opened:
        client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
    else:
        client.notify("textDocument/didOpen", {"textDocument": document | {"languageId": "", "text": text}})


def close(client: Client, file: str) -> None:
    client.notify("textDocument/didClose", {"textDocument": {"uri": (client.root / file).as_uri()}})


def place(client: Client, file: str, text: str, offset: int) -> dict:
    position = {"line": text.count("\n", 0, offset), "character": offset - text.rfind("\n", 0, offset) - 1}
    return {"textDocument": {"uri": (client.root / file).as_uri()}, "position": position}


def edits(client: Client, file: str, line: int, case: dict, count: int) -> list[float]:
    """Seconds from each edit, which moves the binding down, to the answer that has followed it."""
    text, seconds = (client.root / file).read_text(), []
    for number in range(count):
        shift, begun = 1 + number % 50, time.perf_counter()
        type_into(client, file, "\n" * shift + text + f"// {number}\n", opened=number > 0)
        if line + shift not in [place.line for place in client.ask("definition", *cursor(case))]:
            raise SystemExit(f"a stale answer after edit {number}")
        seconds.append(time.perf_counter() - begun)
    close(client, file)
    return seconds


def rebindings(client: Client, count: int) -> list[float]:
    """Seconds from each edit, which adds a binding to a large file, to the next right answer."""
    (file, line), seconds = OPENING["bindings"][0], []
    text, old = (ROOT / file).read_text(), f'"{OPENING["name"]}"'
    for number in range(count):
        begun = time.perf_counter()
        type_into(client, file, text.replace(old, f'"added{number}", &f).def({old}'), opened=number > 0)
        if line not in [place.line for place in client.ask("definition", *cursor(OPENING))]:
            raise SystemExit(f"a wrong answer after edit {number}")
        seconds.append(time.perf_counter() - begun)
    close(client, file)
    return seconds


def size_after_a_key(client: Client, file: str, before: str) -> Figures:
    """Seconds from a letter typed just after the text `before`, to the references of `Tensor.size`.

    The first key costs more, since the files that it outdates are parsed for it.
    """
    text, asking = (ROOT / file).read_text(), "torch/nn/functional.py"
    at, asked = text.index(before) + len(before), (ROOT / asking).read_text()
    params = place(client, asking, asked, asked.index("input.size()") + 7) | {"context": {"includeDeclaration": False}}
    type_into(client, file, text, opened=False)
    count, seconds = len(client.request("textDocument/references", params)), []
    for keys in range(1, 6):
        begun = time.perf_counter()
        type_into(client, file, text[:at] + "x" * keys + text[at:], opened=True)
        if len(client.request("textDocument/references", params)) != count or count < 1000:
            raise SystemExit(f"a key in {file} changed the {count} references")
        seconds.append(time.perf_counter() - begun)
    close(client, file)
    wait_until_idle(client)
    yield f"size after the first key in {Path(file).name} s", seconds[0]
    yield f"size after a further key in {Path(file).name} s", statistics.median(seconds[1:])


def worst_plain_jump(client: Client, seconds: float) -> float:
    """Of jumps on plain Python, asked twenty times a second for that long."""
    file, word = PLAIN
    text, worst, end = (ROOT / file).read_text(), 0.0, time.perf_counter() + seconds
    while time.perf_counter() < end:
        if client.request("textDocument/definition", place(client, file, text, text.index(word))):
            raise SystemExit("plain Python got an answer")
        worst = max(worst, client.last_seconds)
        time.sleep(0.05)
    return worst


def under_lenses(client: Client) -> float:
    document = {"textDocument": {"uri": (ROOT / "torch/csrc/Module.cpp").as_uri()}}
    while not (lenses := client.request("textDocument/codeLens", document)):
        time.sleep(0.05)
    for lens in lenses:
        client.begin("codeLens/resolve", lens)
    return worst_plain_jump(client, 5)


def under_diagnostics(client: Client) -> float:
    for file in BIG_FILES:
        type_into(client, file, (ROOT / file).read_text() + "\n", opened=False)
    worst_plain_jump(client, 0.01)  # the server takes in the five texts
    worst = worst_plain_jump(client, 5)
    for file in BIG_FILES:
        close(client, file)
    return worst


def typing(client: Client, count: int = 40) -> float:
    """Processor seconds for each key, with a hover after it, at eight keys a second and until all is quiet again."""
    text = (ROOT / BIG_TEST).read_text()
    hovered = text.index("torch.randn(", len(text) // 2) + len("torch.r")
    at = text.index("\n", hovered)
    type_into(client, BIG_TEST, text, opened=False)
    wait_until_idle(client)
    before = processor_seconds(client)
    for keys in range(1, count + 1):
        due = time.perf_counter() + 1 / 8
        type_into(client, BIG_TEST, text[:at] + "; " + "x" * keys + text[at:], opened=True)
        if not client.request("textDocument/hover", place(client, BIG_TEST, text, hovered)):
            raise SystemExit(f"no hover after key {keys}")
        time.sleep(max(0.0, due - time.perf_counter()))
    wait_until_idle(client)
    used = processor_seconds(client) - before
    close(client, BIG_TEST)
    return used / count


def key(env: dict[str, str], count: int = 6) -> Figures:
    """Processor seconds from one key in a method until its finding is published or withdrawn, and all is quiet."""
    text, used = (ROOT / BIG_TEST).read_text(), []
    at = text.index("\n", text.index("torch.randn(", len(text) // 2))
    with Client(SERVER, ROOT, env, diagnostics=True) as client:
        first_answer(client, OPENING)
        type_into(client, BIG_TEST, text, opened=False)
        wait_until_idle(client)
        for number in range(count + 1):
            before = processor_seconds(client)
            name = "relu" if number % 2 else "reluu"
            type_into(client, BIG_TEST, f"{text[:at]}; torch.ops.quantized.add_{name}{text[at:]}", opened=True)
            client.notification("textDocument/publishDiagnostics")
            time.sleep(2.5)  # the background begins after two quiet seconds
            wait_until_idle(client)
            used.append(processor_seconds(client) - before)
    yield "CPU seconds for the first key, with diagnostics", used[0]
    yield "CPU seconds for a further key, with diagnostics", statistics.median(used[1:])


def cold(env: dict[str, str]) -> Figures:
    direct = [case for case in CASES if case["kind"] == "pybind-function" and case["reach"] == "qualified"]
    with Client(SERVER, ROOT, env) as client:
        yield "cold first answer s", first_answer(client, OPENING)
        seconds = [(client.ask("definition", *cursor(case)), client.last_seconds)[1] for case in direct[:40]]
        yield "jump during indexing, median s", statistics.median(seconds)
        yield "jump during indexing, worst of 40 s", max(seconds)
        client.ask("implementation", *cursor(OPENING))
        client.ask("references", *cursor(OPENING))
        yield "plain jump under lenses, no uses stored, worst s", under_lenses(client)
        yield "cold idle s", wait_until_idle(client)
        yield "memory MB", memory(client)
        before = processor_seconds(client)
        time.sleep(5)
        yield "CPU seconds in 5 idle ones", processor_seconds(client) - before
        yield "workers when idle", len(family(client)) - 1


def editing(env: dict[str, str]) -> Figures:
    with Client(SERVER, ROOT, env, diagnostics=True) as client:
        first_answer(client, OPENING)
        wait_until_idle(client)
        yield "plain jump under lenses, worst s", under_lenses(client)
        yield "plain jump under diagnostics, worst s", under_diagnostics(client)
        wait_until_idle(client)
        yield from size_after_a_key(client, BIG_TEST, "        module = nn.Linear")
        yield from size_after_a_key(client, "torch/_tensor.py", "torch.norm(self, p")
        yield "CPU seconds for a key and a hover", typing(client)
        yield "binding moved to next answer s", statistics.median(edits(client, *OPENING["bindings"][0], OPENING, 15))
        yield "binding added to next answer s", statistics.median(rebindings(client, 9))
        yield "memory MB", memory(client)


def command_seconds(root: Path, env: dict[str, str], *command: str) -> float:
    begun = time.perf_counter()
    done = subprocess.run(["bindnav", *command], cwd=root, env=os.environ | env, capture_output=True, check=False)
    if done.returncode != (command[0] == "check"):  # PyTorch has findings
        raise SystemExit(done.stderr)
    return time.perf_counter() - begun


def cold_check(_: dict[str, str]) -> Figures:
    with tempfile.TemporaryDirectory() as cache:
        yield "check, no cache s", command_seconds(ROOT, {"XDG_CACHE_HOME": cache}, *CHECK)


def commands(env: dict[str, str]) -> Figures:
    """The edits are made in a fresh copy. Each adds a name of its own, so that no earlier run has cached it."""

    def after_edit(file: str, before: str, added: str) -> float:
        text = (root / file).read_text()
        (root / file).write_text(text.replace(before, added.format(f"added_{time.time_ns()}") + before, 1))
        return command_seconds(root, env, *CHECK)

    for command in (CHECK, ["dump"]):  # fills the cache
        command_seconds(ROOT, env, *command)
    yield "check, nothing changed s", command_seconds(ROOT, env, *CHECK)
    yield "definition s", command_seconds(ROOT, env, "definition", "torch.nn.functional.gelu")
    yield "dump s", command_seconds(ROOT, env, "dump")
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(ROOT, Path(scratch, "copy"), symlinks=True)
        yield "check, in a fresh copy s", command_seconds(root, env, *CHECK)
        test = "    def test_{}(self):\n        torch.zeros(1).size()\n\n"
        yield "check, a function added to a test s", after_edit(SMALL_TEST, "    def test_", test)
        yield "check, a function added to test_nn.py s", after_edit(BIG_TEST, "    def test_", test)
        yield (
            "check, a binding added s",
            after_edit(OPENING["bindings"][0][0], f'"{OPENING["name"]}"', '"{}", &f).def('),
        )
        yield "dump, after those edits s", command_seconds(root, env, "dump")


def packages(_: dict[str, str]) -> Figures:
    """$VIRTUAL_ENV must have NumPy, Pillow and PyTorch, and the sources of the first two must be fetched."""
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as cache:
        Path(root, "app.py").write_text("import numpy, torch\nfrom PIL import Image\nnumpy.zeros(1)\n")
        with Client(SERVER, Path(root), {"XDG_CACHE_HOME": cache}) as client:
            if not any(place.file.endswith(".c") for place in client.ask("definition", "app.py", 3, 8)):
                raise SystemExit(f"numpy.zeros led to no C. {packages.__doc__}")
            yield "first jump to numpy.zeros, no cache s", time.perf_counter() - client.started


def many_classes(count: int) -> dict[str, str]:
    classes = "".join(f'py::class_<C{n}>(m, "C{n}").def("size", &f).def("own{n}", &f);\n' for n in range(count))
    rivals = "".join(f"class P{n}:\n    def size(self):\n        pass\n" for n in range(count))
    uses = "".join(f"def f{n}(x, y):\n    x.size(), x.own{n}(), y.size()\n" for n in range(count))
    return {"module.cpp": f"PYBIND11_MODULE(_core, m) {{\n{classes}}}", "app.py": f"import _core\n{rivals}{uses}"}


def long_run(count: int) -> dict[str, str]:
    module = 'PYBIND11_MODULE(_core, m) { py::class_<X>(m, "X").def("add", [](X& x) -> X { return x; }); }'
    return {
        "module.cpp": module,
        "app.py": "import _core\ndef f():\n    x = _core.X()\n" + "    x = x.add(x)\n" * count,
    }


def growth(env: dict[str, str]) -> Figures:
    """How many times as long a dump takes at ten times the size, without the time of an empty one."""

    def seconds(files: dict[str, str]) -> float:
        with tempfile.TemporaryDirectory() as root:
            for name, text in files.items():
                Path(root, name).write_text(text)
            begun = time.perf_counter()
            subprocess.run(["bindnav", "dump", root], env=os.environ | env, capture_output=True, check=True)
            return time.perf_counter() - begun

    for make in (many_classes, long_run):
        empty, small, large = (seconds(make(count)) for count in (1, 300, 3000))
        yield f"{make.__name__.replace('_', ' ')}, 300 s", small - empty
        yield f"{make.__name__.replace('_', ' ')}, growth to 3,000", (large - empty) / (small - empty)


def tenfold(env: dict[str, str]) -> Figures:
    with tempfile.TemporaryDirectory(dir=corpora.HOME) as scratch:
        root = copy(ROOT, Path(scratch) / "tree")
        for number in range(9):
            copy(ROOT, root / f"copy{number}")
        with Client(SERVER, root, env) as client:
            yield "tenfold cold first answer s", first_answer(client, OPENING)
            yield "tenfold cold idle s", wait_until_idle(client)
            yield "tenfold memory MB", memory(client)


def long_day(env: dict[str, str]) -> Figures:
    """On pikepdf, where an edit is quick enough to repeat 10,000 times."""
    cases = map(json.loads, (corpora.CASES / "pikepdf.jsonl").open())
    case = min(
        (c for c in cases if c["kind"] == "pybind-class"),
        key=lambda c: (corpora.HOME / "pikepdf" / c["bindings"][0][0]).stat().st_size,
    )
    with Client(SERVER, corpora.HOME / "pikepdf", env) as client:
        for done, count in ((1000, 1000), (5000, 4000), (10_000, 5000)):
            edits(client, *case["bindings"][0], case, count)
            yield f"memory after {done} edits and requests MB", memory(client)


PARTS: dict[str, Callable[[dict[str, str]], Figures]] = {
    "cold": cold,
    "editing": editing,
    "key": key,
    "cold-check": cold_check,
    "commands": commands,
    "packages": packages,
    "growth": growth,
    "long-day": long_day,
    "tenfold": tenfold,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default="python -m ffi_navigator.langserver")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cache", help="a cache folder to keep between runs")
    args = parser.parse_args()
    search = ripgrep_ms(ROOT, CASES[:: len(CASES) // 20]) / 1000
    with Client(args.peer, ROOT) as peer:
        start = first_answer(peer, OPENING)
    print(f"{'':52}{'':9}{'x peer':>9}{'x ripgrep':>11}")
    print(f"{'the peer starts in s':52}{start:9.3f}\n{'one ripgrep search s':52}{search:9.3f}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.only:
            for figure, value in PARTS[name]({"XDG_CACHE_HOME": args.cache or scratch}):
                ratios = f"{value / start:9.3f}{value / search:11.2f}" if figure.endswith(" s") else ""
                print(f"{figure:52}{value:9.3f}{ratios}", flush=True)


if __name__ == "__main__":
    main()
