"""From a binding to the code that does its work, and back."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple, get_args

from ...patterns.languages import HEADERS
from ...patterns.names import ends_with, last_part
from ...patterns.text import Span
from ...providers import TRAITS
from ...providers.facts import INTERNAL, POINTERS, SYMBOLS, Binding, Body, Implementation, Registry, Role, Text
from ..paths import is_test, nearness
from ..ranking import best
from . import declared
from .backends import backend_of, backend_order, default_backend, only_wraps
from .frames import type_in
from .linker import Linker
from .links import Link
from .symbols import NativeFunction, Symbols

_CONSTRUCTORS = ("__init__", "__new__")
_ROLES = get_args(Role)

# The Python functions that the name at a span of a file stands for, each with its own file and span.
FunctionsAt = Callable[[str, Span], list[tuple[str, Span]]]


class Found(NamedTuple):
    """A definition that implements a binding. `caller` is the symbol of the kernel that it stands behind.

    One whose source is not here has its binding's place, and a `url`, which may be empty.
    """

    symbol: str
    path: str
    span: Span
    backend: str = ""
    role: Role = "body"
    caller: str = ""
    url: str | None = None


class Bodies:
    """Valid as long as its linker is."""

    def __init__(self, linker: Linker, symbols: Symbols, functions_at: FunctionsAt) -> None:
        self._linker, self._symbols, self._functions_at = linker, symbols, functions_at
        self._store, self._facts, self._outlines = linker.store, linker.facts, linker.store.outlines

    def of(self, links: list[Link]) -> list[Found]:
        """What implements these bindings: the bodies first, in the backends' order, then the code behind kernels."""

        def order(item: Found) -> tuple[int, bool, bool, tuple[bool, int]]:
            return _ROLES.index(item.role), only_wraps(item.backend), bool(item.caller), backend_order(item.backend)

        found = [item for link in self._with_delegates(links) for item in self._own(link)]
        unique: dict[tuple[str, Span], Found] = {}
        for item in sorted(found, key=order):
            unique.setdefault((item.path, item.span), item)
        return list(unique.values())

    def not_shipped(self, links: list[Link]) -> list[Found]:
        """The functions that an installed package's bindings name, and that only its source has."""
        found: dict[tuple[str, str], Found] = {}
        for link in self._with_delegates(links):
            library = self._store.listing.library_at(link.path)
            if library is None or library.source:
                continue
            for body in link.binding.bodies:
                if body.role == "body" and not any(self._locate(body, link.file, link)):
                    absent = Found(
                        _plain(body.symbol), link.path, self._linker.span(link), body.backend, url=library.link
                    )
                    found.setdefault((absent.symbol, body.backend), absent)
        return sorted(found.values(), key=lambda item: backend_order(item.backend))

    def naming(self, symbol: str) -> Iterator[Link]:
        """The bindings whose registrations name a function of this unqualified name."""
        for path, fact in self._facts.implemented_by(symbol):
            if isinstance(fact, Binding):
                yield from (link for link in self._linker.links_of(path, fact) if self._is_bound(link))
            elif fact.registry != POINTERS:
                yield from self._linker.members(fact.registry, fact.name)

    def bound_by(self, name: str) -> list[Link]:
        """The bindings that a function of this unqualified name may implement. `of` has the last word."""
        pointers = [
            fact.name
            for _, fact in self._facts.implemented_by(name)
            if isinstance(fact, Implementation) and fact.registry == POINTERS
        ]
        kernels = [kernel for called in (name, *pointers) for kernel in self._kernels_calling(called)]
        links = [link for symbol in (name, *kernels) for link in self.naming(symbol)]
        return links + [delegating for link in links for delegating in self._delegating.get(link.name, ())]

    def _is_bound(self, link: Link) -> bool:
        return link in self._linker.named_or_internal(link.name)

    def _registry_of(self, link: Link) -> Registry | None:
        for term in link.binding.owners[:1]:
            for owner in self._linker.terms.owners(term, link.file, link.frame)[:1]:
                return owner if isinstance(owner, Registry) else None
        return None

    def _with_delegates(self, links: list[Link]) -> list[Link]:
        return [each for link in links for each in (*self._delegates(link), link)]

    def _delegates(self, link: Link) -> list[Link]:
        """The bindings whose bodies serve this one: a class's constructors, or another overload of an op."""
        linker = self._linker
        if classes := [value for value in linker.values(link) if value in linker.classes]:
            return [each for class_ in classes for name in _CONSTRUCTORS for each in linker.inherited(class_, name)]
        if link.binding.kind == "constant":  # it may be a function that was made from a row of its own
            return [
                row
                for row in linker.orphans(link.name, link.file)
                if row.file == link.file and row.binding.kind == "function"
            ]
        name, _, overload = link.binding.delegate.partition(".")
        registry = name and self._registry_of(link)
        others = self._linker.members(registry, name) if registry else []
        return [other for other in others if other.binding.overload == (overload or link.binding.overload)]

    def _own(self, link: Link) -> Iterator[Found]:
        if link.owner == SYMBOLS:
            yield Found(link.name, link.path, self._linker.span(link))
            return
        for body in link.binding.bodies:
            yield from self._locate(body, link.file, link)
        if link.owner != INTERNAL and (registry := self._registry_of(link)):
            for path, fact in self._facts.find_anywhere(Implementation, link.name):
                if self._linker.is_one_registry(fact.registry, registry) and self._serves(path, fact, link):
                    yield from self._locate(fact.body, path)

    def _serves(self, path: str, kernel: Implementation, link: Link) -> bool:
        """A test's kernel serves only a test's op."""
        relative = self._store.listing.relative
        is_in_reach = not is_test(relative(path)) or is_test(relative(link.path))
        return is_in_reach and kernel.overload in ("", link.binding.overload)

    def _locate(self, body: Body, path: str, link: Link | None = None) -> Iterator[Found]:
        if body.mark and body.is_reference:
            functions = self._functions_at(path, self._facts.span(path, body.mark))
            yield from (Found(body.symbol, file, span, body.backend, body.role) for file, span in functions)
            return
        if body.mark:
            yield Found(body.symbol, path, self._facts.span(path, body.mark), body.backend, body.role)
            return
        if body.header:
            places = declared.definitions(self._store, self._symbols, body, path)
            yield from (Found(body.symbol, file, span) for file, span in places)
            return
        scope, _, member = body.symbol.rpartition("::")
        symbol = f"{type_in(scope, link.frame).name}::{member}" if scope and link else body.symbol
        for found in self._symbols.functions(symbol, path, body.parameters):
            # A kernel's namesake in a header, in another namespace, is the op's front, which only calls the dispatcher.
            if body.kernel and found.path.endswith(HEADERS) and not ends_with(found.function.name, symbol):
                continue
            yield Found(_shown(found), found.path, found.function.span, body.backend, body.role)
            if body.kernel:
                yield from self._behind(found, body.backend)

    def _behind(self, kernel: NativeFunction, backend: str) -> Iterator[Found]:
        """What the pointers that a kernel calls or passes on lead to, and its helpers in its backend's sources."""
        calls = self._outlines.calls(kernel.path, kernel.function)
        called = [last_part(call.name) for call in calls if call.form == "function"]
        passed = [name for call in calls if (name := last_part(call.name)) in self._pointers]
        for name in dict.fromkeys(called + passed):
            found = self._pointed_to(name) if name in self._pointers else self._helpers(kernel, name, backend)
            yield from (item._replace(caller=_shown(kernel)) for item in found)

    def _pointed_to(self, pointer: str) -> Iterator[Found]:
        for path, fact in self._pointers[pointer]:
            backend = fact.body.backend or backend_of(path) or default_backend()
            yield from (item._replace(backend=backend) for item in self._locate(fact.body, path))

    def _helpers(self, kernel: NativeFunction, name: str, backend: str) -> Iterator[Found]:
        sources = (path for path in self._outlines.definers(name) if not path.endswith(HEADERS))
        homes = [path for path in sources if (own := backend_of(path)) and own in backend]
        if not homes:
            return
        for called in best(self._symbols.functions(name, kernel.path), lambda f: nearness(f.path, kernel.path)):
            does_work = any(result.search(called.function.returns) for result in TRAITS.kernel_results)
            if does_work and called.path in homes and called != kernel:
                yield Found(_shown(called), called.path, called.function.span, backend_of(called.path))

    def _kernels_calling(self, name: str) -> list[str]:
        if name not in self._pointers and not any(map(backend_of, self._outlines.definers(name))):
            return []
        files = {path for symbol in self._kernel_symbols for path in self._outlines.definers(symbol)}
        callers = [
            last_part(function.name)
            for path in sorted(files)
            if not path.endswith(HEADERS) and self._outlines.may_call(path, name)
            for function in self._outlines.of(path).functions
            if any(last_part(call.name) == name for call in self._outlines.calls(path, function))
        ]
        return list(dict.fromkeys(callers))

    @cached_property
    def _pointers(self) -> dict[str, list[tuple[str, Implementation]]]:
        found: dict[str, list[tuple[str, Implementation]]] = defaultdict(list)
        for name in self._facts.names(Implementation):
            for path, fact in self._facts.find(Implementation, name):
                if fact.registry == POINTERS:
                    found[name].append((path, fact))
        return dict(found)

    @cached_property
    def _kernel_bindings(self) -> list[tuple[str, Binding]]:
        return [
            (path, binding)
            for name in self._facts.names(Binding)
            for path, binding in self._facts.find(Binding, name)
            if isinstance(binding.name, Text) and (binding.delegate or any(body.kernel for body in binding.bodies))
        ]

    @cached_property
    def _kernel_symbols(self) -> set[str]:
        return {last_part(body.symbol) for _, binding in self._kernel_bindings for body in binding.bodies}

    @cached_property
    def _delegating(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = defaultdict(list)
        for path, binding in self._kernel_bindings:
            if binding.delegate:
                found[binding.delegate.partition(".")[0]] += self._linker.links_of(path, binding)
        return dict(found)


def _shown(found: NativeFunction) -> str:
    """`Shelf::size`, without namespaces."""
    name = _plain(found.function.name)
    is_member = found.scope[:1].isupper() and name == last_part(found.function.name)
    return f"{found.scope}::{name}" if is_member else name


def _plain(symbol: str) -> str:
    """`fire` for `kiln::fire`, and for `MACRO(fire)`."""
    name = last_part(symbol)
    is_in_macro = name.endswith(")") and not name.startswith("operator")
    return name[name.find("(") + 1 : -1].replace(",", ".") if is_in_macro else name
