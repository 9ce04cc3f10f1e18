"""The calls from native code back into ops: `at::fire(x)`, `x.fire()`."""

from ...patterns.names import last_part
from ...patterns.outline import UNKNOWN_ARITY, CallSite
from ...patterns.types import parse_type
from ...providers import TRAITS
from ...providers.traits import OpCalls
from ..linker.linker import Linker
from ..linker.links import Link
from ..linker.symbols import NativeFunction
from ..ranking import best
from .choosing import POINTER_TYPES
from .nodes import Bound, Edge, Outside


def is_minor(link: Link) -> bool:
    """Whether it is an op that only checks, allocates or reshapes."""
    return link.binding.kind == "op" and _is_minor(link.name + link.binding.spelling)


def is_general(link: Link) -> bool:
    """Whether it is one of the ops that all others are built from."""
    return any(calls.registry in link.binding.owners for calls in TRAITS.op_calls)


def spellings(link: Link) -> list[str]:
    """The names by which native code calls this op."""
    own = (calls for calls in TRAITS.op_calls if calls.registry in link.binding.owners)
    return [link.name + suffix for calls in own for suffix in ("", *calls.suffixes)]


def called(linker: Linker, caller: NativeFunction, site: CallSite) -> list[Edge] | None:
    """None if the site is no call of an op. One of a minor op has no edge."""
    for calls in TRAITS.op_calls:
        is_sure = _is_call_of_op(calls, caller, site)
        if is_sure is None:
            continue
        written = last_part(site.name)
        name = min((written.removesuffix(suffix) for suffix in calls.suffixes), key=len)
        links = linker.members(calls.registry, written) or linker.members(calls.registry, name)
        if site.form == "method":
            links = [link for link in links if _takes_receiver(link)]
        if links:
            chosen = _overloads(linker.preferred(links), site, written != name and "out" in written[len(name) :])
            return [] if all(map(is_minor, chosen)) else [Edge(Bound(tuple(chosen)), not is_sure)]
        if site.name.count("::") == 1 and written.islower() and not linker.store.outlines.definers(written):
            is_known = _is_minor(name) or calls.registry in linker.registries
            return [] if is_known else [Edge(Outside(site.name, caller.path, site.at, is_op=True))]
    return None


def _is_call_of_op(calls: OpCalls, caller: NativeFunction, site: CallSite) -> bool | None:
    """False where it only may be: the receiver's type is not stated, and the function deals in the ops' objects."""
    if site.form == "function":
        return True if site.name.rpartition("::")[0] in calls.namespaces else None
    if site.form == "value":
        return None
    if site.receiver:
        type_ = parse_type(site.receiver)
        held = type_.arguments[0] if type_.last in POINTER_TYPES and type_.arguments else type_
        return True if held.last in calls.types else None
    declared = f"{caller.function.returns} {caller.function.parameters}"
    return False if any(type_ in declared for type_ in calls.types) else None


def _takes_receiver(link: Link) -> bool:
    signature = link.binding.signature
    return signature is not None and any(parameter.name == "self" for parameter in signature.parameters)


def _overloads(links: list[Link], site: CallSite, writes_out: bool) -> list[Link]:
    """Those that take so many arguments. An overload that is only generated from another stands for that one."""
    given = site.arity + (site.form == "method")

    def fit(link: Link) -> tuple[bool, bool]:
        parameters = link.binding.signature.parameters if link.binding.signature else ()
        required = sum(1 for parameter in parameters if not parameter.default)
        has_out = any(parameter.passing == "keyword" and parameter.name.startswith("out") for parameter in parameters)
        return has_out == writes_out, site.arity == UNKNOWN_ARITY or required <= given <= len(parameters)

    return best(links, fit)


def _is_minor(described: str) -> bool:
    return any(minor.match(described) for minor in TRAITS.minor_ops)
