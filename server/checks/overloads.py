"""All the ways in which a bound name can be called."""

from collections.abc import Iterable
from typing import NamedTuple

from ...patterns.python.nodes import Arguments
from ...providers.facts import Registry, Signature
from ...providers.signatures import as_plain_text
from ..bindings.links import Link
from ..bindings.owners import Owner
from ..bindings.parameters import accepted
from ..db.queries import Queries, query
from ..features.jumps import title
from ..project import Place, Project
from .certainty import Certainty
from .fit import fits_any


class Overload(NamedTuple):
    link: Link
    signature: Signature


class Overloads(Queries):
    def __init__(self, project: Project, certainty: Certainty) -> None:
        super().__init__(project.store.db)
        self._project, self._linker, self._certainty = project, project.linker, certainty

    def of(self, links: Iterable[Link]) -> list[Overload]:
        """Nothing unless every one of them is known, since a call may fit just the one that is not."""
        found: list[Overload] = []
        for link in links:
            signatures = self._accepted(link)
            if not signatures:
                return []
            found += (Overload(link, signature) for signature in signatures)
        return found

    def are_all(self, links: list[Link]) -> bool:
        """False if an overload that is not seen, or not its owner, may belong with them, or Python may replace them."""
        name, files = links[0].name, {link.file for link in links}
        ownerless = (link for link in self._linker.ownerless(name, links[0].file) if self._may_join(link, links))
        # Every class has special methods, so one in another file says nothing.
        if any(link.file in files or not name.startswith("__") for link in ownerless):
            return False
        owners, additions = {link.owner for link in links if link.owner}, self._certainty.additions
        return all(self._certainty.knows_overloads(each) and not additions.may_replace(name, each) for each in owners)

    def refuse(self, links: list[Link], readings: list[Arguments]) -> bool:
        """Whether it is sure that no overload takes the call, in any of the ways to read it."""
        signatures = [overload.signature for overload in self.of(links)]
        return bool(signatures) and not any(fits_any(signatures, arguments) for arguments in readings)

    def described(self, overloads: list[Overload], nearest: Overload) -> str:
        """`kiln.fire` takes `(clay, heat=...)`"""
        name, takes = title(self._project, nearest.link), f"takes `{as_plain_text(nearest.signature)}`"
        count = len({each.link for each in overloads})
        return f"`{name}` {takes}" if count == 1 else f"the nearest of the {count} overloads of `{name}` {takes}"

    def place(self, overload: Overload) -> Place:
        return self._project.place(overload.link, "the binding")

    def _may_join(self, other: Link, links: list[Link]) -> bool:
        """A class that has no name in Python is still another class."""
        classes = self._classes_with(other)
        is_elsewhere = bool(classes) and all(classes.isdisjoint(self._classes_with(link)) for link in links)
        return other not in links and not is_elsewhere

    def _classes_with(self, link: Link) -> set[Owner]:
        return self._linker.structure.classes.keys() & (self._linker.structure.wholes(link.owner) if link.owner else ())

    @query
    def _accepted(self, link: Link) -> list[Signature]:
        # Where an op is also a module's function or a method, generated code parses its arguments, more leniently.
        is_generated = link.binding.kind == "op" and not isinstance(link.owner, Registry)
        return [] if is_generated else accepted(self._linker, self._project.symbols, link)
