"""Which bindings a rename takes in, and whether it can be done."""

import keyword
from collections.abc import Iterator

from ...patterns.languages import uses_bindings
from ...providers.facts import INTERNAL, Extension
from ..features.cursor import Subject, bindings_meant, implemented_at
from ..features.jumps import title
from ..features.overrides import native_overrides, python_overrides
from ..features.references import with_overloads
from ..linker.links import Link
from ..paths import is_vendored
from ..project import Project
from ..uses.search import uses_of
from . import native, registrations
from .changes import Change, Names, Plan, Refused, where_bound
from .python import PythonSide


def plan(project: Project, subject: Subject, new: str) -> Plan:
    """Raises `Refused`."""
    links = _chosen(project, subject)
    names = Names(links[0].name.rpartition(".")[2], new)
    _require_valid(names)
    links = _with_twins(project, links, names.old)
    for link in links:
        _require_renameable(project, link)
        _require_free(project, link, names)
    sides = (
        registrations.plan(project, links, names),
        native.plan(project, links, names),
        PythonSide(project, links, names).plan(),
    )
    changes: list[Change] = []
    to_review = [place for side in sides for place in side.to_review]
    to_review += (place._replace(label="it overrides the method") for place in python_overrides(project, links))
    for change in sorted({change for side in sides for change in side.changes}):
        if _is_own(project, change.path):
            changes.append(change)
        else:
            to_review.append(names.place_at(change.path, change.span[0], "it is in a library"))
    changed = {(change.path, change.span) for change in changes}
    left = {(place.path, place.span): place for place in to_review if (place.path, place.span) not in changed}
    return Plan(changes, sorted(left.values()))


def _chosen(project: Project, subject: Subject) -> list[Link]:
    links = bindings_meant(project, subject) or implemented_at(project, subject.path, subject.span[0])
    if not links:
        raise Refused("it is no binding of this project, or is one in a library; `explain` says which")
    # A typed name or a native function may stand for several that have nothing to do with one another.
    first, is_one_use = links[0], bool(subject.links and uses_bindings(subject.path))
    overloads = {link.place for link in with_overloads(project, [first])}
    if not is_one_use and (other := next((link for link in links if link.place not in overloads), None)):
        raise Refused(
            f"it may be {_located(project, first)} or {_located(project, other)}; give one as FILE:LINE:COLUMN"
        )
    return links


def _located(project: Project, link: Link) -> str:
    return f"`{title(project, link)}` at {where_bound(project, link)}"


def _with_twins(project: Project, links: list[Link], word: str) -> list[Link]:
    """With all that must keep the same name: overloads, overrides, and what one use stands for beside them."""
    found = dict.fromkeys(links)
    while True:
        known = list(found)
        for overload in with_overloads(project, known):
            found |= dict.fromkeys(project.linker.at_place_of(overload))
        found |= dict.fromkeys(native_overrides(project, list(found)))
        found |= dict.fromkeys(_sharing_a_use(project, list(found), word))
        if len(found) == len(known):
            return known


def _sharing_a_use(project: Project, links: list[Link], word: str) -> Iterator[Link]:
    """As a rule, the same function in another platform's module."""
    linker = project.linker
    keys = set(map(linker.key, links))
    for path in {found.path for found in uses_of(project.uses, linker, links)}:
        for denotation in project.uses.denoting(path, word, keys):
            if not all(use.is_guess for use in denotation.uses):
                twins = map(linker.with_key, denotation.keys)
                yield from (twin for twin in twins if twin and twin.name == links[0].name)


def _require_valid(names: Names) -> None:
    old, new = names
    if not (new.isascii() and new.isidentifier()):
        raise Refused(f"`{new}` is no valid name: give one word of ASCII letters, digits and underscores")
    if keyword.iskeyword(new):
        raise Refused(f"`{new}` is a keyword of Python")
    if special := next((name for name in names if name.startswith("__") and name.endswith("__")), None):
        raise Refused(f"Python itself gives `{special}` a meaning")
    if new == old:
        raise Refused(f"it is named `{new}` already")


def _require_renameable(project: Project, link: Link) -> None:
    name = title(project, link)
    if not _is_own(project, link.path):
        raise Refused(f"`{name}` is bound in a library, at {where_bound(project, link)}")
    if link.owner == INTERNAL:
        raise Refused(f"Python does not see `{link.name}`")
    if link.binding.kind == "module" and (link.owner is None or isinstance(link.binding.value, Extension)):
        raise Refused(f"`{name}` is an extension module, which the build names too")


def _require_free(project: Project, link: Link, names: Names) -> None:
    linker, name = project.linker, link.name.removesuffix(names.old) + names.new
    owners = linker.wholes(link.owner) if link.owner else []
    taken = [each for owner in owners for each in linker.inherited(owner, name)]
    for other in linker.named(name):  # a subclass's would come to override it
        subclasses = linker.wholes(other.owner) if other.owner else []
        if any(owner in linker.lineage(subclass) for subclass in subclasses for owner in owners):
            taken.append(other)
    if taken:
        raise Refused(f"`{title(project, taken[0])}` is taken, at {where_bound(project, taken[0])}")


def _is_own(project: Project, path: str) -> bool:
    listing = project.store.listing
    root = listing.root_of(path)
    return root is not None and root not in listing.libraries and not is_vendored(listing.relative(path))
