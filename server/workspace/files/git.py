"""What only a repository knows: the files that it tracks, and the ignore rules that stand outside the tree."""

import logging
import os
import shutil
import subprocess
from functools import lru_cache
from typing import NamedTuple

from cachetools.func import ttl_cache

from ...paths import GIT, upwards
from ..reading import fingerprint_of, text_or_nothing

log = logging.getLogger(__name__)

_PATIENCE = 60  # seconds
_BEFORE_ANOTHER_TRY = 5  # seconds
_TO_BE_TRIED_AGAIN = "unknown"  # as a fingerprint that no file has, it makes each poll find a change
# A repository's own configuration must not make git run a program or reach the network.
_HARMLESS_OPTIONS = ("-c", "core.fsmonitor=false")
_HARMLESS_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0", "GIT_DIFF_OPTS": ""}
SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")  # for their own repository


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


class _GitFailure(OSError):
    """Git could not be started, was killed or took too long. Another try may succeed."""


def repository_at(top: str, polled: dict[str, str], enclosing: Repository | None = None) -> Repository:
    """A submodule goes by the configuration of the `enclosing` one, since a hundred runs of git would take a second.

    The files that the result rests on are added to `polled`.
    """
    own = os.path.join(top, GIT)
    if os.path.isfile(own):  # of a submodule or a linked work tree
        own = os.path.join(top, text_or_nothing(own).removeprefix("gitdir:").strip())
    shared = os.path.join(own, text_or_nothing(os.path.join(own, "commondir")).strip())
    configuration = enclosing.configuration if enclosing else _configuration(top, shared, polled)
    return Repository(top, os.path.join(own, "index"), os.path.join(shared, "info", "exclude"), configuration)


def tracked_in(repository: Repository, polled: dict[str, str]) -> Tracked:
    """The index is added to `polled`."""
    index = repository.index_file
    polled[index] = fingerprint_of(index)
    try:
        return _tracked(repository.top, polled[index]) if polled[index] else Tracked()
    except OSError as error:
        _warn_once(repository.top, str(error))
        if isinstance(error, _GitFailure):
            polled[index] = _TO_BE_TRIED_AGAIN
        return Tracked()


def _configuration(top: str, git_folder: str, polled: dict[str, str]) -> Configuration:
    home = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    own = os.path.join(git_folder, "config")
    fingerprints = {file: fingerprint_of(file) for file in (own, os.path.expanduser("~/.gitconfig"), f"{home}/config")}
    polled |= fingerprints
    question = "config", "-z", "--type=bool-or-str", "--get-regexp", r"^core\.(excludesfile|ignorecase)$"
    try:
        listed = _remembered_git(top, question, repr(fingerprints))
    except OSError as error:  # which is also git's way to say that neither is set
        listed = []
        if isinstance(error, _GitFailure):
            polled[own] = _TO_BE_TRIED_AGAIN
    values = {key: value for key, _, value in (entry.partition("\n") for entry in listed)}
    excludes_file = os.path.expanduser(values.get("core.excludesfile", os.path.join(home, "ignore")))
    return Configuration(os.path.join(top, excludes_file), values.get("core.ignorecase") == "true")


@lru_cache(maxsize=32)
def _tracked(top: str, index_fingerprint: str) -> Tracked:
    files = frozenset(_remembered_git(top, ("ls-files", "-z", "--cached"), index_fingerprint))
    parents = {file.rpartition("/")[0] for file in files}
    return Tracked(files, frozenset(folder for parent in parents for folder in upwards(parent)))


@lru_cache(maxsize=200)
def _warn_once(top: str, cause: str) -> None:
    log.warning("%s: tracked files that match an ignore rule are left out, because git failed: %s", top, cause)


def _remembered_git(top: str, arguments: tuple[str, ...], fingerprints: str) -> list[str]:
    """For a few seconds git is not asked the same again, so that a walk does not repeat a failure for every folder."""
    outcome = _outcome(top, arguments, fingerprints)
    if isinstance(outcome, OSError):
        raise outcome.with_traceback(None)
    return outcome


@ttl_cache(maxsize=32, ttl=_BEFORE_ANOTHER_TRY)
def _outcome(top: str, arguments: tuple[str, ...], _fingerprints: str) -> list[str] | OSError:
    try:
        return git(top, arguments)
    except OSError as error:
        return error


def git(top: str, arguments: tuple[str, ...], end: str = "\0") -> list[str]:
    """The records of the output, each of which has this `end`. Raises `OSError` with the cause."""
    return os.fsdecode(git_output(top, arguments)).split(end)[:-1]


def git_output(top: str, arguments: tuple[str, ...], given: bytes = b"", statuses: tuple[int, ...] = (0,)) -> bytes:
    """`given` is its input. Any exit status but one of the `statuses` is a failure."""
    program = shutil.which("git")
    if not program or not os.path.isabs(program):  # a relative one may be the workspace's own
        raise OSError("it is not on the path")
    environment = {key: value for key, value in os.environ.items() if key not in SET_BY_HOOKS}
    try:
        done = subprocess.run(
            [program, "-C", top, *_HARMLESS_OPTIONS, *arguments],
            env=environment | _HARMLESS_ENVIRONMENT,
            input=given,
            capture_output=True,
            timeout=_PATIENCE,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _GitFailure(str(error)) from None
    if done.returncode < 0:
        raise _GitFailure("it was killed")
    if done.returncode not in statuses:
        raise OSError(os.fsdecode(done.stderr).partition("\n")[0])
    return done.stdout
