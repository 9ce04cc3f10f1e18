"""Evaluating terms: which module, class, table or name an expression in native code stands for.

A term in a function is evaluated once for each *frame*, the chain of calls that leads to the function. That is how one
template adds its members to several classes, each under the name that its caller gives.
"""

import os
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from ...patterns.names import last_part
from ...patterns.text import Span
from ...patterns.types import Type, parse_type
from ...providers.facts import (
    FILE_SCOPE,
    Binding,
    Extension,
    Global,
    Handover,
    Joined,
    Made,
    Member,
    Named,
    NativeClass,
    Ownership,
    Parameter,
    Registry,
    Routine,
    Target,
    Term,
    Text,
    Title,
    Variable,
)
from ..paths import best, is_within, nearness
from .store import Index

_DEEPEST = 24
_LONGEST_FRAME = 8
_MOST_VALUES = 300


class Entry(NamedTuple):
    """A call in `caller`, and the function in `path` that it enters."""

    caller: str
    call: Handover
    path: str
    routine: Routine


Frame = tuple[Entry, ...]


class Owner(NamedTuple):
    """Something that has members: a dotted `name`, or what `path` makes at the offset `at`.

    An extension module whose package is not known has both a name and a path.
    """

    name: str
    path: str = ""
    at: int = -1
    frame: Frame = ()


class Label(NamedTuple):
    """A string, and where it is written."""

    text: str
    path: str
    span: Span


class Terms:
    """Valid until the facts change."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._frames: dict[tuple[str, int], list[Frame]] = {}
        self._routines: dict[str, dict[int, Routine]] = {}
        self._callees: dict[tuple[str, str, str], list[tuple[str, Routine]]] = {}
        self._extensions: dict[tuple[str, str], Owner] = {}
        self._values: dict[tuple[Term, str, Frame, int], list[Owner | Label]] = {}

    def owners(self, term: Term | None, path: str, frame: Frame, depth: int = 0) -> list[Owner]:
        return [value for value in self._evaluate(term, path, frame, depth) if isinstance(value, Owner)]

    def labels(self, term: Term, path: str, frame: Frame, depth: int = 0) -> list[Label]:
        return [value for value in self._evaluate(term, path, frame, depth) if isinstance(value, Label)]

    def frames(self, path: str, function: int) -> list[Frame]:
        if function == FILE_SCOPE:
            return [()]
        if (path, function) not in self._frames:
            self._frames[path, function] = list(islice(self._callers(path, function, ()), _MOST_VALUES))
        return self._frames[path, function]

    def type_in(self, text: str, frame: Frame) -> Type:
        """The type, with the template arguments that the calls in `frame` give."""
        type_ = parse_type(text)
        for entry in reversed(frame):
            type_ = type_.substitute(dict(zip(entry.routine.template, map(parse_type, entry.call.types), strict=False)))
        return type_

    def _callers(self, path: str, function: int, below: tuple[Routine, ...]) -> Iterator[Frame]:
        if path not in self._routines:
            self._routines[path] = {
                fact.function: fact for fact in self._index.facts_of(path) if isinstance(fact, Routine)
            }
        routine, called = self._routines[path].get(function), False
        for caller, call in (
            self._index.find(Handover, last_part(routine.name)) if routine and len(below) < _LONGEST_FRAME else ()
        ):
            recursive = caller == path and call.function in (function, *(inner.function for inner in below))
            if routine and not recursive and (path, routine) in self.callees(caller, call, ()):
                called = True
                for frame in self._callers(caller, call.function, (*below, routine)):
                    yield (*frame, Entry(caller, call, path, routine))
        if not called:
            yield ()

    def callees(self, caller: str, call: Handover, frame: Frame) -> list[tuple[str, Routine]]:
        argument = self.type_in(call.types[0], frame).last if call.types else ""
        key = caller, call.callee, argument
        if key not in self._callees:
            self._callees[key] = self._routines_for(*key)
        return self._callees[key]

    def _routines_for(self, caller: str, callee: str, argument: str) -> list[tuple[str, Routine]]:
        """What a call in `caller` enters, given its first template argument."""
        # Another file's static function is the last resort: that file may be included in this one.
        found = best(self._index.find(Routine, last_part(callee)), lambda f: f[0] == caller or not f[1].private)
        # A class's function may be one that it inherits.
        found = [f for f in found if _agree(f[1].name, callee)] or (found if callee[0].isupper() else [])
        found = best(found, lambda f: f"::{f[1].name}".endswith(f"::{callee}"))
        if any(routine.specialisation for _, routine in found):
            found = best(
                found,
                lambda f: 2 * (parse_type(f[1].specialisation).last == argument != "") + (not f[1].specialisation),
            )
        return best(found, lambda f: nearness(f[0], caller))

    def _evaluate(self, term: Term | None, path: str, frame: Frame, depth: int) -> list[Owner | Label]:
        if term is None or depth > _DEEPEST:
            return []
        key = term, path, frame, depth
        if key not in self._values:
            self._values[key] = list(
                islice(dict.fromkeys(self._alternatives(term, path, frame, depth + 1)), _MOST_VALUES)
            )
        return self._values[key]

    def _alternatives(self, term: Term, path: str, frame: Frame, depth: int) -> Iterator[Owner | Label]:
        match term:
            case Text(value, span):
                yield Label(value, path, span)
            case Named(name) | Registry(name):
                yield Owner(name)
            case Extension(name):
                yield self._placed(name, path)
            case Made(at) if (path, at) in self._stand_ins:
                yield from self._evaluate(self._stand_ins[path, at], path, frame, depth)
            case Made(at, function):
                yield from (Owner("", path, at, own) for own in self._within(frame, path, function))
            case Parameter(function, index):
                for own in self._within(frame, path, function):
                    if own and index < len(own[-1].call.arguments):
                        yield from self._evaluate(own[-1].call.arguments[index], own[-1].caller, own[:-1], depth)
            case Global(name):
                variables = self._index.find(Variable, last_part(name))
                for file, variable in best(
                    variables, lambda v: nearness(v[0], path) if "::" not in name or v[0] == path else 0
                ):
                    for own in self._within(frame, file, variable.function):
                        yield from self._evaluate(variable.value, file, own, depth)
            case Handover():
                for own in self._within(frame, path, term.function):
                    for file, routine in self.callees(path, term, own):
                        for returned in routine.returns:
                            yield from self._evaluate(returned, file, (*own, Entry(path, term, file, routine)), depth)
            case Member(owner, name, submodule):
                for whole, label in product(
                    self.owners(owner, path, frame, depth) or [_UNPLACED], self.labels(name, path, frame, depth)
                ):
                    held = [] if submodule else list(self._held(whole, label.text, depth))
                    yield from held or (
                        [Owner(f"{whole.name}.{label.text}", whole.path)] if submodule or whole.name else []
                    )
            case Joined(parts):
                given = next((number for number, part in enumerate(parts) if not isinstance(part, Text)), 0)
                for labels in islice(product(*(self.labels(part, path, frame, depth) for part in parts)), _MOST_VALUES):
                    yield labels[given]._replace(text="".join(label.text for label in labels))
            case Title(of, span):
                for owner in self.owners(of, path, frame, depth):
                    if owner.name:
                        yield Label(owner.name.rpartition(".")[2], path, span)
                    for fact in self._index.facts_of(owner.path):
                        if (
                            isinstance(fact, NativeClass)
                            and fact.title
                            and owner in self.owners(fact.term, owner.path, owner.frame, depth)
                        ):
                            yield Label(fact.title.value.rpartition(".")[2], owner.path, fact.title.span)

    def _within(self, frame: Frame, path: str, function: int) -> list[Frame]:
        """The part of `frame` that leads to the function; if it does not pass there, every frame that does."""
        for length in range(len(frame), 0, -1):
            if frame[length - 1].routine.function == function and frame[length - 1].path == path:
                return [frame[:length]]
        return self.frames(path, function)

    def _held(self, whole: Owner, name: str, depth: int) -> Iterator[Owner]:
        for path, binding in self._index.find(Binding, name):
            for frame in self.frames(path, binding.function) if binding.value else ():
                if any(whole in self.owners(owner, path, frame, depth) for owner in binding.owners):
                    yield from self.owners(binding.value, path, frame, depth)

    @cached_property
    def _stand_ins(self) -> dict[tuple[str, int], Term]:
        found: dict[tuple[str, int], Term] = {}
        for path, ownership in self._index.find(Ownership):
            if ownership.stands_for:
                parts = [ownership.part]
                if isinstance(ownership.part, Global):
                    parts = [v.value for file, v in self._index.find(Variable, ownership.part.name) if file == path]
                found |= {(path, part.at): ownership.whole for part in parts if isinstance(part, Made)}
        return found

    def _placed(self, name: str, path: str) -> Owner:
        """The module under the full name that a build file gives it."""
        if "." not in name and (name, path) not in self._extensions:
            targets = [
                (
                    sum(_lists(source, file, path) for source in target.sources) > 0,
                    nearness(os.path.join(os.path.dirname(file), *target.name.split(".")), path),
                    target.name,
                )
                for file, target in self._index.find(Target)
                if name in ("", target.name.rpartition(".")[2]) and is_within(path, os.path.dirname(file))
            ]
            names = {target[2] for target in best(targets, lambda target: target[:2])}
            full = names.pop() if len(names) == 1 else name
            self._extensions[name, path] = Owner(full) if "." in full else Owner(full, path)
        return self._extensions.get((name, path)) or Owner(name)


_UNPLACED = Owner("")


def _agree(one: str, other: str) -> bool:
    """Whether two qualified names may be the same, given that either may leave out outer namespaces."""
    return f"::{one}".endswith(f"::{other}") or f"::{other}".endswith(f"::{one}")


def _lists(source: str, build_file: str, path: str) -> bool:
    below = path[len(os.path.dirname(build_file)) :].replace(os.sep, "/")
    return fnmatch(below, f"*/{source.removeprefix('./')}")
