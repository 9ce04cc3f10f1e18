"""One bad thing costs only itself."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing

import msgspec
import pytest
from bindnav.server.db.jobs import workers
from bindnav.server.features import jumps
from bindnav.server.navigator import Navigator
from conftest import TOP, write
from sample import PATIENCE

BOUND_BY_MACRO = {
    "bind.h": "#define BIND(name) m.def(#name, &name);",
    "module.cpp": "PYBIND11_MODULE(_core, m) { BIND(fire) }",
    "app.py": "import _core\n_core.fire()\n",
}


def uses_of_fire(navigator):
    return [
        use.file
        for binding in navigator.dump().result(PATIENCE).bindings
        for use in binding.uses
        if binding.name == "_core.fire"
    ]


def fail_to_read(monkeypatch, name, error):
    real = os.open

    def failing(path, *arguments, **options):
        if str(path).endswith(name):
            raise error
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", failing)


@pytest.mark.parametrize("name", BOUND_BY_MACRO)
def test_a_failure_of_the_machine_is_not_cached(tmp_path, monkeypatch, name):
    root = str(write(tmp_path / "root", BOUND_BY_MACRO))
    with monkeypatch.context() as patch, closing(Navigator([root])) as navigator:
        fail_to_read(patch, name, OSError(errno.EMFILE, "Too many open files"))
        assert uses_of_fire(navigator) == []
    with closing(Navigator([root])) as navigator:
        assert uses_of_fire(navigator) == ["app.py"]


@pytest.mark.parametrize("name", BOUND_BY_MACRO)
def test_a_running_server_reads_the_file_again_by_itself(tmp_path, monkeypatch, name):
    with closing(Navigator([str(write(tmp_path / "root", BOUND_BY_MACRO))])) as navigator:
        with monkeypatch.context() as patch:
            fail_to_read(patch, name, OSError(errno.EIO, "Input/output error"))
            navigator.keep_up()
            assert uses_of_fire(navigator) == []
        deadline = time.monotonic() + PATIENCE
        while not uses_of_fire(navigator) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert uses_of_fire(navigator) == ["app.py"]


def test_files_whose_workers_all_died_are_not_cached(tmp_path, monkeypatch):
    def die(*_):
        raise EOFError

    root = str(write(tmp_path / "root", BOUND_BY_MACRO | {f"filler{number}.h": "" for number in range(60)}))
    with monkeypatch.context() as patch, closing(Navigator([root])) as navigator:
        patch.setattr(workers._Worker, "run", die)
        assert "died" in navigator.status().result(PATIENCE).skipped[os.path.join(root, "module.cpp")]
    with closing(Navigator([root])) as navigator:
        assert uses_of_fire(navigator) == ["app.py"]


def test_workers_that_were_killed_while_idle_cost_no_item():
    pool = workers.Workers(2, "os")
    pool.start()
    for worker in [pool._idle.get() for _ in range(pool._idle.qsize())]:
        worker.kill()
        pool._idle.put(worker)
    assert list(pool.run(abs, [[-1]])) == [[(-1, 1)]]
    pool.stop()


def cache_file(folder):
    """Of a process that imports from this folder first."""
    script = "from bindnav.server.db.cache import Cache; print(Cache().path)"
    return subprocess.check_output([sys.executable, "-c", script], cwd=folder)


def test_a_change_to_any_module_of_ours_makes_a_new_cache(tmp_path):
    for package in ("patterns", "providers", "server"):
        shutil.copytree(TOP / package, tmp_path / "bindnav" / package)

    before = cache_file(tmp_path)
    with (tmp_path / "bindnav/server/paths.py").open("a") as file:
        file.write("# changed\n")
    assert cache_file(tmp_path) != before


def test_another_version_of_a_parser_makes_a_new_cache(tmp_path):
    (tmp_path / "msgspec").symlink_to(msgspec.__path__[0])
    old = tmp_path / "tree_sitter_python-1.0.dist-info"
    old.mkdir()
    before = cache_file(tmp_path)
    old.rename(tmp_path / "tree_sitter_python-1.1.dist-info")
    assert cache_file(tmp_path) != before


def test_names_that_are_not_utf_8(bindnav, tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    files = {
        f"{odd}/{odd}.h": BOUND_BY_MACRO["bind.h"],
        f"{odd}/{odd}.cpp": 'void fire() {} PYBIND11_MODULE(_core, m) { BIND(fire) py::class_<P>(m, "P").def("cool", &f); }',
        f"{odd}/__init__.py": "from ._core import *",
        f"{odd}/_core.pyi": "def gone(): ...",
        f"{odd}/{odd}.py": "from . import _core\n_core.fire(), _core.fyre(), _core.P().cool()\nclass A: ...",
        f"{odd}/{odd}_blob.py": "\0",
    }
    root = write(tmp_path / odd, files)
    for _ in ("cold", "warm"):
        bindings = json.loads(bindnav("dump", root).stdout)["bindings"]
        (fire,) = [binding for binding in bindings if binding["name"].endswith("_core.fire")]
        assert (fire["file"], fire["uses"][0]["file"]) == ("caf\\xe9/caf\\xe9.cpp", "caf\\xe9/caf\\xe9.py")
    assert "caf\\xe9_blob.py: skipped" in bindnav("status", root).stdout
    for format_ in ("text", "json", "github", "sarif"):
        assert (
            "has no binding `fyre`" in bindnav("check", root, "--format", format_, "--select", "all", status=1).stdout
        )
    for command in (["references"], ["definition", "--json"], ["trace", "--json"], ["explain"]):
        assert "caf\\" in bindnav(*command, f"{odd}/{odd}.py:2:8", "--root", root).stdout
    bindnav("dump", root, "-o", tmp_path / "dump.json")
    bindnav("check", root, "--against", tmp_path / "dump.json", "--select", "removed-binding")


def test_a_bad_setting_costs_only_itself(sample):
    project = sample("""
        --- bindnav.toml
        exclude = ["old", 3]
        colour = "red"
        patterns = [
            {name = "broken", native = "(", python = "x"},
            {name = "mine", native = 'EXPORT\\((?P<name>\\w+)', python = 'call\\("(?P<name>\\w+)'},
        ]
        --- new.cpp
        EXPORT(«fire»)
        --- old/old.cpp
        EXPORT(fire)
        --- app.py
        call("fi│re")
    """)
    project.check(jumps.definition)
    errors = project.navigator.settings_errors().result(PATIENCE)
    assert [word in error for word, error in zip(["exclude[1]", "`colour`", "`broken`"], errors, strict=True)] == [
        True
    ] * 3


def test_a_long_chain_of_calls_is_read(navigate, caplog):
    navigate.references(f"""
        --- module.cpp
        PYBIND11_MODULE(_core, m) {{ m.def("fi│re", &fire); }}
        --- app.py
        import _core
        _core.«fire»(){".then(1)" * 400}
    """)
    assert not caplog.text


@pytest.mark.parametrize("depth", [450, 990, 3000])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(", ")"),
        ("[", "]"),
        ("f(k=", ")"),
        ("-", ""),
        ("", "[0]"),
        ("", ".add()"),
        ("x if x else ", ""),
        ("lambda: ", ""),
        ("{1: ", "}"),
    ],
)
def test_deep_python_costs_at_most_its_own_depths(sample, depth, before, after):
    deep = f"{before * depth}_core.P(){after * depth}"
    project = sample(f"""
        --- module.cpp
        PYBIND11_MODULE(_core, m) {{ m.def("fire", &fire); py::class_<P>(m, "P").def("add", [](P& p) -> P {{ }}); }}
        --- app.py
        import _core
        y = {deep}
        def f():
            z = {deep}
            return z.add(), y.add(), _core.fire()
    """)
    assert uses_of_fire(project.navigator) == ["app.py"]


def test_status_lists_skipped_python_files(bindnav, kiln):
    write(kiln, {"blob.py": "\0", "deep.py": f"def f():\n    x = 1\n    return {'[' * 1100}{']' * 1100}\n"})
    lines = bindnav("status", kiln).stdout.splitlines()
    assert lines[-4:-1] == [
        "skipped: 2",
        f"  {kiln / 'blob.py'}: skipped, because it is a binary file, or in UTF-32, or in UTF-16 without a byte order mark",
        f"  {kiln / 'deep.py'}: what nests deeper than the limit of 1,000 is left out, at line 3",
    ]


def test_a_macros_parameter_is_not_another_headers_macro(sample, caplog):
    """`QUOTE` would count as leading to a binding, and every file that uses it would be expanded."""
    doubling = "".join(f"#define TABLE{number + 1} TABLE{number} TABLE{number}\n" for number in range(30))
    project = sample("""
        --- bind.h
        #define X(name) m.def(#name, &name);
    """)
    write(project.root, {"quote.h": f"#define QUOTE(X) X + 1\n#define TABLE0 QUOTE(1)\n{doubling}", "a.cpp": "TABLE30"})
    assert project.navigator.status().result(PATIENCE).skipped == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [("deep.pyx", f"x = {'(' * 600}{')' * 600}"), ("deep.rs", f"#[pyclass] struct S; {'mod a {' * 600}{'}' * 600}")],
    ids=["cython", "rust"],
)
def test_other_languages_have_the_same_limit_on_brackets(bindnav, kiln, name, text):
    write(kiln, {name: text})
    assert f"{name}: skipped, because its brackets nest deeper than the limit of 500" in bindnav("status", kiln).stdout
