"""The calls that native functions make, and those that are made of them."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

from ...patterns.languages import HEADERS, PREPROCESSED
from ...patterns.names import last_part
from ...patterns.outline import LAMBDA, CallSite
from ...patterns.text import Span
from ...providers import TRAITS
from ..bindings.backends import backend_of, backends_at
from ..bindings.bodies import Bodies
from ..bindings.linker import Linker
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction, Symbols
from ..db.queries import Queries, query
from ..paths import nearness
from ..ranking import best
from . import ops
from .choosing import Chooser, may_qualify
from .nodes import Bound, Edge, Node, Outside, mention
from .objects import Objects
from .tables import MOST_REGISTRARS, Calls, Tables
from .visibility import Visibility

# Functions of different names that call one. The launchers of one op and its variants have fewer, as a rule.
_MANY_CALLERS = 6
_FILES_OF_ONE_OP = 3  # that call a function: its CPU's, its CUDA's and a shared one
_MANY_FILES = 12  # that call a name, for each that defines it; then its callers need not be counted


class NativeCalls(Queries):
    def __init__(self, linker: Linker, symbols: Symbols, bodies: Bodies) -> None:
        super().__init__(linker.db)
        self._linker, self._bodies, self._outlines = linker, bodies, linker.store.outlines
        self._visibility = Visibility(linker.store)
        self._chooser = Chooser(linker.store, symbols, self._visibility)
        self._objects = Objects(linker.store, symbols, self._visibility, self._chooser)
        calls = Calls(self._sites_named, self._direct_callers, self._direct_callees)
        self.tables = Tables(linker.store, self._visibility, calls)

    def at(self, path: str, span: Span, name: str = "") -> list[NativeFunction]:
        """The functions or the lambda whose name has this span. Of a template's several, those of the given name."""
        found = [NativeFunction(path, each) for each in self._outlines.index(path).at(span)]
        return [each for each in found if last_part(name) in each.function.name] or found

    def around(self, path: str, offset: int) -> list[NativeFunction]:
        """The innermost functions, lambdas or tables that hold an offset."""
        return [NativeFunction(path, each) for each in self._outlines.index(path).around(offset)]

    def callees(self, caller: NativeFunction) -> list[Edge]:
        """In the order of the code, and each once."""
        return [edge for edge in self._all_callees(caller) if edge.role == "body"]

    def derivatives(self, caller: NativeFunction) -> list[Edge]:
        """What runs in the backward pass because of it."""
        return [edge for edge in self._all_callees(caller) if edge.role == "derivative"]

    def handed_to(self, lambda_: NativeFunction) -> list[Edge]:
        """The function whose call is all of a lambda's body."""
        name = lambda_.function.hands_on_to
        sites = self._outlines.calls(lambda_.path, lambda_.function) if name else []
        calls = (site for site in sites if last_part(site.name) == name and site.form in ("function", "method"))
        edges = (edge for site in islice(calls, 1) for edge in self.targets_of(lambda_, site) if edge.reach == "call")
        return [edge for edge in edges if isinstance(edge.node, NativeFunction) and not edge.node.function.is_forwarder]

    def callers(self, callee: NativeFunction) -> Iterator[Edge]:
        """The nearest first, and native tests last. They are found as they are taken."""
        return _each_once(self._up_through_forwarders(callee, {callee}))

    def callers_of_op(self, links: tuple[Link, ...]) -> Iterator[Edge]:
        places = {link.place for link in links}

        def is_meant(node: Node) -> bool:
            return isinstance(node, Bound) and any(link.place in places for link in node.links)

        names = [] if all(map(ops.is_minor, links)) else ops.spellings(links[0]) or [links[0].name]
        direct = (edge for name in names for edge in self._calling(name, self._callers_of_name(name), is_meant))
        return _each_once(chain.from_iterable(self._seen_through(edge, set()) for edge in direct))

    @query
    def is_utility(self, function: NativeFunction) -> bool:
        """Whether many others call it, so that it is no one binding's work."""
        return self._is_called_everywhere(function) or self._has_many_callers(function)

    def is_widespread(self, function: NativeFunction) -> bool:
        """Whether it is a utility, and not just that of one file or op."""
        files = self._files_calling(function, last_part(function.function.name))
        return len(files) > _FILES_OF_ONE_OP and self.is_utility(function)

    @query
    def _callers_of_name(self, name: str) -> list[str]:
        return self._outlines.callers(name)

    @property
    @query
    def _with_kernels(self) -> set[str]:
        return set(self._outlines.with_kernels())

    def _is_called_everywhere(self, function: NativeFunction) -> bool:
        name = last_part(function.function.name)
        files = len(self._files_calling(function, name))
        # What a header has for the host alone is a library's, and seldom one op's launcher.
        is_of_library = function.path.endswith(HEADERS) and not (
            backend_of(function.path) or function.path in self._with_kernels
        )
        return files > _MANY_FILES and (is_of_library or files > _MANY_FILES * len(self._outlines.definers(name)))

    def _has_many_callers(self, function: NativeFunction) -> bool:
        names: set[str | Span] = set()
        for edge in self.callers(function):
            if isinstance(edge.node, NativeFunction):
                caller = edge.node.function
                names.add(caller.span if caller.name == LAMBDA else caller.name)
            if len(names) > _MANY_CALLERS:
                return True
        return False

    @query
    def _all_callees(self, caller: NativeFunction) -> list[Edge]:
        return _merged(self._through_forwarders(caller, {caller}))

    def _through_forwarders(self, caller: NativeFunction, seen: set[NativeFunction]) -> Iterator[Edge]:
        """A macro that is used everywhere checks or dispatches, and calls nothing of its user's."""
        for site in self._outlines.calls(caller.path, caller.function):
            for edge in (*self.targets_of(caller, site), *self._entries_read_at(caller, site)):
                if not (isinstance(edge.node, NativeFunction) and edge.node.function.is_forwarder):
                    yield edge
                elif edge.node not in seen and not self._is_called_everywhere(edge.node):
                    seen.add(edge.node)
                    yield from (_behind(edge, inner) for inner in self._through_forwarders(edge.node, seen))

    def _entries_read_at(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        table = self.tables.looked_up_at(caller, site)
        registrars = self.tables.registrars(table) if table else []
        return list(map(mention, registrars)) if len(registrars) <= MOST_REGISTRARS else []

    def _up_through_forwarders(self, callee: NativeFunction, seen: set[NativeFunction]) -> Iterator[Edge]:
        """What nothing is seen to call may fill a table, which its readers then stand for."""
        above = (each for edge in self._naming(callee) for each in self._seen_through(edge, seen))
        if first := next(above, None):
            yield from chain([first], above)
        else:
            for reader in self.tables.readers(callee):
                yield from self._seen_through(mention(reader), seen)

    def _naming(self, callee: NativeFunction) -> Iterator[Edge]:
        """The functions and forwarders that call it by its name, by its class's, or through a dispatch stub."""
        name = last_part(callee.function.name)
        for spelled in dict.fromkeys((callee.scope, name) if self._objects.may_run_unnamed(callee) else (name,)):
            files = sorted(self._files_calling(callee, spelled), key=lambda path: -nearness(path, callee.path))
            files.sort(key=self._linker.store.listing.is_test)
            yield from self._calling(spelled, files, lambda node: node == callee)
        for pointer in self._bodies.pointers_to(name):
            yield from self._calling(pointer, self._outlines.callers(pointer), lambda node: node == callee)

    def _seen_through(self, edge: Edge, seen: set[NativeFunction]) -> Iterator[Edge]:
        if not (isinstance(edge.node, NativeFunction) and edge.node.function.is_forwarder):
            yield edge
        elif edge.node not in seen and not self._is_called_everywhere(edge.node):
            seen.add(edge.node)
            yield from (_behind(edge, outer) for outer in self._up_through_forwarders(edge.node, seen))

    def _direct_callers(self, callee: NativeFunction) -> Iterator[NativeFunction]:
        return (edge.node for edge in self._naming(callee) if isinstance(edge.node, NativeFunction))

    def _direct_callees(self, caller: NativeFunction) -> Iterator[NativeFunction]:
        sites = self._outlines.calls(caller.path, caller.function)
        edges = (edge for site in sites for edge in self.targets_of(caller, site))
        return (edge.node for edge in edges if isinstance(edge.node, NativeFunction))

    def _sites_named(self, name: str) -> Iterator[tuple[NativeFunction, CallSite]]:
        return (each for path in self._callers_of_name(name) for each in self._sites_in(path).get(name, ()))

    def _files_calling(self, callee: NativeFunction, name: str) -> list[str]:
        files = self._callers_of_name(name)
        is_in_source = callee.path.endswith(PREPROCESSED) and not callee.path.endswith(HEADERS)
        if callee.function.private and is_in_source and len(self._outlines.definers(name)) > 1:
            files = [path for path in files if path == callee.path]
        return files

    def _calling(self, name: str, files: list[str], is_meant: Callable[[Node], bool]) -> Iterator[Edge]:
        for path in files:
            for caller, site in self._sites_in(path).get(name, ()):
                for edge in self.targets_of(caller, site):
                    if is_meant(edge.node):
                        yield Edge(caller, edge.is_guess, role=edge.role, reach=edge.reach)

    @query
    def _sites_in(self, path: str) -> dict[str, list[tuple[NativeFunction, CallSite]]]:
        outline, sites = self._outlines.of(path), dict[str, list[tuple[NativeFunction, CallSite]]]()
        for function in (*outline.functions, *outline.lambdas, *outline.forwarders):
            caller = NativeFunction(path, function)
            for site in self._outlines.calls(path, function):
                for word in site.words:
                    sites.setdefault(word, []).append((caller, site))
        return sites

    @query
    def targets_of(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        """They may be forwarders."""
        name = last_part(site.name)
        if site.form in ("store", "launch"):
            return []
        if site.form == "string":
            return list(map(mention, self._kernels_named(caller, site.name) or ops.asked_for(self._linker, site.name)))
        if site.form == "value" and self._bodies.is_registered_in(caller.path, name):
            return []  # it is given to a binding here, which is what calls it
        if site.form != "method" and (pointed := self._bodies.pointed_to(name)):
            devices = [backends_at(caller.path)] if backend_of(caller.path) else self._bodies.backends(caller)
            return [
                Edge(function, is_listed=True, backends=found.backends)
                for found in best(
                    pointed, lambda each: any(own.may_be_served_by(str(each.backends)) for own in devices)
                )
                for function in self.at(found.path, found.span, found.symbol)
            ]
        if (edges := ops.called(self._linker, caller, site)) is not None:
            return edges
        edges = self._defined_for(caller, site)
        edges += self._objects.through_base(caller, site, edges)
        if not edges and site.form == "function" and any(vendor.match(site.name) for vendor in TRAITS.vendor_calls):
            return [Edge(Outside(site.name, caller.path, site.at))]
        return edges

    def _defined_for(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        if not self._outlines.definers(last_part(site.name)):
            return []
        functions = [] if site.form == "made" else self._chooser.functions(caller, site)
        return functions if functions or site.form == "method" else self._objects.made_at(caller, site)

    def _kernels_named(self, caller: NativeFunction, written: str) -> list[NativeFunction]:
        """Source that is compiled at run time may include any file."""
        *qualifiers, name = written.split("::")
        paths = self._visibility.definers(name, caller.path)
        kernels = (each for path in paths for each in self._visibility.in_file(path, name) if each.function.is_kernel)
        fitting = (each for each in kernels if may_qualify(qualifiers, each.function.name.split("::")[:-1]))
        return best(fitting, lambda each: nearness(each.path, caller.path))


def _behind(forwarder: Edge, edge: Edge) -> Edge:
    reach = edge.reach if forwarder.reach == "call" else forwarder.reach
    return edge._replace(is_guess=True, reach=reach) if forwarder.is_guess else edge


def _merged(edges: Iterator[Edge]) -> list[Edge]:
    """One for each function, op or name outside, which is a guess only if all of its calls are."""
    merged: dict[object, Edge] = {}
    for edge in edges:
        node = edge.node
        key = node.links[0].name if isinstance(node, Bound) else node.name if isinstance(node, Outside) else node
        first = merged.setdefault(key, edge)
        if isinstance(node, Bound) and isinstance(first.node, Bound):
            links = sorted(
                {*first.node.links, *node.links},
                key=lambda link: (link.binding.overload != "default", link.mark.number),
            )
            first = first._replace(node=Bound(tuple(links)))
        reach = "call" if edge.reach == "call" else first.reach
        merged[key] = first._replace(is_guess=first.is_guess and edge.is_guess, reach=reach)
    return list(merged.values())


def _each_once(edges: Iterator[Edge]) -> Iterator[Edge]:
    seen: set[Node] = set()
    for edge in edges:
        if edge.node not in seen:
            seen.add(edge.node)
            yield edge
