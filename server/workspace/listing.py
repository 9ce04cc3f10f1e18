"""Finding the files under the roots."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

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
    walker = _Walker(listing)
    for root, settings in listing.roots.items():
        walker.walk(root, settings)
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


class _Walker:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._real_roots = [os.path.realpath(root) for root in listing.roots]
        self._seen: set[tuple[int, int]] = set()

    def walk(self, root: str, settings: Settings) -> None:
        exclude, include = Rules(root, settings.exclude), Rules(root, settings.include)
        # An ignored folder is entered if `include` names something below it.
        ways_in = {
            os.path.join(root, *parts[:end])
            for parts in (p.strip("/").split("/") for p in settings.include)
            for end in range(len(parts))
        }
        pending: list[tuple[str, tuple[Rules, ...], bool]] = [
            (root, _rules(root, os.path.join(".git", "info", "exclude")), False)
        ]
        while pending:
            folder, rules, only_included = pending.pop()
            entries = self._entries(folder)
            if (
                folder != root
                and not _NOT_A_PROJECT.isdisjoint(entries)
                and not include.verdict(*os.path.split(folder), True)
            ):
                continue
            self._listing.folders.add(folder)
            if ".git" in entries and folder != root:
                rules = ()
            if IGNORE_FILE in entries:
                rules = (*_rules(folder, IGNORE_FILE), *rules)
            for name, entry in entries.items():
                try:
                    is_folder = entry.is_dir()
                    if not (is_folder or (is_read(entry.path) and entry.is_file())):
                        continue
                    if (entry.is_symlink() and self._leads_inside(entry.path)) or exclude.verdict(
                        folder, name, is_folder
                    ):
                        continue
                    included = include.verdict(folder, name, is_folder)
                    ignored = not included and (only_included or _ignored(entry, folder, rules, is_folder))
                    if not is_folder:
                        if not ignored:
                            self._listing.files[entry.path] = stamp_of(entry.stat())
                    elif not ignored or entry.path in ways_in:
                        unruled = included or name == "generated"
                        pending.append((entry.path, () if unruled else rules, ignored))
                except OSError:
                    continue  # gone since the folder was listed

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


def _rules(folder: str, name: str) -> tuple[Rules, ...]:
    return (Rules(folder, _text(os.path.join(folder, name)).split("\n")),)


def _text(path: str) -> str:
    try:
        return read_text(path)
    except UnusableFile:
        return ""


def _ignored(entry: os.DirEntry[str], folder: str, rules: tuple[Rules, ...], is_folder: bool) -> bool:
    name = entry.name
    if is_folder:
        if (
            name.startswith(".")
            or name in _NEVER_SOURCES
            or (name.startswith(_BUILD_COPIES) and os.path.basename(folder) == "build")
        ):
            return True
        if name == "generated" or name in VENDOR_FOLDERS:
            return False
    for rule in rules:
        if (verdict := rule.verdict(folder, name, is_folder)) is not None:
            return verdict and not (is_folder and os.path.basename(folder) in VENDOR_FOLDERS)
    return False
