"""The classes that are not native, and that a receiver of unknown type might as well be of."""

from __future__ import annotations

import argparse
import collections
import io
import logging
import os
import pathlib
import re
import threading
from functools import cache, cached_property
from typing import TYPE_CHECKING

from ...patterns.python import nodes
from ...patterns.python.sketch import ClassSketch
from ..index.terms import Owner
from ..paths import STUBS, is_test

if TYPE_CHECKING:
    from .resolver import Resolver

Sketch = tuple[str, ClassSketch]

_ARRAY = frozenset(
    """
    T all any argmax argmin argsort astype base clip conj conjugate copy cumprod cumsum data diagonal dot dtype fill
    flags flat flatten imag item itemsize max mean min nbytes ndim nonzero prod put ravel real repeat reshape resize
    round shape size sort squeeze std strides sum swapaxes take tobytes tolist trace transpose var view
    """.split()
)


@cache
def _standard_types() -> list[frozenset[str]]:
    """The attributes of the standard library's commonest receivers."""
    values = (list, dict, set, str, bytes, int, float, complex, slice, collections.deque, re.Match, re.Pattern, type)
    things = (io.BytesIO, pathlib.Path, threading.Event, threading.Thread, logging.Logger, argparse.ArgumentParser)
    return [frozenset(dir(type_)) for type_ in (*values, *things, Exception)]


class Rivals:
    """Goes by the sketches of the workspace's classes, so that no file has to be parsed."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._linker, self._index = resolver, resolver.linker, resolver.index
        self._declaring: dict[str, list[Sketch]] = {}
        self._members: dict[Sketch, tuple[frozenset[str], list[Owner]]] = {}
        self._viewer: tuple[str, set[str], dict[str, list[Sketch]]] = "", set(), {}

    def have(self, name: str, arrays_too: bool = False) -> bool:
        standard = any(name in names for names in _standard_types()) or (arrays_too and name in _ARRAY)
        return standard or bool(self._declared_by(name))

    def named(self, name: str, in_stubs: bool = False) -> list[Sketch]:
        return [found for found in self._classes.get(name, ()) if found[0].endswith(STUBS) == in_stubs]

    def best_fit(self, path: str, node: nodes.Attribute, used: list[str], anywhere: bool) -> int:
        """How many of the used attributes the best-fitting class has, of those in the file's sight or `anywhere`."""
        name, relative = node.name, self._index.listing.relative
        tables = [*_standard_types(), _ARRAY] if " numpy " in self._index.words_of(path) else _standard_types()
        fits = [len(table.intersection(used)) for table in tables if name in table]
        rivals = self._in_sight(path, name)
        rivals = rivals + [rival for rival in self._declared_by(name) if anywhere and not is_test(relative(rival[0]))]
        # A class that hands its calls on to a private field is seldom wrapping one of its own kind.
        is_field = nodes.dotted(node.value).startswith("self._")
        wrappers = [(path, scope.at) for scope in self._resolver.chain(path, node.at)] if is_field else []
        for file, sketch in rivals:
            if (file, sketch.at) not in wrappers and not self._resolver.exports(file, sketch.at):
                members, natives = self._members_of((file, sketch))
                fits.append(sum(n in members or any(self._linker.inherited(base, n) for base in natives) for n in used))
        return max(fits, default=0)

    def _in_sight(self, path: str, name: str) -> list[Sketch]:
        """The classes with this member that stand beside the file, or whose name or module it spells."""
        if self._viewer[0] != path:
            self._viewer = path, set(self._index.words_of(path).split()), {}
        _, words, seen = self._viewer
        if name not in seen:
            folder, module = path.rpartition(os.sep)[0], self._resolver.modules.of_file
            seen[name] = [
                (file, sketch)
                for file, sketch in self._declared_by(name)
                if sketch.name in words
                or file.rpartition(os.sep)[0] == folder
                or module(file).name.rpartition(".")[2] in words
            ]
        return seen[name]

    def _members_of(self, class_: Sketch) -> tuple[frozenset[str], list[Owner]]:
        """What it and its Python bases declare, and its native bases."""
        if class_ not in self._members:
            linker, lineage = self._linker, self._with_bases(class_[1], 0)
            # A native base is often imported with an underscore, to leave its name to the subclass.
            bases = (linker.named(base) or linker.named(base.lstrip("_")) for each in lineage for base in each.bases)
            self._members[class_] = (
                frozenset(name for each in lineage for name in each.members.split()),
                [owner for links in bases for link in links for owner in linker.values(link)],
            )
        return self._members[class_]

    def _with_bases(self, sketch: ClassSketch, depth: int) -> list[ClassSketch]:
        bases = [found for base in sketch.bases for _, found in self.named(base)[:2]] if depth < 3 else []
        return [sketch, *(found for base in bases for found in self._with_bases(base, depth + 1))]

    def _declared_by(self, name: str) -> list[Sketch]:
        if name not in self._declaring:
            spaced = f" {name} "
            self._declaring[name] = [
                found for found in self._sketches if spaced in found[1].members and not found[0].endswith(STUBS)
            ]
        return self._declaring[name]

    @cached_property
    def _sketches(self) -> list[Sketch]:
        return list(self._index.python_classes())

    @cached_property
    def _classes(self) -> dict[str, list[Sketch]]:
        found: dict[str, list[Sketch]] = collections.defaultdict(list)
        for entry in self._sketches:
            found[entry[1].name].append(entry)
        return found
