"""The rule `stub-mismatch`."""

from collections.abc import Iterator

from ...patterns.python.scopes import Scope
from ...providers.facts import Signature
from ...providers.signatures import as_plain_text, of_python
from ..project import Project
from .findings import Finding
from .fit import by_keyword, by_position, fits_any, longest_call, misfit, shortest_call
from .overloads import Overload, Overloads
from .sections import Section, bindings_in, sections_of

_CALLED_SPECIAL_METHODS = ("__init__", "__new__", "__call__")  # Python itself passes the arguments of the others
_KEEP_PARAMETERS = frozenset(("overload", "staticmethod", "classmethod", "final", "override", "deprecated"))


def mismatched_stubs(project: Project, overloads: Overloads, stub: str) -> Iterator[Finding]:
    for section in sections_of(project, stub):
        for function in filter(_is_called, section.scope.body.children):
            links = bindings_in(project, section, function.name)
            bound, declared = overloads.of(links), _signature(section, function)
            cause = _difference(declared, bound) if bound and not _may_pass_self(function, bound) else ""
            if cause and overloads.are_all(links):
                nearest = min(bound, key=lambda each: abs(len(each.signature.parameters) - len(declared.parameters)))
                message = f"{cause}: {overloads.described(bound, nearest)}, and its stub `{as_plain_text(declared)}`"
                span = function.at, function.at + len(function.name)
                yield Finding(stub, span, "stub-mismatch", message, overloads.place(nearest))


def _is_called(scope: Scope) -> bool:
    is_special = scope.name.startswith("__") and scope.name not in _CALLED_SPECIAL_METHODS
    return scope.kind == "function" and not is_special and scope.decorator_names <= _KEEP_PARAMETERS


def _may_pass_self(function: Scope, overloads: list[Overload]) -> bool:
    """A method that is only ever called on its class serves as a static one, with any first argument for `self`."""
    signatures = (overload.link.binding.signature for overload in overloads)
    return "staticmethod" in function.decorator_names and any(each and each.may_take_self for each in signatures)


def _signature(section: Section, function: Scope) -> Signature:
    """Without `self`."""
    parameters = of_python(function.parameters)
    is_method = section.scope.kind == "class" and "staticmethod" not in function.decorator_names
    has_self = is_method and bool(parameters) and parameters[0].passing != "rest"
    return Signature(parameters[1:] if has_self else parameters)


def _difference(declared: Signature, overloads: list[Overload]) -> str:
    """A stub may be narrower than its binding, and may name what the binding takes by position only."""
    bound = [overload.signature for overload in overloads]
    if any(each.passing.startswith("rest") for each in declared.parameters):
        return ""
    for call in (longest_call(declared), shortest_call(declared)):
        if not fits_any(bound, call) and (found := misfit(bound[0], call)):
            return f"it allows a call that {found.cause if len(bound) == 1 else 'fits none'}"
    for number, parameter in enumerate(by_position(declared)):
        is_keyword = parameter.passing == "either" and not parameter.name.startswith("__")
        if is_keyword and not any(_may_take(signature, number, parameter.name) for signature in bound):
            return f"the binding has no keyword `{parameter.name}`"
    return ""


def _may_take(signature: Signature, number: int, name: str) -> bool:
    """By that keyword, or by position alone. Past the positional parameters, the last one may take the rest."""
    in_its_place = by_position(signature)[number : number + 1] or signature.parameters[-1:]
    return name in by_keyword(signature) or any(each.passing != "either" for each in in_its_place)
