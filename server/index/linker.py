"""Joining bindings to their owners. Everything is worked out on demand, and remembered until the facts change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...patterns.text import Span
from ...patterns.types import Type
from ...providers import NAMESPACES
from ...providers.facts import Binding, Kind, NativeClass, Ownership, Target, Text, with_build_name
from ..paths import best, is_test, is_vendored, nearness
from ..workspace.scan import Job
from .store import COMPUTED, WITH_VALUE, Index
from .terms import Frame, Owner, Terms

_DEEPEST = 8


class Link(NamedTuple):
    """A binding in one owner, under one name. The name stands at `span` of `path`; the binding is a fact of `file`."""

    name: str
    path: str
    span: Span
    owner: Owner | None
    binding: Binding
    file: str
    frame: Frame

    @property
    def place(self) -> tuple[str, Span, str]:
        return self.path, self.span, self.name


class ClassFact(NamedTuple):
    path: str
    fact: NativeClass
    frame: Frame


class Linker:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.terms = Terms(index)
        self._links: dict[tuple[str, Job], list[Link]] = {}
        self._spaces: dict[Owner, frozenset[Owner]] = {}
        self._names: dict[Owner, list[str]] = {}
        self._lineages: dict[Owner, list[Owner]] = {}

    def named(self, name: str, job: Job = Job.BINDINGS) -> list[Link]:
        """Every binding of this name that `job` found."""
        self.index.require(job)
        if (name, job) not in self._links:
            literal = self.index.find(Binding, name, job) if name not in (COMPUTED, WITH_VALUE) else []
            links = [link for path, binding in literal for link in self.links_of(path, binding)]
            if job is Job.BINDINGS:
                links += self._computed.get(name, []) + self._unexported.get(name, [])
            self._links[name, job] = [
                link for link in links if not link.binding.needs_owner or self._can_own(link.owner)
            ]
        return self._links[name, job]

    def named_anywhere(self, name: str) -> list[Link]:
        return self.named(name) + self.named(name, Job.PYTHON)

    def all_names(self) -> list[str]:
        literal = (*self.index.names(Binding, Job.BINDINGS), *self.index.names(Binding, Job.PYTHON))
        return sorted({*literal, *self._computed, *self._unexported} - {COMPUTED, WITH_VALUE})

    def all_links(self) -> list[Link]:
        return [link for name in self.all_names() for link in self.named_anywhere(name)]

    def in_file(self, path: str, job: Job) -> list[Link]:
        """The bindings whose names stand in this file."""
        names = {
            f.name.value for f in self.index.facts_of(path, job) if isinstance(f, Binding) and isinstance(f.name, Text)
        }
        if job is Job.BINDINGS:
            elsewhere = (*self._computed.items(), *self._unexported.items())
            names.update(name for name, links in elsewhere if any(link.path == path for link in links))
        return sorted(
            (link for name in names for link in self.named(name, job) if link.path == path), key=lambda link: link.place
        )

    def members(self, owner: Owner, name: str) -> list[Link]:
        """The bindings of this name in `owner` itself, of every rank."""
        links = self.named_anywhere(name) if is_registry(owner.name) else self.named(name)
        spaces = self.spaces(owner) if links else ()
        return [link for link in links if link.owner in spaces]

    def inherited(self, owner: Owner, name: str) -> list[Link]:
        return next(filter(None, (self.members(class_, name) for class_ in self.lineage(owner))), list[Link]())

    def orphans(self, name: str) -> list[Link]:
        """The bindings of this name that no module or class is seen to hold."""
        return [
            link
            for link in self.named(name)
            if link.binding.kind != "module"
            and (not (link.owner and self.names(link.owner)) or link in self._unexported.get(name, ()))
        ]

    def preferred(self, links: Iterable[Link]) -> list[Link]:
        """The bindings to show for one name: one for each place, best first."""
        relative = self.index.listing.relative
        links = best(links, lambda link: (not is_test(relative(link.path)), -link.binding.rank))
        links.sort(
            key=lambda link: (
                is_vendored(relative(link.path)),
                "generated" in relative(link.path),
                link.path,
                link.binding.overload not in ("", "default"),
                link.span,
            )
        )
        return list({link.place: link for link in reversed(links)}.values())[::-1]

    def values(self, link: Link) -> list[Owner]:
        """The module or class that a binding stands for."""
        return self.terms.owners(link.binding.value, link.file, link.frame)

    def kind(self, link: Link) -> Kind:
        kind = link.binding.kind
        if kind == "constant" and (values := self.values(link)):
            return "class" if values[0] in self.classes else "module" if values[0].name else kind
        if kind == "function" and link.owner and any(whole in self.classes for whole in self.wholes(link.owner)):
            return "method"
        return kind

    def full_names(self, link: Link) -> list[str]:
        """The dotted names by which Python knows a binding."""
        if link.binding.kind == "module" and not link.owner:
            return [module.name for module in self.values(link)]
        owners = (name.rpartition(":")[2] for name in self.names(link.owner)) if link.owner else ()
        return list(dict.fromkeys(f"{name}.{link.name}".removeprefix(".") for name in owners))

    def names(self, owner: Owner) -> list[str]:
        if owner not in self._names:
            self._names[owner] = list(dict.fromkeys(self._names_of(owner, 0)))
        return self._names[owner]

    def titles(self, class_: Owner) -> list[str]:
        """A class's own names, without its module's."""
        titles = [link.name for link in self._exports.get(class_, ())]
        titles = [title.rpartition(".")[2] for title in titles]
        return titles or [
            found.fact.title.value.rpartition(".")[2] for found in self.classes.get(class_, ()) if found.fact.title
        ]

    def spaces(self, owner: Owner) -> frozenset[Owner]:
        """Everything whose members are members of `owner`: itself, its names and its tables."""
        if owner not in self._spaces:
            start = [owner, *map(Owner, self.names(owner))]
            start += self._named_by_build.get(owner.name, ()) if is_registry(owner.name) else ()
            self._spaces[owner] = frozenset(_closure(start, self._ownership[0]))
        return self._spaces[owner]

    def is_one_registry(self, one: str, other: str) -> bool:
        return Owner(one) in self.spaces(Owner(other)) or Owner(other) in self.spaces(Owner(one))

    def wholes(self, owner: Owner) -> list[Owner]:
        """The reverse of `spaces`."""
        return _closure([owner, *self._classes_by_name.get(owner.name, ())], self._ownership[1])

    def modules(self, name: str, near: str, exact: bool) -> list[list[Owner]]:
        """The extension modules that an import of `name` may load, in groups that are equally likely, best first."""
        candidates = self._modules.get(name.rpartition(".")[2], [])
        same = [
            owner
            for owner in candidates
            if f".{owner.name}".endswith(f".{name}") or f".{name}".endswith(f".{owner.name}")
        ]
        if placed := [owner for owner in same if not owner.path]:
            return [placed]
        groups: dict[int, list[Owner]] = defaultdict(list)
        for owner in same if exact else same or candidates:
            groups[nearness(owner.path, near)].append(owner)
        return [groups[rating] for rating in sorted(groups, reverse=True)]

    def lineage(self, class_: Owner) -> list[Owner]:
        """The class and its bases, nearest first."""
        if class_ not in self._lineages:
            lineage = [class_]
            for current in lineage:
                lineage += (base for base in self._bases(current) if base not in lineage)
            self._lineages[class_] = lineage
        return self._lineages[class_]

    def classes_of(self, type_: Type, near: str) -> list[Owner]:
        """The Python classes of a C++ type."""

        def merit(entry: tuple[Type, Owner, str]) -> tuple[float, ...]:
            bound, owner, path = entry
            arguments = [argument.last for argument in bound.arguments] == [
                argument.last for argument in type_.arguments
            ]
            qualified = bound.name.endswith(type_.name) or type_.name.endswith(bound.name)
            return bool(owner.name), qualified, arguments, nearness(path, near)

        return list(dict.fromkeys(owner for _, owner, _ in best(self._classes_by_type.get(type_.last, ()), merit)))

    def types_of(self, class_: Owner) -> list[Type]:
        return [
            self.terms.type_in(found.fact.type, found.frame)
            for found in self.classes.get(class_, ())
            if found.fact.type
        ]

    def links_of(self, path: str, binding: Binding) -> Iterator[Link]:
        for frame in self.terms.frames(path, binding.function):
            owners = [owner for term in binding.owners for owner in self.terms.owners(term, path, frame)]
            for label in self.terms.labels(binding.name, path, frame):
                for owner in owners or [None]:
                    yield Link(label.text, label.path, label.span, owner, binding, path, frame)

    @cached_property
    def classes(self) -> dict[Owner, list[ClassFact]]:
        found: dict[Owner, list[ClassFact]] = defaultdict(list)
        for path, fact in self.index.find(NativeClass):
            for frame in self.terms.frames(path, fact.function):
                for owner in self.terms.owners(fact.term, path, frame):
                    found[owner].append(ClassFact(path, fact, frame))
        return dict(found)

    def _can_own(self, owner: Owner | None) -> bool:
        return owner is not None and bool(owner.name or owner.at < 0 or owner in self.classes)

    def _bases(self, class_: Owner) -> Iterator[Owner]:
        for path, fact, frame in self.classes.get(class_, ()):
            for base in fact.bases:
                if isinstance(base, str):
                    yield from self.classes_of(self.terms.type_in(base, frame), path)
                else:
                    yield from self.terms.owners(base, path, frame)

    def _names_of(self, owner: Owner, depth: int) -> Iterator[str]:
        if depth > _DEEPEST:
            return
        if (
            owner.name
            and not owner.name.startswith(".")
            and not (is_registry(owner.name) and owner in self._ownership[1])
        ):
            yield owner.name
        exports = [
            (link.owner, link.name)
            for link in self._exports.get(owner, ())
            if link.owner and not is_registry(owner.name)
        ]
        yield from (f"{prefix}.{name}" for whole, name in exports for prefix in self._names_of(whole, depth + 1))
        if not exports:
            titles = (found.fact.title for found in self.classes.get(owner, ()))
            yield from (title.value for title in titles if title and "." in title.value)
            if owner not in self.classes:
                yield from (
                    name for whole in self._ownership[1].get(owner, ()) for name in self._names_of(whole, depth + 1)
                )

    @cached_property
    def _computed(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = defaultdict(list)
        for path, binding in self.index.find(Binding, COMPUTED):
            for link in self.links_of(path, binding):
                if link.name.replace(".", "_").isidentifier():
                    found[link.name].append(link)
        return dict(found)

    @cached_property
    def _exports(self) -> dict[Owner, list[Link]]:
        found: dict[Owner, list[Link]] = defaultdict(list)
        for path, binding in self.index.find(Binding, WITH_VALUE):
            for link in self.links_of(path, binding):
                for value in self.values(link) if link.owner or not binding.needs_owner else ():
                    found[value].append(link)
        return dict(found)

    @cached_property
    def _unexported(self) -> dict[str, list[Link]]:
        """A class that no module is seen to add is bound by the name that it gives itself."""
        found: dict[str, list[Link]] = defaultdict(list)
        for owner, facts in self.classes.items():
            for path, fact, frame in facts if not any(link.owner for link in self._exports.get(owner, ())) else ():
                if fact.title:
                    module, _, name = fact.title.value.rpartition(".")
                    binding = Binding(fact.title, "class", fact.convention, (), fact.function, fact.term)
                    found[name].append(
                        Link(name, path, fact.title.span, Owner(module) if module else None, binding, path, frame)
                    )
        return dict(found)

    @cached_property
    def _ownership(self) -> tuple[dict[Owner, list[Owner]], dict[Owner, list[Owner]]]:
        """The parts of each whole, and the wholes of each part."""
        parts: dict[Owner, list[Owner]] = {}
        wholes: dict[Owner, list[Owner]] = {}
        for path, fact in self.index.find(Ownership):
            for frame in self.terms.frames(path, fact.function):
                for part in self.terms.owners(fact.part, path, frame):
                    for whole in self.terms.owners(fact.whole, path, frame):
                        if part != whole:
                            parts.setdefault(whole, []).append(part)
                            wholes.setdefault(part, []).append(whole)
        return parts, wholes

    @cached_property
    def _named_by_build(self) -> dict[str, list[Owner]]:
        """The registries whose names hold a macro of the build, under each name that its modules would give them."""
        found: dict[str, list[Owner]] = defaultdict(list)
        modules = {target.name.rpartition(".")[2] for _, target in self.index.find(Target)}
        for registry in sorted(self.index.registries()):
            for name in {with_build_name(registry, module) for module in modules} - {registry}:
                found[name].append(Owner(registry))
        return dict(found)

    @cached_property
    def _modules(self) -> dict[str, list[Owner]]:
        found: dict[str, list[Owner]] = defaultdict(list)
        for owner, links in self._exports.items():
            if owner.name and any(link.binding.kind == "module" and not link.binding.owners for link in links):
                found[owner.name.rpartition(".")[2]].append(owner)
        return dict(found)

    @cached_property
    def _classes_by_type(self) -> dict[str, list[tuple[Type, Owner, str]]]:
        found: dict[str, list[tuple[Type, Owner, str]]] = defaultdict(list)
        for owner, facts in self.classes.items():
            for type_ in self.types_of(owner):
                found[type_.last].append((type_, owner, facts[0].path))
        return dict(found)

    @cached_property
    def _classes_by_name(self) -> dict[str, list[Owner]]:
        found: dict[str, list[Owner]] = defaultdict(list)
        for owner in self.classes:
            for name in self.names(owner) if not owner.name else ():
                found[name].append(owner)
        return dict(found)


def is_registry(name: str) -> bool:
    """Python code may add to a registry, and never to an extension module."""
    return ":" in name or name.rpartition(".")[0] in NAMESPACES


def _closure(start: list[Owner], edges: dict[Owner, list[Owner]]) -> list[Owner]:
    found = list(dict.fromkeys(start))
    seen = set(found)
    for owner in found:
        new = [other for other in dict.fromkeys(edges.get(owner, ())) if other not in seen]
        seen.update(new)
        found += new
    return found
