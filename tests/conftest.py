import contextlib
import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import forked
import pytest
from bindnav.server.navigator import parse_target, remark_on
from hypothesis import settings
from lsp_client import Client
from sample import PATIENCE, Navigation, Sample

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TOP = Path(__file__).parent.parent


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    return os.fsdecode(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


@pytest.fixture(autouse=True)
def cache_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "bindnav"


@pytest.fixture(autouse=True)
def sources_home(tmp_path, monkeypatch):
    """No environment is active, the user has no packages, nothing is fetched, and no index is set."""
    for variable in list(os.environ):
        if variable.startswith(("VIRTUAL_ENV", "CONDA_", "UV_", "PYTHONNOUSERSITE")) or variable.endswith("INDEX_URL"):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("PYTHONUSERBASE", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path / "data/bindnav/sources"


@pytest.fixture(autouse=True)
def git_home(tmp_path, monkeypatch):
    """Where git looks for the user's own configuration and rules, which are none."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config/git/config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "config/git"


@pytest.fixture
def sample(tmp_path):
    numbers, made = itertools.count(), []

    def make(text, folder=None):
        made.append(Sample(tmp_path / (folder or f"project{next(numbers)}"), text))
        return made[-1]

    yield make
    for each in made:
        each.navigator.close()


@pytest.fixture
def navigate(sample):
    return Navigation(sample)


@pytest.fixture
def kiln(tmp_path):
    """A copy of the example project."""
    return Path(shutil.copytree(TOP / "examples" / "kiln", tmp_path / "kiln"))


@pytest.fixture
def app(tmp_path):
    """A project that imports `glaze`."""
    return write(tmp_path / "app", {"main.py": "import glaze\nglaze.mix(1)\n"})


@pytest.fixture
def site(app, outside):
    """The folder of packages of an environment in that project."""
    from environments import make_environment

    return make_environment(app / ".venv")


@pytest.fixture
def serve():
    """Starts an index on the loopback address."""
    from environments import Index

    with contextlib.ExitStack() as started:
        yield lambda **options: started.enter_context(contextlib.closing(Index(**options)))


@pytest.fixture
def outside(serve, tmp_path, monkeypatch):
    """The proxy at which every request for another machine ends. No installer's configuration is in force."""
    for variable in list(os.environ):
        if variable.upper().endswith(("_PROXY", "_CA_BUNDLE")) or variable.startswith(("PIP_", "POETRY_", "SSL_CLI")):
            monkeypatch.delenv(variable)
    proxy = serve()
    write(tmp_path, {"system/uv/uv.toml": ""})  # uv reads only the first of the system's files
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "system"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("ALL_PROXY", proxy.top)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    return proxy


@pytest.fixture
def index(serve, outside, monkeypatch):
    """It takes the place of the public one, by pip's variable."""
    served = serve()
    monkeypatch.setenv("PIP_INDEX_URL", served.url)
    return served


@pytest.fixture
def fetch(app, site, index, bindnav):
    return lambda *arguments, status=0: bindnav("fetch", *arguments, cwd=app, status=status)


@pytest.fixture
def fetched_state(fetch):
    """Fetches `glaze`, and returns which release that gave."""

    def run(*arguments):
        folder = fetch("glaze", *arguments).stdout.rpartition(" is in ")[2].strip()
        return Path(folder, "state").read_text()

    return run


@pytest.fixture
def launch():
    clients = []

    def new(**options):
        clients.append(Client(**options))
        return clients[-1]

    yield new
    for client in clients:
        client.stop()


@pytest.fixture
def bindnav():
    """Runs the command line. With options for `subprocess`, it starts as a user's would."""

    def run(*arguments, status=0, cwd=None, **options):
        arguments = list(map(str, arguments))
        if options:
            command = [sys.executable, "-m", "bindnav.server", *arguments]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, cwd=cwd, **options)
        else:
            done = forked.run(arguments, cwd)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def ask_tree(sample):
    """A trace or the callers of a target in an inline project, with a space for each level."""

    def lines(steps, depth):
        for step in steps:
            yield f"{' ' * depth}{step.kind}: {step.location.label} {remark_on(step)}".rstrip()
            yield from lines(step.children, depth + 1)

    def ask(question, text, target, **options):
        project = sample(text)
        asked = getattr(project.navigator, question)(parse_target(target, str(project.root)), **options)
        return list(lines(asked.result(PATIENCE), 0))

    return ask
