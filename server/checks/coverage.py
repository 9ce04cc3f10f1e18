"""In which of the project's native modules a missing name would be reported."""

from collections.abc import Container
from typing import NamedTuple

from ...providers.facts import Registry, Unread
from ..linker.owners import Owner
from ..project import Project
from .holders import Holders


class Coverage(NamedTuple):
    """Modules and op namespaces by name. Each one that is `not_judged` comes with the cause."""

    judged: list[str]
    not_judged: dict[str, str]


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
    return Coverage([name for name, doubt in in_order if not doubt], {name: doubt for name, doubt in in_order if doubt})


def _owners(project: Project, own_files: Container[str]) -> list[Owner]:
    linker, found = project.linker, dict[Owner, None]()
    for link in linker.all_links():
        if link.file in own_files:
            found |= dict.fromkeys(linker.wholes(link.owner) if link.owner else ())
            found |= dict.fromkeys(linker.values(link) if link.binding.kind == "module" else ())
    return list(found)
