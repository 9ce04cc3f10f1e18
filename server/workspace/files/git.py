"""What only a repository knows: the files that it tracks, and the ignore rules that stand outside the tree."""

import logging
import os
import shutil
import subprocess
from functools import lru_cache
from typing import NamedTuple

from ...paths import GIT, upwards
from ..reading import signature_of, text_or_nothing

log = logging.getLogger(__name__)

_PATIENCE = 60  # seconds
# A repository's own configuration must not make git run a program or reach the network.
_HARMLESS_OPTIONS = ("-c", "core.fsmonitor=false")
_HARMLESS_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")  # for their own repository


class Configuration(NamedTuple):
    """`core.excludesFile` and `core.ignoreCase`."""

    excludes_file: str
    ignores_case: bool


class Tracked(NamedTuple):
    """Paths from the repository's top. A submodule is among the `files`, and `folders` has all that are above those."""

    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()


class Repository(NamedTuple):
    top: str
    index_file: str
    exclude_file: str
    configuration: Configuration

    def tracked(self, index_signature: str) -> Tracked:
        """Git is asked again only when the signature of the `index_file` has changed."""
        return _tracked(self.top, index_signature) if index_signature else Tracked()


def repository_at(top: str, enclosing: Repository | None = None) -> Repository:
    """A submodule goes by the configuration of the `enclosing` one, since a hundred runs of git would take a second."""
    own = os.path.join(top, GIT)
    if os.path.isfile(own):  # of a submodule or a linked work tree
        own = os.path.join(top, text_or_nothing(own).removeprefix("gitdir:").strip())
    shared = os.path.join(own, text_or_nothing(os.path.join(own, "commondir")).strip())
    if enclosing:
        configuration = enclosing.configuration
    else:
        configuration = _configuration(top, signature_of(os.path.join(shared, "config")))
    return Repository(top, os.path.join(own, "index"), os.path.join(shared, "info", "exclude"), configuration)


@lru_cache(maxsize=200)
def _configuration(top: str, _signature: str) -> Configuration:
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    try:
        listed = _git(top, "config", "-z", "--type=bool-or-str", "--get-regexp", r"^core\.(excludesfile|ignorecase)$")
    except OSError:
        listed = []  # which is also git's way to say that neither is set
    values = {key: value for key, _, value in (entry.partition("\n") for entry in listed)}
    excludes_file = os.path.expanduser(values.get("core.excludesfile", os.path.join(home, "git", "ignore")))
    return Configuration(os.path.join(top, excludes_file), values.get("core.ignorecase") == "true")


@lru_cache(maxsize=32)
def _tracked(top: str, _signature: str) -> Tracked:
    try:
        files = frozenset(_git(top, "ls-files", "-z", "--cached"))
    except OSError as error:
        log.warning("%s: tracked files that match an ignore rule are left out, because git failed: %s", top, error)
        return Tracked()
    parents = {file.rpartition("/")[0] for file in files}
    return Tracked(files, frozenset(folder for parent in parents for folder in upwards(parent)))


def _git(top: str, *arguments: str) -> list[str]:
    """The records of the output. Raises `OSError` with the cause."""
    program = shutil.which("git")
    if not program or not os.path.isabs(program):  # a relative one may be the workspace's own
        raise OSError("it is not on the path")
    environment = {key: value for key, value in os.environ.items() if key not in _SET_BY_HOOKS}
    try:
        done = subprocess.run(
            [program, "-C", top, *_HARMLESS_OPTIONS, *arguments],
            env=environment | _HARMLESS_ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
        )
    except subprocess.TimeoutExpired:
        raise OSError(f"it gave no answer in {_PATIENCE} s") from None
    if done.returncode:
        raise OSError(os.fsdecode(done.stderr).partition("\n")[0])
    return os.fsdecode(done.stdout).split("\0")[:-1]
