"""The fetched sources, in the user's data folder. Each is a folder `NAME-VERSION`, there whole or not at all."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

import psutil

from ...patterns.expression import pattern
from ..paths import sources_folder

_FOLDER = pattern(r"(?P<name> [a-z0-9] [a-z0-9-]* ) - (?P<version> \d [\w.!]*+ )")  # kiln-core-1.2.post1
_SCRATCH = pattern(r"\.partial- (?P<process> \d{1,9} ) - .*")


class Source(NamedTuple):
    name: str
    version: str
    path: str

    def size(self) -> int:
        """In bytes."""
        return sum(os.lstat(Path(folder, name)).st_size for folder, _, names in os.walk(self.path) for name in names)


def place_of(name: str, version: str) -> Source | None:
    """Where this source is or would be. None for an invalid name or version, such as `../1`."""
    release = version.partition("+")[0]  # the builds `1.0+cpu` and `1.0+gpu` have one source
    folder = f"{name}-{release}"
    return Source(name, release, os.path.join(sources_folder(), folder)) if _FOLDER.fullmatch(folder) else None


def fetched(name: str, version: str) -> Source | None:
    source = place_of(name, version)
    return source if source and os.path.isdir(source.path) else None


def fetched_sources() -> list[Source]:
    folders = ((_FOLDER.fullmatch(path.name), path) for path in sorted(Path(sources_folder()).glob("*")))
    return [Source(found["name"], found["version"], str(path)) for found, path in folders if found and path.is_dir()]


def keep(tree: Path, source: Source, replaces: bool) -> None:
    """`tree` must be in a `scratch` folder. If another process has kept that source meanwhile, its copy stays."""
    if replaces:
        remove(source)
    try:
        tree.rename(source.path)
    except OSError:
        if not os.path.isdir(source.path):
            raise


def remove(source: Source) -> None:
    with scratch() as folder, contextlib.suppress(FileNotFoundError):
        os.rename(source.path, folder / "removed")


@contextlib.contextmanager
def scratch() -> Generator[Path]:
    """A folder beside the sources. Those that killed processes have left are cleared away first."""
    home = Path(sources_folder())
    home.mkdir(parents=True, exist_ok=True)
    for left in home.iterdir():
        if (found := _SCRATCH.fullmatch(left.name)) and not psutil.pid_exists(int(found["process"])):
            shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f".partial-{os.getpid()}-", dir=home, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
