"""The names that are bound in each native module, class and registry."""

import enum
from collections.abc import Iterable

from ..bindings.linker import Linker
from ..bindings.owners import Owner
from ..db.queries import query
from ..db.stored import StoredQueries, stored
from .near_names import NearNames

_OF_EVERY_CLASS = frozenset((*dir(type), "name", "value", "args"))  # the last are an enum's and an exception's
_OF_ENUMS = frozenset((*dir(int), *dir(str), *dir(enum.EnumType)))


class Members(StoredQueries):
    """To list an owner's members takes every binding. So what each file asks is stored, and outlasts a new binding."""

    def __init__(self, linker: Linker) -> None:
        super().__init__(linker.store.storage)
        self._linker = linker

    def has_any(self, spaces: Iterable[Owner]) -> bool:
        """Whether any binding gives exactly one of these owners, which may be tables of methods."""
        return any(map(self._has_any, sorted(map(self._linker.id_of, spaces))))

    def is_built_in(self, class_: Owner, name: str) -> bool:
        """Whether Python itself may give the class this name. It keeps those like `_value_` for enumerations."""
        is_enum = any(each.fact.is_enum for each in self._linker.structure.classes.get(class_, ()))
        return name in _OF_EVERY_CLASS or (is_enum and (name in _OF_ENUMS or name[0] == name[-1] == "_"))

    @stored(list[str])
    def of_metaclasses(self) -> list[str]:
        """Any class may have one of these for its type."""
        classes = self._linker.structure.classes.items()
        metaclasses = (class_ for class_, facts in classes if any(each.fact.is_meta for each in facts))
        return sorted({name for class_ in metaclasses for name in self._linker.names_in(class_)})

    def nearest(self, owner: Owner, name: str) -> str:
        return self._near_names(owner).nearest(name)

    @query
    def _near_names(self, owner: Owner) -> NearNames:
        return NearNames(frozenset[str]().union(*map(self._linker.names_in, self._linker.structure.lineage(owner))))

    @stored(bool)
    def _has_any(self, space: int) -> bool:
        return space in self._spaces()

    @stored(dict[int, None])
    def _spaces(self) -> dict[int, None]:
        return dict.fromkeys(sorted(map(self._linker.id_of, self._linker.names_by_space())))
