"""The bindings of each name, joined to their owners."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ...patterns.text import Span
from ...providers.facts import (
    DECLARED_SYMBOLS,
    SYMBOLS,
    Binding,
    Export,
    Extension,
    Implementation,
    Kind,
    Member,
    Registry,
    Text,
)
from ..db.inputs.facts import COMPUTED, WITH_VALUE, job_for
from ..db.inputs.store import Store
from ..db.jobs.job import Job
from ..db.queries import Queries, query
from ..paths import is_vendored
from ..ranking import best, grouped
from .library import exported_functions, function_of
from .links import Key, Link, Place
from .owners import Built, Owner
from .structure import Structure

_SHOWN_FIRST = ("", "default")  # of an op's overloads


class Exports(NamedTuple):
    """What fills other modules than its own, and the files in which each registry fills a class or a name."""

    to_modules: list[Export]
    files: dict[Registry, list[str]]
    all_files: set[str]


class _Order(NamedTuple):
    """Of the bindings of one name. The least is shown first."""

    is_vendored: bool
    is_generated: bool
    path: str
    is_special_overload: bool  # `fire.out`, and not `fire` or `fire.default`
    span: Span


class Linker(Queries):
    def __init__(self, store: Store) -> None:
        super().__init__(store.db)
        self.store, self.facts = store, store.facts

    @property
    @query
    def structure(self) -> Structure:
        return Structure(self.facts.structural(), self.store.files)

    def prepare(self) -> None:
        """Work out ahead what the first lookup would."""
        self.named(COMPUTED)

    @query
    def named(self, name: str, job: Job = Job.BINDINGS) -> list[Link]:
        """Every binding of this name that `job` found, and that Python can see."""
        return [link for link in self._link(name, job) if not link.is_internal]

    def named_near(self, name: str, near: str) -> list[Link]:
        """Those of the project, or of the installed package, that a file is part of."""
        return self._by_package(name).get(self.store.listing.package_at(near), [])

    def named_or_internal(self, name: str) -> list[Link]:
        return sorted(self._link(name, Job.BINDINGS), key=lambda link: link.is_internal)

    def named_anywhere(self, name: str) -> list[Link]:
        return self.named(name) + self.named(name, Job.PYTHON)

    def at_place_of(self, link: Link) -> list[Link]:
        """The links of the same binding, in each of its owners."""
        return [link] if link.is_internal else self._by_place(link.name).get(link.place, [])

    def all_names(self) -> list[str]:
        literal = (*self.facts.names(Binding), *self.facts.names(Binding, Job.PYTHON))
        return sorted({*literal, *self.structure.computed, *self.structure.unexported} - {COMPUTED, WITH_VALUE})

    def all_links(self) -> list[Link]:
        return [link for name in self.all_names() for link in self.named_anywhere(name)]

    def names_in(self, owner: Owner) -> set[str]:
        """Those of its own members, without a class's inherited ones."""
        by_space = self.names_by_space()
        return {name for space in self.structure.spaces(owner) for name in by_space.get(space, ())}

    @query
    def names_by_space(self) -> dict[Owner, set[str]]:
        """For exactly each owner, which may be a table of methods."""
        found: dict[Owner, set[str]] = defaultdict(set)
        for link in self.all_links():
            if link.owner:
                found[link.owner].add(link.name)
        return dict(found)

    def in_file(self, path: str) -> list[Link]:
        """The bindings whose names stand in this file, in order."""
        bindings = (fact for fact in self.facts.of_file(path) if isinstance(fact, Binding))
        names = {binding.name.value for binding in bindings if isinstance(binding.name, Text)}
        job = job_for(path)
        if job is Job.BINDINGS:
            names |= self.structure.indirect_names.get(path, set())
        return self.in_order(link for name in names for link in self.named(name, job) if link.path == path)

    def kernels_named(self, name: str) -> list[tuple[str, Implementation]]:
        """What is registered apart for a binding of this name in any registry, each with its file."""
        kernels = self.facts.find_anywhere(Implementation, name)
        return [(path, placed) for path, kernel in kernels for placed in self.placed(path, kernel)]

    def placed(self, path: str, kernel: Implementation) -> list[Implementation]:
        """Only a kernel that a helper registers needs the structure."""
        return self.structure.placed(path, kernel) if kernel.library else [kernel]

    def members(self, owner: Owner, name: str) -> list[Link]:
        """The bindings of this name in `owner` itself, of every rank."""
        if owner == SYMBOLS:
            return self.symbols_named(name)
        if isinstance(owner, Registry):  # Python code may add to a registry, and never to an extension module
            links = self.named_anywhere(name)
            return links and [link for link in links if link.owner in self.structure.spaces(owner)]
        links = self.named(name)
        if not links:
            return []
        numbers = self._numbers_by_owner(name)
        return [
            links[number]
            for number in sorted(n for space in self.structure.spaces(owner) for n in numbers.get(space, ()))
        ]

    def symbols_named(self, name: str) -> list[Link]:
        """The functions that a shared library may offer under this name, or else what declares it to Python."""
        return exported_functions(self.store, name) or self.members(DECLARED_SYMBOLS, name)

    def declarations_of(self, link: Link) -> list[Link]:
        """What declares a shared library's function to Python."""
        return self.members(DECLARED_SYMBOLS, link.name) if link.is_symbol else []

    def inherited(self, owner: Owner, name: str) -> list[Link]:
        """The bindings of this name in the nearest of the class and its bases that has any."""
        return self._nearest(owner, name) if isinstance(owner, Registry) or self.named(name) else []

    def originals(self, alias: Link) -> list[Link]:
        """The functions that a binding is another name for, as after `m.attr("bake") = m.attr("fire")`."""
        member = alias.binding.value
        if not isinstance(member, Member) or member.submodule:
            return []
        owners = self.structure.terms.owners(member.owner, alias.file, alias.frame)
        names = [label.text for label in self.structure.terms.labels(member.name, alias.file, alias.frame)]
        links = (link for owner in owners for name in names for link in self.inherited(owner, name))
        return [link for link in links if link.binding.kind in ("function", "method")]

    def ownerless(self, name: str, near: str = "") -> list[Link]:
        """The bindings of this name that no module or class is seen to hold, and that may belong with a file."""
        return self._ownerless(name, self.store.listing.package_at(near))

    @query
    def _ownerless(self, name: str, package: str) -> list[Link]:
        return [
            link
            for link in self._by_package(name).get(package, ())
            if link.binding.kind != "module" and self._is_ownerless(link)
        ]

    def preferred(self, links: Iterable[Link]) -> list[Link]:
        """The bindings to show for one name: one for each place, best first."""
        relative = self.store.listing.relative

        def order(link: Link) -> _Order:
            path = relative(link.path)
            is_special = link.binding.overload not in _SHOWN_FIRST
            return _Order(is_vendored(path), "generated" in path, link.path, is_special, self.span(link))

        links = best(links, lambda link: not self.store.listing.is_test(link.path))
        links = best(links, lambda link: -link.binding.rank)
        if len(links) < 2:
            return links
        links.sort(key=order)
        return list({link.place: link for link in reversed(links)}.values())[::-1]

    def span(self, link: Link) -> Span:
        """Where the name stands now."""
        if link.is_symbol:
            return function_of(self.store, link).span
        return self.facts.span(link.path, link.mark)

    def in_order(self, links: Iterable[Link]) -> list[Link]:
        return sorted(links, key=lambda link: (link.path, self.span(link), link.name))

    def kind(self, link: Link) -> Kind:
        kind = link.binding.kind
        if kind == "constant" and (values := self.structure.values(link)):
            if values[0] in self.structure.classes:
                return "class"
            return "module" if values[0].name else kind
        if kind == "constant" and (originals := self.originals(link)):
            return self.kind(originals[0])
        if (
            kind == "function"
            and link.owner
            and any(whole in self.structure.classes for whole in self.structure.wholes(link.owner))
        ):
            return "method"
        return kind

    def full_names(self, link: Link) -> list[str]:
        """The dotted names by which Python knows a binding."""
        if link.owner:
            return list(
                dict.fromkeys(f"{name}.{link.name}".removeprefix(".") for name in self.structure.names(link.owner))
            )
        return [module.name for module in self.structure.values(link)] if link.binding.kind == "module" else []

    @query
    def exports(self) -> Exports:
        exports = Exports([], {}, set())
        for path, export in self.facts.find(Export, job=Job.PYTHON):
            if export.module:
                exports.to_modules.append(export)
            if export.mark:
                exports.files.setdefault(export.registry, []).append(path)
                exports.all_files.add(path)
        return exports

    @query
    def id_of(self, owner: Owner) -> int:
        """Stands for it in any process, as long as the structure is the same."""
        return self.store.files.portable_digest(owner)

    def key(self, link: Link) -> Key:
        if link.is_symbol:
            return self._keys_of(self.symbols_named(link.name))[link]
        return self._keys_named(link.name)[link]

    def with_key(self, key: Key) -> Link | None:
        if key.owner == self._label(SYMBOLS):
            keys = self._keys_of(self.symbols_named(key.name))
        else:
            keys = self._keys_named(key.name)
        return next((link for link, own in keys.items() if own == key), None)

    @query
    def _link(self, name: str, job: Job) -> list[Link]:
        literal = [] if name in (COMPUTED, WITH_VALUE) else self.facts.find(Binding, name, job)
        links = [link for path, binding in literal for link in self.structure.links_of(path, binding)]
        if job is Job.BINDINGS:
            links += self.structure.computed.get(name, []) + self.structure.unexported.get(name, [])
        defined = {link.owner for link in links if not link.binding.is_fallback}

        def gives_way(link: Link) -> bool:
            owners = self.structure.wholes(link.owner) if link.owner else [None]
            return not defined.isdisjoint(owners)

        return [link for link in links if self._counts(link) and not (link.binding.is_fallback and gives_way(link))]

    def _counts(self, link: Link) -> bool:
        if isinstance(link.binding.value, Extension):
            modules = self.structure.values(link)
            # It has a link as an extension, and one as a member. Only one of the two is true.
            return bool(modules) and (link.owner is not None) == any(map(self.structure.is_submodule, modules))
        return not link.binding.needs_owner or self._can_own(link.owner)

    def _can_own(self, owner: Owner | None) -> bool:
        return owner in self.structure.classes if isinstance(owner, Built) else owner is not None

    @query
    def _nearest(self, class_: Owner, name: str) -> list[Link]:
        for base in self.structure.lineage(class_):
            if links := self.members(base, name):
                return links
        return []

    @query
    def _numbers_by_owner(self, name: str) -> dict[Owner | None, list[int]]:
        numbers: dict[Owner | None, list[int]] = defaultdict(list)
        for number, link in enumerate(self.named(name)):
            numbers[link.owner].append(number)
        return dict(numbers)

    @query
    def _by_place(self, name: str) -> dict[Place, list[Link]]:
        found: dict[Place, list[Link]] = defaultdict(list)
        for link in self.named_anywhere(name):
            found[link.place].append(link)
        return dict(found)

    @query
    def _by_package(self, name: str) -> dict[str, list[Link]]:
        return grouped(self.named(name), lambda link: self.store.listing.package_at(link.file))

    def _is_ownerless(self, link: Link) -> bool:
        return not (link.owner and self.structure.names(link.owner)) or link in self.structure.unexported.get(
            link.name, ()
        )

    @query
    def _keys_named(self, name: str) -> dict[Link, Key]:
        return self._keys_of(self.named_or_internal(name) + self.named(name, Job.PYTHON))

    def _keys_of(self, links: list[Link]) -> dict[Link, Key]:
        keys: dict[Link, Key] = {}
        alike = Counter[tuple[str, str]]()
        for link in dict.fromkeys(links):
            owner, overload = self._label(link.owner), link.binding.overload
            keys[link] = Key(owner, link.name, overload, alike[owner, overload])
            alike[owner, overload] += 1
        return keys

    def _label(self, owner: Owner | None) -> str:
        if isinstance(owner, Registry) and owner.family:
            return f"{owner.name} in {owner.family}".lstrip()
        return next(iter(self.structure.names(owner)), "") if owner else ""
