"""Evaluating terms: which module, class, table or name an expression in native code stands for.

A term in a function is evaluated once for each *frame*, the chain of calls that leads to the function. That is how one
template adds its members to several classes, each under the name that its caller gives.
"""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from ...patterns.names import last_part
from ...providers.facts import (
    Binding,
    Extension,
    Global,
    GlobalValue,
    Handed,
    Host,
    Joined,
    Made,
    Mark,
    Member,
    Named,
    NativeClass,
    Ownership,
    PassingCall,
    Pathed,
    Registry,
    Routine,
    Term,
    Text,
    Title,
)
from ..db.inputs.facts import WITH_VALUE, StructuralFacts
from ..paths import nearness
from ..ranking import best
from .extensions import Extensions
from .frames import MOST_ALTERNATIVES, Frames
from .included_files import IncludedFiles
from .owners import Built, Dotted, Frame, Owner, Passage, Unplaced, home_of

_MOST_STEPS = 24  # terms inside one another; only a variable that is defined by way of itself comes near it
_UNKNOWN_MODULE = Unplaced("", "")


class Label(NamedTuple):
    """A string, and where it is written."""

    text: str
    path: str
    mark: Mark


class Terms:
    def __init__(
        self, facts: StructuralFacts, frames: Frames, included_files: IncludedFiles, extensions: Extensions
    ) -> None:
        self._facts, self._frames, self._included_files = facts, frames, included_files
        self._extensions = extensions
        self._values: dict[tuple[Term, str, Frame, int], list[Owner | Label]] = {}

    def owners(self, term: Term | None, path: str, frame: Frame, depth: int = 0) -> list[Owner]:
        return [value for value in self._evaluate(term, path, frame, depth) if not isinstance(value, Label)]

    def labels(self, term: Term, path: str, frame: Frame, depth: int = 0) -> list[Label]:
        if isinstance(term, Text):
            return [Label(term.value, path, term.mark)]
        return [value for value in self._evaluate(term, path, frame, depth) if isinstance(value, Label)]

    def _evaluate(self, term: Term | None, path: str, frame: Frame, depth: int) -> list[Owner | Label]:
        if term is None or depth > _MOST_STEPS:
            return []
        key = term, path, frame, depth
        if (values := self._values.get(key)) is None:
            distinct = dict.fromkeys(self._alternatives(term, path, frame, depth + 1))
            values = self._values[key] = list(islice(distinct, MOST_ALTERNATIVES))
        return values

    def _alternatives(self, term: Term, path: str, frame: Frame, depth: int) -> Iterator[Owner | Label]:
        match term:
            case Made(place) if (path, place) in self._module_tables:
                yield from self._evaluate(self._module_tables[path, place], path, frame, depth)
            case Made(place, function):
                yield from (Built(path, place, own) for own in self._frames.within(frame, path, function))
            case Text(value, mark):
                yield Label(value, path, mark)
            case Named(name):
                yield Dotted(name)
            case Registry():
                yield term
            case Extension(_, is_at_its_path) if not is_at_its_path or path in self._included_files.hosts(path):
                yield self._extensions.module(term, path)
            case Extension():
                pass  # another file includes this one
            case Pathed():
                yield from self._pathed(term, path, depth)
            case Host():
                yield from self._host(term, path, depth)
            case Handed():
                yield from self._argument(term, path, frame, depth)
            case Global():
                yield from self._global(term, path, frame, depth)
            case PassingCall():
                yield from self._result(term, path, frame, depth)
            case Member():
                yield from self._member(term, path, frame, depth)
            case Joined():
                yield from self._joined(term, path, frame, depth)
            case Title():
                yield from self._title(term, path, frame, depth)

    def _host(self, term: Host, path: str, depth: int) -> Iterator[Owner]:
        if self._included_files[path]:
            for host in self._included_files.hosts(path):
                name = module_file.module if (module_file := self._included_files[host]) else ""
                yield self._extensions.module(Extension(name, is_at_its_path=True), host)
            return
        registrars = best(self._facts.find(Routine, term.registered_with), lambda found: nearness(found[0], path))
        near = next((file for file, _ in registrars), path)
        own_or_all = best(self._modules, lambda found: found[0] == path)
        for file, module in best(own_or_all, lambda found: nearness(found[0], near)):
            yield from self.owners(module.value, file, (), depth)

    @cached_property
    def _modules(self) -> list[tuple[str, Binding]]:
        with_value = self._facts.find(Binding, WITH_VALUE)
        modules = ((path, binding) for path, binding in with_value if isinstance(binding.value, Extension))
        return [(path, binding) for path, binding in modules if not self._included_files[path]]

    def _argument(self, parameter: Handed, path: str, frame: Frame, depth: int) -> Iterator[Owner | Label]:
        for own in self._frames.within(frame, path, parameter.function):
            if own and parameter.index < len(own[-1].call.arguments):
                yield from self._evaluate(own[-1].call.arguments[parameter.index], own[-1].caller, own[:-1], depth)

    def _global(self, variable: Global, path: str, frame: Frame, depth: int) -> Iterator[Owner | Label]:
        def closeness(found: tuple[str, GlobalValue]) -> int:
            """Any other file is as likely as the next to set `Shelf::type`."""
            file, _ = found
            return nearness(file, path) if "::" not in variable.name or file == path else 0

        for file, given in best(self._facts.find(GlobalValue, last_part(variable.name)), closeness):
            for own in self._frames.within(frame, file, given.function):
                yield from self._evaluate(given.value, file, own, depth)

    def _pathed(self, pathed: Pathed, path: str, depth: int) -> Iterator[Owner | Label]:
        *qualifiers, name = pathed.path.split("::")

        def fit(found: tuple[str, GlobalValue]) -> tuple[int, int, int]:
            file, given = found
            *own, _ = given.name.split("::")
            around = {*own, *os.path.splitext(file)[0].replace("-", "_").split(os.sep)}
            return len(around.intersection(qualifiers)), nearness(file, path), -len(own)

        for file, given in best(self._facts.find(GlobalValue, name), fit):
            yield from self._evaluate(given.value, file, (), depth)

    def _result(self, call: PassingCall, path: str, frame: Frame, depth: int) -> Iterator[Owner | Label]:
        for own in self._frames.within(frame, path, call.function):
            for file, routine in self._frames.callees(path, call, own):
                inside = (*own, Passage(path, call, file, routine))
                for returned in routine.returns:
                    yield from self._evaluate(returned, file, inside, depth)

    def _member(self, member: Member, path: str, frame: Frame, depth: int) -> Iterator[Owner]:
        wholes = self.owners(member.owner, path, frame, depth) or [_UNKNOWN_MODULE]
        for whole, label in product(wholes, self.labels(member.name, path, frame, depth)):
            bound = [] if member.submodule else list(self._bound_in(whole, label.text, depth))
            held = [each for file, binding, own in bound for each in self.owners(binding.value, file, own, depth)]
            is_function = any(binding.kind in ("function", "method") for _, binding, _ in bound)
            if held:
                yield from held
            elif member.submodule or (whole.name and not is_function):
                name = f"{whole.name}.{label.text}"
                yield Unplaced(name, home) if (home := home_of(whole)) else Dotted(name)

    def _bound_in(self, whole: Owner, name: str, depth: int) -> Iterator[tuple[str, Binding, Frame]]:
        """What `whole` is given under this name, each with its file and its frame."""
        for path, binding in self._facts.find(Binding, name):
            for frame in self._frames.of(path, binding.function):
                if any(whole in self.owners(owner, path, frame, depth) for owner in binding.owners):
                    yield path, binding, frame

    def _joined(self, joined: Joined, path: str, frame: Frame, depth: int) -> Iterator[Label]:
        """In `prefix + "Shelf"`, the name stands where the prefix is given."""
        given = next((number for number, part in enumerate(joined.parts) if not isinstance(part, Text)), 0)
        choices = product(*(self.labels(part, path, frame, depth) for part in joined.parts))
        for labels in islice(choices, MOST_ALTERNATIVES):
            yield labels[given]._replace(text="".join(label.text for label in labels))

    def _title(self, title: Title, path: str, frame: Frame, depth: int) -> Iterator[Label]:
        for owner in self.owners(title.of, path, frame, depth):
            if owner.name:
                yield Label(owner.name.rpartition(".")[2], path, title.mark)
            home, own = home_of(owner), owner.frame if isinstance(owner, Built) else ()
            for fact in self._facts.in_file(NativeClass, home):
                if fact.title and owner in self.owners(fact.term, home, own, depth):
                    yield Label(fact.title.value.rpartition(".")[2], home, fact.title.mark)

    @cached_property
    def _module_tables(self) -> dict[tuple[str, int], Term]:
        """The tables that stand for a module, such as its definition, by their files and places."""
        found: dict[tuple[str, int], Term] = {}
        for path, ownership in self._facts.find(Ownership):
            if ownership.stands_for:
                parts = [ownership.part]
                if isinstance(ownership.part, Global):
                    given = self._facts.find(GlobalValue, ownership.part.name)
                    parts = [fact.value for file, fact in given if file == path]
                found |= {(path, part.place): ownership.whole for part in parts if isinstance(part, Made)}
        return found
