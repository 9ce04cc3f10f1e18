"""Which modules and classes there are, what they are called, and whose members they have."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from ...patterns.names import ends_with
from ...patterns.types import Type
from ...providers.facts import (
    BackendBlock,
    Binding,
    Global,
    Handed,
    Implementation,
    NativeClass,
    Ownership,
    PassingCall,
    Registry,
    Target,
    Unread,
    with_build_name,
)
from ..db.inputs.facts import COMPUTED, WITH_VALUE, StructuralFacts
from ..db.inputs.files import Files
from ..paths import nearness
from ..ranking import best
from .builds import Builds
from .extensions import Extensions
from .frames import Frames, type_in
from .included_files import IncludedFiles
from .links import Link
from .owners import Built, Dotted, Frame, Owner, Unplaced, home_of
from .terms import Terms

_LONGEST_NAME = 8  # parts of a dotted name; a module that holds itself would have no end to its names


class ClassFact(NamedTuple):
    path: str
    fact: NativeClass
    frame: Frame


class BoundType(NamedTuple):
    type: Type
    class_: Owner
    path: str


class _Likeness(NamedTuple):
    """Of a bound type to one that is asked for. The first signal weighs most."""

    is_named_class: bool  # a convention gives its Python name, as for a tensor
    has_same_scope: bool  # `kiln::Pot` and `Pot`, and not `ware::Pot`
    has_same_arguments: bool  # `vector<Pot>` and `vector<Pot>`
    nearness: int


class _Nesting(NamedTuple):
    parts: dict[Owner, list[Owner]]
    wholes: dict[Owner, list[Owner]]


class Structure:
    """A value that is worked out on demand from the structural facts and the layout, and reads nothing else."""

    def __init__(self, facts: StructuralFacts, files: Files) -> None:
        self.facts, self._listing = facts, files.listing
        self.frames, self.included_files = Frames(facts), IncludedFiles(facts)
        self.builds = Builds(facts, files.setup_scripts)
        self.terms = Terms(facts, self.frames, self.included_files, Extensions(facts, files, self.builds))
        self._spaces: dict[Owner, frozenset[Owner]] = {}
        self._names: dict[Owner, list[str]] = {}
        self._titles: dict[Owner, list[str]] = {}
        self._lineages: dict[Owner, list[Owner]] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Structure) and self.facts == other.facts

    def links_of(self, path: str, binding: Binding) -> Iterator[Link]:
        for frame in self.frames.of(path, binding.function):
            owners = [owner for term in binding.owners for owner in self.terms.owners(term, path, frame)]
            for label in self.terms.labels(binding.name, path, frame):
                for owner in owners or [None]:
                    yield Link(label.text, label.path, label.mark, owner, binding, path, frame)

    def placed(self, path: str, kernel: Implementation) -> list[Implementation]:
        """The kernel as it is or, if a helper registers it, in each registry and backend that this is given."""
        if kernel.library is None:
            return [kernel]
        found: list[Implementation] = []
        for frame in self.frames.of(path, kernel.library.function):
            body = replace(kernel.body, backends=kernel.body.backends or self._backends_around(frame))
            registries = (each for each in self.terms.owners(kernel.library, path, frame) if isinstance(each, Registry))
            found += (replace(kernel, registry=registry, body=body, library=None) for registry in registries)
        return found

    def _backends_around(self, frame: Frame) -> tuple[str, ...]:
        blocks = (
            (block, call) for caller, call, _, _ in frame[:1] for block in self.facts.in_file(BackendBlock, caller)
        )
        return tuple(block.backend for block, call in blocks if block.function == call.function)

    def values(self, link: Link) -> list[Owner]:
        """The module or class that a binding stands for.

        Where it is given something that cannot be traced, that is the class which gives itself the same name.
        """
        values = self.terms.owners(link.binding.value, link.file, link.frame)
        if not values and isinstance(link.binding.value, Global | PassingCall | Handed):
            return best(self._classes_by_title.get(link.name, ()), lambda class_: nearness(home_of(class_), link.file))
        return values

    def names(self, owner: Owner) -> list[str]:
        """The dotted names of a module or a class. A registry's may be empty."""
        if owner not in self._names:
            self._names[owner] = list(dict.fromkeys(self._names_of(owner, 0)))
        return self._names[owner]

    def titles(self, class_: Owner) -> list[str]:
        """A class's own names, without its module's."""
        if class_ not in self._titles:
            exported = [link.name for link in self.standing_for.get(class_, ())]
            own = [found.fact.title.value for found in self.classes.get(class_, ()) if found.fact.title]
            self._titles[class_] = [title.rpartition(".")[2] for title in exported or own]
        return self._titles[class_]

    def spaces(self, owner: Owner) -> frozenset[Owner]:
        """Everything whose members are members of `owner`: itself, its names and its tables."""
        if owner not in self._spaces:
            if isinstance(owner, Registry):
                twins: list[Owner] = list(self._named_by_build.get(owner, ()))
            else:
                twins = list(map(Dotted, self.names(owner)))
            self._spaces[owner] = frozenset(_closure([owner, *twins], self._nesting.parts))
        return self._spaces[owner]

    def wholes(self, owner: Owner) -> list[Owner]:
        """The reverse of `spaces`."""
        classes = [] if isinstance(owner, Registry) else self._classes_by_name.get(owner.name, [])
        return _closure([owner, *classes], self._nesting.wholes)

    def is_one_registry(self, one: Registry, other: Registry) -> bool:
        return one in self.spaces(other) or other in self.spaces(one)

    def modules(self, name: str, near: str, exact: bool) -> list[list[Owner]]:
        """The extension modules that an import of `name` may load, in groups that are equally likely, best first."""
        namesakes, may_define = self._modules.get(name.rpartition(".")[2], ()), self._listing.may_define
        candidates = [
            each for each in namesakes if any(may_define(by.file, name, near) for by in self.standing_for[each])
        ]
        if not candidates or self.unread(name, near):
            return []
        same = [owner for owner in candidates if _may_be_same(owner.name, name)]
        placed: list[Owner] = [owner for owner in same if not isinstance(owner, Unplaced)]
        if placed:
            return [placed]
        groups: dict[int, list[Owner]] = defaultdict(list)
        for owner in same if exact else same or candidates:
            groups[nearness(home_of(owner), near)].append(owner)
        return [groups[rating] for rating in sorted(groups, reverse=True)]

    def is_on_way_to_module(self, name: str) -> bool:
        """Whether an extension module has this full name, or one of its packages does."""
        return name in self._ways_to_modules

    def unread(self, name: str, near: str) -> Unread | None:
        """What says that this module is built from something unreadable, if no readable module fits as well."""
        last = name.rpartition(".")[2]
        readable = self._modules.get(last, [])
        for path, fact in best(self.facts.find(Unread, last), lambda found: nearness(found[0], near))[:1]:
            homes = (link.file for owner in readable for link in self.standing_for[owner])
            if Dotted(name) not in readable and all(nearness(home, near) < nearness(path, near) for home in homes):
                return fact
        return None

    def files_with(self, path: str) -> list[str]:
        """The other files whose names are in one scope with this one's."""
        return self.included_files.with_file(path)

    def lineage(self, class_: Owner) -> list[Owner]:
        """The class and its bases, nearest first."""
        if class_ not in self._lineages:
            lineage = [class_]
            for current in lineage:
                lineage += (base for base in self._bases(current) if base not in lineage)
            self._lineages[class_] = lineage
        return self._lineages[class_]

    def heirs(self, space: Owner) -> list[Owner]:
        """The classes that have the members of `space`, as their own or by inheritance."""
        return self._heirs.get(space, [])

    def classes_of(self, type_: Type, near: str) -> list[Owner]:
        """The Python classes of a native type."""

        def likeness(bound: BoundType) -> _Likeness:
            same_scope = bound.type.name.endswith(type_.name) or type_.name.endswith(bound.type.name)
            same_arguments = [a.last for a in bound.type.arguments] == [a.last for a in type_.arguments]
            return _Likeness(bool(bound.class_.name), same_scope, same_arguments, nearness(bound.path, near))

        return list(dict.fromkeys(bound.class_ for bound in best(self.bound_types.get(type_.last, ()), likeness)))

    def types_of(self, class_: Owner) -> list[Type]:
        return [type_in(found.fact.type, found.frame) for found in self.classes.get(class_, ()) if found.fact.type]

    @cached_property
    def classes(self) -> dict[Owner, list[ClassFact]]:
        found: dict[Owner, list[ClassFact]] = defaultdict(list)
        for path, fact in self.facts.find(NativeClass):
            for frame in self.frames.of(path, fact.function):
                for owner in self.terms.owners(fact.term, path, frame):
                    found[owner].append(ClassFact(path, fact, frame))
        return dict(found)

    @cached_property
    def standing_for(self) -> dict[Owner, list[Link]]:
        """The links that stand for each module and class."""
        found: dict[Owner, list[Link]] = defaultdict(list)
        for path, binding in self.facts.find(Binding, WITH_VALUE):
            for link in self.links_of(path, binding):
                if link.owner or not binding.needs_owner:
                    for value in self.values(link):
                        found[value].append(link)
        return dict(found)

    @cached_property
    def computed(self) -> dict[str, list[Link]]:
        """The bindings whose names are given elsewhere, as by the callers of the function that makes them."""
        found: dict[str, list[Link]] = defaultdict(list)
        for path, binding in self.facts.find(Binding, COMPUTED):
            for link in self.links_of(path, binding):
                if link.name.replace(".", "_").isidentifier():
                    found[link.name].append(link)
        return dict(found)

    @cached_property
    def unexported(self) -> dict[str, list[Link]]:
        """A class that no module is seen to add is bound by the name that it gives itself."""
        found: dict[str, list[Link]] = defaultdict(list)
        for owner, facts in self.classes.items():
            if any(link.owner for link in self.standing_for.get(owner, ())):
                continue
            for path, fact, frame in facts:
                if fact.title:
                    module, _, name = fact.title.value.rpartition(".")
                    binding = Binding(fact.title, "class", fact.convention, (), fact.function, fact.term)
                    parent = Dotted(module) if module else None
                    found[name].append(Link(name, path, fact.title.mark, parent, binding, path, frame))
        return dict(found)

    @cached_property
    def indirect_names(self) -> dict[str, set[str]]:
        """For each file, the names that it spells for bindings which are not its own literal ones."""
        found: dict[str, set[str]] = defaultdict(set)
        for name, links in (*self.computed.items(), *self.unexported.items()):
            for link in links:
                found[link.path].add(name)
        return dict(found)

    def _bases(self, class_: Owner) -> Iterator[Owner]:
        for path, fact, frame in self.classes.get(class_, ()):
            for base in fact.bases:
                if isinstance(base, str):
                    yield from self.classes_of(type_in(base, frame), path)
                else:
                    yield from self.terms.owners(base, path, frame)

    def _names_of(self, owner: Owner, depth: int) -> Iterator[str]:
        if depth > _LONGEST_NAME:
            return
        wholes = self._nesting.wholes.get(owner, [])
        if isinstance(owner, Registry):
            yield from self._names_of_all(wholes, depth) if wholes else [owner.name]
            return
        exports = [(link.owner, link.name) for link in self.standing_for.get(owner, ()) if link.owner]
        exported = [f"{prefix}.{name}" for whole, name in exports for prefix in self._names_of(whole, depth + 1)]
        if owner.name and not owner.name.startswith(".") and not self.is_submodule(owner):
            yield owner.name
        yield from exported
        if not exported and owner in self.classes:
            titles = (found.fact.title for found in self.classes[owner])
            yield from (title.value for title in titles if title and "." in title.value)
        elif not exports:
            yield from self._names_of_all(wholes, depth)

    def is_submodule(self, module: Owner) -> bool:
        """Whether it is written as an extension module, and proves to be added to another."""
        links = self.standing_for.get(module, []) if isinstance(module, Unplaced) and "." not in module.name else []
        return any(link.binding.kind == "module" and link.owner in self._nesting.wholes for link in links)

    def _names_of_all(self, wholes: list[Owner], depth: int) -> Iterator[str]:
        return (name for whole in wholes for name in self._names_of(whole, depth + 1))

    @cached_property
    def _nesting(self) -> _Nesting:
        nesting = _Nesting({}, {})
        for path, fact in self.facts.find(Ownership):
            for frame in self.frames.of(path, fact.function):
                parts, wholes = self.terms.owners(fact.part, path, frame), self.terms.owners(fact.whole, path, frame)
                for part, whole in product(parts, wholes):
                    if part != whole:
                        nesting.parts.setdefault(whole, []).append(part)
                        nesting.wholes.setdefault(part, []).append(whole)
        return nesting

    @cached_property
    def _heirs(self) -> dict[Owner, list[Owner]]:
        found: dict[Owner, list[Owner]] = defaultdict(list)
        for class_ in self.classes:
            for space in frozenset[Owner]().union(*map(self.spaces, self.lineage(class_))):
                found[space].append(class_)
        return dict(found)

    @cached_property
    def _named_by_build(self) -> dict[Registry, list[Registry]]:
        """The registries whose names hold a macro of the build, under each name that its modules would give them."""
        modules = {target.name.rpartition(".")[2] for _, target in self.facts.find(Target)}
        found: dict[Registry, list[Registry]] = defaultdict(list)
        for registry in self.facts.registries:
            for named in {with_build_name(registry, module) for module in modules} - {registry}:
                found[named].append(registry)
        return dict(found)

    @cached_property
    def _modules(self) -> dict[str, list[Owner]]:
        """The extension modules, by the last part of their names."""
        found: dict[str, list[Owner]] = defaultdict(list)
        for owner, links in self.standing_for.items():
            is_module = any(link.binding.kind == "module" and not link.binding.owners for link in links)
            if owner.name and is_module and not self.is_submodule(owner):
                found[owner.name.rpartition(".")[2]].append(owner)
        return dict(found)

    @cached_property
    def _ways_to_modules(self) -> set[str]:
        names = (each.name.split(".") for own in self._modules.values() for each in own if isinstance(each, Dotted))
        return {".".join(parts[:length]) for parts in names for length in range(1, len(parts) + 1)}

    @cached_property
    def bound_types(self) -> dict[str, list[BoundType]]:
        found: dict[str, list[BoundType]] = defaultdict(list)
        for owner, facts in self.classes.items():
            for type_ in self.types_of(owner):
                found[type_.last].append(BoundType(type_, owner, facts[0].path))
        return dict(found)

    @cached_property
    def _classes_by_title(self) -> dict[str, list[Owner]]:
        found: dict[str, list[Owner]] = defaultdict(list)
        for owner, facts in self.classes.items():
            for title in {each.fact.title.value for each in facts if each.fact.title}:
                found[title.rpartition(".")[2]].append(owner)
        return dict(found)

    @cached_property
    def _classes_by_name(self) -> dict[str, list[Owner]]:
        found: dict[str, list[Owner]] = defaultdict(list)
        for owner in self.classes:
            if isinstance(owner, Built):
                for name in self.names(owner):
                    found[name].append(owner)
        return dict(found)


def _may_be_same(one: str, other: str) -> bool:
    """Whether two modules' names may be the same, given that either may leave out its packages."""
    return ends_with(one, other, ".") or ends_with(other, one, ".")


def _closure(start: list[Owner], edges: dict[Owner, list[Owner]]) -> list[Owner]:
    found = list(dict.fromkeys(start))
    seen = set(found)
    for owner in found:
        new = [other for other in dict.fromkeys(edges.get(owner, ())) if other not in seen]
        seen.update(new)
        found += new
    return found
