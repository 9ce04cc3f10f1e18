"""From a binding to the code that does its work, and back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, get_args

from ...patterns.languages import HEADERS
from ...patterns.names import ends_with, is_namespace_macro, last_part
from ...patterns.python.specials import CONSTRUCTORS
from ...patterns.text import Span
from ...providers.facts import POINTERS, Binding, Body, Implementation, Member, Registry, Role
from ..db.inputs.facts import FACT_JOBS, WITH_VALUE
from ..db.jobs.job import Job
from ..db.queries import Queries, query
from ..ranking import best
from . import declared
from .backends import NO_BACKENDS, Backends, backend_of, backends_at, default_backend
from .frames import type_in
from .linker import Linker
from .links import Link
from .symbols import NativeFunction, Symbols

_ROLES = get_args(Role)

# The Python functions that the name at a span of a file stands for, each with its own file and span.
FunctionsAt = Callable[[str, Span], list[tuple[str, Span]]]


class Found(NamedTuple):
    """A definition that implements a binding."""

    symbol: str
    path: str
    span: Span
    backends: Backends = NO_BACKENDS
    role: Role = "body"
    hands_on: bool = False  # it may leave its work to other functions
    is_behind: bool = False  # it is one of those
    url: str | None = None  # perhaps empty, if its source is not here; its place is then its binding's
    written: Body | None = None  # if it is inline code


class _Order(NamedTuple):
    """Of a binding's implementations. The least is shown first."""

    role: int  # a body, before a meta function or a derivative
    only_wraps: bool  # as a kernel for `Autocast` does
    is_behind: bool  # a registered function hands its work to it
    backend: tuple[bool, int]


class Bodies(Queries):
    def __init__(self, linker: Linker, symbols: Symbols, functions_at: FunctionsAt) -> None:
        super().__init__(linker.db)
        self._linker, self._symbols, self._functions_at = linker, symbols, functions_at
        self._store, self._facts, self._outlines = linker.store, linker.facts, linker.store.outlines

    def of(self, links: list[Link]) -> list[Found]:
        """What is registered for these bindings."""
        return in_order(item for link in self._with_delegates(links) for item in self._own(link))

    def kernels(self, link: Link) -> Iterator[tuple[str, Implementation]]:
        """What is registered for a binding apart from it, each with its file."""
        if not link.is_internal and (registry := self._registry_of(link)):
            for path, fact in self._kernels_for(link.name, link.binding.overload):
                if self._linker.structure.is_one_registry(fact.registry, registry) and self._may_serve(path, link):
                    yield path, fact

    def pointed_to(self, pointer: str) -> list[Found]:
        """What a pointer leads to that each backend sets, as a dispatch stub is."""
        found: list[Found] = []
        for path, fact in self._pointed_to_by(pointer):
            backends = Backends(fact.body.backends or backends_at(path) or [default_backend()])
            found += (item._replace(backends=backends) for item in self.located(fact.body, path))
        return found

    def _pointed_to_by(self, pointer: str) -> list[tuple[str, Implementation]]:
        return [(path, fact) for path, fact in self._facts.find(Implementation, pointer) if fact.registry == POINTERS]

    def pointers_to(self, symbol: str) -> list[str]:
        """The pointers that may lead to a function of this unqualified name."""
        facts = (fact for _, fact in self._facts.implemented_by(symbol) if isinstance(fact, Implementation))
        return list(dict.fromkeys(fact.name for fact in facts if fact.registry == POINTERS))

    def backends(self, function: NativeFunction) -> list[Backends]:
        """Those of each registration of a function of its name."""
        name = last_part(function.function.name)
        facts = (fact for _, fact in self._facts.implemented_by(name))
        bodies = (body for fact in facts for body in (fact.bodies if isinstance(fact, Binding) else (fact.body,)))
        return [Backends(body.backends) for body in bodies if last_part(body.symbol) == name]

    def is_registered_in(self, path: str, symbol: str) -> bool:
        return any(file == path for file, _ in self._facts.implemented_by(symbol))

    def not_shipped(self, links: list[Link]) -> list[Found]:
        """The functions that an installed package's bindings name, and that only its source has."""
        found: dict[tuple[str, Backends], Found] = {}
        for link in self._with_delegates(links):
            library = self._store.listing.library_at(link.path)
            if library is None or library.source:
                continue
            for body in link.binding.bodies:
                if body.role == "body" and not any(self.located(body, link.file, link)):
                    symbol, span = _plain(body.symbol), self._linker.span(link)
                    url = library.link_to(link.path, self._store.sources.position(link.path, span[0])[0] + 1, symbol)
                    absent = Found(symbol, link.path, span, Backends(body.backends), url=url)
                    found.setdefault((absent.symbol, absent.backends), absent)
        return sorted(found.values(), key=lambda item: item.backends.order)

    def naming(self, symbol: str, job: Job = Job.BINDINGS) -> Iterator[Link]:
        """The bindings whose registrations name a function of this unqualified name."""
        for path, fact in self._facts.implemented_by(symbol, job):
            if isinstance(fact, Binding):
                yield from (link for link in self._linker.structure.links_of(path, fact) if self._is_bound(link))
            elif fact.registry != POINTERS:
                yield from self.served_by(path, fact)
            else:
                yield from self._naming_pointer(fact.name)

    def _naming_pointer(self, pointer: str) -> Iterator[Link]:
        for path, fact in (each for job in FACT_JOBS for each in self._facts.implemented_by(pointer, job)):
            if isinstance(fact, Binding):
                yield from filter(self._is_bound, self._linker.structure.links_of(path, fact))

    def marking(self, path: str) -> Iterator[tuple[Span, Link]]:
        """The bindings that have a body as a place in this file, such as a lambda, each with that place."""
        spans = self._facts.spans(path)
        for fact in self._facts.of_file(path):
            if isinstance(fact, Binding) and (marks := [body.mark for body in fact.bodies if body.mark]):
                links = filter(self._is_bound, self._linker.structure.links_of(path, fact))
                yield from ((spans[mark.number], link) for link in links for mark in marks)
            elif isinstance(fact, Implementation) and (mark := fact.body.mark):
                yield from ((spans[mark.number], link) for link in self.served_by(path, fact))

    def with_delegating(self, links: list[Link]) -> list[Link]:
        """And the bindings whose work these may do."""
        names = dict.fromkeys(link.name for link in links)
        return list(dict.fromkeys((*links, *(each for name in names for each in self._delegating.get(name, ())))))

    def named(self, link: Link, symbol: str) -> Iterator[Found]:
        """What is registered for a binding, as far as it may have this unqualified name."""
        return (found for each in self._with_delegates([link]) for found in self._own(each, symbol))

    def served_by(self, path: str, kernel: Implementation) -> list[Link]:
        """The overload that it names, or else all."""
        registries = dict.fromkeys(each.registry for each in self._linker.placed(path, kernel))
        return [link for each in registries for link in self._overloads(each, kernel.name).get(kernel.overload, [])]

    def derived_with(self, name: str) -> list[Link]:
        """The ops whose formulas call a function or an op of this name."""
        return [link for path, formula in self._facts.formulas_calling(name) for link in self.served_by(path, formula)]

    @query
    def _overloads(self, registry: Registry, name: str) -> dict[str, list[Link]]:
        """Each by its own name, and all under the empty one."""
        found: dict[str, list[Link]] = defaultdict(list)
        for link in self._linker.members(registry, name):
            for overload in {"", link.binding.overload}:
                found[overload].append(link)
        return dict(found)

    def _kernels_for(self, name: str, overload: str) -> list[tuple[str, Implementation]]:
        """Those for this overload and those for all, in the order of their files."""
        numbered = (each for key in {"", overload} for each in self._kernels_by_overload(name).get(key, ()))
        return [(path, kernel) for _, path, kernel in sorted(numbered)]

    @query
    def _kernels_by_overload(self, name: str) -> dict[str, list[tuple[int, str, Implementation]]]:
        found: dict[str, list[tuple[int, str, Implementation]]] = defaultdict(list)
        for number, (path, kernel) in enumerate(self._linker.kernels_named(name)):
            found[kernel.overload].append((number, path, kernel))
        return dict(found)

    def _is_bound(self, link: Link) -> bool:
        return link in self._linker.at_place_of(link)

    def _registry_of(self, link: Link) -> Registry | None:
        for term in link.binding.owners[:1]:
            for owner in self._linker.structure.terms.owners(term, link.file, link.frame)[:1]:
                return owner if isinstance(owner, Registry) else None
        return None

    def _with_delegates(self, links: list[Link]) -> list[Link]:
        return [each for link in links for each in (*self._delegates(link), link)]

    def _delegates(self, link: Link) -> list[Link]:
        """The bindings whose bodies serve this one: its original, a class's constructors, or an op's overload."""
        linker = self._linker
        if originals := linker.originals(link):
            return originals
        if classes := [value for value in linker.structure.values(link) if value in linker.structure.classes]:
            return [each for class_ in classes for name in CONSTRUCTORS for each in linker.inherited(class_, name)]
        if link.binding.kind == "constant":  # it may be a function that was made from a row of its own
            return [
                row
                for row in linker.ownerless(link.name, link.file)
                if row.file == link.file and row.binding.kind == "function"
            ]
        name, _, overload = link.binding.delegate.partition(".")
        registry = name and self._registry_of(link)
        others = self._linker.members(registry, name) if registry else []
        return [other for other in others if other.binding.overload == (overload or link.binding.overload)]

    def _own(self, link: Link, symbol: str = "") -> Iterator[Found]:
        """With a `symbol`, the functions of other unqualified names need not be looked for."""
        if link.is_symbol:
            yield Found(link.name, link.path, self._linker.span(link))
            return

        def is_wanted(body: Body) -> bool:
            return not symbol or body.mark is not None or last_part(body.symbol) in (symbol, *self.pointers_to(symbol))

        for body in filter(is_wanted, link.binding.bodies):
            yield from self.located(body, link.file, link)
        for path, kernel in self.kernels(link):
            if is_wanted(kernel.body):
                yield from self.located(kernel.body, path)

    def _may_serve(self, path: str, link: Link) -> bool:
        """A test's kernel serves only a test's op."""
        is_test = self._store.listing.is_test
        return not is_test(path) or is_test(link.path)

    def located(self, body: Body, path: str, link: Link | None = None) -> Iterator[Found]:
        backends = Backends(body.backends)
        if body.mark and body.is_reference:
            functions = self._functions_at(path, self._facts.span(path, body.mark))
            yield from (Found(body.symbol, file, span, backends, body.role) for file, span in functions)
            return
        if body.mark:
            yield Found(body.symbol, path, self._facts.span(path, body.mark), backends, body.role, written=body)
            return
        if body.header:
            places = declared.definitions(self._store, self._symbols, body, path)
            yield from (Found(body.symbol, file, span) for file, span in places)
            return
        scope, _, member = body.symbol.rpartition("::")
        symbol = f"{type_in(scope, link.frame).name}::{member}" if scope and link else body.symbol
        functions = self._symbols.functions(symbol, path, body.parameters)
        if not functions and link and (pointed := self._pointed_to_by(member)):
            yield from (found for file, fact in pointed for found in self.located(fact.body, file))
        if body.kernel:
            # A namesake in a header, in another namespace, is the op's front, which only calls the dispatcher.
            functions = [f for f in functions if ends_with(f.function.name, symbol) or not f.path.endswith(HEADERS)]
        for found in best(functions, lambda each: backends.may_be_served_by(backend_of(each.path))):
            own = backends.narrowed_to(backend_of(found.path)) if len(functions) > 1 else backends
            yield Found(shown(found), found.path, found.function.span, own, body.role, hands_on=body.kernel)

    @property
    @query
    def _delegating(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = defaultdict(list)
        for path, facts in self._facts.by_file(Job.BINDINGS).items():
            for fact in facts:
                if isinstance(fact, Binding) and fact.delegate:
                    found[fact.delegate.partition(".")[0]] += self._linker.structure.links_of(path, fact)
        for path, fact in self._facts.find(Binding, WITH_VALUE):
            for alias in self._linker.structure.links_of(path, fact) if isinstance(fact.value, Member) else ():
                for original in self._linker.originals(alias):
                    found[original.name].append(alias)
        return dict(found)


def in_order(found: Iterable[Found]) -> list[Found]:
    """Each once: the bodies first, in the backends' order, and then the code behind them."""

    def order(item: Found) -> _Order:
        return _Order(_ROLES.index(item.role), item.backends.only_wrap, item.is_behind, item.backends.order)

    unique: dict[tuple[str, Span], Found] = {}
    for item in sorted(found, key=order):
        unique.setdefault((item.path, item.span), item)
    return list(unique.values())


def shown(found: NativeFunction) -> str:
    """`Shelf::size`, without namespaces."""
    name = _plain(found.function.name)
    is_class = (found.scope[:1].isupper() and not is_namespace_macro(found.scope)) or name == "operator()"
    is_member = is_class and found.scope and name == last_part(found.function.name)
    return f"{found.scope}::{name}" if is_member else name


def _plain(symbol: str) -> str:
    """`fire` for `kiln::fire`, and for `MACRO(fire)`."""
    name = last_part(symbol)
    is_in_macro = name.endswith(")") and not name.startswith("operator")
    return name[name.find("(") + 1 : -1].replace(",", ".") if is_in_macro else name
