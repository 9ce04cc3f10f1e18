"""Expressions and names. The other modules of this folder each take one further part of Python's semantics."""

import builtins
from collections.abc import Iterable, Iterator
from functools import cached_property

from ...patterns.python import nodes
from ...patterns.python.nodes import Expression
from ...patterns.python.scopes import Definition, Scope, reaching
from ...providers.facts import SYMBOLS, Export, Fact
from ..index.library import Library
from ..index.linker import Link, Linker
from ..index.results import Results
from ..index.symbols import Symbols
from ..index.terms import Owner
from ..paths import STUBS
from ..workspace.scan import Job, scan_python
from ..workspace.sources import Sources
from . import annotations, attributes, calls, containers, imports, natives, parameters
from .guess import Guesser
from .memo import Memo
from .modules import Modules
from .rivals import Rivals
from .values import (
    MISSING,
    NONE,
    UNKNOWN,
    Anonymous,
    Builtin,
    Class,
    External,
    Function,
    Instance,
    Native,
    Unsure,
    Values,
    known,
    union,
    unnamed,
)

_MOST_DEFINITIONS = 12
_BUILTINS = frozenset(dir(builtins))


class Resolver:
    """Valid until any file changes. An expression needs only its file: the offsets in it say which scope it is in."""

    def __init__(self, sources: Sources, modules: Modules, linker: Linker, symbols: Symbols) -> None:
        self.sources, self.modules, self.linker = sources, modules, linker
        self.results, self.library = Results(linker, symbols), Library(symbols)
        self.index = linker.index
        self.memo = Memo()
        self._facts: dict[str, list[Fact]] = {}

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals(self)

    @cached_property
    def guesser(self) -> Guesser:
        return Guesser(self)

    def evaluate(self, path: str, node: Expression) -> Values:
        match node:
            case nodes.Name(name, at):
                return self.memo.step((path, at, name), lambda: self.lookup(path, name, at))
            case nodes.Attribute(_, name, at):
                return self.memo.step((path, at, name), lambda: natives.read(self, self.attribute_at(path, node)))
            case nodes.Import():
                return imports.imported(self, path, node)
            case nodes.Call():
                return calls.result(self, path, node)
            case nodes.Defined(at):
                return self._defined(path, at)
            case nodes.Argument(function, index):
                return self.memo.step(
                    (path, function, index), lambda: unnamed(parameters.given(self, path, function, index))
                )
            case nodes.Typed(annotation, value):
                return annotations.declared(self, path, annotation, value)
            case nodes.Either(options):
                return self.any_of(path, options[:_MOST_DEFINITIONS])
            case nodes.String():
                return (Builtin("str"),)
            case nodes.Constant(type_):
                return (Builtin(type_),)
            case nodes.Lambda(at):
                return (Anonymous(path, at),)
            case nodes.Unknown():
                return UNKNOWN
            case _:
                return containers.evaluate(self, path, node)

    def any_of(self, path: str, options: Iterable[Expression]) -> Values:
        return union(self.evaluate(path, option) for option in options)

    def attribute_at(self, path: str, node: nodes.Attribute) -> Values:
        """What the attribute is, before a native property is read."""
        if isinstance(node.value, nodes.Import):
            return imports.imported_name(self, path, node.value, node.name, node.at)
        receivers = self.evaluate(path, node.value)
        if receivers == (NONE,) and isinstance(node.value, nodes.Name):
            receivers = imports.set_from_outside(self, path, node.value)
        if any(isinstance(receiver, External) and receiver.name.endswith("()") for receiver in receivers):
            # What may as well be a library's object is left to the Python server.
            receivers = tuple(receiver for receiver in receivers if not isinstance(receiver, Instance))
        values = union(attributes.attribute(self, receiver, node.name) for receiver in known(receivers))
        if not known(values) and any(
            isinstance(receiver, Unsure) or attributes.is_reflected(self, receiver) for receiver in receivers
        ):
            missing = Unsure.MISSING in receivers
            values = self.guesser.attribute(path, node, receivers) or (MISSING if missing else UNKNOWN)
        if (name := nodes.dotted(node)) and (history := self.chain(path, node.at)[-1].body.definitions.get(name)):
            narrowed, sure = reaching(history, node.at)
            if sure and not any(isinstance(value, Native) for value in values):
                return self.evaluate(path, narrowed[-1].value)
        return values or UNKNOWN

    def chain(self, path: str, offset: int) -> list[Scope]:
        return self.sources.summary(path).chain(offset)

    def assignments_at(self, path: str, at: int) -> Iterator[tuple[Values, Expression]]:
        """For `holder.name = value` with the name at `at`: what the holder is, and the value."""
        for store in self.chain(path, at)[-1].body.stores:
            if isinstance(store.target, nodes.Attribute) and store.target.at == at:
                yield self.evaluate(path, store.target.value), store.value

    def scope(self, of: Class | Function) -> Scope:
        return self.sources.summary(of.path).chain_to(of.at)[-1]

    def fields(self, class_: Class, name: str) -> list[Expression]:
        return self.sources.whole(class_.path).fields(self.scope(class_), name)

    def definitions(self, path: str, name: str, offset: int) -> tuple[Scope, list[Definition], int]:
        """The scope that a name at `offset` is in, the definitions that reach it, and the offset they are seen from."""
        chain = self.chain(path, offset)
        deferred = path.endswith(STUBS)
        for scope in reversed(chain):
            history = scope.body.definitions.get(name, [])
            if history and (scope.kind != "class" or scope is chain[-1]):
                found, sure = reaching(history, offset)
                if deferred and not (sure and found[-1].confined) and (scope.kind == "module" or not found):
                    found, _ = reaching(history, scope.end)
                if not found and scope.kind != "class":  # set later in a loop, or named ahead in an annotation
                    found = [
                        d for d in history if not d.confined and not 0 <= d.at <= offset <= d.start and d.at != offset
                    ]
                if found:
                    return scope, found, scope.end if deferred else offset
            deferred = deferred or scope.kind == "function"
        return chain[0], [], chain[0].end if deferred else offset

    def lookup(self, path: str, name: str, offset: int) -> Values:
        scope, found, seen_from = self.definitions(path, name, offset)
        if scope.kind == "function":
            return union(natives.settled(self, d, self.value_of(path, d)) for d in found[:_MOST_DEFINITIONS])
        values = (
            imports.with_stars(self, path, name, found, seen_from)
            if scope.kind == "module"
            else self.values_of(path, found)
        )
        values = values or imports.exported(self, path, name)
        return values or ((External(f"builtins.{name}"),) if name in _BUILTINS else MISSING)

    def values_of(self, path: str, definitions: list[Definition]) -> Values:
        return union(self.value_of(path, definition) for definition in definitions[:_MOST_DEFINITIONS])

    def value_of(self, path: str, definition: Definition) -> Values:
        if definition.at < 0:
            return self.evaluate(path, definition.value)
        return self.memo.step((path, definition.at), lambda: self.evaluate(path, definition.value))

    def facts(self, path: str) -> list[Fact]:
        """A Python file's own facts, without waiting for those of all the others."""
        if Job.PYTHON in self.index.ready:
            return self.index.facts_of(path, Job.PYTHON)
        if path not in self._facts:
            self._facts[path] = scan_python(
                self.sources.text(path), lambda: self.sources.summary(path), self.index.listing.conventions
            ).facts
        return self._facts[path]

    def exports(self, path: str, at: int | None) -> list[Export]:
        exports = [fact for fact in self.facts(path) if isinstance(fact, Export) and fact.at == at]
        return [e for e in exports if not e.module or f".{self.modules.of_file(path).name}".endswith(f".{e.module}")]

    def registered(self, registry: str, name: str) -> list[Link]:
        return self.library.functions(name) if registry == SYMBOLS else self.linker.inherited(Owner(registry), name)

    def _defined(self, path: str, at: int) -> Values:
        chain = self.sources.summary(path).chain_to(at)
        if path.endswith(STUBS) and (native := natives.declared_by_stub(self, path, [s.name for s in chain[1:]])):
            return native
        return (Class(path, at) if chain[-1].kind == "class" else Function(path, at),)
