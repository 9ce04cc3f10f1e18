"""The fetched sources, in the user's data folder. Each is there whole or not at all.

The first of a version is the folder `NAME-VERSION`. Others of that version, such as a fork's, are `NAME-VERSION@2` and
so on. A file in each says where it came from, and which installs it serves.
"""

import contextlib
import logging
import os
import shutil
import tempfile
from collections.abc import Generator, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from ....patterns.expression import pattern
from ...paths import sources_folder
from ...workspace.reading import text_or_nothing
from .distributions import Distribution

log = logging.getLogger(__name__)

# kiln-core-1.2.post1, kiln-1.2@2
_FOLDER = pattern(r"(?P<name> [a-z0-9] [a-z0-9-]* ) - (?P<version> \d [\w.!]*+ ) (?: @ \d++ )?")
_SCRATCH = pattern(r"\.partial- (?P<process> \d{1,9} ) - .*")
_ORIGIN_FILE = ".bindnav-origin.json"


class Origin(msgspec.Struct, frozen=True):
    """Where a source came from, and the install that it was fetched for."""

    address: str = ""  # with no secret in it; empty if the source was stored with no origin
    serves_any: bool = False  # it serves any install of its version, as one that the user gave does
    direct_id: str = ""  # that install's, which is empty if it came from an index
    build: str = ""  # such as `1.0+patched`, if the source was released for that build alone
    samples: frozenset[str] = frozenset()  # that install's

    def is_of(self, distribution: Distribution) -> bool:
        """Two builds of one release have most samples in common, and namesakes from two indexes have hardly any."""
        return (
            self.direct_id == distribution.direct_id
            and self.build in ("", distribution.version)
            and 2 * len(self.samples & distribution.samples) >= len(self.samples)
        )


class Source(NamedTuple):
    name: str  # normalised
    version: str  # without the label of a build
    path: str  # of its folder

    def size(self) -> int:
        """In bytes."""
        return sum(os.lstat(Path(folder, name)).st_size for folder, _, names in os.walk(self.path) for name in names)

    def origin(self) -> Origin | None:
        """None if the record of it is damaged, and the source then serves no install."""
        path = os.path.join(self.path, _ORIGIN_FILE)
        if not os.path.exists(path):
            return Origin(serves_any=True)
        try:
            return msgspec.json.decode(text_or_nothing(path), type=Origin)
        except msgspec.MsgspecError as error:
            _warn_once(f"{path} is malformed, so that source is not used: {error}")
            return None


def release_of(version: str) -> str:
    """`1.0` for the builds `1.0+cpu` and `1.0+gpu`."""
    return version.partition("+")[0]


def can_keep(name: str, version: str) -> bool:
    """Not with an invalid name or version, such as `../1`."""
    found = _FOLDER.fullmatch(f"{name}-{release_of(version)}")
    return found is not None and found["version"] == release_of(version)


def fetched_sources() -> list[Source]:
    return _starting_with("")


def of_version(name: str, version: str) -> list[Source]:
    wanted = name, release_of(version)
    return [source for source in _starting_with(f"{name}-") if (source.name, source.version) == wanted]


def serving(distribution: Distribution) -> list[Source]:
    """The best first: those that were fetched for such an install, and then those that serve any of its version."""
    own: list[Source] = []
    general: list[Source] = []
    for source in of_version(distribution.name, distribution.version):
        origin = source.origin()
        if origin and origin.serves_any:
            general.append(source)
        elif origin and origin.is_of(distribution):
            own.append(source)
    return own + general


def keep(tree: Path, name: str, version: str, origin: Origin, replaced: Iterable[Source]) -> Source:
    """`tree` must be in a `scratch` folder. If another process has kept the same meanwhile, its copy stays."""
    (tree / _ORIGIN_FILE).write_bytes(msgspec.json.encode(origin, order="sorted"))
    for source in replaced:
        remove(source)
    first = os.path.join(sources_folder(), f"{name}-{version}")
    kept, number = Source(name, version, first), 1
    while not _move_unless_taken(tree, kept.path) and kept.origin() != origin:
        number += 1
        kept = kept._replace(path=f"{first}@{number}")
    return kept


def remove(source: Source) -> None:
    with scratch() as folder, contextlib.suppress(FileNotFoundError):
        os.rename(source.path, folder / "removed")


@contextlib.contextmanager
def scratch() -> Generator[Path]:
    """A folder beside the sources. Those that killed processes have left are cleared away first."""
    import psutil  # the import takes a while

    home = Path(sources_folder())
    home.mkdir(parents=True, exist_ok=True)
    for left in home.iterdir():
        if (found := _SCRATCH.fullmatch(left.name)) and not psutil.pid_exists(int(found["process"])):
            shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f".partial-{os.getpid()}-", dir=home, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _starting_with(prefix: str) -> list[Source]:
    home = sources_folder()
    try:
        names = sorted(name for name in os.listdir(home) if name.startswith(prefix))
    except OSError:
        return []
    folders = ((_FOLDER.fullmatch(name), os.path.join(home, name)) for name in names)
    return [Source(found["name"], found["version"], path) for found, path in folders if found and os.path.isdir(path)]


def _move_unless_taken(tree: Path, path: str) -> bool:
    try:
        tree.rename(path)
    except OSError:
        if not os.path.isdir(path):
            raise
        return False
    return True


@lru_cache(maxsize=20)
def _warn_once(message: str) -> None:
    log.warning("%s", message)
