import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from lsp_client import Client
from sample import Navigation, Sample

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TOP = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def cache_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "bindnav"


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
    """Runs the command line."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "bindnav.server", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stdout + done.stderr
        return done

    return run
