"""The names that are bound in each native module, class and registry."""

import enum
from collections import defaultdict
from functools import cached_property

from ..bindings.linker import Linker
from ..bindings.owners import Owner
from ..db.jobs.jobs import Job
from .near_names import NearNames

_OF_EVERY_CLASS = frozenset((*dir(type), "name", "value", "args"))  # the last are an enum's and an exception's
_OF_ENUMS = frozenset((*dir(int), *dir(str), *dir(enum.EnumType)))


class Members:
    """Rests on the facts alone, so it is valid as long as its linker is."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._with_inherited: dict[Owner, frozenset[str]] = {}
        self._near_names: dict[Owner, NearNames] = {}

    def own(self, owner: Owner) -> set[str]:
        return {name for space in self._linker.spaces(owner) for name in self.by_space.get(space, ())}

    def with_inherited(self, owner: Owner) -> frozenset[str]:
        self._linker.store.require(Job.BINDINGS)
        if owner not in self._with_inherited:
            self._with_inherited[owner] = frozenset[str]().union(*map(self.own, self._linker.lineage(owner)))
        return self._with_inherited[owner]

    def is_built_in(self, class_: Owner, name: str) -> bool:
        """Whether Python itself may give the class this name. It keeps those like `_value_` for enumerations."""
        is_enum = any(each.fact.is_enum for each in self._linker.classes.get(class_, ()))
        return name in _OF_EVERY_CLASS or (is_enum and (name in _OF_ENUMS or name[0] == name[-1] == "_"))

    def nearest(self, owner: Owner, name: str) -> str:
        if owner not in self._near_names:
            self._near_names[owner] = NearNames(self.with_inherited(owner))
        return self._near_names[owner].nearest(name)

    @cached_property
    def by_space(self) -> dict[Owner, set[str]]:
        """The names under exactly the owner that their bindings give, which may be a table of methods."""
        found: dict[Owner, set[str]] = defaultdict(set)
        # Noting every bound name would only slow down the check of whichever result first asks for this.
        with self._linker.store.tracker.recording():
            for name in self._linker.all_names():
                for link in self._linker.named_anywhere(name):
                    if link.owner:
                        found[link.owner].add(link.name)
        return dict(found)
