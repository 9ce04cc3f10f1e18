"""All the ways in which a bound name can be called."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from ...providers.facts import Registry, Signature
from ...providers.signatures import as_plain_text
from ..features.jumps import title
from ..linker.links import Link
from ..linker.parameters import accepted
from ..project import Place, Project
from ..store.tracking import Remembered
from .additions import Additions


class Overload(NamedTuple):
    link: Link
    signature: Signature


class Overloads:
    """Valid as long as the project's linker is."""

    def __init__(self, project: Project, additions: Additions) -> None:
        self._project, self._linker, self._additions = project, project.linker, additions
        self._accepted: dict[object, Remembered[list[Signature]]] = {}

    def of(self, links: Iterable[Link]) -> list[Overload]:
        """Nothing unless every one of them is known, since a call may fit just the one that is not."""
        found: list[Overload] = []
        for link in links:
            signatures = self._project.store.tracker.remember(self._accepted, link, partial(self._find, link))
            if not signatures:
                return []
            found += (Overload(link, signature) for signature in signatures)
        return found

    def are_all(self, links: list[Link]) -> bool:
        """False if an overload whose owner is not known may belong with them, or if Python may replace them."""
        name, files = links[0].name, {link.file for link in links}
        orphans = (link for link in self._linker.orphans(name, links[0].file) if link not in links)
        # Every class has special methods, so one in another file says nothing.
        if any(link.file in files or not name.startswith("__") for link in orphans):
            return False
        return not any(link.owner and self._additions.may_replace(name, link.owner) for link in links)

    def described(self, overloads: list[Overload], nearest: Overload) -> str:
        """`kiln.fire` takes `(clay, heat=...)`"""
        name, takes = title(self._project, nearest.link), f"takes `{as_plain_text(nearest.signature)}`"
        count = len({each.link for each in overloads})
        return f"`{name}` {takes}" if count == 1 else f"the nearest of the {count} overloads of `{name}` {takes}"

    def place(self, overload: Overload) -> Place:
        return self._project.place(overload.link, "the binding")

    def _find(self, link: Link) -> list[Signature]:
        # Where an op is also a module's function or a method, generated code parses its arguments, more leniently.
        is_generated = link.binding.kind == "op" and not isinstance(link.owner, Registry)
        return [] if is_generated else accepted(self._linker, self._project.symbols, link)
