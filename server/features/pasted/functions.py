"""The functions, or the op, that a symbol stands for."""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.expression import pattern
from ....patterns.names import last_part, scope_part
from ....patterns.types import Type, parse_types
from ....providers import TRAITS
from ...bindings.links import Link
from ...bindings.symbols import NativeFunction
from ...calls import ops
from ...calls.choosing import is_telling
from ...calls.nodes import Definition, Node
from ...calls.objects import CALL_OPERATOR
from ...project import Project
from ...ranking import best
from ..targets import functions_named
from .symbols import Named, Symbol

_MOST_ARGUMENTS = 60  # names among a symbol's template arguments that are looked up
_WORD_OF_TYPE = pattern(r"[A-Z]?+ [a-z]++ | [A-Z]++")


class _Fit(NamedTuple):
    """Of one of the functions of a name to a symbol. The first signal weighs most."""

    scopes: int  # that both have, less those that only the function has
    has_arity: bool
    types: float  # how alike those of the parameters are spelled


class _Choice(NamedTuple):
    """Of a function that a generic kernel's template arguments name. The first signal weighs most."""

    kernel_size: int  # the characters of a kernel's body; a functor that only wraps another has few
    depth: int  # the `Mul` of `Binary<float, Mul<float>>` says more than what wraps it


def functions_of(project: Project, symbol: Symbol | Named, paths: list[str]) -> list[NativeFunction | Definition]:
    """Of the overloads, those that fit best. `paths` are the files that it is said to be in, if any."""
    written = next(_in_source(symbol.name), symbol.name)
    found = (each for each in _named(project, written) if not paths or each.path in paths)
    return best(found, lambda each: _fit(each, symbol))


def op_of(project: Project, name: str) -> list[Link]:
    """The op that a function or a class is generated for."""
    found = (_op_spelled(project, written) for written in _in_source(name))
    return next(filter(None, found), list[Link]())


def _op_spelled(project: Project, written: str) -> list[Link]:
    """`fire_Tensor` is an overload of `fire`, and `fire_out` a spelling of it."""
    suffixes = {word for calls in TRAITS.op_calls for suffix in calls.suffixes for word in suffix.split("_")}
    generating = {calls.convention for calls in TRAITS.op_calls}
    cuts = [len(written), *(at for at in reversed(range(len(written))) if written[at] == "_")]
    for cut in cuts:
        links = [link for link in ops.named(project.linker, written[:cut]) if link.binding.convention in generating]
        overload = written[cut + 1 :] or "default"
        if chosen := [link for link in links if link.binding.overload == overload]:
            return chosen
        if links and suffixes.issuperset(written[cut:].split("_")):
            return project.linker.preferred(links)
    return []


def chosen_by_arguments(project: Project, symbol: Symbol) -> tuple[Node, ...]:
    """The functor, the function around the lambda, or the op that a generic kernel is instantiated for."""

    def choice(found: tuple[Node, int]) -> _Choice:
        node, depth = found
        start, end = node.function.body if isinstance(node, NativeFunction) and node.function.is_kernel else (0, 0)
        return _Choice(end - start, depth)

    own = (each for each in symbol.template_arguments if not each.name.startswith("std::"))
    arguments = [
        each for each in dict.fromkeys(own) if "::" in each.name or is_telling(each.name) or each.parameters is not None
    ]
    found = ((node, each.depth) for each in arguments[:_MOST_ARGUMENTS] for node in _work_of(project, each))
    return tuple(dict.fromkeys(node for node, _ in best(found, choice)))


def _work_of(project: Project, argument: Named) -> Iterator[Node]:
    if links := op_of(project, argument.name):
        yield from project.graph.bindings(links)
        return
    as_functor = functions_of(project, argument._replace(name=f"{argument.name}::{CALL_OPERATOR}"), [])
    functions = (each for each in as_functor or functions_of(project, argument, []) if isinstance(each, NativeFunction))
    yield from (each for each in functions if each.scope != last_part(each.function.name))


def _in_source(name: str) -> Iterator[str]:
    """The names that the source may have for what a convention's macro or generator calls so."""
    for spelling, written in TRAITS.generated_names:
        if found := spelling.search(name):
            yield found.expand(written) if isinstance(written, str) else written(found)


def _named(project: Project, name: str) -> list[NativeFunction | Definition]:
    """If the whole name is not found, one inner namespace may be left out.

    The source may have a macro in its place, as for the `AVX2` of `kiln::AVX2::fire`, or an inline namespace.
    """

    def is_of_class(each: NativeFunction | Definition) -> bool:
        if isinstance(each, NativeFunction) and project.symbols.is_method(each):
            return scope_part(name) in ("", each.scope)
        return True

    *scopes, last = name.split("::")
    cuts = (cut for cut, scope in enumerate(scopes) if cut and (scope.isupper() or cut < len(scopes) - 1))
    shorter = ("::".join((*scopes[:cut], *scopes[cut + 1 :], last)) for cut in cuts)
    for written in () if scopes[:1] == ["std"] else (name, *shorter):
        if found := [each for each in functions_named(project, written) if is_of_class(each)]:
            return found
    return []


def _fit(function: NativeFunction | Definition, symbol: Symbol | Named) -> _Fit:
    if isinstance(function, Definition):
        return _Fit(0, False, 0)
    own, printed = set(function.function.name.split("::")), set(symbol.name.split("::"))
    declared, given = parse_types(function.function.parameters), parse_types(symbol.parameters or "")
    return _Fit(
        scopes=len(own & printed) - len(own - printed),
        has_arity=symbol.parameters is not None and len(declared) == len(given),
        types=sum(_likeness(one, other) for one, other in zip(declared, given, strict=False)),
    )


def _likeness(declared: Type, printed: Type) -> float:
    """From 0 to 1. A symbol has what an alias stands for: `shared_ptr<Pot>` for `PotPtr`."""
    one, other = _words_in(declared), _words_in(printed)
    return len(one & other) / len(one | other) if one else 0


def _words_in(type_: Type) -> set[str]:
    own = {word.lower() for word in _WORD_OF_TYPE.findall(type_.last)}
    return own.union(*map(_words_in, type_.arguments))
