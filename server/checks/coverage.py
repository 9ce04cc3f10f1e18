"""What `check` has looked at, and what it has not."""

from typing import NamedTuple

from ...providers.facts import DECLARED_SYMBOLS, Registry, Unread
from ..bindings.owners import Owner
from ..db.jobs.job import STORE_JOBS
from ..paths import is_within
from ..project import Project
from ..workspace.listing import Listing
from .receivers import Receivers


class Coverage(NamedTuple):
    checked: list[str]  # the native modules and op namespaces in which a missing name is reported
    unchecked: dict[str, str]  # the others, each with the cause
    skipped: dict[str, str]  # the project's files and folders that were not read in full, each with the cause
    vendored: list[str]  # the folders of other people's code, which is read and not checked


def coverage(project: Project, doubts: dict[str, str]) -> Coverage:
    checked = [name for name, doubt in doubts.items() if not doubt]
    unchecked = {name: doubt for name, doubt in doubts.items() if doubt}
    return Coverage(checked, unchecked, _skipped(project), _vendored(project))


def is_checked(listing: Listing, path: str) -> bool:
    """Vendored code and libraries are read, and not checked."""
    return is_within(path, listing.main_root) and not listing.vendored_folder(path)


def doubts_by_module(project: Project, receivers: Receivers) -> dict[str, str]:
    """For each native module and op namespace of the project, why not all its members are known, if they are not."""
    facts, doubts = project.store.facts, dict[str, str]()
    for owner in _owners(project):
        if owner == DECLARED_SYMBOLS:  # they stand for a library's functions, and are no module
            continue
        if isinstance(owner, Registry) and owner.family:
            doubts[owner.family] = "Python asks for these by strings, and may add others at run time"
        elif owner.name and owner not in project.linker.structure.classes:
            name = next(iter(project.linker.structure.names(owner)), owner.name)
            doubts[name] = doubts.get(name) or receivers.doubt(owner)
    for name in facts.names(Unread):
        for path, unread in facts.find(Unread, name):
            if is_checked(project.store.listing, path):
                doubts.setdefault(unread.name, f"it is built by {unread.tool}, which is not read")
    return dict(sorted(doubts.items()))


def _skipped(project: Project) -> dict[str, str]:
    store, listing = project.store, project.store.listing
    store.require(*STORE_JOBS)
    problems = (item for item in sorted(store.problems().items()) if is_within(item[0], listing.main_root))
    return {listing.relative(path): problem for path, problem in problems if not listing.vendored_folder(path)}


def _vendored(project: Project) -> list[str]:
    listing = project.store.listing
    files = (path for path in project.store.files if is_within(path, listing.main_root))
    return sorted(listing.relative(folder) for folder in set(map(listing.vendored_folder, files)) if folder)


def _owners(project: Project) -> list[Owner]:
    linker, found = project.linker, dict[Owner, None]()
    for link in linker.all_links():
        if is_checked(project.store.listing, link.file):
            found |= dict.fromkeys(linker.structure.wholes(link.owner) if link.owner else ())
            found |= dict.fromkeys(linker.structure.values(link) if link.binding.kind == "module" else ())
    return list(found)
