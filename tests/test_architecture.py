"""The order of the layers is held by import-linter, whose contracts are in pyproject.toml."""

import ast
import re
import subprocess
import sys
import tomllib

import pytest
from conftest import TOP

SOURCES = sorted(
    path.relative_to(TOP) for layer in ("patterns", "providers", "server") for path in (TOP / layer).rglob("*.py")
)
CONVENTIONS_WORDS = re.compile(
    r"(?i)torch|tensor|\baten\b|autocast|arrayref|docstr|cuda|pybind|ctypes|cffi|tvm|pyobject|swig|opencv|f2py|paddle|\bxla"
)


def words_in_code(path):
    """Names and strings, without the doc strings, whose examples may come from any convention."""
    tree = ast.parse((TOP / path).read_text(encoding="utf-8"))
    docs = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docs:
            yield node.value
        yield from filter(None, (getattr(node, field, None) for field in ("id", "attr", "name")))


def test_the_server_has_no_word_of_any_convention():
    code = [path for path in SOURCES if path.parts[0] == "server"]
    assert [(str(path), word) for path in code for word in words_in_code(path) if CONVENTIONS_WORDS.search(word)] == []


def test_a_query_on_the_command_line_does_not_load_pygls(kiln):
    command = [sys.executable, "-X", "importtime", "-m", "bindnav.server", "definition", "kiln.fire", "--root", kiln]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "bindnav.providers" in imported
    assert "pygls" not in imported


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((TOP / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(("bindnav", *path.parts[:-1])) for path in SOURCES}


@pytest.mark.parametrize(
    ("name", "homes"),
    [
        ("SYMBOLS", {"links.py", "library.py", "linker.py"}),
        ("INTERNAL", {"links.py"}),
        ("is_two_sided", {"links.py", "two_sided.py", "values.py", "sources.py", "includes.py"}),
    ],
)
def test_few_files_know_how_a_shared_library_or_cython_differs(name, homes):
    assert {path.name for path in SOURCES if path.parts[0] == "server" and name in words_in_code(path)} == homes
