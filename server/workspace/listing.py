"""Finding the files under the roots."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...patterns.limits import UnusableFile
from ...providers import UserPattern, renamed_packages
from ..paths import VENDOR_FOLDERS, is_within
from .ignore import Rules
from .jobs import is_read
from .reading import read_text, stamp_of
from .settings import Settings, SettingsError, load_settings

IGNORE_FILE = ".gitignore"
PROJECT_FILES = ("setup.py", "pyproject.toml")
_NEVER_SOURCES = frozenset(("node_modules", "__pycache__", "site-packages", "dist-packages"))
_NOT_A_PROJECT = frozenset(("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"))
_GENERATED = "generated"  # such a folder is read although git ignores it, since bindings are generated there
_BUILD_COPIES = ("lib", "bdist.", "temp.")


@dataclass
class Listing:
    """`files` maps each path to a stamp that changes with its text.

    `roots` has the user's projects first, and then the `libraries`. `packages` has the folders that are installed
    under another name than their own, with that name.
    """

    roots: dict[str, Settings] = field(default_factory=dict[str, Settings])
    libraries: set[str] = field(default_factory=set[str])
    files: dict[str, str] = field(default_factory=dict[str, str])
    folders: set[str] = field(default_factory=set[str])
    python_paths: list[str] = field(default_factory=list[str])
    packages: dict[str, str] = field(default_factory=dict[str, str])
    errors: list[str] = field(default_factory=list[str])

    @property
    def patterns(self) -> tuple[UserPattern, ...]:
        return tuple(dict.fromkeys(pattern for settings in self.roots.values() for pattern in settings.patterns))

    @property
    def main_root(self) -> str:
        return next(iter(self.roots), "")

    @property
    def layout(self) -> object:
        """What decides, besides the files' paths, where an import leads."""
        return self.roots, self.python_paths, self.packages

    def root_of(self, path: str) -> str | None:
        for root in self.roots:
            if is_within(path, root):
                return root
        return None

    def relative(self, path: str) -> str:
        root = self.root_of(path)
        return path[len(root) :].lstrip(os.sep) if root else path


def list_files(folders: Iterable[str], editor: Settings) -> Listing:
    listing = Listing()
    for folder in folders:
        try:
            listing.roots[folder] = load_settings(folder) + editor
        except SettingsError as error:
            listing.roots[folder] = editor
            listing.errors.append(str(error))
    for folder, settings in list(listing.roots.items()):
        listing.python_paths += (_resolved(folder, path) for path in settings.python_paths)
        for path in settings.extra_roots:
            if not os.path.isdir(library := _resolved(folder, path)):
                listing.errors.append(f"{folder}: `extra-roots` names {path}, which is not a folder")
            elif library not in listing.roots:
                listing.roots[library] = Settings(exclude=settings.exclude)
                listing.libraries.add(library)
    seen: set[tuple[int, int]] = set()
    for root in listing.roots:
        _Walker(listing, root, seen).walk()
        listing.packages |= _renamed_packages(root)
    return listing


def _renamed_packages(root: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for file in PROJECT_FILES:
        for name, folder in renamed_packages(file, _text(os.path.join(root, file))).items():
            if os.path.basename(folder) != name:
                found[_resolved(root, folder)] = name
    return found


def _resolved(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


class _Folder(NamedTuple):
    """`rules` are git's, innermost first. An ignored folder is entered only for what `include` names in it."""

    path: str
    rules: tuple[Rules, ...]
    is_ignored: bool


class _Walker:
    """Adds one root's files and folders to the listing. `seen` has the folders of all roots, by device and inode."""

    def __init__(self, listing: Listing, root: str, seen: set[tuple[int, int]]) -> None:
        settings = listing.roots[root]
        self._listing, self._root, self._seen = listing, root, seen
        self._real_roots = [os.path.realpath(each) for each in listing.roots]
        self._exclude, self._include = Rules(root, settings.exclude), Rules(root, settings.include)
        self._above_included = _folders_above(root, settings.include)
        self._pending = [_Folder(root, _rules(root, os.path.join(".git", "info", "exclude")), False)]

    def walk(self) -> None:
        while self._pending:
            self._visit_folder(self._pending.pop())

    def _visit_folder(self, folder: _Folder) -> None:
        entries = self._entries(folder.path)
        if folder.path != self._root:
            is_environment = not _NOT_A_PROJECT.isdisjoint(entries)
            if is_environment and not self._include.matches(*os.path.split(folder.path), True):
                return
            if ".git" in entries:
                folder = folder._replace(rules=())
        if IGNORE_FILE in entries:
            folder = folder._replace(rules=(*_rules(folder.path, IGNORE_FILE), *folder.rules))
        self._listing.folders.add(folder.path)
        for entry in entries.values():
            try:
                self._visit_entry(folder, entry)
            except OSError:
                continue  # gone since the folder was listed

    def _visit_entry(self, folder: _Folder, entry: os.DirEntry[str]) -> None:
        is_folder = entry.is_dir()
        if not (is_folder or (is_read(entry.path) and entry.is_file())):
            return
        if entry.is_symlink() and self._leads_inside(entry.path):
            return
        if self._exclude.matches(folder.path, entry.name, is_folder):
            return
        is_included = self._include.matches(folder.path, entry.name, is_folder)
        is_ignored = not is_included and (folder.is_ignored or _is_ignored(folder, entry.name, is_folder))
        if is_folder and (not is_ignored or entry.path in self._above_included):
            rules = () if is_included or entry.name == _GENERATED else folder.rules
            self._pending.append(_Folder(entry.path, rules, is_ignored))
        elif not (is_folder or is_ignored):
            self._listing.files[entry.path] = stamp_of(entry.stat())

    def _entries(self, folder: str) -> dict[str, os.DirEntry[str]]:
        try:
            status = os.stat(folder)
            if (status.st_dev, status.st_ino) in self._seen:
                return {}
            self._seen.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as entries:
                return {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.name)}
        except OSError:
            return {}

    def _leads_inside(self, link: str) -> bool:
        """A link to what is listed anyway, or to a folder above it, would give every answer twice."""
        target = os.path.realpath(link)
        return any(is_within(target, root) or is_within(root, target) for root in self._real_roots)


def _folders_above(root: str, patterns: Iterable[str]) -> set[str]:
    split = (pattern.strip("/").split("/") for pattern in patterns)
    return {os.path.join(root, *parts[:end]) for parts in split for end in range(len(parts))}


def _rules(folder: str, name: str) -> tuple[Rules, ...]:
    return (Rules(folder, _text(os.path.join(folder, name)).split("\n")),)


def _text(path: str) -> str:
    try:
        return read_text(path)
    except UnusableFile:
        return ""


def _is_ignored(folder: _Folder, name: str, is_folder: bool) -> bool:
    if is_folder:
        parent = os.path.basename(folder.path)
        is_build_copy = parent == "build" and name.startswith(_BUILD_COPIES)
        if name.startswith(".") or name in _NEVER_SOURCES or is_build_copy:
            return True
        # Git often ignores vendored code and generated code, and both hold bindings.
        if name == _GENERATED or name in VENDOR_FOLDERS or parent in VENDOR_FOLDERS:
            return False
    for rules in folder.rules:
        if (is_listed := rules.matches(folder.path, name, is_folder)) is not None:
            return is_listed
    return False
