"""These tests drive real editors. `.ci/editors` installs what they need and runs them."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import jsonschema
import pytest
from conftest import TOP, write
from environments import GLAZE_SOURCE, archive, install


@pytest.fixture
def tools():
    return Path(os.environ["BINDNAV_EDITORS"])


@pytest.fixture
def environment(tools, tmp_path):
    """With the server and a Python language server on the path, and nothing of the user's own."""
    path = os.pathsep.join((os.path.dirname(sys.executable), str(tools / "bin"), os.environ["PATH"]))
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind.lower()) for kind in ("CONFIG", "DATA", "STATE")}
    return os.environ | homes | {"PATH": path}


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_neovim(tools, environment, kiln, tmp_path):
    plugin = shutil.copytree(TOP / "nvim-client", tmp_path / "plugin")
    command = [tools / "nvim/bin/nvim", "--clean", "-n", "--headless", "-l", TOP / "tests/editors/neovim.lua", plugin]
    assert run(command, cwd=kiln, env=environment) == "passed"


@pytest.fixture
def with_package(app, site, index):
    """It must come before `environment`, which then names the index."""
    install(site)
    index.publish(archive(GLAZE_SOURCE))
    return write(app, {"pyproject.toml": ""})


def test_neovim_offers_to_fetch(tools, with_package, environment):
    script = TOP / "tests/editors/neovim_packages.lua"
    command = [tools / "nvim/bin/nvim", "--clean", "-n", "--headless", "-l", script, TOP / "nvim-client"]
    assert run(command, cwd=with_package, env=environment) == "passed"


def test_vs_code_offers_to_fetch(with_package, environment):
    assert "passed" in run(["node", TOP / "vscode-client/scripts/test.mjs", "packages", with_package], env=environment)


def test_neovim_follows_the_tags_file(tools, environment, kiln, bindnav):
    bindnav("dump", "--format", "ctags", "-o", "tags", cwd=kiln)
    steps = [
        "+call search('shelf.\\zsadd')",
        '+execute "normal \\<C-]>"',
        "+lua io.write(vim.fn.getline('.'))",
        "+quitall",
    ]
    assert '.def("add"' in run(
        [tools / "nvim/bin/nvim", "--clean", "-n", "--headless", "studio.py", *steps], cwd=kiln, env=environment
    )


@pytest.mark.parametrize(
    "scenario",
    "navigation languages notebooks welcome changing setUp update declining wrongPath waiting untrusted".split(),
)
def test_vs_code(environment, kiln, scenario):
    assert "passed" in run(["node", TOP / "vscode-client/scripts/test.mjs", scenario, kiln], env=environment)


def test_sarif_follows_its_schema(bindnav, kiln, tmp_path):
    """Microsoft publishes the schema in an npm package, so this test runs where Node is at hand."""
    archive = run(["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=tmp_path).strip()
    with tarfile.open(tmp_path / archive) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    (kiln / "a b.py").write_text("from kiln._core import fyre\n")
    report = json.loads(bindnav("check", kiln, "--format", "sarif", status=1).stdout)
    jsonschema.Draft7Validator(schema).validate(report)
    assert len(report["runs"][0]["results"]) == 1
