"""From the workspace's folders to its roots: their settings, their libraries, and the rules from above them."""

import os
from collections.abc import Container, Iterable
from typing import NamedTuple

from ....patterns.languages import NOTEBOOK
from ....providers import renamed_packages
from ...paths import GIT, SOURCE_FOLDERS, repository_top, under_root, upwards
from .. import settings
from ..listing import Library, Listing
from ..reading import fingerprint_of, text_or_nothing
from ..settings import Settings, load_settings
from .folders import IGNORE_FILE, Folder, Selection, outer_rules, rules_in
from .git import repository_at
from .ignore import Rules, is_ignored_by

_BUILD_FILES = ("setup.py", "pyproject.toml")
_NOT_OF_A_LIBRARY = ("test/", "tests/", "/doc/", "/docs/", "/Doc/", "/benchmarks/", "/examples/", f"*{NOTEBOOK}")
_SHIPPED_HEADERS = "include/"  # they only declare, or hand a call on; PyTorch's are 9,000 files
_ANY_NAME = "\x01"  # which only a rule such as `*` matches


class Roots(NamedTuple):
    """`listing` has no files yet, and the walk starts at the `folders`. All that was read for them is `polled`."""

    listing: Listing
    folders: list[Folder]
    polled: dict[str, str]


def read_roots(folders: Iterable[str], editor: Settings, installed: tuple[Library, ...]) -> Roots:
    roots = Roots(Listing(installed=installed), [], {})
    listing = roots.listing
    for folder in folders:
        _poll(roots, [folder, *(os.path.join(folder, name) for name in settings.FILES)])
        own, errors = load_settings(folder)
        listing.roots[folder] = own + editor
        listing.errors += errors
    for folder, chosen in list(listing.roots.items()):
        listing.python_paths += (_resolved(folder, path) for path in chosen.python_paths)
        _add_libraries(roots, folder, chosen)
    _add_installed(roots, editor)
    for root in listing.roots:
        _poll(roots, [os.path.join(root, name) for name in _BUILD_FILES])
        listing.packages |= _renamed_packages(root)
        # A root that is a link into an earlier one is listed under that, as the editor's documents are.
        path = under_root(root, listing.roots)
        if all(folder.path != path for folder in roots.folders):
            top = Folder(path, os.path.realpath(root), _selection(listing, root))
            roots.folders.append(_in_its_repository(roots, top))
    return roots


def _poll(roots: Roots, paths: list[str]) -> None:
    """Call this before they are read, so that no change can fall between."""
    roots.polled.update({path: fingerprint_of(path) for path in paths if path not in roots.polled})


def _add_libraries(roots: Roots, folder: str, chosen: Settings) -> None:
    listing = roots.listing
    for path in chosen.extra_roots:
        library = _resolved(folder, path)
        _poll(roots, [library])
        if not os.path.isdir(library):
            listing.errors.append(f"{folder}: `extra-roots` names {path}, which is not a folder")
        elif library not in listing.roots:
            listing.roots[library] = Settings(exclude=chosen.exclude)
            listing.libraries.add(library)


def _add_installed(roots: Roots, editor: Settings) -> None:
    """A folder of installed packages is one root, of which all but the wanted modules is excluded."""
    listing, excluded = roots.listing, dict[str, list[str]]()
    for library in listing.installed:
        if library.source:
            excluded[library.source] = list(_NOT_OF_A_LIBRARY)
        for module in library.from_site:
            rules = excluded.setdefault(library.site, ["/*", *_NOT_OF_A_LIBRARY, _SHIPPED_HEADERS])
            rules += (f"!/{module}/", f"!/{module}.py", f"!/{module}.pyi")
            if library.source:  # which has the native files, that a wheel may ship too
                rules += (f"/{module}/**/*.*", f"!/{module}/**/*.py", f"!/{module}/**/*.pyi")
    _poll(roots, list(excluded))
    listing.roots |= {
        root: Settings(exclude=tuple(rules), patterns=editor.patterns) for root, rules in excluded.items()
    }
    listing.libraries.update(excluded)


def _renamed_packages(root: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for file in _BUILD_FILES:
        for name, folder in renamed_packages(file, text_or_nothing(os.path.join(root, file))).items():
            if os.path.basename(folder) != name:
                found[_resolved(root, folder)] = name
    return found


def packages_named_by_place(folders: Iterable[str], files: Container[str]) -> dict[str, str]:
    """`kiln/python` is the package `kiln` if it has both `__init__.py` and `setup.py`, and `kiln` is no package."""

    def has(folder: str, name: str) -> bool:
        return os.path.join(folder, name) in files

    built = (each for each in folders if os.path.basename(each) in SOURCE_FOLDERS and has(each, "setup.py"))
    outermost = (each for each in built if has(each, "__init__.py") and not has(os.path.dirname(each), "__init__.py"))
    return {folder: os.path.basename(os.path.dirname(folder)) for folder in outermost}


def _resolved(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def _selection(listing: Listing, root: str) -> Selection:
    chosen = listing.roots[root]
    above_included = frozenset(
        folder for rule in chosen.include for folder in upwards(os.path.dirname(rule.strip("/")))
    )
    real_roots = tuple(map(os.path.realpath, listing.roots))
    return Selection(
        Rules(chosen.exclude), Rules(chosen.include), above_included, root in listing.libraries, real_roots
    )


def _in_its_repository(roots: Roots, root: Folder) -> Folder:
    """With what a repository that begins above the root decides about it. Its rules never hide a root or a library."""
    _poll(roots, [os.path.join(folder, GIT, *name) for folder in upwards(root.real) for name in ([], ["HEAD"])])
    top = repository_top(root.real)
    if top in (None, root.real):
        return root
    repository, names = repository_at(top, roots.polled), os.path.relpath(root.real, top).split(os.sep)
    root = root._replace(repository=repository, from_top="".join(f"{name}/" for name in names))
    if root.selection.is_library:
        return root
    rules, folder, from_top = outer_rules(repository, False, roots.polled), top, ""
    for name in names:
        _poll(roots, [os.path.join(folder, IGNORE_FILE)])
        rules = (*rules_in(os.path.join(folder, IGNORE_FILE), repository, from_top), *rules)
        if is_ignored_by(rules, from_top + name, is_folder=True):
            return root
        folder, from_top = os.path.join(folder, name), f"{from_top}{name}/"
    hides_all_inside = all(is_ignored_by(rules, from_top + _ANY_NAME, is_folder) for is_folder in (False, True))
    return root if hides_all_inside else root._replace(rules=rules)
