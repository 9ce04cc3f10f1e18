"""The modules and classes to which native code may add members that we cannot read."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...providers.facts import Binding, Escape, Handover, Host, Ownership, Routine
from ..bindings.linker import Linker
from ..bindings.owners import Owner
from ..db.inputs.facts import COMPUTED, WITH_VALUE
from ..db.jobs.jobs import Job
from ..db.tracking import Remembered
from ..paths import nearness
from ..ranking import best


class Gap(NamedTuple):
    """What the file at `path` does to an owner, as the rest of a sentence."""

    path: str
    cause: str


class Gaps:
    """Valid as long as its linker is."""

    def __init__(self, linker: Linker) -> None:
        self._linker, self._store, self._facts = linker, linker.store, linker.facts
        self._frames, self._terms = linker.frames, linker.terms
        self._handed_away: dict[object, Remembered[dict[Owner, Gap]]] = {}

    def cause_in(self, spaces: Iterable[Owner]) -> Gap | None:
        handed_away = self._all_handed_away()
        return next(filter(None, (self._shown_by_facts.get(each) or handed_away.get(each) for each in spaces)), None)

    def is_handed_away(self, spaces: Iterable[Owner]) -> bool:
        return not self._all_handed_away().keys().isdisjoint(spaces)

    def _all_handed_away(self) -> dict[Owner, Gap]:
        # Whether a function is defined here is told by the outlines, which change without the linker.
        return self._store.tracker.remember(self._handed_away, None, self._find_handed_away)

    @cached_property
    def escaped(self) -> dict[Owner, Gap]:
        found: dict[Owner, Gap] = {}
        for path, escape in self._facts.find(Escape):
            for frame in self._frames.of(path, escape.function):
                found |= dict.fromkeys(self._terms.owners(escape.handle, path, frame), Gap(path, escape.cause))
        return found

    @cached_property
    def _shown_by_facts(self) -> dict[Owner, Gap]:
        found = {
            "takes in a file that only the build writes": self._with_lost_files(),
            "gives it a base that is not found": self._with_lost_bases(),
            "gives it a table that is not found": self._with_lost_parts(),
            "gives it members whose names are computed or cannot be read": self._with_computed_names(),
        }
        return {owner: Gap(path, cause) for cause, owners in found.items() for owner, path in owners}

    def _with_computed_names(self) -> Iterator[tuple[Owner, str]]:
        """`m` in `for (auto& name : names) m.def(name.c_str(), &f);`"""
        for path, binding in self._facts.find_anywhere(Binding, COMPUTED):
            for frame in self._frames.of(path, binding.function):
                self._store.require(Job.BINDINGS)
                if self._terms.labels(binding.name, path, frame):
                    continue
                owners = [owner for term in binding.owners for owner in self._terms.owners(term, path, frame)]
                if not owners and binding.kind == "constant" and not binding.needs_owner:
                    owners = self._modules_near(path)
                yield from ((owner, path) for owner in owners)

    def _modules_near(self, path: str) -> list[Owner]:
        """The modules that an addition with no known name and no known owner is most likely made to."""
        with_value = self._facts.find(Binding, WITH_VALUE)
        modules = [(file, binding) for file, binding in with_value if binding.kind == "module" and not binding.owners]
        nearest = best((file for file, _ in modules), lambda file: nearness(file, path))
        found: list[Owner] = []
        for file, module in modules:
            if file in nearest:
                found += self._terms.owners(module.value, file, ())
        return found

    def _with_lost_parts(self) -> Iterator[tuple[Owner, str]]:
        """A class with `.tp_methods = methods`, where the table `methods` is not found."""
        for path, ownership in self._facts.find(Ownership):
            self._store.require(Job.BINDINGS)
            for frame in self._frames.of(path, ownership.function):
                if not self._terms.owners(ownership.part, path, frame):
                    yield from ((owner, path) for owner in self._terms.owners(ownership.whole, path, frame))

    def _with_lost_bases(self) -> Iterator[tuple[Owner, str]]:
        """A class with `.tp_base = &BaseType`, where `BaseType` is not found."""
        for class_, facts in self._linker.classes.items():
            self._store.require(Job.BINDINGS)
            for path, fact, frame in facts:
                bases = [base for base in fact.bases if not isinstance(base, str)]
                if not all(self._terms.owners(base, path, frame) for base in bases):
                    yield class_, path

    def _with_lost_files(self) -> Iterator[tuple[Owner, str]]:
        """A module that includes a file which only the build writes."""
        for path in self._linker.portions.lacking_an_include():
            yield from ((owner, path) for owner in self._terms.owners(Host(), path, ()))

    def _find_handed_away(self) -> dict[Owner, Gap]:
        """`m` in `library::add_more(m);`, where we cannot see what that function does."""
        found = dict(self.escaped)
        for callee in self._facts.names(Handover):
            if not self._is_harmless(callee):
                for path, call in self._facts.find(Handover, callee):
                    gap = Gap(path, f"hands it to `{callee}`, which is not followed")
                    found |= dict.fromkeys(self._lost_arguments(path, call), gap)
        return found

    def _is_harmless(self, callee: str) -> bool:
        """A function or a macro of this project does nothing with its handle, unless a `Routine` says so."""
        if callee == "setattr":  # such a call is read as a binding
            return True
        return bool(self._store.outlines.definers(callee)) and not self._facts.find(Routine, callee)

    def _lost_arguments(self, path: str, call: Handover) -> Iterator[Owner]:
        self._store.require(Job.BINDINGS)
        if self._frames.callees(path, call, ()):
            return
        for frame in self._frames.of(path, call.function):
            for term in call.arguments:
                yield from self._terms.owners(term, path, frame)
