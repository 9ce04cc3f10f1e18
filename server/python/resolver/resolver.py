"""Expressions and names. The other modules of this folder each take one further part of Python's semantics."""

import builtins
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from ....patterns.languages import STUBS
from ....patterns.python import nodes
from ....patterns.python.nodes import Expression
from ....patterns.python.scopes import Definition, Scope, reaching
from ....providers import TRAITS
from ....providers.facts import Export
from ...bindings.linker import Linker
from ...bindings.links import Link
from ...bindings.python_types import PythonType
from ...bindings.results import derived_result
from ...bindings.symbols import Symbols
from ...db.queries import Queries, query
from . import annotations, attributes, calls, containers, decorators, imports, natives, parameters, stubs, two_sided
from .inference import Inference
from .modules import Modules
from .values import (
    MISSING,
    NONE,
    UNKNOWN,
    Anonymous,
    Builtin,
    External,
    Instance,
    Namespace,
    Native,
    PythonClass,
    PythonFunction,
    Unsure,
    Value,
    Values,
    known,
    union,
    unnamed,
)

_MOST_DEFINITIONS = 12  # of one name that are evaluated, the latest first; more reach a use only in a long `if`
_BUILTINS = frozenset(dir(builtins))
_STRING = (Builtin("str"),)


class Guess(Protocol):
    """What an attribute in a file may be, given the values of its receiver, where Python's semantics do not say."""

    def of_unknown(self, resolver: "Resolver", path: str, node: nodes.Attribute, receivers: Values) -> Values: ...

    def of_loaded_module(self, resolver: "Resolver", path: str, node: nodes.Attribute, receivers: Values) -> Values:
        """The receiver may be a module that was built and loaded at run time."""
        ...


class Reach(NamedTuple):
    """The scope that a name is in, its definitions that reach a use, and the offset that they are seen from."""

    scope: Scope
    definitions: list[Definition]
    seen_from: int


class Resolver(Queries):
    def __init__(self, linker: Linker, modules: Modules, guess: Guess) -> None:
        super().__init__(linker.db)
        self.linker, self.modules = linker, modules
        self.store, self.sources = linker.store, linker.store.sources
        self.chain = self.sources.chain
        self.symbols = Symbols(linker)
        self.inference = Inference(self.db)
        self._guess = guess

    def evaluate(self, path: str, node: Expression) -> Values:
        # The commonest three come first, and without `match`, which takes several times as long.
        if type(node) is nodes.Name:
            key = path, self._same_as(path, node), node.name
            return self.inference.step(key, lambda: self.lookup(path, node.name, node.at))
        if type(node) is nodes.Attribute:
            return self.inference.step(
                (path, node.at, node.name), lambda: natives.read(self, self.attribute_at(path, node))
            )
        if type(node) is nodes.Call:
            return calls.result(self, path, node)
        match node:
            case nodes.Constant():
                return (Builtin(node.type),)
            case nodes.Argument(function, index):
                return self.inference.step(
                    (path, function, index), lambda: unnamed(parameters.given(self, path, function, index))
                )
            case nodes.Import():
                return imports.imported(self, path, node)
            case nodes.String() | nodes.Formatted():
                return _STRING
            case nodes.Defined(at):
                return self._defined(path, at)
            case nodes.Typed(annotation, value):
                return annotations.declared(self, path, annotation, value)
            case nodes.Either(options):
                return self.any_of(path, options[:_MOST_DEFINITIONS])
            case nodes.Lambda(at):
                return (Anonymous(path, at),)
            case _:
                return containers.evaluate(self, path, node)

    def any_of(self, path: str, options: Iterable[Expression]) -> Values:
        return union([self.evaluate(path, option) for option in options])

    def attribute_at(self, path: str, node: nodes.Attribute) -> Values:
        """What the attribute is, before a native property is read."""
        if type(node.value) is nodes.Import:
            return imports.imported_name(self, path, node.value, node.name, node.at)
        receivers = self._receivers(path, node.value)
        if any(map(_may_be_loaded, receivers)) and (
            loaded := self._guess.of_loaded_module(self, path, node, receivers)
        ):
            self.inference.guessed = True
            return loaded
        values = union([attributes.attribute(self, receiver, node.name) for receiver in known(receivers)])
        if not known(values) and any(map(self._may_be_anything, receivers)):
            values = self._guess.of_unknown(self, path, node, receivers)
            if values:
                self.inference.guessed = True
            elif Unsure.MISSING in receivers:
                values = MISSING
        if Native not in map(type, values) and (narrowed := self._narrowed(path, node)):
            return self.evaluate(path, narrowed)
        return values or UNKNOWN

    def assignments_at(self, path: str, at: int) -> Iterator[tuple[Values, Expression]]:
        """For `receiver.name = value` with the name at `at`: what the receiver is, and the value."""
        for store in self.chain(path, at)[-1].body.stores:
            if isinstance(store.target, nodes.Attribute) and store.target.at == at:
                yield self.evaluate(path, store.target.value), store.value

    def scope(self, of: PythonClass | PythonFunction) -> Scope:
        return self.sources.chain_to(of.path, of.at)[-1]

    def fields(self, class_: PythonClass, name: str) -> list[Expression]:
        return self.sources.fields(class_.path, self.scope(class_), name)

    def definitions(self, path: str, name: str, offset: int) -> Reach:
        chain = self.chain(path, offset)
        # A function runs after the code around it, and a stub does not run at all.
        is_deferred = path.endswith(STUBS)
        for scope in reversed(chain):
            history = scope.body.definitions.get(name)
            is_visible = scope.kind != "class" or scope is chain[-1]
            if history and is_visible and (found := _in_force(scope, history, offset, is_deferred)):
                return Reach(scope, found, scope.end if is_deferred else offset)
            is_deferred = is_deferred or scope.kind == "function"
        return Reach(chain[0], [], chain[0].end if is_deferred else offset)

    def lookup(self, path: str, name: str, offset: int) -> Values:
        scope, found, seen_from = self.definitions(path, name, offset)
        if scope.kind == "function":
            return union([natives.settled(self, each, self.value_of(path, each)) for each in found[:_MOST_DEFINITIONS]])
        if scope.kind == "module":
            values = imports.with_stars(self, path, name, found, seen_from)
        else:
            values = self.values_of(path, found)
        values = values or imports.exported(self, path, name) or imports.in_files_with(self, path, name)
        return values or ((External(f"builtins.{name}"),) if name in _BUILTINS else MISSING)

    def values_of(self, path: str, definitions: list[Definition]) -> Values:
        return union([self.value_of(path, definition) for definition in definitions[:_MOST_DEFINITIONS]])

    def value_of(self, path: str, definition: Definition) -> Values:
        if definition.at < 0:
            return self.evaluate(path, definition.value)

        def find() -> Values:
            return two_sided.bound(self, path, definition) or self.evaluate(path, definition.value)

        return self.inference.step((path, definition.at), find)

    def exports(self, path: str, at: int | None) -> list[Export]:
        """What fills the class or the name at `at` from a registry or, without an offset, the module."""
        exports = self.sources.own_facts(path).exports.get(at)
        if not exports:
            return []
        return [export for export in exports if not export.module or imports.fills(export, self.modules.of_file(path))]

    @query
    def derived_result(self, link: Link) -> PythonType:
        return derived_result(self.linker, self.symbols, link)

    def _same_as(self, path: str, name: nodes.Name) -> int:
        """An offset that stands for all the uses of a name that must mean the same, so that they are evaluated once.

        Those are the uses in a function that never defines it, or that has surely passed its only definition.
        """
        scope = self.chain(path, name.at)[-1]
        if scope.kind != "function":
            return name.at
        history = scope.body.definitions.get(name.name)
        is_settled = not history or (len(history) == 1 and history[0].start <= name.at <= history[0].end)
        return -scope.start if is_settled else name.at

    def _receivers(self, path: str, node: Expression) -> Values:
        receivers = self.evaluate(path, node)
        if receivers == (NONE,) and isinstance(node, nodes.Name):
            receivers = imports.set_from_outside(self, path, node)
        if len(receivers) > 1 and any(isinstance(each, External) and each.name.endswith("()") for each in receivers):
            # What may as well be a library's object is left to the Python server.
            return tuple(receiver for receiver in receivers if not isinstance(receiver, Instance))
        return receivers

    def _may_be_anything(self, receiver: Value) -> bool:
        return isinstance(receiver, Unsure) or attributes.registry_of(self, receiver) is not None

    def _narrowed(self, path: str, node: nodes.Attribute) -> Expression | None:
        """What an `isinstance(self.pot, Pot)` before it says of `self.pot`."""
        history = self.chain(path, node.at)[-1].body.definitions.get(nodes.dotted(node))
        if not history:
            return None
        found, is_sure = reaching(history, node.at)
        return found[-1].value if is_sure else None

    def _defined(self, path: str, at: int) -> Values:
        chain = self.sources.chain_to(path, at)
        if path.endswith(STUBS) and (native := stubs.declared(self, path, [scope.name for scope in chain[1:]])):
            return native
        twins = decorators.native_twins(self, path, chain[-1]) if chain[-1].decorators else ()
        if chain[-1].kind == "class":
            return (*twins, PythonClass(path, at))
        return decorators.natives_behind(self, path, chain[-1], chain[-1].name) or (*twins, PythonFunction(path, at))


def _may_be_loaded(receiver: Value) -> bool:
    if type(receiver) is External:
        return receiver.name.endswith("()") and receiver.name.partition(".")[0] not in imports.WELL_KNOWN
    return type(receiver) is Unsure or (type(receiver) is Namespace and receiver.registry in TRAITS.of_loaded_modules)


def _in_force(scope: Scope, history: list[Definition], offset: int, is_deferred: bool) -> list[Definition]:
    found, is_sure = reaching(history, offset)
    is_narrowed = is_sure and found[-1].confined
    if is_deferred and not is_narrowed and (scope.kind == "module" or not found):
        found, _ = reaching(history, scope.end)
    if found or scope.kind == "class":
        return found
    # It is set later in a loop, or named ahead in an annotation. The assignment that the use stands in does not count.
    return [
        each for each in history if not (each.confined or each.at == offset or 0 <= each.at <= offset <= each.start)
    ]
