"""The calls from native code back into ops: `at::fire(x)`, `x.fire()`."""

from typing import NamedTuple

from ...patterns.names import last_part
from ...patterns.outline import UNKNOWN_ARITY, CallSite
from ...patterns.types import parse_type
from ...providers import TRAITS
from ...providers.facts import Parameter, Registry
from ...providers.traits import OpCalls
from ..bindings.linker import Linker
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction
from ..ranking import best
from .choosing import POINTER_TYPES
from .nodes import Bound, Edge, Outside


class _Fit(NamedTuple):
    """Of an op's overload to a native call. The first signal weighs most."""

    agrees_on_out: bool  # `fire_out(…)` calls the overload that has an `out`
    takes_arguments: bool  # so many of them


def is_minor(link: Link) -> bool:
    """Whether it is an op that only checks, allocates or reshapes."""
    return is_general(link) and _is_minor(link.name + link.binding.spelling)


def is_general(link: Link) -> bool:
    """Whether it is one of the ops that all others are built from."""
    return any(calls.registry in link.binding.owners for calls in TRAITS.op_calls)


def spellings(link: Link) -> list[str]:
    """The names by which native code calls this op."""
    own = (calls for calls in TRAITS.op_calls if calls.registry in link.binding.owners)
    return [link.name + suffix for calls in own for suffix in ("", *calls.suffixes)]


def named(linker: Linker, written: str) -> list[Link]:
    """All overloads of the op `kiln::fire`."""
    namespace, _, name = written.rpartition("::")
    registries = (Registry(f"{prefix}.{namespace}") for prefix in TRAITS.qualified_names_in if namespace)
    return [link for registry in registries for link in linker.members(registry, name)]


def asked_for(linker: Linker, written: str) -> list[Bound]:
    """The op that native code asks the dispatcher for by this string, unless it is a minor one."""
    links = linker.preferred(named(linker, written))
    return [] if all(map(is_minor, links)) else [Bound(tuple(links))]


def called(linker: Linker, caller: NativeFunction, site: CallSite) -> list[Edge] | None:
    """None if the site is no call of an op. One of a minor op has no edge."""
    for calls in TRAITS.op_calls:
        is_sure = _is_call_of_op(calls, caller, site)
        if is_sure is None:
            continue
        written = last_part(site.name)
        name = min((written.removesuffix(suffix) for suffix in calls.suffixes), key=len)
        links = linker.members(calls.registry, written) or linker.members(calls.registry, name)
        links = [link for link in links if link.binding.convention == calls.convention]
        if site.form == "method":
            links = [link for link in links if _has_receiver(link, calls) and _takes(link, site)]
        if links:
            chosen = _overloads(linker.preferred(links), site, written != name and "out" in written[len(name) :])
            return [] if all(map(is_minor, chosen)) else [Edge(Bound(tuple(chosen)), not is_sure)]
        if site.name.count("::") == 1 and written.islower() and not linker.store.outlines.definers(written):
            is_known = _is_minor(name) or calls.registry in linker.structure.facts.registries
            return [] if is_known else [Edge(Outside(site.name, caller.path, site.at, "op"))]
    return None


def _is_call_of_op(calls: OpCalls, caller: NativeFunction, site: CallSite) -> bool | None:
    """False where it only may be: the receiver's type is not stated, and the function deals in the ops' objects."""
    if site.form == "function":
        return True if site.name.rpartition("::")[0] in calls.namespaces else None
    if site.form != "method":
        return None
    if site.receiver:
        type_ = parse_type(site.receiver)
        held = type_.arguments[0] if type_.last in POINTER_TYPES and type_.arguments else type_
        return True if held.last in calls.types else None
    declared = f"{caller.function.returns} {caller.function.parameters}"
    return False if any(type_ in declared for type_ in calls.types) else None


def _has_receiver(link: Link, calls: OpCalls) -> bool:
    return any(each.name == "self" and each.annotation in calls.types for each in _parameters(link))


def _takes(link: Link, site: CallSite) -> bool:
    """Whether it takes so many arguments."""
    parameters, given = _parameters(link), site.arity + (site.form == "method")
    return site.arity == UNKNOWN_ARITY or sum(not each.default for each in parameters) <= given <= len(parameters)


def _overloads(links: list[Link], site: CallSite, writes_out: bool) -> list[Link]:
    def fit(link: Link) -> _Fit:
        has_out = any(each.passing == "keyword" and each.name.startswith("out") for each in _parameters(link))
        return _Fit(agrees_on_out=has_out == writes_out, takes_arguments=_takes(link, site))

    return best(links, fit)


def _parameters(link: Link) -> tuple[Parameter, ...]:
    return link.binding.signature.parameters if link.binding.signature else ()


def _is_minor(described: str) -> bool:
    return any(minor.match(described) for minor in TRAITS.minor_ops)
