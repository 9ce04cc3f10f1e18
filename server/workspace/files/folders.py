"""Reading one folder: which of its files count, and which of its subfolders are to be entered."""

import os
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from ...paths import GIT, SITE_FOLDERS, VENDOR_FOLDERS, is_repository, is_within
from ..kinds import is_read
from ..reading import fingerprint_of, stamp_of, text_or_nothing
from ..stub_files import is_written_by_us
from .git import Repository, Tracked, repository_at, tracked_in
from .ignore import Rules, is_ignored_by

IGNORE_FILE = ".gitignore"
_NOT_A_PROJECT = frozenset(("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"))
_CRATE = "Cargo.toml"
DECIDING_NAMES = _NOT_A_PROJECT | {IGNORE_FILE, GIT, _CRATE}  # the entries that decide which others count
_NEVER_SOURCES = SITE_FOLDERS | {"node_modules", "__pycache__"}
_GENERATED = "generated"  # such a folder is read although git ignores it, since bindings are generated there
_BUILD_COPIES = ("lib", "bdist.", "temp.")


class Standing(Enum):
    READ = auto()
    IGNORED = auto()  # by git: only what is tracked or included counts in it
    SKIPPED = auto()  # by us, as a hidden folder is: only what is included counts in it
    EXCLUDED = auto()  # by the settings


class Selection(NamedTuple):
    """What holds for all the folders of a root.

    `above_included` has the folders that the rules of `include` spell out, as `out` in `out/wanted`. `real_roots` are
    all the roots, with their links resolved.
    """

    exclude: Rules
    include: Rules
    above_included: frozenset[str]
    is_library: bool
    real_roots: tuple[str, ...]


class Folder(NamedTuple):
    """A folder, with all that those above it decide about its contents. `real` is its path with links resolved.

    `from_root` and `from_top` are the ways to it from its root and from its repository's top, or else its root: empty,
    or like `src/io/`. `rules` are git's, innermost first, and take paths from that top.
    """

    path: str
    real: str
    selection: Selection
    from_root: str = ""
    from_top: str = ""
    repository: Repository | None = None
    rules: tuple[Rules, ...] = ()
    standing: Standing = Standing.READ
    is_link: bool = False
    is_behind_link: bool = False  # it is one, or a folder above it is


class LinkedFile(NamedTuple):
    path: str
    target: str
    stamp: str


@dataclass
class Contents:
    """`files` have their stamps. `problem` says what was left out, and why.

    `polled` has the fingerprint of each path that bears on the contents, and whose change no event in the folder shows.
    """

    files: dict[str, str] = field(default_factory=dict[str, str])
    subfolders: list[Folder] = field(default_factory=list[Folder])
    linked_files: list[LinkedFile] = field(default_factory=list[LinkedFile])
    written_stubs: list[str] = field(default_factory=list[str])  # ours, which would only repeat what we know
    polled: dict[str, str] = field(default_factory=dict[str, str])
    problem: str = ""


def read_folder(folder: Folder) -> Contents:
    try:
        with os.scandir(folder.path) as scanned:
            entries = {entry.name: entry for entry in scanned}
    except OSError as error:
        problem = f"skipped, because the folder cannot be read: {error.strerror}"
        return Contents(polled={folder.path: fingerprint_of(folder.path)}, problem=problem)
    if folder.from_root and not _NOT_A_PROJECT.isdisjoint(entries):
        is_included = folder.selection.include.matches(folder.from_root.removesuffix("/"), True)
        if not is_included:
            return Contents()
    reader = _Reader(folder, entries)
    for name in sorted(entries):
        try:
            reader.add(entries[name])
        except OSError:
            continue  # gone since the folder was listed, or a link to itself
    return reader.contents


def rules_in(file: str, repository: Repository | None, from_top: str = "") -> tuple[Rules, ...]:
    lines = tuple(line for line in text_or_nothing(file).split("\n") if line and not line.startswith("#"))
    ignores_case = repository is not None and repository.configuration.ignores_case
    return (Rules(lines, from_top, ignores_case),) if lines else ()


def outer_rules(repository: Repository, is_library: bool, polled: dict[str, str]) -> tuple[Rules, ...]:
    """The repository's `info/exclude`, and then the user's own file, which must not hide a library."""
    files = (
        [repository.exclude_file] if is_library else [repository.exclude_file, repository.configuration.excludes_file]
    )
    polled |= {file: fingerprint_of(file) for file in files}
    return tuple(rules for file in files for rules in rules_in(file, repository))


class _Reader:
    def __init__(self, folder: Folder, entries: dict[str, os.DirEntry[str]]) -> None:
        self.contents = Contents()
        if GIT in entries and not is_repository(folder.path):  # as while git is still making it
            head = os.path.join(folder.path, GIT, "HEAD")
            self.contents.polled[head] = ""
        elif GIT in entries:
            repository = repository_at(folder.path, self.contents.polled, folder.repository)
            rules = outer_rules(repository, folder.selection.is_library, self.contents.polled)
            folder = folder._replace(repository=repository, from_top="", rules=rules)
        if IGNORE_FILE in entries and not entries[IGNORE_FILE].is_symlink():  # git does not follow one either
            own = rules_in(entries[IGNORE_FILE].path, folder.repository, folder.from_top)
            folder = folder._replace(rules=(*own, *folder.rules))
        self._folder, self._selection, self._names = folder, folder.selection, entries.keys()

    def add(self, entry: os.DirEntry[str]) -> None:
        if entry.is_symlink():
            self._add_link(entry)
        elif entry.is_dir():
            # Windows has junctions too, which do not pass for links.
            real = os.path.realpath(entry.path) if os.name == "nt" else os.path.join(self._folder.real, entry.name)
            self._add_folder(entry, real)
        elif not self._counts_as_file(entry):
            return
        elif entry.name.endswith(".pyi") and is_written_by_us(entry.path):
            self.contents.written_stubs.append(entry.path)
        else:
            self.contents.files[entry.path] = stamp_of(entry.stat())

    def _add_link(self, entry: os.DirEntry[str]) -> None:
        target, fingerprint = os.path.realpath(entry.path), fingerprint_of(entry.path)
        if any(is_within(root, target) for root in self._selection.real_roots):
            return  # it leads up, to a folder that holds a root
        if not fingerprint:
            counts = self._standing(entry.name, False) is Standing.READ  # once its target comes to be
        elif entry.is_dir():
            counts = self._add_folder(entry, target)
        elif counts := self._counts_as_file(entry):
            self.contents.linked_files.append(LinkedFile(entry.path, target, fingerprint))
        if counts:
            self.contents.polled[entry.path] = fingerprint

    def _counts_as_file(self, entry: os.DirEntry[str]) -> bool:
        return is_read(entry.path) and entry.is_file() and self._standing(entry.name, False) is Standing.READ

    def _add_folder(self, entry: os.DirEntry[str], real: str) -> bool:
        folder, name = self._folder, entry.name
        standing = self._standing(name, True)
        is_another_root = real in self._selection.real_roots
        if standing is Standing.EXCLUDED or is_another_root or not self._is_entered(name, standing):
            return False
        is_free_of_rules = name == _GENERATED or self._selection.include.matches(folder.from_root + name, True)
        subfolder = folder._replace(
            path=entry.path,
            real=real,
            from_root=f"{folder.from_root}{name}/",
            from_top=f"{folder.from_top}{name}/",
            rules=() if is_free_of_rules else folder.rules,
            standing=standing,
            is_link=entry.is_symlink(),
            is_behind_link=folder.is_behind_link or entry.is_symlink(),
        )
        self.contents.subfolders.append(subfolder)
        return True

    def _is_entered(self, name: str, standing: Standing) -> bool:
        if standing is Standing.READ or self._folder.from_root + name in self._selection.above_included:
            return True
        return standing is Standing.IGNORED and self._folder.from_top + name in self._tracked.folders

    def _standing(self, name: str, is_folder: bool) -> Standing:
        folder = self._folder
        exclude, include = self._selection.exclude, self._selection.include
        if exclude.lines and exclude.matches(folder.from_root + name, is_folder):
            return Standing.EXCLUDED
        if include.lines and include.matches(folder.from_root + name, is_folder):
            return Standing.READ
        if folder.standing is Standing.SKIPPED or (is_folder and self._holds_no_sources(name)):
            return Standing.SKIPPED
        if self._is_ignored(name, is_folder) and folder.from_top + name not in self._tracked.files:
            return Standing.IGNORED
        return Standing.READ

    def _holds_no_sources(self, name: str) -> bool:
        is_build_copy = os.path.basename(self._folder.path) == "build" and name.startswith(_BUILD_COPIES)
        is_built_crate = name == "target" and _CRATE in self._names
        return name.startswith(".") or name in _NEVER_SOURCES or is_build_copy or is_built_crate

    def _is_ignored(self, name: str, is_folder: bool) -> bool:
        folder = self._folder
        if folder.standing is Standing.IGNORED:
            return True
        # Git often ignores vendored code and generated code, and both hold bindings.
        if is_folder and (name == _GENERATED or not VENDOR_FOLDERS.isdisjoint((name, os.path.basename(folder.path)))):
            return False
        return is_ignored_by(folder.rules, folder.from_top + name, is_folder)

    @cached_property
    def _tracked(self) -> Tracked:
        """Git is run only once something is ignored, which in most submodules nothing is."""
        repository = self._folder.repository
        return tracked_in(repository, self.contents.polled) if repository else Tracked()
