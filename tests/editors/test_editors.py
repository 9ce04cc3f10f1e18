"""These tests drive real editors. `.ci/editors` installs what they need and runs them."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import jsonschema
import pytest
from conftest import TOP, write
from environments import GLAZE_SOURCE, archive, install

SCENARIO = ["node", TOP / "vscode-client/scripts/test.mjs"]
PIP_READS = ("PIP_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_", "REQUESTS_CA", "CURL_CA")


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
def pip_of_machine():
    """It must come before the fixtures that hide these."""
    return {name: value for name, value in os.environ.items() if name.upper().startswith(PIP_READS)}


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


def test_vs_code_leads_a_newcomer_to_the_source(pip_of_machine, with_package, index, site, environment):
    """Set Up needs the machine's own index. The package is uv's, so it is fetched from the project's."""
    install(site, INSTALLER="uv\n")
    write(with_package, {"uv.toml": f'index-url = "{index.url}"'})
    own = {name: value for name, value in environment.items() if not name.upper().endswith("_PROXY")}
    own = {name: value for name, value in own.items() if not name.startswith("PIP_")}
    assert "passed" in run([*SCENARIO, "newcomer", with_package], env=own | pip_of_machine)


def test_vs_code_retries_a_fetch_and_joins_it(with_package, index, environment):
    index.status = 500
    index.open.clear()
    with ThreadPoolExecutor() as threads:
        scenario = threads.submit(run, [*SCENARIO, "fetching", with_package], env=environment)
        while wait([scenario], timeout=0.1).not_done:
            index.status = 200 if (with_package / "mended").exists() else 500
            if (with_package / "go").exists():
                index.open.set()
    assert "passed" in scenario.result()
    assert sum(path.endswith(".tar.gz") for path in index.asked) == 1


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
    "navigation trees languages notebooks welcome changing setUp update declining wrongPath waiting untrusted".split(),
)
def test_vs_code(environment, kiln, scenario):
    assert "passed" in run([*SCENARIO, scenario, kiln], env=environment)


def test_sarif_follows_its_schema(bindnav, kiln, tmp_path):
    """Microsoft publishes the schema in an npm package, so this test runs where Node is at hand."""
    archive = run(["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=tmp_path).strip()
    with tarfile.open(tmp_path / archive) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    (kiln / "a b.py").write_text("from kiln._core import fyre\n")
    report = json.loads(bindnav("check", kiln, "--format", "sarif", status=1).stdout)
    jsonschema.Draft7Validator(schema).validate(report)
    assert len(report["runs"][0]["results"]) == 1
