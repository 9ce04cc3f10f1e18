import itertools
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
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
        each.workspace.rest()
        each.workspace.cache.close()


@pytest.fixture
def navigate(sample):
    return Navigation(sample)


@pytest.fixture
def kiln(tmp_path):
    """A copy of the example project."""
    return Path(shutil.copytree(TOP / "examples" / "kiln", tmp_path / "kiln"))
