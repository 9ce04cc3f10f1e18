"""What `check` has looked at, and what it has not."""

from collections.abc import Container
from typing import NamedTuple

from ...providers.facts import Registry, Unread
from ..bindings.owners import Owner
from ..db.jobs.indexing import STORE_JOBS
from ..paths import is_within
from ..project import Project
from .holders import Holders


class Coverage(NamedTuple):
    checked: list[str]  # the native modules and op namespaces in which a missing name is reported
    unchecked: dict[str, str]  # the others, each with the cause
    skipped: dict[str, str]  # the project's files and folders that were not read in full, each with the cause
    vendored: list[str]  # the folders of other people's code, which is read and not checked


def coverage(project: Project, holders: Holders, own_files: Container[str]) -> Coverage:
    facts, doubts = project.store.facts, dict[str, str]()
    for owner in _owners(project, own_files):
        if isinstance(owner, Registry) and owner.family:
            doubts[owner.family] = "Python asks for these by strings, and may add others at run time"
        elif owner.name and owner not in project.linker.classes:
            name = next(iter(project.linker.names(owner)), owner.name)
            doubts[name] = doubts.get(name) or holders.doubt(owner)
    for name in facts.names(Unread):
        for path, unread in facts.find(Unread, name):
            if path in own_files:
                doubts.setdefault(unread.name, f"it is built by {unread.tool}, which is not read")
    in_order = sorted(doubts.items())
    checked = [name for name, doubt in in_order if not doubt]
    return Coverage(checked, {name: doubt for name, doubt in in_order if doubt}, _skipped(project), _vendored(project))


def _skipped(project: Project) -> dict[str, str]:
    store, listing = project.store, project.store.listing
    store.require(*STORE_JOBS)
    problems = (item for item in sorted(store.problems().items()) if is_within(item[0], listing.main_root))
    return {listing.relative(path): problem for path, problem in problems if not listing.vendored_folder(path)}


def _vendored(project: Project) -> list[str]:
    listing = project.store.listing
    files = (path for path in project.store.stamps if is_within(path, listing.main_root))
    return sorted(listing.relative(folder) for folder in set(map(listing.vendored_folder, files)) if folder)


def _owners(project: Project, own_files: Container[str]) -> list[Owner]:
    linker, found = project.linker, dict[Owner, None]()
    for link in linker.all_links():
        if link.file in own_files:
            found |= dict.fromkeys(linker.wholes(link.owner) if link.owner else ())
            found |= dict.fromkeys(linker.values(link) if link.binding.kind == "module" else ())
    return list(found)
