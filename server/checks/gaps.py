"""The modules and classes to which native code may add members that we cannot read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...providers.facts import Binding, Escape, Host, Ownership, PassingCall, Routine
from ..bindings.linker import Linker
from ..bindings.owners import Owner
from ..bindings.structure import Structure
from ..db.inputs.facts import COMPUTED, WITH_VALUE
from ..db.queries import query
from ..db.stored import StoredQueries, stored
from ..paths import as_unicode, nearness
from ..ranking import best


class Gap(NamedTuple):
    """What the file at `path` does to an owner, as the rest of a sentence."""

    path: str
    cause: str


class _Described(NamedTuple):
    sentence: str
    is_handed_away: bool


class Gaps(StoredQueries):
    def __init__(self, linker: Linker) -> None:
        super().__init__(linker.store.storage)
        self._linker, self._store = linker, linker.store

    def cause_in(self, spaces: Iterable[Owner]) -> str:
        """A sentence, or nothing."""
        return next((each.sentence for each in self._in(spaces)), "")

    def is_handed_away(self, spaces: Iterable[Owner]) -> bool:
        return any(each.is_handed_away for each in self._in(spaces))

    @query
    def escaped(self) -> dict[Owner, Gap]:
        found: dict[Owner, Gap] = {}
        for path, escape in self._structure.facts.find(Escape):
            for frame in self._structure.frames.of(path, escape.function):
                found |= dict.fromkeys(
                    self._structure.terms.owners(escape.handle, path, frame), Gap(path, escape.cause)
                )
        return found

    @property
    def _structure(self) -> Structure:
        return self._linker.structure

    def _in(self, spaces: Iterable[Owner]) -> Iterator[_Described]:
        by_owner = self._by_owner()
        return filter(None, (by_owner.get(self._linker.id_of(space)) for space in spaces))

    @stored(dict[int, _Described])
    def _by_owner(self) -> dict[int, _Described]:
        handed_away, relative = self._handed_away(), self._store.listing.relative
        described = {
            self._linker.id_of(owner): _Described(f"{as_unicode(relative(gap.path))} {gap.cause}", owner in handed_away)
            for owner, gap in (handed_away | self._shown_by_facts()).items()
        }
        return dict(sorted(described.items()))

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
        for path, binding in self._store.facts.find_anywhere(Binding, COMPUTED):
            for frame in self._structure.frames.of(path, binding.function):
                if self._structure.terms.labels(binding.name, path, frame):
                    continue
                owners = [owner for term in binding.owners for owner in self._structure.terms.owners(term, path, frame)]
                if not owners and binding.kind == "constant" and not binding.needs_owner:
                    owners = self._modules_near(path)
                yield from ((owner, path) for owner in owners)

    def _modules_near(self, path: str) -> list[Owner]:
        """The modules that an addition with no known name and no known owner is most likely made to."""
        with_value = self._structure.facts.find(Binding, WITH_VALUE)
        modules = [(file, binding) for file, binding in with_value if binding.kind == "module" and not binding.owners]
        nearest = best((file for file, _ in modules), lambda file: nearness(file, path))
        found: list[Owner] = []
        for file, module in modules:
            if file in nearest:
                found += self._structure.terms.owners(module.value, file, ())
        return found

    def _with_lost_parts(self) -> Iterator[tuple[Owner, str]]:
        """A class with `.tp_methods = methods`, where the table `methods` is not found."""
        for path, ownership in self._structure.facts.find(Ownership):
            for frame in self._structure.frames.of(path, ownership.function):
                if not self._structure.terms.owners(ownership.part, path, frame):
                    yield from ((owner, path) for owner in self._structure.terms.owners(ownership.whole, path, frame))

    def _with_lost_bases(self) -> Iterator[tuple[Owner, str]]:
        """A class with `.tp_base = &BaseType`, where `BaseType` is not found."""
        for class_, facts in self._structure.classes.items():
            for path, fact, frame in facts:
                bases = [base for base in fact.bases if not isinstance(base, str)]
                if not all(self._structure.terms.owners(base, path, frame) for base in bases):
                    yield class_, path

    def _with_lost_files(self) -> Iterator[tuple[Owner, str]]:
        """A module that includes a file which only the build writes."""
        for path in self._structure.included_files.lacking_an_include():
            yield from ((owner, path) for owner in self._structure.terms.owners(Host(), path, ()))

    def _handed_away(self) -> dict[Owner, Gap]:
        """`m` in `library::add_more(m);`, where we cannot see what that function does."""
        found = dict(self.escaped())
        for callee in self._structure.facts.names(PassingCall):
            if not self._is_harmless(callee):
                for path, call in self._structure.facts.find(PassingCall, callee):
                    gap = Gap(path, f"hands it to `{callee}`, which is not followed")
                    found |= dict.fromkeys(self._lost_arguments(path, call), gap)
        return found

    def _is_harmless(self, callee: str) -> bool:
        """A function or a macro of this project does nothing with its handle, unless a `Routine` says so."""
        if callee == "setattr":  # such a call is read as a binding
            return True
        return bool(self._store.outlines.definers(callee)) and not self._structure.facts.find(Routine, callee)

    def _lost_arguments(self, path: str, call: PassingCall) -> Iterator[Owner]:
        if self._structure.frames.callees(path, call, ()):
            return
        for frame in self._structure.frames.of(path, call.function):
            for term in call.arguments:
                yield from self._structure.terms.owners(term, path, frame)
