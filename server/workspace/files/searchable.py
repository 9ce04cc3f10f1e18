"""All the files of a root's repository, of any kind and whatever the settings leave out."""

import os
from collections.abc import Iterator

from ...paths import GIT, SITE_FOLDERS, is_repository, is_within, relative_to, repository_top
from .folders import IGNORE_FILE, outer_rules, rules_in
from .git import Repository, repository_at, tracked_in
from .ignore import Rules, is_ignored_by

_NOT_THE_USERS = SITE_FOLDERS | {GIT, ".hg", ".svn", ".jj", "node_modules", "__pycache__", ".ipynb_checkpoints"}
_MARKS_OF_TOOLS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")  # in an environment, or in a cache


def searchable_files(root: str) -> set[str]:
    """Those that are tracked, and the others that nothing ignores. Links are not followed, as git follows none.

    A root of which no repository tracks anything is searched alone. Paths in the root begin with `root` as it is given.
    """
    real = os.path.realpath(root)
    top = repository_top(real) or real
    if top != real and relative_to(real, top) not in tracked_in(repository_at(top, {}), {}).folders:
        top = real
    files = (path for path in set(_files_in(top, None, (), "")) if os.path.isfile(path) and not os.path.islink(path))
    return {root + path[len(real) :] if is_within(path, real) else path for path in files}


def _files_in(folder: str, repository: Repository | None, rules: tuple[Rules, ...], from_top: str) -> Iterator[str]:
    """`from_top` is the way to the folder from the top of its repository, such as `src/io/`."""
    if is_repository(folder):
        repository = repository_at(folder, {}, repository)
        rules, from_top = outer_rules(repository, is_library=False, polled={}), ""
        yield from (os.path.normpath(os.path.join(folder, file)) for file in tracked_in(repository, {}).files)
    rules = (*rules_in(os.path.join(folder, IGNORE_FILE), repository, from_top), *rules)
    _, subfolders, files = next(os.walk(folder), ("", list[str](), list[str]()))
    yield from (os.path.join(folder, name) for name in files if not is_ignored_by(rules, from_top + name, False))
    for name in subfolders:
        path = os.path.join(folder, name)
        if _is_the_users(path) and not is_ignored_by(rules, from_top + name, True):
            yield from _files_in(path, repository, rules, f"{from_top}{name}/")


def _is_the_users(folder: str) -> bool:
    is_marked = any(os.path.exists(os.path.join(folder, mark)) for mark in _MARKS_OF_TOOLS)
    return not (is_marked or os.path.islink(folder) or os.path.basename(folder) in _NOT_THE_USERS)
