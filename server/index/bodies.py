"""From a binding to the code that does its work, and back."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, get_args

from ...patterns.expression import WORD, occurrences, pattern
from ...patterns.names import last_part
from ...patterns.text import Span
from ...providers.facts import STUBS, Binding, Body, Implementation, Role, Text
from ..paths import HEADERS, best, is_test, nearness
from ..workspace.scan import Job
from .linker import Link, Linker, is_registry
from .symbols import Definition, Symbols
from .terms import Owner

_CALLED = pattern(r"(?<! [.>\w] ) ( [^\W\d]\w*+ ) \s*+ (?: <[^;(){}]{0,200}> \s*+ )? \(")
_BACKENDS = ("CPU", "Composite", "CUDA", "HIP", "MPS", "XPU")
_DOES_WORK = pattern(r"\b (?: void | Tensor ) \b")  # what gives anything else only serves the kernel
_ROLES = get_args(Role)
_BACKEND_FOLDERS = {"cpu": "CPU", "cuda": "CUDA", "hip": "HIP", "mps": "MPS", "xpu": "XPU"}
_WRAPPING_BACKENDS = pattern(
    r"""
    Autograd(?<!plicitAutograd) | Autocast | Batched | Vmap | FuncTorch | Functionalize | Tracer |
    ADInplace | Named | Conjugate | Negative | ZeroTensor | BackendSelect
    """
)


class Found(NamedTuple):
    """A definition that implements a binding. `caller` is the symbol of the kernel that it stands behind."""

    symbol: str
    path: str
    span: Span
    backend: str = ""
    role: Role = "body"
    caller: str = ""


class Bodies:
    def __init__(self, linker: Linker, symbols: Symbols) -> None:
        self._linker, self._index, self._symbols = linker, linker.index, symbols

    def of(self, links: list[Link]) -> list[Found]:
        """What implements these bindings: the bodies first, CPU first among those, then the code behind kernels."""
        found = [item for link in links for item in self._of(link, True)]
        found.sort(
            key=lambda item: (
                _ROLES.index(item.role),
                _wraps(item.backend),
                bool(item.caller),
                _backend_order(item.backend),
            )
        )
        unique: dict[tuple[str, Span], Found] = {}
        for item in found:
            unique.setdefault((item.path, item.span), item)
        return list(unique.values())

    def naming(self, symbol: str) -> Iterator[Link]:
        """The bindings whose registrations name a function of this unqualified name."""
        for path, fact in self._index.implemented_by(symbol):
            if isinstance(fact, Binding):
                yield from self._linker.links_of(path, fact)
            elif fact.registry != STUBS:
                yield from self._linker.members(Owner(fact.registry), fact.name)

    def bound_by(self, name: str) -> list[Link]:
        """The bindings that a function of this unqualified name may implement. `of` has the last word."""
        stubs = [
            fact.name
            for _, fact in self._index.implemented_by(name)
            if isinstance(fact, Implementation) and fact.registry == STUBS
        ]
        kernels = [kernel for called in (name, *stubs) for kernel in self._kernels_calling(called)]
        links = [link for symbol in (name, *kernels) for link in self.naming(symbol)]
        return links + [delegating for link in links for delegating in self._delegating.get(link.name, ())]

    def _of(self, link: Link, delegating: bool) -> Iterator[Found]:
        binding = link.binding
        owners = self._linker.terms.owners(binding.owners[0], link.file, link.frame) if binding.owners else []
        registry = owners[0] if owners and is_registry(owners[0].name) else None
        if registry and binding.delegate and delegating:
            name, _, overload = binding.delegate.partition(".")
            for other in self._linker.members(registry, name):
                if other.binding.overload == (overload or binding.overload):
                    yield from self._of(other, False)
        for body in binding.bodies:
            yield from self._locate(body, link.file, link)
        for path, fact in self._index.find_anywhere(Implementation, link.name) if registry else ():
            relative = self._index.listing.relative
            in_scope = not is_test(relative(path)) or is_test(relative(link.path))
            is_ours = registry and self._linker.is_one_registry(fact.registry, registry.name)
            if is_ours and fact.overload in ("", binding.overload) and in_scope:
                yield from self._locate(fact.body, path)

    def _locate(self, body: Body, path: str, link: Link | None = None) -> Iterator[Found]:
        if body.span:
            yield Found(body.symbol, path, body.span, body.backend, body.role)
            return
        scope, _, member = body.symbol.rpartition("::")
        symbol = f"{self._linker.terms.type_in(scope, link.frame).name}::{member}" if scope and link else body.symbol
        for definition in self._symbols.functions(symbol, path, body.parameters):
            name = _shown(definition)
            yield Found(name, definition.path, definition.function.span, body.backend, body.role)
            if body.kernel:
                yield from self._behind(definition, name, body.backend)

    def _behind(self, kernel: Definition, caller: str, backend: str) -> Iterator[Found]:
        """The kernels of the stubs that a kernel calls, and the functions of its backend's sources that it calls."""
        code = self._symbols.sources.native(kernel.path).code
        for name in dict.fromkeys(_CALLED.findall(code, *kernel.function.body) + self._stubs_in(code, kernel)):
            stubs = [(path, fact) for path, fact in self._index.find(Implementation, name) if fact.registry == STUBS]
            for path, fact in stubs:
                for item in self._locate(fact.body, path):
                    yield item._replace(backend=fact.body.backend or _backend_of(path) or "CPU", caller=caller)
            homes = [
                path
                for path in self._index.definers(name)
                if not path.endswith(HEADERS) and (own := _backend_of(path)) and own in backend
            ]
            if homes and not stubs:
                for called in best(self._symbols.functions(name, kernel.path), lambda f: nearness(f.path, kernel.path)):
                    if called.path in homes and called != kernel and _DOES_WORK.search(called.function.returns):
                        yield Found(
                            _shown(called), called.path, called.function.span, _backend_of(called.path), caller=caller
                        )

    def _stubs_in(self, code: str, kernel: Definition) -> list[str]:
        """A stub may also be passed on, as in `unary_op(result, self, abs_stub)`."""
        return [word for word in WORD.findall(code, *kernel.function.body) if word in self._stub_names]

    def _kernels_calling(self, name: str) -> list[str]:
        sources, found = self._symbols.sources, list[str]()
        worth_it = name in self._stub_names or any(map(_backend_of, self._index.definers(name)))
        for path in self._kernel_files if worth_it else ():
            if name in sources.text(path):
                source = sources.native(path)
                callers = (source.function_at(at) for at in occurrences(source.code, name))
                found += (last_part(caller.name) for caller in callers if caller)
        return list(dict.fromkeys(found))

    @cached_property
    def _stub_names(self) -> frozenset[str]:
        names = self._index.names(Implementation, Job.BINDINGS)
        return frozenset(
            name for name in names if any(f.registry == STUBS for _, f in self._index.find(Implementation, name))
        )

    @cached_property
    def _kernel_bindings(self) -> list[tuple[str, Binding]]:
        found = (
            entry for name in self._index.names(Binding, Job.BINDINGS) for entry in self._index.find(Binding, name)
        )
        return [
            (path, b)
            for path, b in found
            if isinstance(b.name, Text) and (b.delegate or any(body.kernel for body in b.bodies))
        ]

    @cached_property
    def _kernel_files(self) -> list[str]:
        symbols = {last_part(body.symbol) for _, binding in self._kernel_bindings for body in binding.bodies}
        return sorted(
            {path for symbol in symbols for path in self._index.definers(symbol) if not path.endswith(HEADERS)}
        )

    @cached_property
    def _delegating(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = {}
        for path, binding in self._kernel_bindings:
            if binding.delegate:
                found.setdefault(binding.delegate.partition(".")[0], []).extend(self._linker.links_of(path, binding))
        return found


def _shown(definition: Definition) -> str:
    """`Shelf::size`, without namespaces; `x` for `MACRO(x)`."""
    *scopes, name = definition.function.name.split("::")
    if name.endswith(")") and not name.startswith("operator"):
        return name[name.find("(") + 1 : -1].replace(",", ".")
    return f"{scopes[-1]}::{name}" if scopes and scopes[-1][:1].isupper() else name


def _backend_of(path: str) -> str:
    folders = path.split(os.sep)[-3:-1]
    return (
        "CUDA"
        if path.endswith(".cu")
        else next((_BACKEND_FOLDERS[f] for f in reversed(folders) if f in _BACKEND_FOLDERS), "")
    )


def _wraps(backend: str) -> bool:
    return _WRAPPING_BACKENDS.search(backend) is not None


def _backend_order(backend: str) -> tuple[int, int]:
    """The plain backends come before their sparse, quantized and other variants."""
    keys = backend.split(", ")
    plain = next((n for n, name in enumerate(_BACKENDS) if any(key.startswith(name) for key in keys)), None)
    if plain is not None or not backend:
        return 0, plain or 0
    return 1, next((n for n, name in enumerate(_BACKENDS) if name in backend), len(_BACKENDS))
