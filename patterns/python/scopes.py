"""Python code as nested scopes, and which of a name's definitions are in force at an offset."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from ..record import Record
from ..text import Span
from .nodes import (
    Attribute,
    Call,
    Collection,
    Either,
    Expression,
    Import,
    Name,
    Operation,
    String,
    Subscript,
    Typed,
    dotted,
    last_name,
    parts,
    walk,
)
from .specials import Construct, Special, specials

Site = Name | Attribute | Import | String
_SITES = (Name, Attribute, String, Import)
STAR = "*"
_AT, _START = attrgetter("at"), attrgetter("start")


class Definition(Record, frozen=True, tag=False):
    """A name gets `value` at `start`, and surely has it until `end`, the end of the block.

    Other arms of the same `if`, up to `other_arms_end`, never see it. A `confined` definition is seen only up to
    `end`: a comprehension's variable, a lambda's parameter, what `isinstance` says. `at` is the name's own offset.
    """

    value: Expression
    at: int
    start: int
    end: int
    other_arms_end: int = 0
    confined: bool = False


class Parameter(Record, frozen=True, tag=False):
    """One that stands before a `/` is `only_by` position, and one after a `*` by keyword."""

    name: str
    stars: int = 0
    annotation: Expression | None = None
    default: Expression | None = None
    only_by: Literal["", "position", "keyword"] = ""


class Store(Record, frozen=True, tag=False):
    """An assignment to an attribute or a subscript."""

    target: Expression
    value: Expression


class Suite(Struct, array_like=True, dict=True):
    """What the statements of one scope say. Star imports are the definitions of `STAR`.

    `guarded` covers the code that asks whether a name exists, or expects to fail. Those of its spans that are also in
    `catching_others` are `try` blocks from which the error of a wrong call would escape.
    """

    definitions: dict[str, list[Definition]] = {}
    expressions: list[Expression] = []
    stores: list[Store] = []
    returns: list[Expression] = []
    yields: list[Expression] = []
    children: list["Scope"] = []
    guarded: list[Span] = []
    constructs: list[Construct] = []
    catching_others: list[Span] = []

    @cached_property
    def nodes(self) -> list[Expression]:
        roots = [*self.expressions, *self.returns, *self.yields]
        roots += (definition.value for history in self.definitions.values() for definition in history)
        roots += (part for store in self.stores for part in (store.target, store.value))
        roots += (part for child in self.children for part in child.header())
        return walk(roots)

    @cached_property
    def sites(self) -> dict[int, Site]:
        """Every name and string, by its offset."""
        return {node.at: node for node in self.nodes if isinstance(node, _SITES)}

    @cached_property
    def calls(self) -> dict[int, Call]:
        """The calls of names and attributes, by the offset of that name."""
        calls = (node for node in self.nodes if type(node) is Call)
        return {call.function.at: call for call in calls if isinstance(call.function, Name | Attribute)}

    @cached_property
    def augmented(self) -> dict[str, list[Expression]]:
        """The right sides of each name's augmented assignments, such as `+=`. They are not among its definitions."""
        found: dict[str, list[Expression]] = {}
        for node in self.expressions:
            if type(node) is Operation and node.operator == "+=":
                found.setdefault(dotted(node.operands[0]), []).append(node.operands[1])
        return found

    @cached_property
    def annotations(self) -> set[int]:
        """The offsets of the sites that stand in annotations."""
        roots = [node.annotation for node in self.nodes if type(node) is Typed]
        for child in self.children:
            roots += filter(None, (child.annotation, *(parameter.annotation for parameter in child.parameters)))
        return {node.at for node in walk(roots) if isinstance(node, _SITES)}

    @cached_property
    def specials(self) -> list[Special]:
        return sorted(
            dict.fromkeys(specials(self.nodes, self.constructs, (store.target for store in self.stores))), key=_AT
        )

    @cached_property
    def by_keyword(self) -> dict[int, Call]:
        """The calls, by the offset of each of their keywords."""
        return {at: node for node in self.nodes if type(node) is Call for at in node.keywords_at}

    @cached_property
    def keyed(self) -> dict[int, Expression]:
        """`library` for the string in `library["fire"]` and in `prototype(("fire", library))`, by its offset."""
        found: dict[int, Expression] = {}
        for node in self.nodes:
            if type(node) is Subscript and type(node.index) is String:
                found[node.index.at] = node.value
            elif type(node) is Call:
                match node.arguments:
                    case (Collection("tuple", (String(_, at), library)),):
                        found[at] = library
                    case _:
                        pass
        return found

    @cached_property
    def given_names(self) -> dict[int, Call]:
        """The calls that are given a name as a string, by the offset of that."""
        arguments = ((part, call) for call in self.calls.values() for part in parts(call))
        return {part.at: call for part, call in arguments if type(part) is String and part.value.isidentifier()}

    @cached_property
    def defined_at(self) -> dict[int, Definition]:
        """The definitions, by the offset of the name that they define."""
        return {each.at: each for history in self.definitions.values() for each in reversed(history)}

    def name_defined_at(self, at: int) -> str:
        return self._names_by_offset.get(at, "")

    @cached_property
    def _names_by_offset(self) -> dict[int, str]:
        return {each.at: name for name, history in self.definitions.items() for each in history}

    @cached_property
    def looked_up(self) -> dict[int, Attribute]:
        """`kiln.fire` for the string in `getattr(kiln, "fire")`, by the string's offset."""
        found: dict[int, Attribute] = {}
        for call in self.calls.values():
            match call:
                case Call(Name("getattr" | "hasattr" | "setattr" | "delattr"), (receiver, String(name, at), *_)):
                    found[at] = Attribute(receiver, name, at)
                case _:
                    pass
        return found

    @cached_property
    def named_after(self) -> dict[int, list[tuple[str, Expression]]]:
        """For each site, the assignments that may make an alias of it. An attribute's name begins with a dot."""
        assigned = [(name, definition.value) for name, history in self.definitions.items() for definition in history]
        assigned += [(f".{last_name(store.target)}", store.value) for store in self.stores]
        found: dict[int, list[tuple[str, Expression]]] = {}
        for name, value in assigned:
            for at in _passed_on(value):
                found.setdefault(at, []).append((name, value))
        return found

    @cached_property
    def accesses(self) -> dict[str, dict[str, list[int]]]:
        """For each dotted name, the attributes that are taken of it, each with its offsets in order."""
        found: dict[str, dict[str, list[int]]] = {}
        for _, site in sorted(self.sites.items()):
            if isinstance(site, Attribute) and (receiver := dotted(site.value)):
                found.setdefault(receiver, {}).setdefault(site.name, []).append(site.at)
        return found


class Scope(Struct, array_like=True, dict=True, eq=False):
    """The name stands at `at`, and the body runs from `start` to `end`. Without a `suite`, it has not been parsed."""

    kind: Literal["module", "class", "function"]
    name: str
    at: int
    start: int
    end: int
    decorators: tuple[Expression, ...] = ()
    bases: tuple[Expression, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    annotation: Expression | None = None
    suite: Suite | None = None

    @cached_property
    def body(self) -> Suite:
        return self.suite or self._parse(self)

    def defer_to(self, parse: Callable[["Scope"], Suite]) -> None:
        """Have each function in here that has no suite parsed when its body is asked for."""
        if self.suite is None:
            self._parse = parse
        else:
            for child in self.suite.children:
                child.defer_to(parse)

    @cached_property
    def decorator_names(self) -> frozenset[str]:
        return frozenset(last_name(d.function if isinstance(d, Call) else d) for d in self.decorators)

    def header(self) -> Iterator[Expression]:
        """The expressions that are evaluated in the enclosing scope."""
        yield from self.decorators
        yield from self.bases
        yield from filter(None, (part for p in self.parameters for part in (p.annotation, p.default)))
        if self.annotation:
            yield self.annotation

    def chain(self, offset: int, enters_functions: bool = True) -> list["Scope"]:
        """The scopes whose bodies hold `offset`, outermost first. To end at the first function spares parsing it."""
        chain: list[Scope] = [self]
        while (enters_functions or chain[-1].kind != "function") and (children := chain[-1].body.children):
            child = children[bisect_right(children, offset, key=_AT) - 1]
            if not child.start <= offset <= child.end:
                break
            chain.append(child)
        return chain

    def chain_to(self, at: int) -> list["Scope"]:
        """The scopes down to the one whose name stands at `at`."""
        chain = self.chain(at)
        child = chain[-1].child_before(at)
        return [*chain, child] if child and child.at == at else chain

    def stretch_around(self, offset: int) -> Span:
        """The first and the last offset of its own code on both sides of this one, up to the scopes inside it."""
        children = self.body.children
        count = bisect_right(children, offset, key=_START)
        first = children[count - 1].end + 1 if count else self.start
        return first, children[count].start - 1 if count < len(children) else self.end

    def descendants(self) -> Iterator["Scope"]:
        yield self
        for child in self.body.children:
            yield from child.descendants()

    def child_before(self, offset: int) -> "Scope | None":
        children = self.body.children
        count = bisect_right(children, offset, key=_AT)
        return children[count - 1] if count else None


def _passed_on(value: Expression) -> Iterator[int]:
    """The sites whose value an assignment may keep: `kiln` and `fire` in `f = documented(kiln.fire) or None`."""
    match value:
        case Name(_, at) | String(_, at):
            yield at
        case Attribute(inner, _, at):
            yield at
            yield from _passed_on(inner)
        case Typed(_, inner) if inner:
            yield from _passed_on(inner)
        case Either(options) | Call(_, options):
            for part in options[:3]:
                if not isinstance(part, Call):
                    yield from _passed_on(part)
        case _:
            pass


def reaching(history: list[Definition], offset: int) -> tuple[list[Definition], bool]:
    """The definitions that may be in force at `offset`, latest first, and whether one of them surely is."""
    found: list[Definition] = []
    for index in reversed(range(bisect_right(history, offset, key=_START))):
        definition = history[index]
        if offset <= definition.end:
            return [*found, definition], True
        if not definition.confined and offset > definition.other_arms_end:
            found.append(definition)
    return found, False
