import ast
import subprocess
import sys
import tomllib

import pytest
from conftest import TOP

LAYERS = ["patterns", "providers", "server"]
SOURCES = sorted(path.relative_to(TOP) for layer in LAYERS for path in (TOP / layer).rglob("*.py"))


def imports(path):
    for node in ast.walk(ast.parse((TOP / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.parts[: len(path.parts) - node.level] if node.level else ()
            yield from (".".join(filter(None, (*package, node.module, alias.name))) for alias in node.names)


def offenders(within, forbidden):
    return [
        (str(p), name) for p in SOURCES if within(p.as_posix()) for name in imports(p) if name.startswith(forbidden)
    ]


@pytest.mark.parametrize("layer", LAYERS[:2])
def test_imports_run_one_way(layer):
    assert offenders(lambda path: path.startswith(layer), (*LAYERS[LAYERS.index(layer) + 1 :], "bindnav")) == []


def test_only_the_lsp_front_end_knows_the_protocol():
    assert offenders(lambda path: not path.startswith("server/lsp"), ("pygls", "lsprotocol")) == []


def test_providers_cannot_reach_the_disk():
    assert offenders(lambda path: not path.startswith("server"), ("os", "pathlib", "io.", "subprocess", "shutil")) == []
    assert [p for p in SOURCES if p.parts[0] != "server" and " open(" in (TOP / p).read_text(encoding="utf-8")] == []


def test_the_linker_and_the_resolver_know_no_convention():
    allowed = ("providers.facts", "providers.NAMESPACES")
    found = offenders(lambda path: path.startswith(("server/index", "server/resolver")), "providers")
    assert [entry for entry in found if not entry[1].startswith(allowed)] == []


def test_a_query_on_the_command_line_does_not_load_pygls(kiln):
    command = [sys.executable, "-X", "importtime", "-m", "bindnav.server", "definition", "kiln.fire", "--root", kiln]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "bindnav.providers" in imported
    assert "pygls" not in imported


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((TOP / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(("bindnav", *path.parts[:-1])) for path in SOURCES}
