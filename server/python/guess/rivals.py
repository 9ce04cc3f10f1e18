"""The classes that are not native, and that a receiver of unknown type might as well be of."""

import argparse
import collections
import datetime
import io
import logging
import os
import pathlib
import re
import threading
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ....patterns.python import nodes
from ....patterns.python.skim import ClassOutline
from ...bindings.linker import Linker
from ...bindings.owners import Owner
from ...db.inputs.python_index import IndexedClass
from ...db.queries import Queries, query
from ..resolver.resolver import Resolver

_MOST_GENERATIONS = 3  # of bases, which are known by name alone, and so less surely with each
_MOST_NAMESAKES = 2  # classes that one base's name may stand for

# The attributes of NumPy's arrays, which a file that imports it has everywhere.
_ARRAY = frozenset(
    """
    T all any argmax argmin argsort astype base clip conj conjugate copy cumprod cumsum data diagonal dot dtype fill
    flags flat flatten imag item itemsize max mean min nbytes ndim nonzero prod put ravel real repeat reshape resize
    round shape size sort squeeze std strides sum swapaxes take tobytes tolist trace transpose var view
    """.split()
)

_DATES = {type_.__name__: frozenset(dir(type_)) for type_ in (datetime.datetime, datetime.timedelta, datetime.tzinfo)}
# What a file has about it that mentions one of these modules.
_TYPES_OF_MODULES = {"numpy": [_ARRAY], "datetime": list(_DATES.values())}


@cache
def _standard_types() -> list[frozenset[str]]:
    """The attributes of the standard library's commonest receivers."""
    values = (list, dict, set, str, bytes, int, float, complex, slice, collections.deque, re.Match, re.Pattern, type)
    things = (io.BytesIO, pathlib.Path, threading.Event, threading.Thread, logging.Logger, argparse.ArgumentParser)
    return [frozenset(dir(type_)) for type_ in (*values, *things, Exception)]


class _Members(NamedTuple):
    """What a class and its Python bases declare, and its native bases."""

    declared: frozenset[str]
    native_bases: list[Owner]


class _InSight(NamedTuple):
    """The classes with one member that a file can see. Those without bases are given by their files and numbers."""

    derived: list[IndexedClass]
    underived: frozenset[tuple[str, int]]


class Rivals(Queries):
    """Goes by the outlines of the workspace's classes, so that no file has to be parsed."""

    def __init__(self, linker: Linker) -> None:
        super().__init__(linker.db)
        self._linker, self._python_index = linker, linker.store.python_index

    def have(self, name: str, arrays_too: bool = False) -> bool:
        is_standard = any(name in names for names in _standard_types()) or (arrays_too and name in _ARRAY)
        return is_standard or bool(self._python_index.declaring(name).in_sources)

    def any_fits(
        self, resolver: Resolver, path: str, node: nodes.Attribute, used: list[str], count: int, anywhere: bool
    ) -> bool:
        """Whether a class in the file's sight, or else `anywhere`, has the attribute and `count` of those used."""
        if _DATES.get(nodes.last_name(node.value), frozenset()).issuperset(used):  # x.tzinfo.dst()
            return True
        if count > len(used):
            return False
        modules = self._python_index.words_among(path, " ".join(_TYPES_OF_MODULES))
        tables = [*_standard_types(), *(table for module in modules for table in _TYPES_OF_MODULES[module])]
        if any(node.name in table and len(table.intersection(used)) >= count for table in tables):
            return True
        rivals = self._rivals(resolver, path, used, count, anywhere)
        return any(self._fit(rival, used) >= count and self._counts(resolver, rival, path, node) for rival in rivals)

    def _rivals(
        self, resolver: Resolver, path: str, used: list[str], count: int, anywhere: bool
    ) -> Iterator[IndexedClass]:
        """The classes that declare the first of the used attributes, and may have `count` of them."""
        name, *others = used
        in_sight = self._seen_from(resolver, path, name)
        # A class without bases has only what it declares, so thousands may share one name and not be looked at.
        if in_sight.underived:
            for declared in others if count > 1 else [name]:
                declaring = self._python_index.declaring(declared).in_sources
                yield from (found for found in declaring if (found.path, found.number) in in_sight.underived)
        yield from in_sight.derived
        if anywhere:
            is_test = self._linker.store.listing.is_test
            yield from (found for found in self._python_index.declaring(name).in_sources if not is_test(found.path))

    @query
    def _seen_from(self, resolver: Resolver, path: str, name: str) -> _InSight:
        """The classes with this member that stand beside the file, or whose name or module it spells."""
        declaring, folder = self._python_index.declaring(name).in_sources, path.rpartition(os.sep)[0]
        modules = [resolver.modules.last_name(found.path) for found in declaring]
        names = " ".join(sorted({*modules, *(found.outline.name for found in declaring)}))
        words = set(self._python_index.words_among(path, names))
        seen = [
            found
            for found, module in zip(declaring, modules, strict=True)
            if found.outline.name in words or module in words or found.path.rpartition(os.sep)[0] == folder
        ]
        for found in seen:
            self._python_index.named(found.outline.name)  # notes that its bases were read
        underived = frozenset((found.path, found.number) for found in seen if not found.outline.bases)
        return _InSight([found for found in seen if found.outline.bases], underived)

    def _counts(self, resolver: Resolver, rival: IndexedClass, path: str, node: nodes.Attribute) -> bool:
        """A class that a registry fills is native, and one that calls on a private field seldom wraps its own kind."""
        if rival.path in self._linker.exports().all_files and resolver.exports(
            rival.path, self._python_index.offset(rival)
        ):
            return False
        if rival.path == path and nodes.dotted(node.value).startswith("self._"):
            return self._python_index.offset(rival) not in [scope.at for scope in resolver.chain(path, node.at)]
        return True

    def _fit(self, rival: IndexedClass, used: list[str]) -> int:
        declared, bases = self._members_of(rival.outline)
        return sum(1 for name in used if name in declared or any(self._linker.inherited(base, name) for base in bases))

    @query
    def _members_of(self, class_: ClassOutline) -> _Members:
        self._python_index.named(class_.name)  # notes that its members were read
        linker, lineage = self._linker, self._with_bases(class_, 0)
        # A native base is often imported with an underscore, to leave its name to the subclass.
        bases = (linker.named(base) or linker.named(base.lstrip("_")) for each in lineage for base in each.bases)
        return _Members(
            frozenset(name for each in lineage for name in each.members.split()),
            [owner for links in bases for link in links for owner in linker.structure.values(link)],
        )

    def _with_bases(self, class_: ClassOutline, depth: int) -> list[ClassOutline]:
        lineage = [class_]
        if depth < _MOST_GENERATIONS:
            for base in class_.bases:
                for found in self._python_index.named(base).in_sources[:_MOST_NAMESAKES]:
                    lineage += self._with_bases(found.outline, depth + 1)
        return lineage
